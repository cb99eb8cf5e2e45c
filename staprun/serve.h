// SPDX-License-Identifier: GPL-2.0-or-later
/* staprun --serve: the target's side of the stream. */
#pragma once

/* Serves one run on standard input and output. Returns the exit status. */
int serve(void);

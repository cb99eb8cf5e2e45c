// SPDX-License-Identifier: GPL-2.0-or-later
/* The links, such as /usr/bin/awk, that packages make with update-alternatives when installed. */
#pragma once

#include "common/vec.h"

/* Makes in `root` those that the files in `scripts` ask for. False, with errno set, on failure. */
bool alternatives_install(struct arena *arena, const char *scripts, const char *root);

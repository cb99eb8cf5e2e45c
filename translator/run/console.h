// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A guest's console: kept out of sight, searched for the kernel's complaints, and used as a pulse.
 */
#pragma once

#include "common/buffer.h"

struct console {
	int socket;
	struct buffer text;
	bool has_complaint;
};

/* Reads what has arrived. False when the guest is gone. */
bool console_read(struct console *console);

/* Makes a live kernel echo something, without waking any process that a script could see. */
void console_poke(const struct console *console);

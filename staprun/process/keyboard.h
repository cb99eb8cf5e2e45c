// SPDX-License-Identifier: GPL-2.0-or-later
/* Standard input for a script's input.char and input.line probes. */
#pragma once

#include <stdbool.h>

/* On the target: if the module has such probes, feeds them from `fd` until staprun ends. */
bool keyboard_feed(const char *module_name, int fd);

/* Where the user is: makes a terminal on standard input pass each key on as it is pressed. */
void keyboard_take_terminal(void);
void keyboard_restore_terminal(void); /* safe in a signal handler */

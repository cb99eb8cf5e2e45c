// SPDX-License-Identifier: GPL-2.0-or-later
/* -D: going into the background. */
#pragma once

#include <stdbool.h>

/*
 * Returns in the child. The parent stays, so that errors and the exit status reach the user, until
 * the child calls daemon_announce() or ends.
 */
bool daemon_start(void);

/*
 * Prints the process ID and lets go of the terminal; messages then go to syslog. Does nothing
 * unless daemon_start() was called.
 */
void daemon_announce(void);

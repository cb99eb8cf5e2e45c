// SPDX-License-Identifier: GPL-2.0-or-later
/* Running unattended: in the background with -D, or as a service. */
#pragma once

#include <stdbool.h>

/*
 * Returns in the child. The parent stays, so that errors and the exit status reach the user, until
 * the child calls daemon_announce() or ends.
 */
bool daemon_start(void);

/*
 * Says that the probes are armed. After daemon_start(), it prints the process ID and lets go of the
 * terminal; messages then go to syslog.
 */
void daemon_announce(void);

/* Tells systemd, if that is waiting, that the service has started. */
void daemon_notify_systemd(void);

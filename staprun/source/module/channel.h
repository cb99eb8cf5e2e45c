// SPDX-License-Identifier: GPL-2.0-or-later
/* The file in /proc through which staprun controls a loaded module. */
#pragma once

#include "staprun/base/bytes.h"
#include "tap/protocol.h"

/* Returns a descriptor, or -1 with errno set. */
int channel_open(const char *module_name);

/* Returns what the module does, or -1 with errno set. Safe in a signal handler. */
int channel_request(int channel, enum tap_request request, void *argument);

/* Adds the name of each loaded module that has a channel, each ending in NUL. */
void channel_list(struct buffer *names);

// SPDX-License-Identifier: GPL-2.0-or-later
/* A process between two sockets that takes bytes from one even while the other is not read. */
#pragma once

#include <sys/types.h>

/* Replaces `*socket` with the far end of such a process. Its id, or -1 with errno set. */
pid_t cushion_insert(int *socket);

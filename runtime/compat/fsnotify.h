// SPDX-License-Identifier: GPL-2.0-or-later
/* Linux 5.19, and the stable kernels before it, gave groups of watches flags. */
#pragma once

#include <linux/fsnotify_backend.h>

#ifdef TAP_HAS_FSNOTIFY_FLAGS
#define tap_fsnotify_group(operations) fsnotify_alloc_group(operations, 0)
#else
#define tap_fsnotify_group(operations) fsnotify_alloc_group(operations)
#endif

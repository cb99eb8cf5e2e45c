// SPDX-License-Identifier: GPL-2.0-or-later
/* A procfs handler's c->event, which is also an open file's private data. */
#pragma once

#include <linux/mutex.h>

struct tap_procfs_text {
	struct mutex lock;
	bool is_filled;
	size_t length, size;
	char data[];
};

// SPDX-License-Identifier: GPL-2.0-or-later
/* A file under /proc/systemtap/MODULE. Its mechanism is tap_procfs_mechanism. */
#pragma once

#include "tap/context.h"

struct tap_procfs_site {
	const char *path;
	unsigned mode;
	unsigned size; /* of what a read can give, with a NUL; 0 for MAXSTRINGLEN */
	bool is_write;
};

/* $value */
const char *tap_procfs_value(struct tap_context *c, char *out);
const char *tap_procfs_set_value(struct tap_context *c, char *out, int64_t appends,
				 const char *text);

// SPDX-License-Identifier: GPL-2.0-or-later
/* Allocation flags as text. Their bits change between kernels, so the kernel names them itself. */
#include <linux/kernel.h>

#include "tap/context.h"

const char *tap_fn___gfp_flag_str(struct tap_context *c, char *out, int64_t flags);

const char *tap_fn___gfp_flag_str(struct tap_context *c, char *out, int64_t flags)
{
	gfp_t gfp = (__force gfp_t)flags;

	*out = '\0';
	snprintf(out, tap_string_size, "%pGg", &gfp);
	return out;
}

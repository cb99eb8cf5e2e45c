// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Facts about the kernel's allocators that change between kernels, so that the kernel must be
 * asked.
 */
#include <linux/slab.h>

#include "tap/context.h"

const char *tap_fn___gfp_flag_str(struct tap_context *c, char *out, int64_t flags);
int64_t tap_fn___cache_object_size(struct tap_context *c, int64_t cache);

const char *tap_fn___gfp_flag_str(struct tap_context *c, char *out, int64_t flags)
{
	gfp_t gfp = (__force gfp_t)flags;

	*out = '\0';
	snprintf(out, tap_string_size, "%pGg", &gfp);
	return out;
}

int64_t tap_fn___cache_object_size(struct tap_context *c, int64_t cache)
{
	return kmem_cache_size((struct kmem_cache *)(uintptr_t)cache);
}

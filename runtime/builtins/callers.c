// SPDX-License-Identifier: GPL-2.0-or-later
/* Lets a .callee probe fire only below the functions that the script named. */
// needs: services/stack services/images
#include "services/stack.h"
#include "tap/images.h"
#include "tap/kprobe.h"

bool tap_called_from(struct tap_context *c, const struct tap_callers *callers)
{
	unsigned long *stack = (unsigned long *)c->scratch;

	if (tap_kernel_stack(c, stack, callers->count + 1) <= callers->count)
		return false;
	for (unsigned i = 0; i < callers->count; i++) {
		const struct tap_code_range *range = &callers->ranges[i];
		/* A call that ends a function returns to the byte after it. */
		unsigned long call = stack[i + 1] - 1;

		if (call - tap_section_address(range->section, range->offset) >= range->size)
			return false;
	}
	return true;
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* The floating-point registers of a probed program. Reading them changes nothing. */
#include "arch/float_registers.h"

#include "services/frame.h"

int64_t tap_read_float(struct tap_context *c, int64_t number, int64_t size)
{
	u64 bits = 0;
	const char *why_not = c->regs && tap_frame_is_user(c)
				      ? tap_arch_read_float(tap_frame_is_compat(c), number, size,
							    PTR_ALIGN(c->scratch, 16), &bits)
				      : "this probe is not in a program";

	if (why_not)
		tap_fail(c, "a floating-point register cannot be read: %s", why_not);
	return size == sizeof(u32) ? (u32)bits : bits;
}

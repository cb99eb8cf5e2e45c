// SPDX-License-Identifier: GPL-2.0-or-later
/* User-space registers, from any kind of probe. */
#include <linux/compat.h>

#include "arch/arch.h"
#include "services/user_frame.h"
#include "tap/user.h"

int64_t tap_fn_uaddr(struct tap_context *c);

static struct pt_regs *registers_or_fail(struct tap_context *c)
{
	struct pt_regs *regs = tap_user_registers(c);

	if (!regs)
		tap_fail(c, "the current task has no user-space registers");
	return regs;
}

int64_t tap_user_thread_pointer(struct tap_context *c)
{
	return registers_or_fail(c) ? tap_arch_thread_pointer(c->task) : 0;
}

int64_t tap_user_register(struct tap_context *c, int64_t number)
{
	struct pt_regs *regs = registers_or_fail(c);

	if (!regs)
		return 0;

	bool is_compat = tap_arch_is_compat(regs);
	unsigned long *saved =
		number == (u8)number ? tap_arch_register(regs, is_compat, number) : NULL;

	if (saved)
		return is_compat ? (u32)*saved : *saved;
	tap_fail(c, "DWARF register %lld is not saved for user space", number);
	return 0;
}

int64_t tap_fn_uaddr(struct tap_context *c)
{
	struct pt_regs *regs = tap_user_registers(c);

	return regs ? instruction_pointer(regs) : 0;
}

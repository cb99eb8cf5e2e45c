// SPDX-License-Identifier: GPL-2.0-or-later
/* Where the probed code is, and its registers by their DWARF numbers, for context variables. */
#include "services/frame.h"
#include "tap/quick.h"

#define CHECK_SLOT(number, member) \
	static_assert(TAP_REGISTER_SLOT(number) * sizeof(long) == offsetof(struct pt_regs, member))

#if defined(CONFIG_X86_64)
CHECK_SLOT(0, ax);
CHECK_SLOT(1, dx);
CHECK_SLOT(2, cx);
CHECK_SLOT(3, bx);
CHECK_SLOT(4, si);
CHECK_SLOT(5, di);
CHECK_SLOT(6, bp);
CHECK_SLOT(7, sp);
CHECK_SLOT(8, r8);
CHECK_SLOT(9, r9);
CHECK_SLOT(10, r10);
CHECK_SLOT(11, r11);
CHECK_SLOT(12, r12);
CHECK_SLOT(13, r13);
CHECK_SLOT(14, r14);
CHECK_SLOT(15, r15);
#elif defined(CONFIG_ARM64)
CHECK_SLOT(0, regs[0]);
CHECK_SLOT(31, sp);
#elif defined(CONFIG_ARM)
CHECK_SLOT(0, ARM_r0);
CHECK_SLOT(15, ARM_pc);
#endif

static noinline int64_t fail_register(struct tap_context *c, int64_t number)
{
	tap_fail(c, "DWARF register %lld is not saved at this probe", number);
	return 0;
}

static bool is_saved(struct tap_context *c, int64_t number)
{
	return c->regs && number == (u8)number && tap_frame_register(c, number);
}

int64_t tap_read_any_register(struct tap_context *c, int64_t number)
{
	return is_saved(c, number) ? tap_frame_word(c, number) : fail_register(c, number);
}

int64_t tap_write_register(struct tap_context *c, int64_t number, int64_t value)
{
	if (!is_saved(c, number))
		return fail_register(c, number);
	*tap_frame_register(c, number) = tap_frame_is_compat(c) ? (u32)value : value;
	return value;
}

int64_t tap_write_register_pair(struct tap_context *c, int64_t low, int64_t high, int64_t value)
{
	if (!is_saved(c, high))
		return fail_register(c, high);
	tap_write_register(c, low, (u32)value);
	if (!c->error)
		tap_write_register(c, high, (u64)value >> 32);
	return value;
}

int64_t tap_fn_registers_valid(struct tap_context *c)
{
	return c->regs != NULL;
}

int64_t tap_fn_addr(struct tap_context *c)
{
	return c->regs ? tap_frame_address(c) : 0;
}

int64_t tap_fn_user_mode(struct tap_context *c)
{
	return tap_frame_runs_user_code(c);
}

int64_t tap_fn_is_return(struct tap_context *c)
{
	const char *last = strrchr(c->site->point, '.');

	return tap_frame_is_return(c) || (last && !strcmp(last, ".return"));
}

int64_t tap_fn_stack_size(struct tap_context *c)
{
	return THREAD_SIZE;
}

int64_t tap_fn_stack_unused(struct tap_context *c)
{
	unsigned long pointer = (unsigned long)__builtin_dwarf_cfa();

	if (c->regs && !tap_frame_is_user(c))
		pointer = tap_frame_word(c, tap_frame_convention(c)->stack_pointer);
	/* On an interrupt's stack, which is aligned to its size. */
	if (pointer - (unsigned long)current->stack >= THREAD_SIZE)
		return pointer % THREAD_SIZE;
	return pointer - (unsigned long)current->stack;
}

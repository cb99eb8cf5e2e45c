// SPDX-License-Identifier: GPL-2.0-or-later
/* Where the probed code is, and its registers by their DWARF numbers, for context variables. */
#include "services/frame.h"

#include "arch/register_slots.h"
#include "tap/quick.h"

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

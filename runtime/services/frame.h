// SPDX-License-Identifier: GPL-2.0-or-later
/* The registers of the probed code, as built-ins see them. */
#pragma once

#include "arch/arch.h"
#include "core/mechanism.h"

/* Where the probe is. The registers may already point past it, and in a return probe do. */
static inline unsigned long tap_hook_address(const struct tap_context *c)
{
	return *(const unsigned long *)c->event;
}

/*
 * Whether c->event is a hook, which starts with its address: no other mechanism makes such frames.
 */
static inline bool tap_in_function_hook(const struct tap_context *c)
{
	return c->regs && c->event &&
	       (c->frame_kind == TAP_FRAME_KERNEL_ENTRY ||
		c->frame_kind == TAP_FRAME_KERNEL_RETURN);
}

static inline bool tap_frame_is_user(const struct tap_context *c)
{
	return c->frame_kind >= TAP_FRAME_USER;
}

/* A system call has the program's registers, but is the kernel's work. */
static inline bool tap_frame_runs_user_code(const struct tap_context *c)
{
	return tap_frame_is_user(c) && !(c->frame_kind == TAP_FRAME_USER && c->frame_access);
}

static inline bool tap_frame_is_return(const struct tap_context *c)
{
	return c->frame_kind == TAP_FRAME_KERNEL_RETURN || c->frame_kind == TAP_FRAME_USER_RETURN;
}

/* These need c->regs. */
static inline bool tap_frame_is_compat(const struct tap_context *c)
{
	return tap_frame_is_user(c) && tap_arch_is_compat(c->regs);
}

static inline const struct tap_convention *tap_frame_convention(const struct tap_context *c)
{
	return tap_arch_convention(tap_frame_is_user(c), tap_frame_is_compat(c));
}

static inline unsigned long *tap_frame_register(const struct tap_context *c, unsigned number)
{
	return tap_arch_register(c->regs, tap_frame_is_compat(c), number);
}

static inline unsigned long tap_frame_word(const struct tap_context *c, unsigned number)
{
	unsigned long word = *tap_frame_register(c, number);

	return tap_frame_is_compat(c) ? (u32)word : word;
}

/* Where the code is; in a return probe, where it returns to. */
static inline unsigned long tap_frame_address(const struct tap_context *c)
{
	if (c->frame_kind == TAP_FRAME_KERNEL_ENTRY && tap_in_function_hook(c))
		return tap_hook_address(c);
	return instruction_pointer((struct pt_regs *)c->regs);
}

/* A value of two words, which are given in the order of memory. */
static inline u64 tap_join_words(u32 first, u32 second)
{
	return IS_ENABLED(CONFIG_CPU_BIG_ENDIAN) ? (u64)first << 32 | second
						 : (u64)second << 32 | first;
}

/* Cuts a value to `size` bytes; a negative size extends the sign. */
static inline int64_t tap_fit(u64 value, int size)
{
	unsigned spare_bits = 64 - 8 * abs(size);

	return size < 0 ? (s64)(value << spare_bits) >> spare_bits
			: (s64)(value << spare_bits >> spare_bits);
}

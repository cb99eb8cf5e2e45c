// SPDX-License-Identifier: GPL-2.0-or-later
/* Built-ins that do so little that a call would be most of their cost. */
#pragma once

#include "tap/context.h"

/* builtins/context */
extern const unsigned tap_pid_offset, tap_tid_offset;

static inline int64_t tap_fn_pid(struct tap_context *c)
{
	return *(const int *)((const char *)c->task + tap_pid_offset);
}

static inline int64_t tap_fn_tid(struct tap_context *c)
{
	return *(const int *)((const char *)c->task + tap_tid_offset);
}

/* Which word of a pt_regs has a register of the kernel's, by its DWARF number; or -1. */
#if defined(__x86_64__)
#define TAP_REGISTER_SLOT(number) \
	((number) > 15	 ? -1     \
	 : (number) == 7 ? 19     \
			 : (int)(0x0123678904ed5bcaull >> (number) % 16 * 4 & 15))
#elif defined(__aarch64__)
#define TAP_REGISTER_SLOT(number) ((number) < 32 ? (int)(number) : -1)
#elif defined(__arm__)
#define TAP_REGISTER_SLOT(number) ((number) < 16 ? (int)(number) : -1)
#else
#define TAP_REGISTER_SLOT(number) (-1)
#endif

/* builtins/frame */
int64_t tap_read_any_register(struct tap_context *c, int64_t number);

static inline __attribute__((always_inline)) int64_t tap_read_register(struct tap_context *c,
								       int64_t number)
{
	if (__builtin_constant_p(number) && TAP_REGISTER_SLOT((uint64_t)number) >= 0 &&
	    TAP_LIKELY(c->frame_kind < TAP_FRAME_NONE))
		return ((const unsigned long *)c->regs)[TAP_REGISTER_SLOT((uint64_t)number)];
	return tap_read_any_register(c, number);
}

// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A kernel with control-flow integrity traps if it calls a function through a pointer of another
 * type. So a hook must take exactly its tracepoint's parameters, even those that it does not use.
 */
#pragma once

#include <linux/version.h>

#if LINUX_VERSION_CODE >= KERNEL_VERSION(5, 18, 0)
#define TAP_SWITCH_TAIL , unsigned int previous_state
#else
#define TAP_SWITCH_TAIL
#endif

#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 16, 0)
#define TAP_EXIT_TAIL , bool group_is_dead
#else
#define TAP_EXIT_TAIL
#endif

/* Where a vendor has changed a tracepoint, this stops the build before the kernel can trap. */
#if defined(CONFIG_CFI_CLANG) || defined(CONFIG_CFI)
#include <trace/events/sched.h>
#include <trace/events/syscalls.h>

#define TAP_CHECK_HOOK(tracepoint, hook)                                                        \
	static_assert(__same_type(check_trace_callback_type_##tracepoint, void(typeof(&hook))), \
		      "this kernel's " #tracepoint " tracepoint has other parameters")
#else
#define TAP_CHECK_HOOK(tracepoint, hook) static_assert(true)
#endif

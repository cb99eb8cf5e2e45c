// SPDX-License-Identifier: GPL-2.0-or-later
/* ARM's unwinder and return trampoline. */
#pragma once

#if defined(CONFIG_KRETPROBES) && defined(TAP_HAS_KRETPROBE_UNWINDING)
#define tap_arm_frame_belongs_to(frame, task) ((frame)->tsk = (task))
#define TAP_ARM_RETURN_BLOCK_SIZE offsetof(struct pt_regs, ARM_cpsr)
#else
#define tap_arm_frame_belongs_to(frame, task) ((void)0)
#define TAP_ARM_RETURN_BLOCK_SIZE offsetof(struct pt_regs, ARM_ip)
#endif

/*
 * Defines a callback for walk_stackframe() that calls `visit` with the walk's data, and goes on
 * while that returns true. Its type and the sense of its result changed with ARCH_STACKWALK.
 */
#ifdef CONFIG_ARCH_STACKWALK
#define TAP_ARM_STACK_VISITOR(name, visit)                    \
	static inline bool name(void *data, unsigned long pc) \
	{                                                     \
		return visit(data);                           \
	}
#else
#define TAP_ARM_STACK_VISITOR(name, visit)                           \
	static inline int name(struct stackframe *frame, void *data) \
	{                                                            \
		return !visit(data);                                 \
	}
#endif

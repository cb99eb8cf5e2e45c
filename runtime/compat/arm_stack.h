// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Defines a callback for ARM's walk_stackframe() that calls `visit` with the walk's data, and goes
 * on while that returns true. Its type and the sense of its result changed with ARCH_STACKWALK.
 */
#pragma once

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

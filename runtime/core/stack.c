// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * How much of the kernel's stack a hit must find free. The translator bounds the script's own
 * frames. Below the last of them may come a built-in, the exception of a read that faults, and the
 * trap of a probe on the code that those run.
 */
#include "arch/arch.h"
#include "core/internal.h"

enum {
	TAP_DEFAULT_MIN_STACK = 1024
};

/* The bytes at the bottom of a task's stack that are not for use. */
#define TAP_STACK_FOOTING \
	(sizeof(long) + (IS_ENABLED(CONFIG_THREAD_INFO_IN_TASK) ? 0 : sizeof(struct thread_info)))

static unsigned long tap_stack_reserve;

static void tap_reserve_stack(unsigned bytes)
{
	tap_stack_reserve = TAP_STACK_FOOTING + bytes * (IS_ENABLED(CONFIG_KASAN) ? 2 : 1);
	tap_gate.min_stack =
		max_t(unsigned long, tap_script.limits.min_stack_space ?: TAP_DEFAULT_MIN_STACK,
		      tap_script.stack_bytes + tap_stack_reserve);
	tap_gate.stack_span = THREAD_SIZE - min_t(unsigned long, tap_gate.min_stack, THREAD_SIZE);
}

void tap_expect_nested_hits(void)
{
	tap_reserve_stack(TAP_ARCH_BUILT_IN_STACK + TAP_ARCH_TRAP_STACK);
}

static bool tap_is_task_stack(unsigned long pointer)
{
	return pointer - (unsigned long)current->stack < THREAD_SIZE;
}

bool tap_has_room_for_hit(struct tap_cpu *cpu, unsigned long pointer)
{
	if (tap_is_task_stack(pointer))
		return pointer - (unsigned long)current->stack >= tap_gate.min_stack;
	cpu->stack_floor = tap_arch_stack_floor(pointer, &cpu->remembered_floor);
	return pointer - cpu->stack_floor >= tap_gate.min_stack;
}

bool tap_has_stack(struct tap_context *c, unsigned long bytes)
{
	unsigned long pointer = current_stack_pointer;
	unsigned long floor = tap_is_task_stack(pointer) ? (unsigned long)current->stack
							 : tap_cpu_of(c)->stack_floor;

	return pointer - floor >= bytes + tap_stack_reserve;
}

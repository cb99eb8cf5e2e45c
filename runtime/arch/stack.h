// SPDX-License-Identifier: GPL-2.0-or-later
/* What the kernel's stacks are like, and how much of one the runtime takes. */
#pragma once

#include <linux/mm.h>
#include <linux/thread_info.h>

/*
 * The bytes that the deepest built-in takes, with the exception of a read that faults; and those
 * that the kernel takes to reach a probe. testsuite/shell/low-stack.sh holds them to a margin.
 */
#if defined(CONFIG_X86_64)
#define TAP_ARCH_BUILT_IN_STACK 1280
#define TAP_ARCH_TRAP_STACK 640
#elif defined(CONFIG_ARM64)
#define TAP_ARCH_BUILT_IN_STACK 1472
#define TAP_ARCH_TRAP_STACK 1024
#elif defined(CONFIG_X86_32) || defined(CONFIG_ARM)
#define TAP_ARCH_BUILT_IN_STACK 1088
#define TAP_ARCH_TRAP_STACK 512
#else /* with large frames */
#define TAP_ARCH_BUILT_IN_STACK 3072
#define TAP_ARCH_TRAP_STACK 1536
#endif

/*
 * tap_arch_stack_floor() gives the lowest address of the stack that `pointer` is in, when that is
 * an interrupt's or an exception's. `remembered` is a word for this CPU alone.
 */
#if defined(CONFIG_X86_64) && defined(CONFIG_VMAP_STACK)
/* These stacks have no alignment, and their bounds are not exported, but a hole lies below each. */
static inline unsigned long tap_arch_stack_floor(unsigned long pointer, unsigned long *remembered)
{
	unsigned long floor = pointer & PAGE_MASK;
	unsigned level;

	if (pointer - *remembered < THREAD_SIZE)
		return *remembered;
	while (pointer - floor < THREAD_SIZE - PAGE_SIZE) {
		pte_t *below = lookup_address(floor - PAGE_SIZE, &level);

		if (!below || !pte_present(*below))
			break;
		floor -= PAGE_SIZE;
	}
	/* The exceptions' stacks, which lie elsewhere, are smaller. */
	if (floor >= VMALLOC_START && floor < VMALLOC_END)
		*remembered = floor;
	return floor;
}

#elif (defined(CONFIG_X86_64) || defined(CONFIG_ARM64)) && !defined(CONFIG_VMAP_STACK)
/* Nothing tells, so half of the stack is taken to be free. */
#define tap_arch_stack_floor(pointer, remembered) ((pointer)-THREAD_SIZE / 2)

#else
#define tap_arch_stack_floor(pointer, remembered) ((pointer) & ~(THREAD_SIZE - 1UL))
#endif

// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Calls deep_leaf() with less and less of the kernel's stack left, on the task's stack or on an
 * interrupt's, and finds out how near to the stack's end the probe there has come.
 */
#include <linux/module.h>
#include <linux/sched/task_stack.h>
#include <linux/smp.h>
#include <linux/uaccess.h>

MODULE_LICENSE("GPL");

enum {
	PAINT = 0x5a,
	STEP = 32,
	OWN_FRAMES = 512 /* painting keeps this far from the frame that does it */
};

/* Bytes left at the first call and at the last. */
static unsigned from = 6400, to = 1100;
static bool in_an_interrupt;
module_param(from, uint, 0);
module_param(to, uint, 0);
module_param(in_an_interrupt, bool, 0);

static unsigned calls, margin = UINT_MAX;
module_param(calls, uint, 0444);
module_param(margin, uint, 0444);

void deep_leaf(unsigned left);

noinline void deep_leaf(unsigned left)
{
	asm volatile("" : : "r"(left) : "memory");
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static noinline void descend(const char *floor, unsigned left)
{
	char here;

	if (&here - floor > left)
		descend(floor, left);
	else
		deep_leaf(left);
	asm volatile("" : : "r"(&here) : "memory");
}

static bool is_readable(const char *address)
{
	char byte;

	return !copy_from_kernel_nofault(&byte, address, 1);
}

/* Debian's kernels have an unmapped page below each interrupt stack, or align it to its size. */
static char *stack_floor(char *here)
{
	char *floor = PTR_ALIGN_DOWN(here, IS_ENABLED(CONFIG_X86_64) ? PAGE_SIZE : THREAD_SIZE);

	if (object_is_on_stack(here))
		return (char *)(end_of_stack(current) + 1);
	while (IS_ENABLED(CONFIG_X86_64) && is_readable(floor - 1))
		floor -= PAGE_SIZE;
	return floor;
}

static void call_at_depth(void *depth)
{
	char here;
	char *floor = stack_floor(&here);
	unsigned left = *(unsigned *)depth, untouched = 0;

	if (in_an_interrupt == object_is_on_stack(&here) || &here - floor < left + OWN_FRAMES)
		return;
	memset(floor, PAINT, left);
	descend(floor, left);
	while (untouched < left && floor[untouched] == PAINT)
		untouched++;
	margin = min(margin, untouched);
	calls++;
}

/*
 * Either way interrupts are off. An idle CPU, if not the first, takes a call on its interrupt
 * stack.
 */
static int __init start(void)
{
	for (unsigned left = from; left >= to; left -= STEP) {
		int cpu = get_cpu();

		smp_call_function_single(in_an_interrupt ? !cpu : cpu, call_at_depth, &left, true);
		put_cpu();
		cond_resched();
	}
	return 0;
}

static void __exit stop(void)
{
}

module_init(start);
module_exit(stop);

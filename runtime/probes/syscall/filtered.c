// SPDX-License-Identifier: GPL-2.0-or-later
/* The threads with a seccomp filter that are known to be outside a system call. */
#include "probes/syscall/filtered.h"

#include <linux/slab.h>

#include "core/mechanism.h"
#include "services/kernel_tracepoint.h"

static unsigned long *storage;
static unsigned long *between_calls; /* by thread id; NULL while calls may go unseen */
static struct tracepoint *fork_hook;

void tap_filtered_enter(void)
{
	unsigned long *bits = READ_ONCE(between_calls);

	if (bits)
		clear_bit(current->pid, bits);
}

bool tap_filtered_leave(void)
{
	unsigned long *bits = smp_load_acquire(&between_calls);

	return bits && test_and_set_bit(current->pid, bits);
}

static void on_fork(void *unused, struct task_struct *parent, struct task_struct *child)
{
	assign_bit(child->pid, storage, tap_is_filtered(child));
}

TAP_CHECK_HOOK(sched_process_fork, on_fork);

int tap_filtered_start(void)
{
	if (storage)
		bitmap_zero(storage, PID_MAX_LIMIT);
	else
		storage = tap_allocate_table(BITS_TO_LONGS(PID_MAX_LIMIT), sizeof(long),
					     "the threads that seccomp filters");
	if (!storage)
		return -ENOMEM;
	smp_store_release(&between_calls, storage);
	return tap_hook_tracepoint("sched_process_fork", on_fork, &fork_hook);
}

void tap_filtered_unhook(void)
{
	if (fork_hook)
		tracepoint_probe_unregister(fork_hook, on_fork, NULL);
	fork_hook = NULL;
	WRITE_ONCE(between_calls, NULL);
}

void tap_filtered_free(void)
{
	kvfree(storage);
}

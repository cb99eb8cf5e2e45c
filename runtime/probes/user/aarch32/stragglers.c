// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A thread can meet a breakpoint just before it is taken out, and then wait for a CPU or a page on
 * its way to our kprobe. If the kprobe had gone by then, the thread would get SIGILL.
 */
#include <linux/delay.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>

#include "arch/aarch32.h"
#include "probes/user/aarch32/breakpoint.h"

/* A frozen thread looks like one that waits for a page, but is not on its way anywhere. */
#define LONGEST_WAIT (30 * HZ)

static bool may_be_place(unsigned long address)
{
	tap_for_each_place(place, &tap_a32_breakpoints)
		if (offset_in_page(place->offset ^ address) == 0)
			return true;
	return false;
}

/* Where it entered the kernel, if that may have been by a breakpoint; else 0. */
static unsigned long trap_address(struct task_struct *task)
{
	unsigned long address = 0;

	/* It cannot lose its stack while it has its memory. */
	task_lock(task);
	if (task->mm && !(task->flags & PF_KTHREAD) && strchr("RD", task_state_to_char(task))) {
		struct pt_regs *regs = task_pt_regs(task);

		if (tap_a32_is_running(regs) && !tap_a32_is_in_system_call(regs))
			address = instruction_pointer(regs);
	}
	task_unlock(task);
	return address && may_be_place(address) ? address : 0;
}

/* The one with the next higher thread id, held; or NULL. */
static struct task_struct *next_straggler(int after)
{
	struct task_struct *process, *task, *found = NULL;

	rcu_read_lock();
	for_each_process_thread(process, task)
		if (task->pid > after && (!found || task->pid < found->pid) && trap_address(task))
			found = task;
	if (found)
		get_task_struct(found);
	rcu_read_unlock();
	return found;
}

void tap_a32_wait_for_stragglers(void)
{
	unsigned long deadline = jiffies + LONGEST_WAIT;
	struct task_struct *task;

	/* Once each CPU has taken an interrupt, every trap so far has saved its registers. */
	kick_all_cpus_sync();
	for (int thread = 0; (task = next_straggler(thread)); put_task_struct(task)) {
		unsigned long address = trap_address(task);
		u64 user_time = task->utime;

		thread = task->pid;
		while (address && trap_address(task) == address && task->utime == user_time &&
		       time_before(jiffies, deadline)) {
			msleep(1);
			kick_all_cpus_sync();
		}
	}
}

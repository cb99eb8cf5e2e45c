// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The beginnings and ends of processes and threads. Handlers run as the task itself, so a new
 * task's, or a running one's, wait for its next system call or its next turn to sleep. A task that
 * is asleep when the probes are armed is not woken, since that would end some system calls early. A
 * worker stands in for it, with its memory and its identity.
 *
 * A dying task no longer knows its program, so which sites it matches is remembered from its
 * beginning.
 */
// needs: services/task_filter
#include <linux/binfmts.h>
#include <linux/kthread.h>
#include <linux/mm.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/workqueue.h>
#include <linux/xarray.h>

#include "services/kernel_tracepoint.h"
#include "services/task_filter.h"
#include "tap/user.h"

struct followed_task {
	int has_begun;
	unsigned long sites[];
};

static const struct tap_site *sites;
static unsigned site_count;
static struct tap_task_match *matches;
static DEFINE_XARRAY(followed); /* by thread id; an entry is removed by its own task */
static DEFINE_RAW_SPINLOCK(stand_in_lock); /* held while the worker uses an entry */

static void fire(struct task_struct *task, const struct followed_task *state,
		 enum tap_process_event event)
{
	unsigned i;

	for_each_set_bit(i, state->sites, site_count) {
		const struct tap_process_site *data = sites[i].data;
		struct tap_context *c = data->event == event ? tap_enter(&sites[i]) : NULL;

		if (c) {
			c->task = task;
			sites[i].handler(c);
			tap_leave(c);
		}
	}
}

static void begin_if_due(struct task_struct *task)
{
	struct followed_task *state = xa_load(&followed, task->pid);

	if (state && !READ_ONCE(state->has_begun) && !xchg(&state->has_begun, true))
		fire(task, state, thread_group_leader(task) ? TAP_PROCESS_BEGIN : TAP_THREAD_BEGIN);
}

static size_t state_size(void)
{
	return sizeof(struct followed_task) + BITS_TO_LONGS(site_count) * sizeof(long);
}

/* With its share of the table's nodes. */
#define FOOTPRINT (state_size() + 64)

static struct followed_task *new_state(void)
{
	struct followed_task *state;

	if (!tap_borrow_memory(FOOTPRINT))
		return NULL;
	state = kzalloc(state_size(), GFP_ATOMIC | __GFP_NOWARN);
	if (!state)
		tap_return_memory(FOOTPRINT);
	return state;
}

static void free_state(struct followed_task *state)
{
	if (state)
		tap_return_memory(FOOTPRINT);
	kfree(state);
}

static void follow(struct task_struct *task, bool has_begun)
{
	struct followed_task *state = new_state();
	int error = state ? -ENOENT : -ENOMEM;

	for (unsigned i = 0; state && i < site_count; i++)
		if (tap_task_matches(&matches[i], task))
			__set_bit(i, state->sites);
	if (state && !bitmap_empty(state->sites, site_count)) {
		state->has_begun = has_begun;
		error = xa_insert(&followed, task->pid, state, GFP_ATOMIC | __GFP_NOWARN);
	}
	if (error == -ENOMEM)
		tap_count_skipped(sites, TAP_SKIP_NO_MEMORY, 1);
	if (error)
		free_state(state);
}

/* Waits for the worker, so that a task's end comes after its beginning. */
static struct followed_task *take_state(int thread)
{
	struct followed_task *state = xa_erase(&followed, thread);
	unsigned long flags;

	if (state) {
		raw_spin_lock_irqsave(&stand_in_lock, flags);
		raw_spin_unlock_irqrestore(&stand_in_lock, flags);
	}
	return state;
}

static void forget(int thread)
{
	free_state(take_state(thread));
}

static void on_fork(void *unused, struct task_struct *parent, struct task_struct *child)
{
	forget(child->pid);
	follow(child, false);
}

static void on_exec(void *unused, struct task_struct *task, pid_t old_id,
		    struct linux_binprm *program)
{
	forget(old_id);
	forget(task->pid);
	follow(task, false);
	begin_if_due(current);
}

static void on_exit(void *unused, struct task_struct *task)
{
	begin_if_due(current);

	struct followed_task *state = take_state(task->pid);

	if (state)
		fire(task, state, thread_group_leader(task) ? TAP_PROCESS_END : TAP_THREAD_END);
	free_state(state);
}

static void on_system_call(void *unused, struct pt_regs *regs, long number)
{
	begin_if_due(current);
}

static void on_switch(void *unused, bool is_preempted, struct task_struct *previous,
		      struct task_struct *next, unsigned int state)
{
	if (!is_preempted)
		begin_if_due(current);
}

static struct hook {
	const char *name;
	void *function;
	bool is_for_beginnings;
	struct tracepoint *tracepoint;
} hooks[] = {
	{ "sched_process_exit", on_exit },   { "sched_process_exec", on_exec },
	{ "sched_process_fork", on_fork },   { "sys_enter", on_system_call, true },
	{ "sched_switch", on_switch, true },
};

static bool wants_beginnings(void)
{
	for (unsigned i = 0; i < site_count; i++) {
		const struct tap_process_site *data = sites[i].data;

		if (data->event == TAP_PROCESS_BEGIN || data->event == TAP_THREAD_BEGIN)
			return true;
	}
	return false;
}

/* The command of -c begins when it is executed, not as the copy of staprun that it is so far. */
static bool is_waiting_command(struct task_struct *task)
{
	return task->tgid == tap_target_pid() && (task->flags & PF_FORKNOEXEC) &&
	       same_thread_group(rcu_dereference(task->real_parent), current);
}

static void follow_existing_tasks(void)
{
	struct task_struct *process, *task;

	rcu_read_lock();
	for_each_process_thread(process, task)
		if (!(task->flags & PF_EXITING))
			follow(task, is_waiting_command(task));
	rcu_read_unlock();
}

/*
 * fork() leaves the child's pages marked as unused, and on some machines the first read of such a
 * page faults, which a handler may not. So the arguments and the environment are touched for it,
 * unless that could mean a wait for another process.
 */
static void touch_arguments(struct mm_struct *mm)
{
	unsigned long at = mm->arg_start & PAGE_MASK, end = min(mm->env_end, at + SZ_256K);
	struct vm_area_struct *area;

	if (!mmap_read_trylock(mm))
		return;
	for (; at < end && (area = find_vma(mm, at)); at += PAGE_SIZE)
		if (area->vm_start > at || !vma_is_anonymous(area) ||
		    (area->vm_flags & VM_UFFD_MISSING) || fixup_user_fault(mm, at, 0, NULL))
			break;
	mmap_read_unlock(mm);
}

/* A task that has an entry has yet to pass its exit, so its stack and registers are still there. */
static void stand_in(struct task_struct *task)
{
	struct mm_struct *mm = get_task_mm(task);

	if (!mm)
		return;
	kthread_use_mm(mm);
	touch_arguments(mm);
	raw_spin_lock_irq(&stand_in_lock);
	if (READ_ONCE(task->mm) == mm)
		begin_if_due(task);
	raw_spin_unlock_irq(&stand_in_lock);
	kthread_unuse_mm(mm);
	mmput(mm);
}

static void begin_sleepers(struct work_struct *work)
{
	unsigned long thread, rested = jiffies;
	void *unused;

	xa_for_each(&followed, thread, unused) {
		struct task_struct *task;

		rcu_read_lock();
		task = get_pid_task(find_pid_ns(thread, &init_pid_ns), PIDTYPE_PID);
		rcu_read_unlock();
		if (task && !task_is_running(task) && !tap_stopping())
			stand_in(task);
		if (task)
			put_task_struct(task);
		/* Thousands of handlers in a row would count as overload. */
		if (jiffies != rested) {
			schedule_timeout_uninterruptible(jiffies - rested);
			rested = jiffies;
		}
	}
}

static DECLARE_WORK(sleepers_work, begin_sleepers);

static void disarm(void)
{
	struct followed_task *state;
	unsigned long thread;

	for (size_t i = 0; i < ARRAY_SIZE(hooks); i++)
		if (hooks[i].tracepoint)
			tracepoint_probe_unregister(hooks[i].tracepoint, hooks[i].function, NULL);
	tracepoint_synchronize_unregister();
	xa_for_each(&followed, thread, state)
		free_state(state);
	xa_destroy(&followed);
	for (unsigned i = 0; i < site_count; i++)
		tap_task_match_close(&matches[i]);
	kvfree(matches);
}

static int arm(const struct tap_site *all, unsigned count)
{
	int error = 0;

	matches = tap_allocate_table(count, sizeof(*matches), "process probes");
	if (!matches)
		return -ENOMEM;
	sites = all;
	site_count = count;
	for (unsigned i = 0; i < count && !error; i++)
		error = tap_task_match_open(
			&matches[i], ((const struct tap_process_site *)sites[i].data)->filter);
	for (size_t i = 0; i < ARRAY_SIZE(hooks) && !error; i++)
		if (!hooks[i].is_for_beginnings || wants_beginnings())
			error = tap_hook_tracepoint(hooks[i].name, hooks[i].function,
						    &hooks[i].tracepoint);
	if (error) {
		disarm();
		return error;
	}
	follow_existing_tasks();
	if (wants_beginnings()) {
		queue_work(system_unbound_wq, &sleepers_work);
		flush_work(&sleepers_work);
	}
	return 0;
}

const struct tap_mechanism tap_process_mechanism = { .arm = arm,
						     .disarm = disarm,
						     .arms_last = true };

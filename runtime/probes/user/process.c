// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The beginnings and ends of processes and threads. Handlers run as the task itself, so a new
 * task's, or a running one's, wait for its next system call or its next turn to sleep. A task that
 * is asleep when the probes are armed is not woken, since that would end some system calls early. A
 * worker stands in for it, with its memory and its identity.
 *
 * A dying task no longer knows its program, so which sites it matches is remembered from its
 * beginning. The hooks run with preemption off, so all locks here are raw ones.
 */
// needs: services/task_filter services/pool
#include <linux/binfmts.h>
#include <linux/hash.h>
#include <linux/kthread.h>
#include <linux/mm.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "compat/task.h"
#include "services/each_thread.h"
#include "services/kernel_tracepoint.h"
#include "services/pool.h"
#include "services/task_filter.h"
#include "tap/user.h"

enum {
	BUCKET_BITS = 9
};

struct followed_task {
	struct hlist_node link;
	int thread;
	bool has_begun;
	unsigned long sites[];
};

struct bucket {
	raw_spinlock_t lock;
	unsigned due_count; /* of tasks that have yet to begin */
	struct hlist_head tasks;
};

static const struct tap_site *sites;
static unsigned site_count;
static struct tap_task_match *matches;
static struct bucket *buckets; /* by thread id; an entry is removed by its own task */
static struct tap_pool pool;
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

static struct bucket *bucket_of(int thread)
{
	return &buckets[hash_32(thread, BUCKET_BITS)];
}

/* The caller holds the bucket's lock. */
static struct followed_task *find_state(int thread)
{
	struct followed_task *state;

	hlist_for_each_entry(state, &bucket_of(thread)->tasks, link)
		if (state->thread == thread)
			break;
	return state;
}

/* Whether the task has yet to begin. With `claim`, only one caller is told so. */
static struct followed_task *state_if_due(int thread, bool claim)
{
	struct bucket *bucket = bucket_of(thread);
	struct followed_task *state;
	unsigned long flags;

	/* Every system call on the machine comes by here. */
	if (likely(!READ_ONCE(bucket->due_count)))
		return NULL;
	raw_spin_lock_irqsave(&bucket->lock, flags);
	state = find_state(thread);
	if (state && state->has_begun)
		state = NULL;
	if (state && claim) {
		state->has_begun = true;
		bucket->due_count--;
	}
	raw_spin_unlock_irqrestore(&bucket->lock, flags);
	return state;
}

static void begin_if_due(struct task_struct *task)
{
	struct followed_task *state = state_if_due(task->pid, true);

	if (state)
		fire(task, state, thread_group_leader(task) ? TAP_PROCESS_BEGIN : TAP_THREAD_BEGIN);
}

/* False if the task is being followed already. */
static bool insert_state(struct followed_task *state)
{
	struct bucket *bucket = bucket_of(state->thread);
	unsigned long flags;
	bool is_new;

	raw_spin_lock_irqsave(&bucket->lock, flags);
	is_new = !find_state(state->thread);
	if (is_new) {
		hlist_add_head(&state->link, &bucket->tasks);
		bucket->due_count += !state->has_begun;
	}
	raw_spin_unlock_irqrestore(&bucket->lock, flags);
	return is_new;
}

static void follow(struct task_struct *task, bool has_begun)
{
	struct followed_task *state = NULL;

	for (unsigned i = 0; i < site_count; i++) {
		if (!tap_task_matches(&matches[i], task))
			continue;
		state = state ?: tap_pool_take(&pool);
		if (!state) {
			tap_count_skipped(&sites[i], TAP_SKIP_NO_MEMORY, 1);
			return;
		}
		__set_bit(i, state->sites);
	}
	if (!state)
		return;
	state->thread = task->pid;
	state->has_begun = has_begun;
	if (!insert_state(state))
		tap_pool_return(&pool, state);
}

/* Waits for the worker, so that a task's end comes after its beginning. */
static struct followed_task *take_state(int thread)
{
	struct bucket *bucket = bucket_of(thread);
	struct followed_task *state;
	unsigned long flags;

	raw_spin_lock_irqsave(&bucket->lock, flags);
	state = find_state(thread);
	if (state) {
		hlist_del(&state->link);
		bucket->due_count -= !state->has_begun;
	}
	raw_spin_unlock_irqrestore(&bucket->lock, flags);
	if (state) {
		raw_spin_lock_irqsave(&stand_in_lock, flags);
		raw_spin_unlock_irqrestore(&stand_in_lock, flags);
	}
	return state;
}

static void forget(int thread)
{
	struct followed_task *state = take_state(thread);

	if (state)
		tap_pool_return(&pool, state);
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

static void on_exit(void *unused, struct task_struct *task TAP_EXIT_TAIL)
{
	begin_if_due(current);

	struct followed_task *state = take_state(task->pid);

	if (!state)
		return;
	fire(task, state, thread_group_leader(task) ? TAP_PROCESS_END : TAP_THREAD_END);
	tap_pool_return(&pool, state);
}

static void on_system_call(void *unused, struct pt_regs *regs, long number)
{
	begin_if_due(current);
}

static void on_switch(void *unused, bool is_preempted, struct task_struct *previous,
		      struct task_struct *next TAP_SWITCH_TAIL)
{
	if (!is_preempted)
		begin_if_due(current);
}

TAP_CHECK_HOOK(sched_process_exit, on_exit);
TAP_CHECK_HOOK(sched_process_exec, on_exec);
TAP_CHECK_HOOK(sched_process_fork, on_fork);
TAP_CHECK_HOOK(sys_enter, on_system_call);
TAP_CHECK_HOOK(sched_switch, on_switch);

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
	struct task_struct *task;

	for (int thread = 0; (task = tap_next_thread(&thread)); put_task_struct(task)) {
		tap_pool_restock(&pool);
		rcu_read_lock();
		task_lock(task);
		if (!(task->flags & PF_EXITING))
			follow(task, is_waiting_command(task));
		task_unlock(task);
		rcu_read_unlock();
	}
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
	unsigned long rested = jiffies;
	struct task_struct *task;

	for (int thread = 0; (task = tap_next_thread(&thread));) {
		if (state_if_due(thread, false) && !task_is_running(task) && !tap_stopping())
			stand_in(task);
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
	struct hlist_node *next;

	for (size_t i = 0; i < ARRAY_SIZE(hooks); i++)
		if (hooks[i].tracepoint)
			tracepoint_probe_unregister(hooks[i].tracepoint, hooks[i].function, NULL);
	tracepoint_synchronize_unregister();
	for (unsigned i = 0; i < 1 << BUCKET_BITS; i++)
		hlist_for_each_entry_safe(state, next, &buckets[i].tasks, link)
			tap_pool_return(&pool, state);
	tap_pool_close(&pool);
	kvfree(buckets);
	for (unsigned i = 0; i < site_count; i++)
		tap_task_match_close(&matches[i]);
	kvfree(matches);
}

static int arm(const struct tap_site *all, unsigned count)
{
	int error = 0;

	matches = tap_allocate_table(count, sizeof(*matches), "process probes");
	if (matches)
		buckets = tap_allocate_table(1 << BUCKET_BITS, sizeof(*buckets), "process probes");
	if (!buckets) {
		kvfree(matches);
		return -ENOMEM;
	}
	for (unsigned i = 0; i < 1 << BUCKET_BITS; i++)
		raw_spin_lock_init(&buckets[i].lock);
	tap_pool_open(&pool, sizeof(struct followed_task) + BITS_TO_LONGS(count) * sizeof(long));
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

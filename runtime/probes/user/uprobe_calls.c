// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The kernel keeps nothing of ours between a user function's entry and its return. Calls are
 * matched by thread and stack pointer, which also shows those that longjmp has abandoned. Hooks
 * that run with preemption off share the table, so its locks are raw ones.
 */
// needs: services/pool
#include "probes/user/uprobe_calls.h"

#include <linux/hash.h>

#include "services/kernel_tracepoint.h"
#include "services/pool.h"

enum {
	BUCKET_BITS = 8,
	MOST_CALLS = 65536,
	MOST_POPPED = 8, /* by a return: its address, and on i386 a hidden argument */
};

static struct bucket {
	raw_spinlock_t lock;
	struct hlist_head calls; /* the latest first */
} buckets[1 << BUCKET_BITS];

static struct tap_pool pool;
static atomic_t call_count;
static struct tracepoint *fork_hook, *exit_hook;

static struct bucket *bucket_of(int thread)
{
	return &buckets[hash_32(thread, BUCKET_BITS)];
}

static struct tap_call *allocate(void)
{
	struct tap_call *call = NULL;

	if (atomic_inc_return(&call_count) <= MOST_CALLS)
		call = tap_pool_take(&pool);
	if (!call)
		atomic_dec(&call_count);
	return call;
}

struct tap_call *tap_call_new(const struct tap_site *site, unsigned long stack)
{
	struct tap_call *call = allocate();

	if (call) {
		call->site = site;
		call->thread = current->pid;
		call->stack = stack;
	}
	return call;
}

void tap_call_free(struct tap_call *call)
{
	tap_pool_return(&pool, call);
	atomic_dec(&call_count);
}

static void drop(struct tap_call *call)
{
	hlist_del(&call->link);
	tap_call_free(call);
}

/* The kernel follows only so many returns in a thread, so older calls than that are dead. */
void tap_call_keep(struct tap_call *call)
{
	enum {
		MOST_PER_SITE = 128
	};
	struct bucket *bucket = bucket_of(call->thread);
	struct hlist_node *next;
	struct tap_call *other;
	unsigned count = 0;

	raw_spin_lock(&bucket->lock);
	hlist_for_each_entry_safe(other, next, &bucket->calls, link)
		if (other->thread == call->thread && other->site == call->site &&
		    (other->stack < call->stack || ++count >= MOST_PER_SITE))
			drop(other);
	hlist_add_head(&call->link, &bucket->calls);
	raw_spin_unlock(&bucket->lock);
}

struct tap_call *tap_call_take(const struct tap_site *site, unsigned long stack_at_return)
{
	struct bucket *bucket = bucket_of(current->pid);
	struct tap_call *call;

	raw_spin_lock(&bucket->lock);
	hlist_for_each_entry(call, &bucket->calls, link) {
		if (call->thread == current->pid && call->site == site &&
		    stack_at_return - call->stack <= MOST_POPPED) {
			hlist_del(&call->link);
			break;
		}
	}
	raw_spin_unlock(&bucket->lock);
	return call;
}

/* Takes a thread's calls out of the table, and lists them with the earliest first. */
static void detach_calls(int thread, struct hlist_head *calls)
{
	struct bucket *bucket = bucket_of(thread);
	struct hlist_node *next;
	struct tap_call *call;

	raw_spin_lock(&bucket->lock);
	hlist_for_each_entry_safe(call, next, &bucket->calls, link) {
		if (call->thread == thread) {
			hlist_del(&call->link);
			hlist_add_head(&call->link, calls);
		}
	}
	raw_spin_unlock(&bucket->lock);
}

static void attach_call(struct tap_call *call)
{
	struct bucket *bucket = bucket_of(call->thread);

	raw_spin_lock(&bucket->lock);
	hlist_add_head(&call->link, &bucket->calls);
	raw_spin_unlock(&bucket->lock);
}

/* A new process returns from the calls that its parent was in. */
static void on_fork(void *unused, struct task_struct *parent, struct task_struct *child)
{
	struct hlist_node *next;
	struct tap_call *call;
	HLIST_HEAD(calls);

	if (child->tgid == parent->tgid)
		return;
	detach_calls(parent->pid, &calls);
	hlist_for_each_entry_safe(call, next, &calls, link) {
		struct tap_call *copy = allocate();

		if (copy) {
			memcpy(copy, call, sizeof(*call) + call->site->saved_size);
			copy->thread = child->pid;
			attach_call(copy);
		} else {
			tap_count_skipped(call->site, TAP_SKIP_NO_MEMORY, 1);
		}
		attach_call(call);
	}
}

static void on_exit(void *unused, struct task_struct *task TAP_EXIT_TAIL)
{
	struct hlist_node *next;
	struct tap_call *call;
	HLIST_HEAD(calls);

	detach_calls(task->pid, &calls);
	hlist_for_each_entry_safe(call, next, &calls, link)
		tap_call_free(call);
}

TAP_CHECK_HOOK(sched_process_fork, on_fork);
TAP_CHECK_HOOK(sched_process_exit, on_exit);

int tap_calls_start(const struct tap_site *sites, unsigned count)
{
	size_t size = 0;

	for (unsigned i = 0; i < count; i++)
		if (sites[i].entry_handler)
			size = max(size, sizeof(struct tap_call) + sites[i].saved_size);
	if (!size)
		return 0;
	tap_pool_open(&pool, size);
	for (size_t i = 0; i < ARRAY_SIZE(buckets); i++)
		raw_spin_lock_init(&buckets[i].lock);
	return tap_hook_tracepoint("sched_process_fork", on_fork, &fork_hook)
		       ?: tap_hook_tracepoint("sched_process_exit", on_exit, &exit_hook);
}

void tap_calls_stop(void)
{
	struct hlist_node *next;
	struct tap_call *call;

	if (!pool.size)
		return;
	if (fork_hook)
		tracepoint_probe_unregister(fork_hook, on_fork, NULL);
	if (exit_hook)
		tracepoint_probe_unregister(exit_hook, on_exit, NULL);
	tracepoint_synchronize_unregister();
	for (size_t i = 0; i < ARRAY_SIZE(buckets); i++)
		hlist_for_each_entry_safe(call, next, &buckets[i].calls, link)
			drop(call);
	tap_pool_close(&pool);
}

// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The kernel keeps nothing of ours between a user function's entry and its return. Calls are
 * matched by thread and stack pointer, which also shows those that longjmp has abandoned.
 */
#include "probes/user/uprobe_calls.h"

#include <linux/hash.h>
#include <linux/slab.h>

#include "services/kernel_tracepoint.h"

enum {
	BUCKET_BITS = 6,
	MOST_CALLS = 65536,
	MOST_POPPED = 8, /* by a return: its address, and on i386 a hidden argument */
};

static struct bucket {
	spinlock_t lock;
	struct hlist_head calls; /* the latest first */
} buckets[1 << BUCKET_BITS];

static atomic_t call_count;
static struct tracepoint *fork_hook, *exit_hook;

static struct bucket *bucket_of(int thread)
{
	return &buckets[hash_32(thread, BUCKET_BITS)];
}

/* The allocator rounds up. */
static size_t footprint(const struct tap_site *site)
{
	return roundup_pow_of_two(sizeof(struct tap_call) + site->saved_size);
}

/* The traced process pays for this, so it must not wait long or wake the out-of-memory killer. */
static struct tap_call *allocate(const struct tap_site *site, gfp_t flags)
{
	struct tap_call *call = NULL;

	if (atomic_inc_return(&call_count) <= MOST_CALLS && tap_borrow_memory(footprint(site))) {
		call = kzalloc(sizeof(*call) + site->saved_size,
			       flags | __GFP_NORETRY | __GFP_NOWARN);
		if (!call)
			tap_return_memory(footprint(site));
	}
	if (!call)
		atomic_dec(&call_count);
	return call;
}

struct tap_call *tap_call_new(const struct tap_site *site, unsigned long stack)
{
	struct tap_call *call = allocate(site, GFP_KERNEL);

	if (call) {
		call->site = site;
		call->thread = current->pid;
		call->stack = stack;
	}
	return call;
}

void tap_call_free(struct tap_call *call)
{
	tap_return_memory(footprint(call->site));
	kfree(call);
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

	spin_lock(&bucket->lock);
	hlist_for_each_entry_safe(other, next, &bucket->calls, link)
		if (other->thread == call->thread && other->site == call->site &&
		    (other->stack < call->stack || ++count >= MOST_PER_SITE))
			drop(other);
	hlist_add_head(&call->link, &bucket->calls);
	spin_unlock(&bucket->lock);
}

struct tap_call *tap_call_take(const struct tap_site *site, unsigned long stack_at_return)
{
	struct bucket *bucket = bucket_of(current->pid);
	struct tap_call *call;

	spin_lock(&bucket->lock);
	hlist_for_each_entry(call, &bucket->calls, link) {
		if (call->thread == current->pid && call->site == site &&
		    stack_at_return - call->stack <= MOST_POPPED) {
			hlist_del(&call->link);
			break;
		}
	}
	spin_unlock(&bucket->lock);
	return call;
}

/* A new process returns from the calls that its parent was in. */
static void on_fork(void *unused, struct task_struct *parent, struct task_struct *child)
{
	struct bucket *from = bucket_of(parent->pid), *to = bucket_of(child->pid);
	struct tap_call *call, *copy;
	struct hlist_node *next;
	HLIST_HEAD(reversed);

	if (child->tgid == parent->tgid)
		return;
	spin_lock(&from->lock);
	hlist_for_each_entry(call, &from->calls, link) {
		if (call->thread != parent->pid || !(copy = allocate(call->site, GFP_ATOMIC)))
			continue;
		memcpy(copy, call, sizeof(*call) + call->site->saved_size);
		copy->thread = child->pid;
		hlist_add_head(&copy->link, &reversed);
	}
	spin_unlock(&from->lock);
	spin_lock(&to->lock);
	hlist_for_each_entry_safe(copy, next, &reversed, link)
		hlist_add_head(&copy->link, &to->calls);
	spin_unlock(&to->lock);
}

static void on_exit(void *unused, struct task_struct *task)
{
	struct bucket *bucket = bucket_of(task->pid);
	struct hlist_node *next;
	struct tap_call *call;

	spin_lock(&bucket->lock);
	hlist_for_each_entry_safe(call, next, &bucket->calls, link)
		if (call->thread == task->pid)
			drop(call);
	spin_unlock(&bucket->lock);
}

int tap_calls_start(void)
{
	if (fork_hook)
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(buckets); i++)
		spin_lock_init(&buckets[i].lock);
	return tap_hook_tracepoint("sched_process_fork", on_fork, &fork_hook)
		       ?: tap_hook_tracepoint("sched_process_exit", on_exit, &exit_hook);
}

void tap_calls_stop(void)
{
	struct hlist_node *next;
	struct tap_call *call;

	if (!fork_hook)
		return;
	tracepoint_probe_unregister(fork_hook, on_fork, NULL);
	if (exit_hook)
		tracepoint_probe_unregister(exit_hook, on_exit, NULL);
	tracepoint_synchronize_unregister();
	fork_hook = exit_hook = NULL;
	for (size_t i = 0; i < ARRAY_SIZE(buckets); i++)
		hlist_for_each_entry_safe(call, next, &buckets[i].calls, link)
			drop(call);
}

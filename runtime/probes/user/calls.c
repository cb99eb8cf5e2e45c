// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Nothing tells when a call is abandoned, and a lower stack pointer may be another coroutine's. So
 * such a call stays until its site is entered again with the same stack pointer, or its thread or
 * process ends. Hooks that run with preemption off share the table, so its locks are raw ones.
 */
// needs: services/pool
#include "probes/user/calls.h"

#include <linux/binfmts.h>
#include <linux/sched/signal.h>
#include <linux/sched/task_stack.h>
#include <linux/sizes.h>

#include "probes/user/place.h"
#include "services/kernel_tracepoint.h"
#include "services/pool.h"
#include "tap/user.h"

enum {
	MOST_SPARES = 4,
	LARGEST_THREAD_STACK = SZ_8M,
};

struct tap_call_bucket tap_call_buckets[1 << TAP_CALL_BUCKET_BITS];

#define for_each_bucket(bucket)                                 \
	for (struct tap_call_bucket *bucket = tap_call_buckets; \
	     bucket < tap_call_buckets + ARRAY_SIZE(tap_call_buckets); bucket++)

static struct tap_pool pool;

/* They save most calls the pool's lock. No interrupt uses them. */
struct spares {
	struct tap_call *calls[MOST_SPARES];
	unsigned count;
};

static DEFINE_PER_CPU(struct spares, spares);
static struct tracepoint *fork_hook, *exec_hook, *exit_hook;

static struct tap_call_bucket *bucket_of(const struct tap_call_key *key)
{
	return tap_call_bucket(key->stack, key->goroutine);
}

static bool has_frame(const struct tap_call *call, const struct tap_call_key *key)
{
	return call->key.stack == key->stack && call->key.goroutine == key->goroutine &&
	       call->process == current->tgid;
}

struct tap_call *tap_call_new(void)
{
	struct spares *own = get_cpu_ptr(&spares);
	struct tap_call *call = own->count ? own->calls[--own->count] : NULL;

	put_cpu_ptr(&spares);
	if (call || (call = tap_pool_take(&pool)))
		return call;
	tap_pool_restock(&pool);
	return tap_pool_take(&pool);
}

void tap_call_free(struct tap_call *call)
{
	struct spares *own = get_cpu_ptr(&spares);
	bool has_room = own->count < MOST_SPARES;

	if (has_room)
		own->calls[own->count++] = call;
	put_cpu_ptr(&spares);
	if (!has_room)
		tap_pool_return(&pool, call);
}

void tap_call_skipped(const struct tap_site *site, const struct tap_use *fellows,
		      enum tap_skip_reason reason)
{
	tap_count_skipped(site, reason, 1);
	for (; fellows; fellows = tap_next_fellow(fellows))
		tap_count_skipped(fellows->probe->site, reason, 1);
}

static void free_calls(struct tap_call *calls)
{
	for (struct tap_call *next; calls; calls = next) {
		next = calls->next;
		tap_call_free(calls);
	}
}

/* The latest goes first, but the sites of one entry stay in the script's order. */
void tap_call_keep(struct tap_call *call)
{
	struct tap_call_bucket *bucket = bucket_of(&call->key);
	struct tap_call **home = &bucket->calls, *abandoned = NULL;

	call->process = current->tgid;
	call->thread = current->pid;
	raw_spin_lock(&bucket->lock);
	for (struct tap_call **link = home, *other; (other = *link);) {
		if (has_frame(other, &call->key) && other->site == call->site) {
			*link = other->next;
			other->next = abandoned;
			abandoned = other;
			continue;
		}
		link = &other->next;
		if (has_frame(other, &call->key) && other->entry == call->entry)
			home = link;
	}
	call->next = *home;
	*home = call;
	raw_spin_unlock(&bucket->lock);
	free_calls(abandoned);
}

/* Unlinks the calls that `is_chosen` picks, and keeps their order. */
static __always_inline struct tap_call *
take_chosen(struct tap_call_bucket *bucket,
	    bool (*is_chosen)(const struct tap_call *, const void *), const void *data)
{
	struct tap_call *taken = NULL, **end = &taken;

	if (!READ_ONCE(bucket->calls))
		return NULL;
	raw_spin_lock(&bucket->lock);
	for (struct tap_call **link = &bucket->calls, *call; (call = *link);) {
		if (is_chosen(call, data)) {
			*link = call->next;
			*end = call;
			end = &call->next;
		} else {
			link = &call->next;
		}
	}
	*end = NULL;
	raw_spin_unlock(&bucket->lock);
	return taken;
}

static bool has_key(const struct tap_call *call, const void *data)
{
	const struct tap_call_key *key = data;

	return has_frame(call, key) && call->key.is_watched == key->is_watched &&
	       (!key->destination || call->key.destination == key->destination);
}

struct tap_call *tap_calls_take(const struct tap_call_key *key)
{
	return take_chosen(bucket_of(key), has_key, key);
}

struct tap_call *tap_call_find(const struct tap_call_key *key, const struct tap_site *site)
{
	struct tap_call_bucket *bucket = bucket_of(key);
	struct tap_call *call;

	raw_spin_lock(&bucket->lock);
	for (call = bucket->calls; call && !(has_frame(call, key) && call->site == site);)
		call = call->next;
	raw_spin_unlock(&bucket->lock);
	return call;
}

static bool is_made_by(const struct tap_call *call, const void *task)
{
	return call->thread == ((const struct task_struct *)task)->pid;
}

static void put_back(struct tap_call_bucket *bucket, struct tap_call *calls)
{
	struct tap_call **end = &calls;

	while (*end)
		end = &(*end)->next;
	raw_spin_lock(&bucket->lock);
	*end = bucket->calls;
	bucket->calls = calls;
	raw_spin_unlock(&bucket->lock);
}

/* A new process returns from the calls that its parent was in. */
static void on_fork(void *unused, struct task_struct *parent, struct task_struct *child)
{
	tap_places_forget(); /* the new task may have the id of one that has ended */
	if (child->tgid == parent->tgid)
		return;
	for_each_bucket(bucket) {
		struct tap_call *calls = take_chosen(bucket, is_made_by, parent);

		for (struct tap_call *call = calls; call; call = call->next) {
			struct tap_call *copy = call->site ? tap_pool_take(&pool) : NULL;

			if (!copy && call->site)
				tap_call_skipped(call->site, call->fellows, TAP_SKIP_NO_MEMORY);
			if (!copy)
				continue;
			memcpy(copy, call, pool.size);
			copy->process = child->tgid;
			copy->thread = child->pid;
			call->next = copy;
			call = copy;
		}
		if (calls)
			put_back(bucket, calls);
	}
}

static bool is_of_process(const struct tap_call *call, const void *task)
{
	return call->process == ((const struct task_struct *)task)->tgid;
}

/* What a thread began on another stack may yet be finished by another thread. */
static bool is_on_stack_of(const struct tap_call *call, const void *data)
{
	struct task_struct *task = (struct task_struct *)data;

	return is_made_by(call, task) && !call->key.goroutine &&
	       abs((long)(user_stack_pointer(task_pt_regs(task)) - call->key.stack)) <
		       LARGEST_THREAD_STACK;
}

static void forget(bool (*is_chosen)(const struct tap_call *, const void *),
		   const struct task_struct *task)
{
	for_each_bucket(bucket)
		free_calls(take_chosen(bucket, is_chosen, task));
}

static void on_exec(void *unused, struct task_struct *task, pid_t old_pid,
		    struct linux_binprm *program)
{
	tap_places_forget();
	forget(is_of_process, task);
}

static void on_exit(void *unused, struct task_struct *task TAP_EXIT_TAIL)
{
	forget(atomic_read(&task->signal->live) ? is_on_stack_of : is_of_process, task);
}

TAP_CHECK_HOOK(sched_process_fork, on_fork);
TAP_CHECK_HOOK(sched_process_exec, on_exec);
TAP_CHECK_HOOK(sched_process_exit, on_exit);

int tap_calls_start(const struct tap_site *sites, unsigned count)
{
	size_t size = 0;

	for (unsigned i = 0; i < count; i++) {
		const struct tap_uprobe_site *data = sites[i].data;

		if (sites[i].entry_handler || data->return_way > TAP_RETURN_BY_OWN_EXITS ||
		    data->turn_count)
			size = max(size, sizeof(struct tap_call) + sites[i].saved_size);
	}
	if (!size)
		return 0;
	tap_pool_open(&pool, size);
	for_each_bucket(bucket)
		raw_spin_lock_init(&bucket->lock);

	int error = tap_hook_tracepoint("sched_process_fork", on_fork, &fork_hook);

	error = error ?: tap_hook_tracepoint("sched_process_exec", on_exec, &exec_hook);
	return error ?: tap_hook_tracepoint("sched_process_exit", on_exit, &exit_hook);
}

void tap_calls_stop(void)
{
	int cpu;

	if (!pool.size)
		return;
	if (fork_hook)
		tracepoint_probe_unregister(fork_hook, on_fork, NULL);
	if (exec_hook)
		tracepoint_probe_unregister(exec_hook, on_exec, NULL);
	if (exit_hook)
		tracepoint_probe_unregister(exit_hook, on_exit, NULL);
	tracepoint_synchronize_unregister();
	for_each_bucket(bucket)
		free_calls(bucket->calls);
	for_each_possible_cpu(cpu)
		for (struct spares *left = per_cpu_ptr(&spares, cpu); left->count;)
			tap_pool_return(&pool, left->calls[--left->count]);
	tap_pool_close(&pool);
}

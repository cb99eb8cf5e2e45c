// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Nothing tells when a call is abandoned, and a lower stack pointer may be another coroutine's. So
 * such a call stays until its site is entered again with the same stack pointer, or its thread or
 * process ends. Hooks that run with preemption off share the table, so its locks are raw ones.
 */
// needs: services/pool
#include "probes/user/calls.h"

#include <linux/binfmts.h>
#include <linux/hash.h>
#include <linux/sched/signal.h>
#include <linux/sched/task_stack.h>
#include <linux/sizes.h>

#include "services/kernel_tracepoint.h"
#include "services/pool.h"
#include "tap/user.h"

enum {
	BUCKET_BITS = 9,
	LARGEST_THREAD_STACK = SZ_8M,
};

static struct bucket {
	raw_spinlock_t lock;
	struct tap_call *calls;
} buckets[1 << BUCKET_BITS];

static struct tap_pool pool;
static DEFINE_PER_CPU(struct tap_call *, spare); /* saves most calls the pool's lock */
static struct tracepoint *fork_hook, *exec_hook, *exit_hook;

/* The process is left out, so that a forked child's copy belongs beside its original. */
static struct bucket *bucket_of(const struct tap_call_key *key)
{
	return &buckets[hash_32(key->stack + key->goroutine, BUCKET_BITS)];
}

static bool has_frame(const struct tap_call *call, const struct tap_call_key *key)
{
	return call->key.stack == key->stack && call->key.goroutine == key->goroutine &&
	       call->process == current->tgid;
}

struct tap_call *tap_call_new(void)
{
	struct tap_call *call = this_cpu_xchg(spare, NULL);

	if (call) {
		*call = (struct tap_call){};
		if (pool.size > sizeof(*call))
			memset(call->saved, 0, pool.size - sizeof(*call));
		return call;
	}
	if ((call = tap_pool_take(&pool)))
		return call;
	tap_pool_restock(&pool);
	return tap_pool_take(&pool);
}

void tap_call_free(struct tap_call *call)
{
	call = this_cpu_xchg(spare, call);
	if (call)
		tap_pool_return(&pool, call);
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
	struct bucket *bucket = bucket_of(&call->key);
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
take_chosen(struct bucket *bucket, bool (*is_chosen)(const struct tap_call *, const void *),
	    const void *data)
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
	struct bucket *bucket = bucket_of(key);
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

static void put_back(struct bucket *bucket, struct tap_call *calls)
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
	if (child->tgid == parent->tgid)
		return;
	for (struct bucket *bucket = buckets; bucket < buckets + ARRAY_SIZE(buckets); bucket++) {
		struct tap_call *calls = take_chosen(bucket, is_made_by, parent);

		for (struct tap_call *call = calls; call; call = call->next) {
			struct tap_call *copy = call->site ? tap_pool_take(&pool) : NULL;

			if (!copy && call->site)
				tap_count_skipped(call->site, TAP_SKIP_NO_MEMORY, 1);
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
	for (size_t i = 0; i < ARRAY_SIZE(buckets); i++)
		free_calls(take_chosen(&buckets[i], is_chosen, task));
}

static void on_exec(void *unused, struct task_struct *task, pid_t old_pid,
		    struct linux_binprm *program)
{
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
	for (size_t i = 0; i < ARRAY_SIZE(buckets); i++)
		raw_spin_lock_init(&buckets[i].lock);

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
	for (size_t i = 0; i < ARRAY_SIZE(buckets); i++)
		free_calls(buckets[i].calls);
	for_each_possible_cpu(cpu)
		if (per_cpu(spare, cpu))
			tap_pool_return(&pool, per_cpu(spare, cpu));
	tap_pool_close(&pool);
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* The calls of functions in programs that have yet to return, with what @entry has saved. */
#pragma once

#include <linux/hash.h>
#include <linux/spinlock.h>

#include "core/mechanism.h"

/* Within a process. The thread is no part of it, since a coroutine may change threads. */
struct tap_call_key {
	unsigned long stack; /* the stack pointer at entry */
	unsigned long goroutine; /* or 0 */
	unsigned long destination; /* when taking calls, 0 stands for any */
	bool is_watched; /* it is seen at its destination, and not at an exit */
};

struct tap_call {
	struct tap_call *next;
	struct tap_call_key key;
	int process, thread;
	const struct tap_site *site; /* NULL for a mere note that a loop is turning */
	const struct tap_use *fellows; /* the further probes that a plain call stands for */
	const struct tap_place *entry;
	unsigned long returns_to;
	bool awaits_body; /* where its @entry values are yet to be saved */
	bool is_from_own_file; /* its caller is in the file of its entry */
	int generation; /* tap_process_generation, before its destination was looked up */
	unsigned long plain_destination; /* 0 unless it is a plain call; see repeat.c */
	int64_t bias;
	uint64_t saved[];
};

/* Between these, the sites' calls are copied at a fork and forgotten at an exec or an exit. */
int tap_calls_start(const struct tap_site *sites, unsigned count);
void tap_calls_stop(void);

/* These are for the current task, which may sleep. A new call holds rubbish, or is NULL. */
struct tap_call *tap_call_new(void);
void tap_call_keep(struct tap_call *call);
/* Those with this key, linked by `next`: a function comes before the one that tail-called it. */
struct tap_call *tap_calls_take(const struct tap_call_key *key);
/* That of one site, which stays where it is; or NULL. */
struct tap_call *tap_call_find(const struct tap_call_key *key, const struct tap_site *site);
void tap_call_free(struct tap_call *call);

/* Counts a return that will not be seen, for a site and for each of its fellows. */
void tap_call_skipped(const struct tap_site *site, const struct tap_use *fellows,
		      enum tap_skip_reason reason);

/* The table is here so that the two functions below can be inlined. */
enum {
	TAP_CALL_BUCKET_BITS = 9
};

extern struct tap_call_bucket {
	raw_spinlock_t lock;
	struct tap_call *calls;
} tap_call_buckets[1 << TAP_CALL_BUCKET_BITS];

/* The process is left out, so that a forked child's copy belongs beside its original. */
static __always_inline struct tap_call_bucket *tap_call_bucket(unsigned long stack,
							       unsigned long goroutine)
{
	return &tap_call_buckets[hash_32(stack + goroutine, TAP_CALL_BUCKET_BITS)];
}

/* Keeps a plain call that is whole already. False if there are others, which it might replace. */
static __always_inline bool tap_call_keep_alone(struct tap_call *call)
{
	struct tap_call_bucket *bucket = tap_call_bucket(call->key.stack, 0);
	bool is_alone;

	if (unlikely(!raw_spin_trylock(&bucket->lock)))
		return false;
	is_alone = !bucket->calls;
	if (likely(is_alone))
		bucket->calls = call;
	raw_spin_unlock(&bucket->lock);
	return is_alone;
}

/* NULL unless there is such a call, and no other beside it. */
static __always_inline struct tap_call *tap_call_take_plain(unsigned long stack,
							    unsigned long destination)
{
	struct tap_call_bucket *bucket = tap_call_bucket(stack, 0);
	struct tap_call *call;

	if (unlikely(!raw_spin_trylock(&bucket->lock)))
		return NULL;
	call = bucket->calls;
	if (likely(call && !call->next && call->key.stack == stack &&
		   call->plain_destination == destination && call->process == current->tgid))
		bucket->calls = NULL;
	else
		call = NULL;
	raw_spin_unlock(&bucket->lock);
	return call;
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* The calls of functions in programs that have yet to return, with what @entry has saved. */
#pragma once

#include "tap/script.h"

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
	const struct tap_place *entry;
	unsigned long returns_to;
	bool awaits_body; /* where its @entry values are yet to be saved */
	int64_t bias;
	uint64_t saved[];
};

/* Between these, the sites' calls are copied at a fork and forgotten at an exec or an exit. */
int tap_calls_start(const struct tap_site *sites, unsigned count);
void tap_calls_stop(void);

/*
 * These are for the current task, which may sleep. A new call is zeroed; NULL if there is no room.
 */
struct tap_call *tap_call_new(void);
void tap_call_keep(struct tap_call *call);
/* Those with this key, linked by `next`: a function comes before the one that tail-called it. */
struct tap_call *tap_calls_take(const struct tap_call_key *key);
/* That of one site, which stays where it is; or NULL. */
struct tap_call *tap_call_find(const struct tap_call_key *key, const struct tap_site *site);
void tap_call_free(struct tap_call *call);

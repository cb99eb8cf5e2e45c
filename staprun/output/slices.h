// SPDX-License-Identifier: GPL-2.0-or-later
/* Pairs the hits of entry probes with those of their return probes, thread by thread. */
#pragma once

#include "staprun/base/description.h"

enum {
	SLICES_MAX_DEPTH = 256
};

enum site_role {
	SITE_INSTANT,
	SITE_ENTRY,
	SITE_RETURN
};

struct site_pairing {
	enum site_role role;
	uint32_t call; /* the same for an entry and its return */
};

struct thread {
	uint64_t key;
	char name[20];
	int32_t pid;
	struct buffer calls; /* those that are open, outermost first */
};

struct slices {
	struct site_pairing *sites;
	struct thread *threads; /* a hash table */
	size_t thread_count, capacity;
};

void slices_init(struct slices *slices, const struct description *description);
void slices_free(struct slices *slices);

/* Finds or adds a thread; the key must not be 0. The result lasts until the next call. */
struct thread *slices_thread(struct slices *slices, uint64_t key);

/* Returns false if the thread is already too deep. */
bool slices_enter(struct thread *thread, uint32_t call);

/*
 * Returns how many slices end: the call's own and any left open within it, or none if it is not
 * open.
 */
unsigned slices_leave(struct thread *thread, uint32_t call);

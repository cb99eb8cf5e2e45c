// SPDX-License-Identifier: GPL-2.0-or-later
/* What @entry has saved for each call of a user function that has yet to return. */
#pragma once

#include <linux/list.h>

#include "tap/script.h"

struct tap_call {
	struct hlist_node link;
	const struct tap_site *site;
	int thread;
	unsigned long stack; /* the stack pointer at entry */
	uint64_t saved[];
};

/* Between these, the sites' calls are copied at a fork and forgotten at an exit. */
int tap_calls_start(const struct tap_site *sites, unsigned count);
void tap_calls_stop(void);

/* These are for the current task. A new call is zeroed; NULL if there is no room. */
struct tap_call *tap_call_new(const struct tap_site *site, unsigned long stack);
void tap_call_keep(struct tap_call *call);
struct tap_call *tap_call_take(const struct tap_site *site, unsigned long stack_at_return);
void tap_call_free(struct tap_call *call);

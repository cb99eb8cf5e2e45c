// SPDX-License-Identifier: GPL-2.0-or-later
/* Attaches one of the runtime's own functions to a tracepoint of the kernel proper, by name. */
#pragma once

#include <linux/string.h>
#include <linux/tracepoint.h>

#include "compat/callback_types.h"
#include "core/mechanism.h"

struct tap_tracepoint_search {
	const char *name;
	struct tracepoint *found;
};

static inline void tap_tracepoint_compare(struct tracepoint *tracepoint, void *data)
{
	struct tap_tracepoint_search *search = data;

	if (strcmp(tracepoint->name, search->name) == 0)
		search->found = tracepoint;
}

/*
 * Sets *hooked, for tracepoint_probe_unregister() with NULL data; or reports why not. The function
 * needs a TAP_CHECK_HOOK().
 */
static inline int tap_hook_tracepoint(const char *name, void *function, struct tracepoint **hooked)
{
	struct tap_tracepoint_search search = { .name = name };

	for_each_kernel_tracepoint(tap_tracepoint_compare, &search);
	int error =
		search.found ? tracepoint_probe_register(search.found, function, NULL) : -ENOENT;

	if (!search.found)
		tap_report(TAP_ERROR,
			   "this kernel has no %s tracepoint; it needs CONFIG_TRACEPOINTS", name);
	else if (error)
		tap_report(TAP_ERROR, "cannot attach to the %s tracepoint: error %d", name, -error);
	else
		*hooked = search.found;
	return error;
}

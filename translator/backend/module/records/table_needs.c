// SPDX-License-Identifier: GPL-2.0-or-later
/* What a script wants to know of user programs. */
#include "backend/module/records/parts.h"
#include "tables/tables.h"
#include "tap/user_tables.h"

static const struct task_filter *filter_of(const struct site *site)
{
	return site->kind == SITE_USER_CODE ? site->user_code.filter
	       : site->kind == SITE_PROCESS ? site->process.filter
	       : site->kind == SITE_SYSCALL ? site->syscall.filter
					    : NULL;
}

/*
 * A script about one program need not wait for the tables of all others. Beside such probes, a
 * timer is taken to be there for reports; if it does want a stack, the tables follow.
 */
static struct datum *describe_filters(struct records *records)
{
	struct arena *arena = records->arena;
	struct datum *filters = ARRAY_OF(arena, "tap/task_filter.h", struct tap_task_filter);
	struct map seen = { 0 };

	VEC_EACH(each, &records->program->sites) {
		const struct task_filter *filter = filter_of(*each);
		enum site_kind kind = (*each)->kind;

		if (!filter && kind != SITE_NONE && kind != SITE_LIFECYCLE && kind != SITE_TIMER &&
		    kind != SITE_PROCFS)
			return NULL;
		if (filter &&
		    map_add(arena, &seen,
			    arena_printf(arena, "%d %s", filter->pid, filter->path ?: "")))
			datum_append(arena, filters, describe_filter(records, filter));
	}
	return filters->fields.count ? filters : NULL;
}

const struct datum *describe_table_needs(struct records *records)
{
	RECORD(needs, records->arena, "tap/user_tables.h", struct tap_table_needs);
	const struct datum *filters = describe_filters(records);

	SET(needs, kinds, table_kinds(records->program));
	SET(needs, max_memory_kb, records->limits->max_table_memory_kb);
	SET(needs, max_wait_ms, records->limits->max_table_wait_ms);
	SET(needs, max_stack_frames, records->limits->max_stack_frames);
	if (filters) {
		SET_LINK(needs, filters, filters);
		SET(needs, filter_count, filters->fields.count);
	}
	return needs.datum;
}

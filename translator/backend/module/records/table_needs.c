// SPDX-License-Identifier: GPL-2.0-or-later
/* What a script wants to know of user programs, and the tables of those that it names. */
#include "backend/module/records/parts.h"
#include "common/elf_identity.h"
#include "tables/tables.h"
#include "tap/user_tables.h"

static unsigned kinds_of(const struct program *program)
{
	return (program->needs & NEEDS_USER_UNWINDING ? TAP_TABLES_UNWINDING : 0) |
	       (program->needs & NEEDS_USER_SYMBOLS ? TAP_TABLES_SYMBOLS : 0) |
	       (program->needs & NEEDS_USER_LINES ? TAP_TABLES_LINES : 0);
}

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

	SET(needs, kinds, kinds_of(records->program));
	SET(needs, max_memory_kb, records->limits->max_table_memory_kb);
	SET(needs, max_wait_ms, records->limits->max_table_wait_ms);
	SET(needs, max_stack_frames, records->limits->max_stack_frames);
	if (filters) {
		SET_LINK(needs, filters, filters);
		SET(needs, filter_count, filters->fields.count);
	}
	return needs.datum;
}

struct buffer named_tables(struct diag *diag, const struct target *target,
			   const struct program *program)
{
	struct buffer all = { .arena = diag->arena };
	struct elf_identity identity;
	struct map seen = { 0 };

	VEC_EACH(user, &program->user_images) {
		struct image *image = (*user)->image;

		if (!kinds_of(program) || !elf_identify_path(image->path, &identity) ||
		    !map_add(diag->arena, &seen, arena_strdup(diag->arena, identity.build)))
			continue;

		struct buffer tables = tables_get(diag, target, image, kinds_of(program));

		buffer_printf(&all, "%s %zu\n", identity.build, tables.length);
		buffer_add(&all, tables.data, tables.length);
	}
	return all;
}

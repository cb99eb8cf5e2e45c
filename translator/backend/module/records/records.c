// SPDX-License-Identifier: GPL-2.0-or-later
/* Decides which tables a module carries, and makes the small ones. */
#include "backend/module/records/parts.h"
#include "regex/regex.h"
#include "tables/lines.h"
#include "tap/kernel_lines.h"
#include "tap/kprobe.h"
#include "tap/perf.h"
#include "tap/regex.h"

const struct datum *shared_record(const struct records *records, const void *source)
{
	return map_get(&records->shared, arena_printf(records->arena, "%p", source));
}

const struct datum *share_record(struct records *records, const void *source,
				 const struct datum *record)
{
	map_put(records->arena, &records->shared, arena_printf(records->arena, "%p", source),
		record);
	return record;
}

const struct datum *describe_regex(struct records *records, const struct regex *regex)
{
	const struct datum *known = shared_record(records, regex);
	const struct tap_regex *program = regex->program;

	if (known)
		return known;
	RECORD(record, records->arena, "tap/regex.h", struct tap_regex);

	SET_BYTES(record, steps, program->steps, program->step_count * sizeof(*program->steps));
	if (regex->set_bytes)
		SET_BYTES(record, sets, program->sets, regex->set_bytes);
	SET(record, step_count, program->step_count);
	SET(record, wait_count, program->wait_count);
	SET(record, fork_count, program->fork_count);
	SET(record, group_count, program->group_count);
	return share_record(records, regex, record.datum);
}

static const struct datum *describe_counters(const struct records *records)
{
	struct arena *arena = records->arena;
	struct datum *events = ARRAY_OF(arena, "tap/perf.h", struct tap_perf_event);
	RECORD(table, arena, "tap/perf.h", struct tap_perf_counters);

	VEC_EACH(counter, &records->program->counters)
		datum_append(arena, events, describe_perf_event(arena, *counter));
	SET_LINK(table, events, events);
	SET(table, count, events->fields.count);
	return table.datum;
}

static const struct datum *describe_lines(struct arena *arena, const struct line_row *first,
					  size_t count)
{
	struct packed_lines lines = lines_pack(arena, first, count);
	RECORD(record, arena, "tap/line_table.h", struct tap_line_table);

	SET_BYTES(record, blocks, buffer_text(&lines.blocks), lines.blocks.length);
	SET(record, block_count, lines.blocks.length / sizeof(uint32_t));
	SET_BYTES(record, rows, buffer_text(&lines.rows), lines.rows.length);
	SET(record, rows_size, lines.rows.length);
	SET_BYTES(record, names, buffer_text(&lines.names), lines.names.length);
	SET(record, names_size, lines.names.length);
	return record.datum;
}

static const struct datum *describe_kernel_lines(const struct records *records)
{
	struct arena *arena = records->arena;
	struct datum *sections = ARRAY_OF(arena, "tap/kernel_lines.h", struct tap_section_lines);
	RECORD(table, arena, "tap/kernel_lines.h", struct tap_kernel_lines);

	VEC_EACH(lines, &records->program->kernel_lines) {
		RECORD(section, arena, "tap/kernel_lines.h", struct tap_section_lines);

		SET_LOCATION(section, lines->start);
		SET_LINK(section, table, describe_lines(arena, lines->rows, lines->count));
		datum_append(arena, sections, section.datum);
	}
	SET_LINK(table, sections, sections);
	SET(table, count, sections->fields.count);
	return table.datum;
}

static const struct datum *describe_kprobe_options(const struct records *records)
{
	RECORD(options, records->arena, "tap/kprobe.h", struct tap_kprobe_options);

	SET(options, needs_all_registers, (records->program->needs & NEEDS_ALL_REGISTERS) != 0);
	SET(options, accepts_risks, (records->program->needs & NEEDS_RISKY_PROBES) != 0);
	return options.datum;
}

static void add_table(struct records *records, const char *symbol, const struct datum *record)
{
	VEC_PUSH(records->arena, &records->tables, (struct table){ symbol, record });
}

void describe_tables(struct records *records)
{
	const struct program *program = records->program;

	if (program->needs & NEEDS_COUNTERS)
		add_table(records, "tap_perf_counters", describe_counters(records));
	if (program->needs & NEEDS_KERNEL_LINES)
		add_table(records, "tap_kernel_lines", describe_kernel_lines(records));
	if (program->needs & NEEDS_USER_TABLES)
		add_table(records, "tap_table_needs", describe_table_needs(records));
	if ((program->needs & NEEDS_USER_MAPS) || program_has_site(program, SITE_USER_CODE))
		add_table(records, "tap_user_images", describe_user_images(records));
	if (program_has_site(program, SITE_KERNEL_CODE))
		add_table(records, "tap_kprobe_options", describe_kprobe_options(records));
	if (program->kernel_sections.count)
		add_table(records, "tap_layout", describe_kernel_layout(records));
}

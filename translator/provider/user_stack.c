// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * No probe points, only the tables for ubacktrace(), usymname() and their kin. A script gets just
 * the kinds that it uses, for what it probes, what -d names, its target, and with --ldd their
 * libraries.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "common/text.h"
#include "debuginfo/unwind.h"
#include "provider/line_table.h"
#include "provider/user_image.h"
#include "target/arch_elf.h"

#define HEADER "tap/user_tables.h"

struct packer {
	struct arena *arena;
	struct image *image;
	uint64_t start; /* what addresses count from */
	struct datum *table;
};

static void add_word(const struct packer *packer, struct buffer *out, uint32_t word)
{
	for (int i = 0; i < 4; i++)
		buffer_add_char(
			out, (char)(word >> 8 * (packer->image->arch->is_big_endian ? 3 - i : i)));
}

static void set_bytes(const struct packer *packer, const char *field, const struct buffer *bytes)
{
	if (bytes->length)
		datum_set(packer->arena, packer->table, field,
			  datum_bytes(packer->arena, bytes->data, bytes->length));
}

/* Thousands of rows share a few hundred rules. */
static uint32_t rule_number(const struct packer *packer, struct map *numbers, struct buffer *rules,
			    const struct tap_unwind_rule *rule)
{
	const char *key = text_hex(packer->arena, rule, sizeof(*rule));
	uintptr_t number = (uintptr_t)map_get(numbers, key);

	if (number)
		return (uint32_t)number;
	number = TAP_UNWIND_FIRST_RULE + numbers->entries.count;
	map_put(packer->arena, numbers, key, (void *)number);
	add_word(packer, rules, (uint32_t)rule->base);
	add_word(packer, rules, (uint32_t)rule->offset);
	for (int i = 0; i < TAP_FOLLOWED; i++)
		add_word(packer, rules, (uint32_t)rule->saved[i]);
	return (uint32_t)number;
}

static void pack_rules(const struct packer *packer)
{
	struct arena *arena = packer->arena;
	const struct arch_elf *conventions = arch_elf(packer->image->arch);
	unwind_range_vec ranges = program_unwind_ranges(packer->image);
	struct buffer rows = { .arena = arena }, rules = { .arena = arena };
	struct map numbers = { 0 };

	VEC_EACH(range, &ranges) {
		add_word(packer, &rows, (uint32_t)(range->start - packer->start));
		add_word(packer, &rows,
			 range->is_outermost ? TAP_UNWIND_OUTERMOST
					     : rule_number(packer, &numbers, &rules, &range->rule));
		if (range + 1 < ranges.items + ranges.count && range[1].start == range->end)
			continue;
		add_word(packer, &rows, (uint32_t)(range->end - packer->start));
		add_word(packer, &rows, TAP_UNWIND_UNKNOWN);
	}
	set_bytes(packer, "rows", &rows);
	set_bytes(packer, "rules", &rules);
	datum_set_number(arena, packer->table, "row_count",
			 (int64_t)(rows.length / sizeof(struct tap_unwind_row)));
	datum_set_number(arena, packer->table, "link_register", conventions->link_register);
	datum_set_number(arena, packer->table, "frame_pointer", conventions->frame_pointers[0]);
	datum_set_number(arena, packer->table, "other_frame_pointer",
			 conventions->frame_pointers[1]);
}

static int by_address(const void *left_symbol, const void *right_symbol)
{
	const struct symbol *left = left_symbol, *right = right_symbol;
	int order = (left->address.offset > right->address.offset) -
		    (left->address.offset < right->address.offset);

	return order ?: right->is_function - left->is_function ?: strcmp(left->name, right->name);
}

static void pack_symbols(const struct packer *packer)
{
	struct buffer items = { .arena = packer->arena }, names = { .arena = packer->arena };
	symbol_vec symbols = image_symbols(packer->image, "*");
	const struct symbol *last = NULL;

	if (symbols.count)
		qsort(symbols.items, symbols.count, sizeof(*symbols.items), by_address);
	VEC_EACH(each, &symbols) {
		const struct symbol *symbol =
			(each->is_function ? image_symbol_at(packer->image, each->address) : NULL)
				?: each;

		if ((!symbol->size && !symbol->is_function) ||
		    symbol->address.offset - packer->start > UINT32_MAX ||
		    (last && last->address.offset >= symbol->address.offset))
			continue;

		const char *name = symbol_demangle(packer->arena, symbol->name);
		uint64_t start = symbol->address.offset;

		/* Assembler code may have no size. The next symbol then cuts it short. */
		uint64_t size = symbol->size ?: program_section_end(packer->image, start) - start;

		add_word(packer, &items, (uint32_t)(start - packer->start));
		add_word(packer, &items, (uint32_t)size);
		add_word(packer, &items, (uint32_t)names.length);
		buffer_add(&names, name, strlen(name) + 1);
		last = symbol;
	}
	set_bytes(packer, "symbols", &items);
	set_bytes(packer, "names", &names);
	datum_set_number(packer->arena, packer->table, "symbol_count",
			 (int64_t)(items.length / sizeof(struct tap_user_symbol)));
}

static void pack_lines(const struct packer *packer)
{
	line_row_vec rows = image_lines(packer->image);
	line_table_vec tables = line_tables_pack(packer->arena, &rows, packer->start);

	if (!tables.count)
		return;
	datum_set(packer->arena, packer->table, "lines", tables.items->record);
	datum_set_number(packer->arena, packer->table, "lines_start",
			 (int64_t)tables.items->start.offset);
}

static void list_for_symbols(struct probe_environment *environment, struct user_image *image)
{
	image->is_for_symbols |= !image->is_listed;
	user_image_index(environment, image);
}

static void list_images(struct probe_environment *environment, struct diag *diag)
{
	struct diag ignored = { .arena = environment->arena };
	struct user_image *target = user_target_program(environment, &ignored);
	const user_image_vec *listed = user_images_listed(environment);

	if (target)
		list_for_symbols(environment, target);
	VEC_EACH(name, &environment->symbol_images) {
		user_image_vec named = image_name_is_user(*name)
					       ? user_programs(environment, diag, *name)
					       : (user_image_vec){ 0 };

		VEC_EACH(image, &named)
			list_for_symbols(environment, *image);
	}
	for (size_t i = 0, count = listed->count; environment->with_libraries && i < count; i++) {
		user_image_vec libraries = user_libraries(environment, listed->items[i]);

		VEC_EACH(library, &libraries)
			list_for_symbols(environment, *library);
	}
}

static bool uses(const struct program *program, const char *unit)
{
	return string_vec_contains(&program->units, unit);
}

static void finish(struct probe_environment *environment, struct diag *diag,
		   struct program *program)
{
	struct arena *arena = environment->arena;
	bool wants_rules = uses(program, "builtins/user_stack"),
	     wants_lines = uses(program, "builtins/user_lines");
	bool wants_symbols = uses(program, "builtins/user_symbols");
	struct datum *tables = datum_record(arena, HEADER, "struct tap_user_tables");
	struct datum *items = datum_array(arena, HEADER, "struct tap_user_table");

	if (!wants_rules && !wants_symbols && !wants_lines)
		return;
	list_images(environment, diag);
	VEC_EACH(user, user_images_listed(environment)) {
		segment_vec segments = program_segments((*user)->image);
		struct packer packer = { arena, (*user)->image,
					 segments.count ? segments.items->address : 0,
					 datum_record(arena, HEADER, "struct tap_user_table") };

		if (wants_rules)
			pack_rules(&packer);
		if (wants_symbols)
			pack_symbols(&packer);
		if (wants_lines)
			pack_lines(&packer);
		datum_append(arena, items, packer.table);
	}
	if (items->fields.count)
		datum_set(arena, tables, "items", items);
	else
		diag_warning(
			environment->log, NULL,
			"no program's symbols or unwind tables are included, so user addresses stay numbers; name programs with -d PATH, and add --ldd for their libraries");
	VEC_PUSH(arena, &program->tables, (struct table){ "tap_user_tables", tables });
	program_need_unit(arena, program, "probes/user_maps");
}

const struct provider user_stack_provider = {
	.forms = (const char *const[]){ NULL },
	.finish = finish,
};

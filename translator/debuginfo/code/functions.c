// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Finds functions. Symbols lead straight to the units that hold out-of-line code; the index is
 * consulted only for what they cannot tell: inlined copies, and source files.
 */
#include <stdlib.h>

#include "common/text.h"
#include "debuginfo/code/points.h"
#include "debuginfo/dwarf/name_index.h"
#include "debuginfo/dwarf/views.h"

/* Some compilers start a function's DWARF after the instructions that they leave for ftrace. */
enum {
	LONGEST_PADDING = 16,
	PADDING_STEP = 4
};

struct search {
	struct image_state *image;
	struct arena *arena;
	struct dwarf_file *file;
	const struct code_query *query;
	bool every_piece;
	struct line_selection lines;
	symbol_pointer_vec symbols;
	struct map symbols_by_pc;
	struct map taken; /* addresses of out-of-line code */
	code_point_vec points;
	struct die_walk walk;
};

static bool has_suffix(const struct symbol *symbol, const char *suffix)
{
	return symbol && strstr(symbol->name, suffix);
}

bool point_moved(const struct code_point *from, Dwarf_Addr pc, struct code_point *point)
{
	struct image_state *image = image_state(from->image);

	*point = *from;
	point->scope = arena_copy(image->arena, from->scope, sizeof(*from->scope));
	point->scope->pc = pc;
	point->scope->view = LAST_VIEW;
	point->is_start = false;
	if (!dwarf_file_is_code(image->dwarf, pc) ||
	    !dwarf_file_address(image->dwarf, pc, &point->address))
		return false;
	point->symbol = image_symbol_at(point->image, point->address);
	point->is_entry = point->symbol && address_equal(point->symbol->address, point->address) &&
			  !has_suffix(point->symbol, ".cold");
	return true;
}

static bool is_kernel_by_clang(const struct image_state *image)
{
	return image->image.kind != IMAGE_USER &&
	       target_config(image->debuginfo->target, "CONFIG_CC_IS_CLANG");
}

static bool is_padding(const struct image_state *image, struct image_address address)
{
	const uint32_t *padding = image->image.arch->elf.entry_padding;
	Elf *elf = image->file && padding[0] ? image->file->elf : NULL;
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));) {
		if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_EXECINSTR) ||
		    (address.section &&
		     !text_equal(address.section, elf_section_name(elf, &header))))
			continue;

		uint64_t offset = address.offset - (address.section ? 0 : header.sh_addr);
		const Elf_Data *code = offset < header.sh_size ? elf_getdata(section, NULL) : NULL;

		if (code && code->d_buf && offset + PADDING_STEP <= code->d_size) {
			uint64_t instruction = number_from_bytes(
				false, (char *)code->d_buf + offset, PADDING_STEP);

			return instruction == padding[0] || instruction == padding[1];
		}
	}
	return false;
}

/* clang counts the padding as part of the function, but gives no variable a place in it. */
Dwarf_Addr point_values_pc(const struct code_point *point)
{
	const struct image_state *image = image_state(point->image);
	struct image_address at = point->address;

	if (point->is_entry && is_kernel_by_clang(image))
		while (at.offset - point->address.offset < LONGEST_PADDING && is_padding(image, at))
			at.offset += PADDING_STEP;
	return point->scope->pc + (at.offset - point->address.offset);
}

uint64_t past_padding(const struct symbol *symbol)
{
	return symbol->size > LONGEST_PADDING ? LONGEST_PADDING : symbol->size - (symbol->size > 0);
}

static void move_to_symbol(struct code_point *point)
{
	if (point->symbol &&
	    point->address.offset - point->symbol->address.offset <= LONGEST_PADDING) {
		point->address = point->symbol->address;
		point->is_entry = true;
	}
}

bool point_from_die(struct dwarf_file *file, Dwarf_Die *function, Dwarf_Die *frame,
		    struct code_point *point)
{
	struct dwarf_scope scope = { .function = *function, .frame = *frame };
	struct code_point described = {
		.image = &file->image->image,
		.function = dwarf_diename(function),
		.line = (unsigned)die_number(function, DW_AT_decl_line, 0),
		.is_inlined = function->addr != frame->addr,
		.is_exported = die_flag(function, DW_AT_external),
		.scope = &scope,
	};
	Dwarf_Addr pc;

	if (!die_entry(function, &pc))
		return false;
	if (described.image->arch->elf.has_thumb)
		pc &= ~(Dwarf_Addr)1;
	if (!point_moved(&described, pc, point))
		return false;
	point->is_start = true;
	point->scope->view =
		point->is_inlined ? (unsigned)die_number(function, DW_AT_GNU_entry_view, LAST_VIEW)
				  : 0;
	point->file = dwarf_file_path(file, function, die_file(function));
	/* clang keeps the name of a function whose arguments it changes, and says so here. */
	point->is_clone = (point->symbol && symbol_is_clone(file->image, point->symbol)) ||
			  die_number(frame, DW_AT_calling_convention, 0) == DW_CC_nocall;
	if (!point->is_inlined)
		move_to_symbol(point);
	if (!point->function && point->symbol)
		point->function = symbol_source_name(file->arena, point->symbol);
	return point->function != NULL;
}

struct code_point point_from_symbol(struct image_state *image, const struct symbol *symbol)
{
	return (struct code_point){
		.image = &image->image,
		.address = symbol->address,
		.function = symbol_source_name(image->arena, symbol),
		.symbol = symbol,
		.is_entry = true,
		.is_clone = symbol_is_clone(image, symbol),
		.is_exported = symbol->is_global,
	};
}

static const char *address_key(struct arena *arena, struct image_address address)
{
	return arena_printf(arena, "%s+%llx", address.section ?: "",
			    (unsigned long long)address.offset);
}

/* True the first time, so that aliases make one point. */
static bool take(struct search *search, struct image_address address)
{
	return map_add(search->arena, &search->taken, address_key(search->arena, address));
}

static bool is_in_wanted_source(struct search *search, const struct code_point *point)
{
	if (search->query->file && !source_path_matches(search->query->file, point->file))
		return false;
	return !search->query->lines || function_has_lines(point, &search->lines);
}

static void consider(struct search *search, Dwarf_Die *function, Dwarf_Die *frame,
		     const struct symbol *alias)
{
	bool is_named = text_matches(search->query->function, dwarf_diename(function) ?: "");
	struct code_point point;

	if ((!is_named && !alias) || !point_from_die(search->file, function, frame, &point))
		return;
	if (!is_named)
		point.function = symbol_source_name(search->arena, alias);
	if (is_in_wanted_source(search, &point) &&
	    (point.is_inlined || take(search, point.address)))
		VEC_PUSH(search->arena, &search->points, point);
}

/* GCC may split a function and inline the second half back. That "call" is at the declaration. */
static bool is_second_half(Dwarf_Die *copy, Dwarf_Die *enclosing)
{
	return die_origin(copy).addr == die_origin(enclosing).addr &&
	       die_number(copy, DW_AT_call_line, 0) == die_number(copy, DW_AT_decl_line, 0) &&
	       die_number(copy, DW_AT_call_column, 0) == die_number(copy, DW_AT_decl_column, 0);
}

/* The function, or the inlined copy, that the walk is in. */
static Dwarf_Die *enclosing_function(struct die_walk *walk)
{
	Dwarf_Die *parent = &walk->parents.items[walk->parents.count - 1];

	while (dwarf_tag(parent) == DW_TAG_lexical_block)
		parent--;
	return parent;
}

static void find_inlined(struct search *search, Dwarf_Die *frame)
{
	struct die_walk *walk = &search->walk;

	walk->arena = search->arena;
	for (die_walk_start(walk, frame); die_walk_next(walk);) {
		int tag = dwarf_tag(&walk->die);
		bool is_copy = tag == DW_TAG_inlined_subroutine;

		if (is_copy &&
		    (search->every_piece || !is_second_half(&walk->die, enclosing_function(walk))))
			consider(search, &walk->die, frame, NULL);
		walk->enters = is_copy || tag == DW_TAG_lexical_block;
	}
}

static const struct symbol *wanted_symbol_at(const struct search *search, Dwarf_Addr entry)
{
	for (unsigned padding = 0; padding <= LONGEST_PADDING; padding += PADDING_STEP) {
		const struct symbol *symbol =
			number_map_get(&search->symbols_by_pc, entry - padding);

		if (symbol && padding <= past_padding(symbol))
			return symbol;
	}
	return NULL;
}

static bool visit_top_level(Dwarf_Die *die, void *data)
{
	struct search *search = data;
	Dwarf_Addr pc;

	if (dwarf_tag(die) != DW_TAG_subprogram || !die_entry(die, &pc))
		return false;
	consider(search, die, die, wanted_symbol_at(search, pc));
	if (!search->query->skip_inlined)
		find_inlined(search, die);
	return false;
}

static int by_offset(const void *left_slot, const void *right_slot)
{
	Dwarf_Off left = *(const Dwarf_Off *)left_slot, right = *(const Dwarf_Off *)right_slot;

	return (left > right) - (left < right);
}

static void sort_offsets(die_offset_vec *offsets)
{
	if (offsets->count)
		qsort(offsets->items, offsets->count, sizeof(Dwarf_Off), by_offset);
}

/* A kernel's global function can be inlined only in its own unit, unless it was built with LTO. */
static bool symbols_tell_all(const struct search *search)
{
	if (search->image->image.kind == IMAGE_USER)
		return false;
	/* clang drops the symbol of a static function with an alias, such as a module's init. */
	if (search->query->skip_inlined)
		return search->symbols.count || !is_kernel_by_clang(search->image);
	if (text_is_glob(search->query->function) ||
	    target_config(search->image->debuginfo->target, "CONFIG_LTO"))
		return false;
	VEC_EACH(symbol, &search->symbols)
		if ((*symbol)->is_global)
			return true;
	return false;
}

static die_offset_vec units_by_name(struct search *search)
{
	die_offset_vec units = { 0 };

	VEC_EACH(symbol, &search->symbols) {
		Dwarf_Addr pc;
		Dwarf_Off unit;

		if (!dwarf_file_pc(search->file, (*symbol)->address, &pc))
			continue;
		number_map_put(search->arena, &search->symbols_by_pc, pc, *symbol);
		if (dwarf_file_unit_at(search->file, pc + past_padding(*symbol), &unit))
			VEC_PUSH(search->arena, &units, unit);
	}
	if (!symbols_tell_all(search))
		name_index_match(search->file, NAME_FUNCTION, search->query->function, &units);
	sort_offsets(&units);
	return units;
}

static void search_dwarf(struct search *search)
{
	const struct code_query *query = search->query;
	bool narrows_by_file = query->file && text_is_glob(query->function);
	die_offset_vec units = units_by_name(search), with_file = { 0 };
	Dwarf_Die unit;

	if (narrows_by_file) {
		name_index_match(search->file, NAME_FILE, query->file, &with_file);
		sort_offsets(&with_file);
		if (!with_file.count)
			return;
	}
	VEC_EACH(offset, &units) {
		if (offset > units.items && offset[-1] == *offset)
			continue;
		if (narrows_by_file &&
		    !bsearch(offset, with_file.items, with_file.count, sizeof(*offset), by_offset))
			continue;
		if (dwarf_file_unit(search->file, *offset, &unit))
			unit_search(&unit, visit_top_level, search);
	}
}

/* Assembler code has no DWARF, even where the rest has. */
static void add_remaining_symbols(struct search *search)
{
	VEC_EACH(slot, &search->symbols) {
		const struct symbol *symbol = *slot;
		const struct symbol *usual =
			image_symbol_at(&search->image->image, symbol->address);

		if (has_suffix(symbol, ".cold") && !strstr(search->query->function, ".cold"))
			continue;
		if (usual && address_equal(usual->address, symbol->address) &&
		    text_matches(search->query->function, usual->name))
			symbol = usual;
		if (take(search, symbol->address))
			VEC_PUSH(search->arena, &search->points,
				 point_from_symbol(search->image, symbol));
	}
}

static bool is_split_off(const struct code_point *point)
{
	return !point->is_inlined && has_suffix(point->symbol, ".part.");
}

static const char *function_key(struct arena *arena, const struct code_point *point)
{
	return arena_printf(arena, "%s@%s", point->function, point->file ?: "");
}

/* A call that reaches f.part.0 has been through the head of f, inlined or not. */
static void drop_split_off_parts(struct search *search)
{
	struct map heads = { 0 };
	size_t kept = 0;

	VEC_EACH(point, &search->points)
		if (!is_split_off(point))
			map_add(search->arena, &heads, function_key(search->arena, point));
	VEC_EACH(point, &search->points)
		if (!is_split_off(point) || !map_get(&heads, function_key(search->arena, point)))
			search->points.items[kept++] = *point;
	search->points.count = kept;
}

/* No symbol shows that clang has changed a function's arguments, so any DWARF is asked. */
static void mark_rewritten(struct search *search, struct diag *diag)
{
	struct code_query query = { .function = search->query->function, .skip_inlined = true };
	code_point_vec described = search_functions(&search->image->image, diag, &query, true);
	struct map rewritten = { 0 };

	VEC_EACH(point, &described)
		if (point->is_clone)
			map_add(search->arena, &rewritten,
				address_key(search->arena, point->address));
	VEC_EACH(point, &search->points)
		if (map_get(&rewritten, address_key(search->arena, point->address)))
			point->is_clone = true;
}

code_point_vec search_functions(struct image *image, struct diag *diag,
				const struct code_query *query, bool every_piece)
{
	struct search search = { .image = image_state(image),
				 .arena = image_state(image)->arena,
				 .query = query,
				 .every_piece = every_piece };

	if (query->lines && !line_selection_parse(diag, query->lines, &search.lines))
		return search.points;
	search.file = query->symbols_only ? NULL : image_dwarf(search.image);
	if (!search.file && (query->file || query->lines)) {
		diag_error(diag, NULL, "source files and lines are not known for %s without DWARF",
			   image->name);
		diag_note(diag, NULL, "%s", image_dwarf_advice(image));
		return search.points;
	}
	search.symbols = function_symbols(search.image, query->function);
	if (search.file)
		search_dwarf(&search);
	if (!query->file && !query->lines)
		add_remaining_symbols(&search);
	if (query->symbols_only && is_kernel_by_clang(search.image) && image_dwarf(search.image))
		mark_rewritten(&search, diag);
	if (!every_piece)
		drop_split_off_parts(&search);
	return search.points;
}

code_point_vec image_functions(struct image *image, struct diag *diag,
			       const struct code_query *query)
{
	return search_functions(image, diag, query, false);
}

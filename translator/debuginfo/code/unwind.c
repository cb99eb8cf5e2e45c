// SPDX-License-Identifier: GPL-2.0-or-later
/* Boils a program's call frame information down to what finding callers needs. */
#include "debuginfo/code/unwind.h"

#include <stdlib.h>

#include "debuginfo/dwarf/file.h"
#include "debuginfo/elf/program.h"

struct sources {
	struct image *program;
	struct arena *arena;
	Dwarf_CFI *tables[2];
	unwind_range_vec own; /* from the architecture's own kind of table */
	size_t next_own;
};

enum saved_kind {
	SAVED_UNDERSTOOD,
	SAVED_NOWHERE,
	SAVED_OTHERWISE
};

static enum saved_kind read_saved(Dwarf_Frame *frame, int number, int32_t *offset)
{
	Dwarf_Op room[3], *ops;
	size_t count;

	*offset = TAP_UNWIND_UNCHANGED;
	if (number < 0)
		return SAVED_UNDERSTOOD;
	if (dwarf_frame_register(frame, number, room, &ops, &count) != 0)
		return SAVED_OTHERWISE;
	if (!count)
		return ops ? SAVED_NOWHERE : SAVED_UNDERSTOOD;
	if (ops[0].atom != DW_OP_call_frame_cfa || count > 2 ||
	    (count == 2 && ops[1].atom != DW_OP_plus_uconst))
		return SAVED_OTHERWISE;
	*offset = count == 2 ? (int32_t)ops[1].number : 0;
	return SAVED_UNDERSTOOD;
}

static bool read_rule(const struct arch_elf *conventions, Dwarf_Frame *frame, int return_column,
		      struct unwind_range *range)
{
	struct tap_unwind_rule *rule = &range->rule;
	Dwarf_Op *ops;
	size_t count;

	if (dwarf_frame_cfa(frame, &ops, &count) != 0 || count != 1 || ops->atom != DW_OP_bregx)
		return false;
	rule->base = (int32_t)ops->number;
	rule->offset = (int32_t)ops->number2;
	read_saved(frame, conventions->frame_pointers[0], &rule->saved[TAP_FOLLOW_FRAME]);
	read_saved(frame, conventions->frame_pointers[1], &rule->saved[TAP_FOLLOW_OTHER_FRAME]);

	enum saved_kind kind = read_saved(frame, return_column, &rule->saved[TAP_FOLLOW_RETURN]);

	rule->offset -= conventions->frame_address_bias;
	for (int i = 0; i < TAP_FOLLOWED; i++)
		if (rule->saved[i] != TAP_UNWIND_UNCHANGED)
			rule->saved[i] += conventions->frame_address_bias;
	/* Another machine's defaults do not say that the link register keeps its value. */
	range->is_outermost = kind == SAVED_NOWHERE && !conventions->unwinds_like;
	return kind != SAVED_OTHERWISE;
}

/* Sets the range's end even where its rule is of no use. */
static bool from_dwarf(struct sources *sources, struct unwind_range *range)
{
	for (size_t i = 0; i < ARRAY_LENGTH(sources->tables); i++) {
		Dwarf_Frame *frame;
		Dwarf_Addr end;
		bool is_signal;

		if (!sources->tables[i] ||
		    dwarf_cfi_addrframe(sources->tables[i], range->start, &frame) != 0)
			continue;

		int return_column = dwarf_frame_info(frame, NULL, &end, &is_signal);
		bool is_usable =
			return_column >= 0 && !is_signal &&
			read_rule(&sources->program->arch->elf, frame, return_column, range);

		free(frame);
		if (return_column >= 0 && end > range->start)
			range->end = end;
		return is_usable;
	}
	return false;
}

/* For one step only, as the better source may take over at any address. */
static bool from_own_tables(struct sources *sources, struct unwind_range *range)
{
	const unwind_range_vec *all = &sources->own;

	while (sources->next_own < all->count && all->items[sources->next_own].end <= range->start)
		sources->next_own++;
	if (sources->next_own == all->count || all->items[sources->next_own].start > range->start)
		return false;
	range->rule = all->items[sources->next_own].rule;
	range->is_outermost = false;
	return true;
}

static void add_range(struct arena *arena, unwind_range_vec *ranges,
		      const struct unwind_range *range)
{
	struct unwind_range *last = ranges->count ? &ranges->items[ranges->count - 1] : NULL;

	if (last && last->end == range->start && last->is_outermost == range->is_outermost &&
	    memcmp(&last->rule, &range->rule, sizeof(range->rule)) == 0)
		last->end = range->end;
	else
		VEC_PUSH(arena, ranges, *range);
}

static void add_code(struct sources *sources, uint64_t start, uint64_t end,
		     unwind_range_vec *ranges)
{
	unsigned step = sources->program->arch->elf.link_register < 0 ? 1 : 2;

	while (start < end) {
		struct unwind_range range = { .start = start, .end = start + step };

		if (from_dwarf(sources, &range) || from_own_tables(sources, &range))
			add_range(sources->arena, ranges, &range);
		start = range.end;
	}
}

unwind_range_vec program_unwind_ranges(struct image *program)
{
	struct image_state *image = image_state(program);
	Elf *elf = image->file->elf;
	struct sources sources = { .program = program,
				   .arena = image->arena,
				   .own = program->arch->elf.has_procedure_descriptors
						  ? pdr_ranges(program)
						  : exidx_ranges(program) };
	unwind_range_vec ranges = { 0 };
	uint64_t done = 0, offset;
	GElf_Shdr header;

	elf_file_suit_elfutils(image->file, TO_UNWIND);
	sources.tables[0] = dwarf_getcfi_elf(elf);

	/* Opening a debug file can be slow, and is of no use where all code has .eh_frame. */
	if (!sources.tables[0] || elf_file_has_dwarf(image->file) || program->arch->elf.has_thumb ||
	    program->arch->elf.has_procedure_descriptors)
		sources.tables[1] = image_dwarf(image) ? dwarf_getcfi(image->dwarf->dwarf) : NULL;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_EXECINSTR) ||
		    header.sh_type != SHT_PROGBITS || header.sh_addr < done ||
		    header.sh_size > image->file->size ||
		    !program_file_offset(program, header.sh_addr, &offset))
			continue;
		done = header.sh_addr + header.sh_size;
		add_code(&sources, header.sh_addr, done, &ranges);
	}
	dwarf_cfi_end(sources.tables[0]);
	return ranges;
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* Boils a program's call frame information down to what finding callers needs. */
#include "debuginfo/code/unwind.h"

#include <stdlib.h>

#include "common/text.h"
#include "debuginfo/dwarf/file.h"
#include "debuginfo/elf/program.h"

enum {
	LONGEST_START = 128 /* the bytes of a program's first code */
};

struct cursor {
	unwind_range_vec ranges;
	size_t next;
};

struct sources {
	struct image *program;
	struct arena *arena;
	Dwarf_CFI *tables[2];
	struct cursor own; /* the architecture's own kind of table */
	struct cursor signal_returns, prologues;
	bool has_read_prologues;
	uint64_t stubs_start, stubs_end; /* of the PLT, if that is the section in hand */
	uint64_t entry, entry_end;
};

static bool is_based(const Dwarf_Op *op, int32_t *number, int32_t *offset)
{
	if (op->atom == DW_OP_bregx) {
		*number = (int32_t)op->number;
		*offset = (int32_t)op->number2;
	} else {
		*number = op->atom - DW_OP_breg0;
		*offset = (int32_t)op->number;
	}
	return op->atom == DW_OP_bregx || (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31);
}

/* An x86 PLT has one rule for all its entries, which tests whether the entry's push has run. */
static bool read_plt_rule(const struct arch *arch, const Dwarf_Op *ops, size_t count,
			  struct unwind_range *range)
{
	enum {
		ENTRY_SIZE = 16,
		OP_COUNT = 9
	};

	if (count != OP_COUNT || ops[2].atom != DW_OP_lit15 || ops[3].atom != DW_OP_and ||
	    ops[4].atom < DW_OP_lit0 || ops[4].atom > DW_OP_lit15 || ops[5].atom != DW_OP_ge)
		return false;
	if (range->start % ENTRY_SIZE >= (unsigned)(ops[4].atom - DW_OP_lit0))
		range->rule.offset += (int32_t)arch->word_size;
	range->end = range->start + 1;
	return true;
}

/* Code that aligns its stack keeps the caller's stack pointer in its own frame. */
static bool read_frame_address(const struct arch *arch, Dwarf_Frame *frame,
			       struct unwind_range *range)
{
	struct tap_unwind_rule *rule = &range->rule;
	Dwarf_Op *ops;
	size_t count;

	if (dwarf_frame_cfa(frame, &ops, &count) != 0 || !count ||
	    !is_based(ops, &rule->base, &rule->offset))
		return false;
	if (count == 1)
		return true;
	if (ops[1].atom != DW_OP_deref)
		return read_plt_rule(arch, ops, count, range);
	rule->flags |= TAP_UNWIND_LOADS;
	rule->extra = count == 3 ? (int32_t)ops[2].number : 0;
	return count == 2 || (count == 3 && ops[2].atom == DW_OP_plus_uconst);
}

enum saved_kind {
	SAVED_UNDERSTOOD,
	SAVED_NOWHERE,
	SAVED_OTHERWISE
};

static enum saved_kind read_saved(const struct arch *arch, Dwarf_Frame *frame, int number,
				  struct tap_unwind_rule *rule, enum tap_followed slot)
{
	Dwarf_Op room[3], *ops;
	int32_t base, offset;
	size_t count;

	rule->saved[slot] = TAP_UNWIND_UNCHANGED;
	if (number < 0)
		return SAVED_UNDERSTOOD;
	if (dwarf_frame_register(frame, number, room, &ops, &count) != 0)
		return SAVED_OTHERWISE;
	if (!count)
		return ops ? SAVED_NOWHERE : SAVED_UNDERSTOOD;
	if (ops->atom == DW_OP_regx && slot == TAP_FOLLOW_RETURN && !rule->flags) {
		rule->flags = TAP_UNWIND_IN_REGISTER;
		rule->extra = (int32_t)ops->number;
		return SAVED_UNDERSTOOD;
	}
	if (ops->atom != DW_OP_call_frame_cfa || count > 2)
		return SAVED_OTHERWISE;
	if (count == 1 || ops[1].atom == DW_OP_plus_uconst) {
		rule->saved[slot] =
			(count == 2 ? (int32_t)ops[1].number : 0) + arch->elf.frame_address_bias;
		return SAVED_UNDERSTOOD;
	}
	if (!is_based(&ops[1], &base, &offset) || base != rule->base)
		return SAVED_OTHERWISE;
	rule->flags |= TAP_UNWIND_FROM_BASE << slot;
	rule->saved[slot] = offset;
	return SAVED_UNDERSTOOD;
}

static enum unwind_kind read_rule(const struct arch *arch, Dwarf_Frame *frame, int return_column,
				  struct unwind_range *range)
{
	const struct arch_elf *conventions = &arch->elf;
	struct tap_unwind_rule *rule = &range->rule;
	bool has_address = read_frame_address(arch, frame, range);
	enum saved_kind kind = read_saved(arch, frame, return_column, rule, TAP_FOLLOW_RETURN);

	/* Another machine's defaults do not say that the link register keeps its value. */
	if (kind == SAVED_NOWHERE && !conventions->unwinds_like)
		return UNWIND_OUTERMOST;
	read_saved(arch, frame, conventions->frame_pointers[0], rule, TAP_FOLLOW_FRAME);
	read_saved(arch, frame,
		   conventions->resolver_frame_pointer ?: conventions->frame_pointers[1], rule,
		   TAP_FOLLOW_OTHER_FRAME);
	rule->offset -= conventions->frame_address_bias;
	return has_address && kind != SAVED_OTHERWISE ? UNWIND_BY_RULE : UNWIND_UNCLEAR;
}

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

		if (return_column >= 0 && end > range->start)
			range->end = end;
		range->kind =
			return_column < 0 || is_signal
				? UNWIND_UNCLEAR
				: read_rule(sources->program->arch, frame, return_column, range);
		if (range->kind != UNWIND_BY_RULE)
			range->rule = (struct tap_unwind_rule){ 0 };
		free(frame);
		return true;
	}
	return false;
}

/* The first range that ends after an address, or NULL. Addresses must not go back. */
static const struct unwind_range *range_from(struct cursor *cursor, uint64_t address)
{
	while (cursor->next < cursor->ranges.count &&
	       cursor->ranges.items[cursor->next].end <= address)
		cursor->next++;
	return cursor->next < cursor->ranges.count ? &cursor->ranges.items[cursor->next] : NULL;
}

static const struct unwind_range *range_at(struct cursor *cursor, uint64_t address)
{
	const struct unwind_range *range = range_from(cursor, address);

	return range && range->start <= address ? range : NULL;
}

/*
 * For one step only, as a better source may take over at any address. The compiler's word counts
 * at calls, for which it is meant; within a prologue or an epilogue only the code tells.
 */
static bool from_own_sources(struct sources *sources, struct unwind_range *range)
{
	if (sources->program->arch->elf.has_thumb && !sources->has_read_prologues)
		sources->prologues.ranges = arm_prologue_ranges(sources->program);
	sources->has_read_prologues = true;

	const struct unwind_range *own = range_at(&sources->own, range->start);
	const struct unwind_range *seen = range_at(&sources->prologues, range->start);
	const struct unwind_range *best =
		seen && (!own || (!seen->is_call && seen->kind == UNWIND_BY_RULE)) ? seen : own;

	if (best) {
		range->kind = best->kind;
		range->rule = best->rule;
	}
	return best;
}

/* The first code of a program has no caller, and a PLT's entry leaves the link register alone. */
static bool from_place(struct sources *sources, struct unwind_range *range)
{
	const struct arch *arch = sources->program->arch;

	if (range->start >= sources->entry && range->start < sources->entry_end) {
		range->kind = UNWIND_OUTERMOST;
		return true;
	}
	range->rule = (struct tap_unwind_rule){
		.base = arch->user_calls->stack_pointer,
		.saved = { TAP_UNWIND_UNCHANGED, TAP_UNWIND_UNCHANGED, TAP_UNWIND_UNCHANGED },
	};
	if (arch->elf.link_register < 0)
		range->rule.saved[TAP_FOLLOW_RETURN] =
			-(range->rule.offset = (int32_t)arch->word_size);
	return range->start >= sources->stubs_start && range->start < sources->stubs_end;
}

void unwind_range_add(struct arena *arena, unwind_range_vec *ranges,
		      const struct unwind_range *range)
{
	struct unwind_range *last = ranges->count ? &ranges->items[ranges->count - 1] : NULL;

	if (last && last->end == range->start && last->kind == range->kind &&
	    last->is_call == range->is_call &&
	    memcmp(&last->rule, &range->rule, sizeof(range->rule)) == 0)
		last->end = range->end;
	else
		VEC_PUSH(arena, ranges, *range);
}

/* Returns where the code that is left begins. */
static uint64_t add_code(struct sources *sources, uint64_t start, uint64_t end,
			 unwind_range_vec *ranges)
{
	unsigned step = sources->program->arch->elf.link_register < 0 ? 1 : 2;
	const struct unwind_range *first = range_from(&sources->signal_returns, start);

	/* The byte before such code may be outside its section. */
	if (first && first->start + 1 == start &&
	    (!ranges->count || ranges->items[ranges->count - 1].end < start))
		start--;
	while (start < end) {
		const struct unwind_range *signal = range_from(&sources->signal_returns, start);
		struct unwind_range range = { .start = start, .end = start + step };
		bool is_described = true;

		if (signal && signal->start <= start) {
			range.end = signal->end;
			range.rule = signal->rule;
		} else {
			is_described =
				from_dwarf(sources, &range) || from_own_sources(sources, &range);
			range.end = smaller(range.end, signal ? signal->start : UINT64_MAX);
		}
		if (is_described && range.end > sources->entry)
			sources->entry_end = 0;
		if (is_described || from_place(sources, &range))
			unwind_range_add(sources->arena, ranges, &range);
		start = range.end;
	}
	return start;
}

static void note_stubs(struct sources *sources, const GElf_Shdr *header, const char *name)
{
	const struct arch_elf *conventions = &sources->program->arch->elf;
	/* On x86, an entry of the PLT proper pushes a number; a static program's only jump. */
	bool is_lazy = text_equal(name, ".plt") && program_linkage(sources->program).needed.count;
	bool is_plain = conventions->plt_entry_size &&
			!(is_lazy && conventions->link_register < 0) &&
			(text_starts_with(name, ".plt") || text_equal(name, ".iplt"));

	sources->stubs_start = header->sh_addr + (is_lazy ? conventions->plt_header_size : 0);
	sources->stubs_end = is_plain ? header->sh_addr + header->sh_size : 0;
}

unwind_range_vec program_unwind_ranges(struct image *program)
{
	struct image_state *image = image_state(program);
	Elf *elf = image->file->elf;
	uint64_t entry = program_entry(program) & ~(uint64_t)program->arch->elf.has_thumb;
	struct sources sources = { .program = program,
				   .arena = image->arena,
				   .own.ranges = program->arch->elf.has_procedure_descriptors
							 ? pdr_ranges(program)
							 : exidx_ranges(program),
				   .signal_returns.ranges = signal_return_ranges(program),
				   .entry = entry,
				   .entry_end = entry ? entry + LONGEST_START : 0 };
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
		    header.sh_type != SHT_PROGBITS || header.sh_size > image->file->size ||
		    !program_file_offset(program, header.sh_addr, &offset))
			continue;
		note_stubs(&sources, &header, elf_section_name(elf, &header));
		done = add_code(&sources, larger(done, header.sh_addr),
				header.sh_addr + header.sh_size, &ranges);
	}
	dwarf_cfi_end(sources.tables[0]);
	return ranges;
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* What is at an address: by the DWARF, by the symbols, or in a stripped program by its code. */
#include <inttypes.h>
#include <stdlib.h>

#include "debuginfo/code/points.h"
#include "debuginfo/elf/program.h"
#include "debuginfo/machine/callers.h"
#include "debuginfo/machine/flow.h"
#include "debuginfo/machine/state.h"

static bool covers_pc(Dwarf_Die *die, void *data)
{
	struct dwarf_scope *scope = data;

	scope->frame = *die;
	return dwarf_tag(die) == DW_TAG_subprogram && dwarf_haspc(die, scope->pc) == 1;
}

static bool enter_block_around(Dwarf_Die *block, Dwarf_Addr pc)
{
	DIE_EACH_CHILD(child, block) {
		int tag = dwarf_tag(&child);

		if ((tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block) &&
		    dwarf_haspc(&child, pc) == 1) {
			*block = child;
			return true;
		}
	}
	return false;
}

static void find_innermost(struct dwarf_scope *scope)
{
	for (Dwarf_Die block = scope->frame; enter_block_around(&block, scope->pc);) {
		if (dwarf_tag(&block) == DW_TAG_inlined_subroutine)
			scope->function = block;
	}
}

/* `described` is an address of the same function that its DWARF covers. */
static bool dwarf_point_at(struct dwarf_file *file, struct image_address address,
			   struct image_address described, struct code_point *point)
{
	struct dwarf_scope scope;
	struct code_point entry;
	Dwarf_Off offset;
	Dwarf_Die unit;
	int line;

	if (!dwarf_file_pc(file, described, &scope.pc) ||
	    !dwarf_file_unit_at(file, scope.pc, &offset) || !dwarf_file_unit(file, offset, &unit) ||
	    !unit_search(&unit, covers_pc, &scope) ||
	    !point_from_die(file, &scope.frame, &scope.frame, point))
		return false;
	if (address_equal(point->address, address))
		return true;
	scope.pc -= described.offset - address.offset;
	scope.function = scope.frame;
	find_innermost(&scope);
	if (!point_from_die(file, &scope.function, &scope.frame, &entry) ||
	    !point_moved(&entry, scope.pc, point))
		return false;

	Dwarf_Line *row = dwarf_getsrc_die(&unit, scope.pc);

	if (row && dwarf_lineno(row, &line) == 0) {
		point->file = dwarf_file_path(file, &unit, dwarf_linesrc(row, NULL, NULL));
		point->line = (unsigned)line;
	}
	return true;
}

bool image_point_at(struct image *image, struct image_address address, struct code_point *point)
{
	struct dwarf_file *file = image_dwarf(image_state(image));
	const struct symbol *symbol = image_symbol_at(image, address);
	struct image_address described = address;

	if (symbol && address_equal(symbol->address, address))
		described.offset += past_padding(symbol);
	if (file && dwarf_point_at(file, address, described, point))
		return true;
	if (!symbol)
		return false;
	*point = point_from_symbol(image_state(image), symbol);
	point->is_entry = address_equal(symbol->address, address);
	point->address = address;
	return true;
}

/* Each row of the unwind table starts at an instruction, and so does each section. */
static struct image_address known_instruction(struct image *program, struct image_address address,
					      bool *has_no_frame)
{
	struct elf_file *file = image_state(program)->file;
	struct image_address known = code_section_at(program, address)->start;
	const struct arch *arch = program->arch;
	Dwarf_Frame *row;
	Dwarf_Op *ops;
	size_t count;

	elf_file_suit_elfutils(file, TO_UNWIND);

	Dwarf_CFI *table = dwarf_getcfi_elf(file->elf);

	*has_no_frame = true;
	if (table && dwarf_cfi_addrframe(table, address.offset, &row) == 0) {
		dwarf_frame_info(row, &known.offset, NULL, NULL);
		*has_no_frame = dwarf_frame_cfa(row, &ops, &count) == 0 && count == 1 &&
				(int)ops->number == arch->user_calls->stack_pointer &&
				(int)ops->number2 == (arch->elf.link_register < 0
							      ? (int)arch->word_size
							      : arch->elf.frame_address_bias);
		free(row);
	}
	dwarf_cfi_end(table);
	return known;
}

/* A function without a symbol is known by the calls of it, which also tell ARM code from Thumb. */
static bool is_called(struct image *program, struct image_address address, bool *is_thumb)
{
	direct_call_vec calls = direct_calls_to(program, address);
	size_t count = 0;

	VEC_EACH(call, &calls) {
		if (call->is_jump)
			continue;
		if (count++ && *is_thumb != call->enters_thumb)
			return false;
		*is_thumb = call->enters_thumb;
	}
	return count > 0;
}

const char *program_point_at(struct image *program, struct image_address address, bool is_function,
			     struct code_point *point)
{
	const char *within = "it is within an instruction, where a probe would corrupt the program";
	bool is_odd = program->arch->elf.has_thumb && address.offset % 2, has_no_frame;

	address.offset -= is_odd;
	if (!code_section_at(program, address))
		return "there is no code at that address; give it as the file's own symbols would";
	if (image_point_at(program, address, point))
		return is_function || !point->symbol ||
				       may_start_instruction(program, point->symbol->address,
							     point->symbol->is_thumb,
							     address.offset)
			       ? NULL
			       : within;

	struct image_address known = known_instruction(program, address, &has_no_frame);
	bool is_thumb = false, has_callers = has_no_frame && is_called(program, address, &is_thumb);

	if (!program->arch->elf.has_thumb &&
	    !may_start_instruction(program, known, false, address.offset))
		return within;
	if (is_function && !has_no_frame)
		return "no symbol says where its function starts; give that address, or use .statement";
	*point = (struct code_point){
		.image = program,
		.address = address,
		.function = arena_printf(image_state(program)->arena, "%#" PRIx64, address.offset),
		.is_entry = is_function || has_callers,
		.is_known_thumb = is_odd || (has_callers && is_thumb),
		.is_known_arm = !is_odd && has_callers && !is_thumb,
	};
	return NULL;
}

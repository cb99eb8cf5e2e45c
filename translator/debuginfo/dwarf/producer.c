// SPDX-License-Identifier: GPL-2.0-or-later
/* Reads a unit's language and producer, and where those do not tell, looks at its variables. */
#include "debuginfo/dwarf/producer.h"

#include "common/text.h"

/* DWARF 6 numbers that older elfutils lacks. */
enum {
	CXX_17 = 0x2a,
	CXX_20 = 0x2b,
	C_17 = 0x2c,
	CXX_23 = 0x3a,
	C_23 = 0x3e,
};

enum language die_language(Dwarf_Die *die)
{
	Dwarf_Die origin = die_origin(die), unit;
	int language = dwarf_diecu(&origin, &unit, NULL, NULL) ? dwarf_srclang(&unit) : -1;

	/* The units that dwz makes have none. */
	if (language <= 0 && dwarf_diecu(die, &unit, NULL, NULL))
		language = dwarf_srclang(&unit);
	switch (language) {
	case DW_LANG_Mips_Assembler:
		return LANGUAGE_ASSEMBLER;
	case DW_LANG_C89:
	case DW_LANG_C:
	case DW_LANG_C99:
	case DW_LANG_C11:
	case C_17:
	case C_23:
		return LANGUAGE_C;
	case DW_LANG_C_plus_plus:
	case DW_LANG_C_plus_plus_03:
	case DW_LANG_C_plus_plus_11:
	case DW_LANG_C_plus_plus_14:
	case CXX_17:
	case CXX_20:
	case CXX_23:
		return LANGUAGE_CXX;
	case DW_LANG_Go:
		return LANGUAGE_GO;
	case DW_LANG_Rust:
		return LANGUAGE_RUST;
	}
	return LANGUAGE_OTHER;
}

bool die_is_go_result(Dwarf_Die *die)
{
	return die_flag(die, DW_AT_variable_parameter) && die_language(die) == LANGUAGE_GO;
}

/* Without optimisation, every variable is in memory. */
static bool is_out_of_memory(Dwarf_Die *variable)
{
	Dwarf_Addr base, start, end;
	Dwarf_Attribute attribute;
	Dwarf_Op *ops;
	size_t count;

	if (!dwarf_attr(variable, DW_AT_location, &attribute))
		return false;
	for (ptrdiff_t at = 0;
	     (at = dwarf_getlocations(&attribute, at, &base, &start, &end, &ops, &count)) > 0;)
		if (count && ((ops->atom >= DW_OP_reg0 && ops->atom <= DW_OP_reg31) ||
			      ops->atom == DW_OP_regx))
			return true;
	return false;
}

static bool shows_optimisation(struct arena *arena, Dwarf_Die *unit)
{
	struct die_walk walk = { .arena = arena };

	for (die_walk_start(&walk, unit); die_walk_next(&walk); walk.enters = true) {
		int tag = dwarf_tag(&walk.die);

		if ((tag == DW_TAG_formal_parameter && is_out_of_memory(&walk.die)) ||
		    dwarf_hasattr(&walk.die, DW_AT_call_all_calls) ||
		    dwarf_hasattr(&walk.die, DW_AT_GNU_all_call_sites))
			return true;
	}
	return false;
}

static struct producer read_producer(struct arena *arena, Dwarf_Die *unit)
{
	Dwarf_Attribute attribute;
	const char *text = dwarf_formstring(dwarf_attr(unit, DW_AT_producer, &attribute)) ?: "";
	const char *level = NULL;
	struct producer producer = {
		.is_gcc = text_starts_with(text, "GNU "),
		.is_llvm = strstr(text, "clang") || strstr(text, "LLVM"),
		.has_go_registers = strstr(text, " regabi"),
	};

	for (const char *at = text; (at = strstr(at, " -O")); at++)
		level = at;
	if (text_starts_with(text, "Go "))
		producer.optimises = !strstr(text, " -N");
	else if (producer.is_gcc && strstr(text, " -"))
		producer.optimises = level && !text_starts_with(level, " -O0");
	else
		producer.optimises = shows_optimisation(arena, unit);
	return producer;
}

const struct producer *die_producer(struct dwarf_file *file, Dwarf_Die *die)
{
	static const struct producer unknown = { .optimises = true };
	Dwarf_Die unit;

	if (!dwarf_diecu(die, &unit, NULL, NULL))
		return &unknown;

	struct producer *producer = number_map_get(&file->producers, (uintptr_t)unit.addr);

	if (!producer) {
		producer = ARENA_NEW(file->arena, struct producer);
		*producer = read_producer(file->arena, &unit);
		number_map_put(file->arena, &file->producers, (uintptr_t)unit.addr, producer);
	}
	return producer;
}

// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Feeds bytes to the translator of DWARF expressions, as the location of a variable in a small ELF
 * file made for each input, so that libdw decodes them as it would a real file's. Whatever comes
 * out must be a whole tree of bounded size, and a failure must have a reason.
 */
#include <dwarf.h>
#include <elf.h>
#include <stdlib.h>

#include "debuginfo/values/expression.h"

enum {
	LONGEST_EXPRESSION = 200,
	LARGEST_TREE = 100000
};

/* clang-format off */
static const unsigned char abbreviations[] = {
	1, DW_TAG_compile_unit, DW_CHILDREN_yes, 0, 0,
	2, DW_TAG_base_type, DW_CHILDREN_no,
		DW_AT_byte_size, DW_FORM_data1, DW_AT_encoding, DW_FORM_data1, 0, 0,
	3, DW_TAG_variable, DW_CHILDREN_no, DW_AT_location, DW_FORM_block1, 0, 0,
	0,
};

static const unsigned char entries[] = {
	0, 0, 0, 0, 3, 0, 0, 0, 0, 0, 8, /* a header of DWARF 3 */
	1,
	2, 4, DW_ATE_signed, /* for the typed operations */
	2, 8, DW_ATE_unsigned,
	2, 8, DW_ATE_float,
	3,
};
/* clang-format on */

#define SECTION_NAMES "\0.debug_info\0.debug_abbrev"

struct file {
	Elf64_Ehdr header;
	Elf64_Shdr sections[4];
	char names[sizeof(SECTION_NAMES)];
	unsigned char abbreviations[sizeof(abbreviations)];
	unsigned char info[sizeof(entries) + 1 + LONGEST_EXPRESSION + 1];
};

#define SECTION(name, type, field)                                                           \
	{                                                                                    \
		.sh_name = name, .sh_type = type, .sh_offset = offsetof(struct file, field), \
		.sh_size = sizeof(((struct file *)0)->field)                                 \
	}

static void make_file(struct file *file, const uint8_t *expression, size_t size, unsigned word_size)
{
	*file = (struct file){
		.header = {
			.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT },
			.e_type = ET_EXEC,
			.e_version = EV_CURRENT,
			.e_shoff = offsetof(struct file, sections),
			.e_shentsize = sizeof(Elf64_Shdr),
			.e_shnum = 4,
			.e_shstrndx = 1,
		},
		.sections = { { 0 }, SECTION(0, SHT_STRTAB, names), SECTION(1, SHT_PROGBITS, info), SECTION(13, SHT_PROGBITS, abbreviations) },
		.names = SECTION_NAMES,
	};
	memcpy(file->abbreviations, abbreviations, sizeof(abbreviations));
	memcpy(file->info, entries, sizeof(entries));
	file->info[0] = sizeof(file->info) - 4;
	file->info[10] = (unsigned char)word_size;
	file->info[sizeof(entries)] = (unsigned char)size;
	memcpy(file->info + sizeof(entries) + 1, expression, size);
}

static struct node *read_register(const struct frame *frame, int number)
{
	return number < 16 ? node_name(frame->maker, "register") : NULL;
}

static struct node *address(struct expression_context *context, uint64_t offset)
{
	return offset % 7 ? node_name(context->frame->maker, "address") : NULL;
}

static struct node *frame_address(struct expression_context *context)
{
	return node_name(context->frame->maker, "frame");
}

static void check_tree(const struct node *node, size_t *count)
{
	if (!node || ++*count > LARGEST_TREE)
		abort();
	for (unsigned i = 0; i < node->count; i++)
		check_tree(node->kids[i], count);
}

static void check_place(const struct place *place)
{
	if (place->kind != PLACE_PIECES)
		check_tree(place->node, &(size_t){ 0 });
	VEC_EACH(piece, &place->pieces)
		if (piece->place)
			check_place(piece->place);
}

static struct node *entry_value(UNUSED struct expression_context *context, UNUSED uint64_t number,
				struct node *value)
{
	return value;
}

static void translate(Dwarf_Attribute *attribute, unsigned word_size, uint8_t choices)
{
	struct arena *arena = arena_new();
	struct frame frame = { .maker = { arena, NULL }, .read_register = read_register };
	struct expression_context context = {
		.frame = &frame,
		.attribute = attribute,
		.arch = arch_find(word_size == 4 ? "arm"
				  : choices & 2	 ? "s390x"
						 : "x86_64"),
		.value_size = choices >> 3 & 15,
		.is_at_entry = choices & 4,
		.address = address,
		.thread_address = address,
		.entry_value = entry_value,
		.frame_base = frame_address,
		.frame_address = frame_address,
	};
	struct place place;
	Dwarf_Op *ops;
	size_t count;

	if (dwarf_getlocation(attribute, &ops, &count) == 0) {
		if (expression_place(&context, ops, count, &place))
			check_place(&place);
		else if (!context.why_not)
			abort();
	}
	arena_free(arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	Dwarf_Attribute attribute;
	Dwarf_Die variable;
	struct file file;

	if (size < 1 || size > LONGEST_EXPRESSION)
		return 0;

	unsigned word_size = data[0] & 1 ? 4 : 8;

	make_file(&file, data + 1, size - 1, word_size);
	elf_version(EV_CURRENT);

	Elf *elf = elf_memory((char *)&file, sizeof(file));
	Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);

	if (!dwarf_offdie(dwarf, sizeof(entries) - 1, &variable) ||
	    !dwarf_attr(&variable, DW_AT_location, &attribute))
		abort();
	translate(&attribute, word_size, data[0]);
	dwarf_end(dwarf);
	elf_end(elf);
	return 0;
}

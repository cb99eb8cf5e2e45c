// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Where the calling convention puts parameters and results. It covers what all our conventions
 * agree on: integers, pointers, and structs of those that fit two words. At anything else it gives
 * up, for that parameter and those after it, rather than guess.
 */
#include "debuginfo/values/locations.h"

struct cursor {
	const struct arch *arch;
	const struct calling_convention *calls;
	unsigned next_register;
	uint64_t stack_offset;
};

struct slot {
	bool is_on_stack;
	uint64_t position; /* among the argument registers, or in bytes on the stack */
	unsigned words;
};

static const struct calling_convention *calls_of(const struct image *image)
{
	return image->kind == IMAGE_USER ? image->arch->user_calls : &image->arch->kernel_calls;
}

static bool is_aggregate(const struct ctype *type)
{
	return type->kind == CTYPE_STRUCT || type->kind == CTYPE_UNION;
}

static bool holds_only_integers(const struct ctype *type, int depth)
{
	const ctype_member_vec *members = ctype_members(type);

	if (depth > 8 || type->kind == CTYPE_FLOAT || (is_aggregate(type) && !members))
		return false;
	if (type->kind == CTYPE_ARRAY)
		return holds_only_integers(ctype_target(type), depth + 1);
	for (size_t i = 0; members && i < members->count; i++)
		if (!holds_only_integers(members->items[i].type, depth + 1))
			return false;
	return true;
}

/* 0 if conventions differ about it. */
static unsigned words_of(const struct arch *arch, const struct ctype *type)
{
	uint64_t words = (type->size + arch->word_size - 1) / arch->word_size;

	if (words > 2 || !holds_only_integers(type, 0))
		return 0;
	if (!is_aggregate(type))
		return ctype_is_scalar(type) ? (unsigned)words : 0;
	if (words == 2 && (arch->word_size < 8 || arch->elf.small_structs_by_reference))
		return 0;
	return (unsigned)words;
}

static bool advance(struct cursor *cursor, const struct ctype *type, struct slot *slot)
{
	const struct calling_convention *calls = cursor->calls;
	unsigned word = cursor->arch->word_size;

	slot->words = words_of(cursor->arch, type);
	if (!slot->words)
		return false;

	bool is_aligned = slot->words == 2 && calls->aligns_pairs && !is_aggregate(type);

	cursor->next_register += is_aligned && cursor->next_register % 2;
	slot->is_on_stack = cursor->next_register + slot->words > calls->argument_register_count;
	if (!slot->is_on_stack) {
		slot->position = cursor->next_register;
		cursor->next_register += slot->words;
		return true;
	}

	/* Some conventions split a struct over the last register and the stack. */
	if (is_aggregate(type) && cursor->next_register < calls->argument_register_count)
		return false;
	cursor->next_register = calls->argument_register_count;
	if (is_aligned)
		cursor->stack_offset += cursor->stack_offset % (2 * word);
	slot->position = cursor->stack_offset;
	cursor->stack_offset += slot->words * word;
	return true;
}

static bool register_place(const struct frame *frame, int number, struct place *place)
{
	place->kind = PLACE_VALUE;
	place->node = frame->read_register(frame, number);
	place->store =
		place->node && frame->write_register ? frame->write_register(frame, number) : NULL;
	return place->node != NULL;
}

static bool registers_place(const struct arch *arch, const struct frame *frame, const int *numbers,
			    unsigned words, struct place *place)
{
	uint64_t bits = arch->word_size * 8;

	if (words == 1)
		return register_place(frame, numbers[0], place);
	place->kind = PLACE_PIECES;
	for (unsigned i = 0; i < words; i++) {
		struct place *half = ARENA_NEW(frame->maker.arena, struct place);

		if (!register_place(frame, numbers[i], half))
			return false;
		VEC_PUSH(frame->maker.arena, &place->pieces,
			 (struct place_piece){ i * bits, bits, half });
	}
	return place_join_pieces(frame->maker, arch, place);
}

static bool stack_place(const struct cursor *cursor, const struct frame *frame, struct slot slot,
			struct place *place)
{
	struct node *stack = frame->read_register(frame, cursor->calls->stack_pointer);
	int64_t offset = cursor->calls->stack_arguments_offset + (int64_t)slot.position;

	if (!stack)
		return false;
	if (cursor->arch->is_big_endian)
		offset += slot.words * cursor->arch->word_size - place->type->size;
	place->kind = PLACE_MEMORY;
	place->node = node_binary(frame->maker, OP_ADD, stack, node_number(frame->maker, offset));
	return true;
}

/* A result in memory comes with a hidden parameter, which may move the others. */
static bool returns_in_registers(const struct arch *arch, const struct ctype *type)
{
	return !is_aggregate(type) ||
	       (!arch->elf.returns_structs_in_memory && words_of(arch, type));
}

bool convention_parameter(const struct image *image, const struct frame *frame,
			  const struct prototype *prototype, size_t index, struct place *place)
{
	struct cursor cursor = { .arch = image->arch, .calls = calls_of(image) };
	struct slot slot;

	if (index >= prototype->parameters.count ||
	    !returns_in_registers(image->arch, prototype->result))
		return false;
	for (size_t i = 0; i <= index; i++)
		if (!advance(&cursor, prototype->parameters.items[i].type, &slot))
			return false;
	*place = (struct place){ .type = prototype->parameters.items[index].type };
	if (slot.is_on_stack)
		return stack_place(&cursor, frame, slot, place);
	return registers_place(image->arch, frame, cursor.calls->argument_registers + slot.position,
			       slot.words, place);
}

bool convention_result(const struct image *image, const struct frame *frame,
		       const struct ctype *type, struct place *place)
{
	const struct calling_convention *calls = calls_of(image);
	const int registers[] = { calls->return_register, calls->return_register_second };
	unsigned words = words_of(image->arch, type);

	*place = (struct place){ .type = type };
	return words && returns_in_registers(image->arch, type) &&
	       registers_place(image->arch, frame, registers, words, place);
}

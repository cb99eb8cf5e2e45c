// SPDX-License-Identifier: GPL-2.0-or-later
/* Hands out registers and room on the stack. */
#include "debuginfo/convention/rules.h"

struct cursor result_cursor(const struct cursor *arguments)
{
	const struct calling_convention *calls = arguments->calls;
	const int registers[] = { calls->return_register, calls->return_register_second };
	struct calling_convention *results = arena_copy(arguments->arena, calls, sizeof(*calls));

	results->argument_registers = arena_copy(arguments->arena, registers, sizeof(registers));
	results->argument_register_count = ARRAY_LENGTH(registers);
	results->float_argument_count = calls->float_argument_count ?: 1;
	return (struct cursor){ .arena = arguments->arena,
				.arch = arguments->arch,
				.calls = results,
				.has_float_registers = arguments->has_float_registers };
}

bool pass_in_words(struct cursor *cursor, uint64_t offset, uint64_t size, struct passing *passing)
{
	unsigned word = cursor->arch->word_size;

	if (cursor->next_register + round_up(size, word) / word >
	    cursor->calls->argument_register_count)
		return false;
	for (uint64_t at = 0; at < size; at += word)
		VEC_PUSH(cursor->arena, &passing->parts,
			 (struct passed_part){
				 .offset = offset + at,
				 .size = size - at < word ? size - at : word,
				 .number = cursor->calls
						   ->argument_registers[cursor->next_register++] });
	return true;
}

/* Where a `float` has registers of its own, it may fill a gap that a `double` has left. */
bool pass_in_floats(struct cursor *cursor, uint64_t offset, uint64_t size, unsigned count,
		    struct passing *passing)
{
	const struct calling_convention *calls = cursor->calls;
	bool is_single = size == 4 && calls->single_register;
	unsigned width = is_single ? 1 : 2, wanted = (1U << width * count) - 1;

	for (unsigned first = 0; first + width * count <= 2 * calls->float_argument_count;
	     first += width) {
		if (cursor->used_singles & wanted << first)
			continue;
		cursor->used_singles |= wanted << first;
		for (unsigned i = 0; i < count; i++)
			VEC_PUSH(cursor->arena, &passing->parts,
				 (struct passed_part){ .offset = offset + i * size,
						       .size = size,
						       .number =
							       (is_single ? calls->single_register
									  : calls->float_register) +
							       (int)(first / width + i) });
		return true;
	}
	return false;
}

void pass_on_stack(struct cursor *cursor, uint64_t offset, uint64_t size, unsigned alignment,
		   struct passing *passing)
{
	unsigned word = cursor->arch->word_size;
	uint64_t start =
		round_up(cursor->stack_offset, cursor->calls->aligns_pairs ? alignment : word);

	cursor->stack_offset = start + round_up(size, word);
	if (cursor->arch->is_big_endian && size < word)
		start += word - size;
	VEC_PUSH(cursor->arena, &passing->parts,
		 (struct passed_part){ offset, size, ON_STACK,
				       cursor->calls->stack_arguments_offset + (int64_t)start });
}

bool pass_scalar(struct cursor *cursor, struct scalar scalar, struct passing *passing)
{
	const struct calling_convention *calls = cursor->calls;

	if (scalar.is_float && calls->rules == PASSING_WORDS_ONLY)
		return false;
	if (scalar.is_float && cursor->has_float_registers && calls->float_argument_count) {
		if (pass_in_floats(cursor, scalar.offset, scalar.size, 1, passing))
			return true;
		cursor->used_singles = ~0U;
	} else {
		if (scalar.size > cursor->arch->word_size && calls->aligns_pairs)
			cursor->next_register += cursor->next_register % 2;
		if (pass_in_words(cursor, scalar.offset, scalar.size, passing))
			return true;
		cursor->next_register = calls->argument_register_count;
	}
	pass_on_stack(cursor, scalar.offset, scalar.size, (unsigned)scalar.size, passing);
	return true;
}

bool return_scalar(struct cursor *results, struct scalar scalar, struct passing *passing)
{
	if (scalar.is_float && results->calls->rules == PASSING_WORDS_ONLY)
		return false;
	if (scalar.is_float && results->has_float_registers)
		return pass_in_floats(results, scalar.offset, scalar.size, 1, passing);
	return pass_in_words(results, scalar.offset, scalar.size, passing);
}

void return_in_memory(struct cursor *cursor, struct passing *passing)
{
	struct scalar address = { .size = cursor->arch->word_size };

	*passing = (struct passing){ .is_indirect = true };
	if (cursor->calls->result_address_register)
		VEC_PUSH(cursor->arena, &passing->parts,
			 (struct passed_part){ .size = address.size,
					       .number = cursor->calls->result_address_register });
	else
		pass_scalar(cursor, address, passing);
}

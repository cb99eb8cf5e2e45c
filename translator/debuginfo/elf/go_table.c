// SPDX-License-Identifier: GPL-2.0-or-later
/* What a program in Go says about itself. Its table of functions is as Go has had it since 1.18. */
#include "debuginfo/elf/program.h"
#include "debuginfo/image_state.h"
#include "tap/terms.h"

enum {
	HEADER_WORDS_AT = 8,
	COUNT_WORD = 0,
	FUNCTIONS_WORD = 7,
	ARGUMENTS_AT = 8, /* in a function's record */
};

/* 0 if the program has no such address. */
static uint64_t number_at(struct image *program, uint64_t address, unsigned size)
{
	uint64_t number = 0;

	program_read(program, address, size, &number);
	return number;
}

int64_t go_arguments_size(struct image *program, const struct symbol *function)
{
	uint64_t table = image_symbol_address(program, "runtime.pclntab");
	unsigned word = program->arch->word_size;

	if (!function || !table || (number_at(program, table, 4) | 1) != 0xfffffff1)
		return -1;

	uint64_t wanted = function->address.offset - image_symbol_address(program, "runtime.text");
	uint64_t list =
		table +
		number_at(program, table + HEADER_WORDS_AT + (uint64_t)FUNCTIONS_WORD * word, word);
	uint64_t low = 0,
		 high = (uint32_t)number_at(program, table + HEADER_WORDS_AT + COUNT_WORD, word);

	/*
	 * Each entry is the function's distance from the start of the code, and its record's from
	 * the list.
	 */
	while (low < high) {
		uint64_t middle = (low + high) / 2,
			 start = number_at(program, list + 8 * middle, 4);

		if (start == wanted)
			return (int32_t)number_at(
				program,
				list + number_at(program, list + 8 * middle + 4, 4) + ARGUMENTS_AT,
				4);
		*(start < wanted ? &low : &high) = middle + (start < wanted);
	}
	return -1;
}

/* A program that holds C as well may have other thread-local variables before Go's. */
unsigned go_goroutine_register(struct image *program)
{
	unsigned number = program->arch->flow.goroutine_register;
	struct thread_block block;

	if (number == TAP_GOROUTINE_IN_THREAD && program_thread_block(program, &block) &&
	    (block.slot || block.offset != -(int64_t)program->arch->word_size))
		return 0;
	return number;
}

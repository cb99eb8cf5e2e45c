// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Reads the operand syntaxes of all our assemblers:
 *
 *	$5  #5  5  i5				a constant
 *	%edi  r3  x0  $4			a register
 *	-8(%rbp)  table+4(%rip)  0(%rax,%rdx,4)	memory
 *	8($sp)  %lo(table+4)(a5)			memory
 *	[fp, #-8]  [x0, w1, sxtw 2]  3,9	memory
 */
#include "provider/user/marker_argument.h"

#include <ctype.h>
#include <stdlib.h>

#include "common/text.h"

struct operand {
	struct image *image;
	const struct arch_elf *conventions;
	const struct frame *frame;
	struct node_maker maker;
	const char *at;
};

string_vec marker_arguments(struct arena *arena, const struct marker *marker)
{
	string_vec arguments = { 0 };

	for (const char *at = marker->arguments; *(at += strspn(at, " "));) {
		const char *start = at;

		for (int depth = 0; *at && (depth > 0 || *at != ' '); at++)
			depth += (*at == '[' || *at == '(') - (*at == ']' || *at == ')');
		VEC_PUSH(arena, &arguments, arena_strndup(arena, start, (size_t)(at - start)));
	}
	return arguments;
}

static bool accept(struct operand *operand, const char *text)
{
	operand->at += strspn(operand->at, " ");
	if (!text_starts_with(operand->at, text))
		return false;
	operand->at += strlen(text);
	return true;
}

static size_t word_length(const char *text)
{
	size_t length = 0;

	while (isalnum((unsigned char)text[length]) || text[length] == '_' || text[length] == '.')
		length++;
	return length;
}

static bool parse_number(struct operand *operand, int64_t *number)
{
	char *end;

	accept(operand, "#");
	if (!isdigit((unsigned char)operand->at[operand->at[0] == '-']))
		return false;
	*number = (int64_t)strtoull(operand->at, &end, 0);
	operand->at = end;
	return true;
}

/* -1, having consumed nothing, if there is none. */
static int parse_register(struct operand *operand)
{
	const char *name = operand->at + strspn(operand->at, " %");
	size_t length = *name == '$' ? 1 + word_length(name + 1) : word_length(name);
	int number = arch_register_named(operand->image->arch, name, length);

	if (number < 0 && operand->conventions->registers_are_bare_numbers && length &&
	    length <= 2 && strspn(name, "0123456789") == length && name[length] != '(')
		number = atoi(name);
	if (number >= 0)
		operand->at = name + length;
	return number;
}

static struct node *register_value(struct operand *operand)
{
	int number = parse_register(operand);

	return number < 0 ? NULL : operand->frame->read_register(operand->frame, number);
}

static struct node *with_number(struct operand *operand, enum op op, struct node *left,
				int64_t right)
{
	return left ? node_binary(operand->maker, op, left, node_number(operand->maker, right))
		    : NULL;
}

static struct node *sum(struct operand *operand, struct node *left, struct node *right)
{
	return left && right ? node_binary(operand->maker, OP_ADD, left, right) : NULL;
}

static struct node *symbol_address(struct operand *operand)
{
	size_t length = word_length(operand->at);
	symbol_vec found = image_symbols(operand->image,
					 arena_strndup(operand->maker.arena, operand->at, length));

	operand->at += length;
	return found.count == 1 ? operand->frame->address(operand->frame, operand->image,
							  found.items->address)
				: NULL;
}

/* Numbers and symbols, added up in pairs so that any number of them make a shallow tree. */
static struct node *parse_displacement(struct operand *operand)
{
	node_vec terms = { 0 };
	int64_t number;

	VEC_PUSH(operand->maker.arena, &terms, node_number(operand->maker, 0));
	while (*operand->at && !strchr("()]@", *operand->at)) {
		accept(operand, "+");
		struct node *term = parse_number(operand, &number)
					    ? node_number(operand->maker, number)
					    : symbol_address(operand);

		if (!term)
			return NULL;
		VEC_PUSH(operand->maker.arena, &terms, term);
	}
	for (size_t apart = 1; apart < terms.count; apart *= 2)
		for (size_t i = 0; i + apart < terms.count; i += 2 * apart)
			terms.items[i] = sum(operand, terms.items[i], terms.items[i + apart]);
	return terms.items[0];
}

static struct node *parse_parenthesised(struct operand *operand)
{
	struct node *address = parse_displacement(operand);
	int64_t scale = 1;

	/* With either of these bases, the symbol has already given the whole address. */
	bool is_from_got = accept(operand, "@GOTOFF");

	if (!address || accept(operand, "(%rip)") || !accept(operand, "("))
		return address;
	if (is_from_got)
		parse_register(operand);
	else if (*operand->at != ',')
		address = sum(operand, address, register_value(operand));
	if (accept(operand, ",")) {
		struct node *index = register_value(operand);

		if (accept(operand, ",") && !parse_number(operand, &scale))
			return NULL;
		address = sum(operand, address, with_number(operand, OP_MULTIPLY, index, scale));
	}
	return accept(operand, ")") ? address : NULL;
}

/* The register holds the upper part of the same address. */
static struct node *parse_low_part(struct operand *operand)
{
	struct node *address = parse_displacement(operand);

	return accept(operand, ")(") && parse_register(operand) >= 0 && accept(operand, ")")
		       ? address
		       : NULL;
}

static struct node *parse_shifted_index(struct operand *operand)
{
	int64_t sign = accept(operand, "-") ? -1 : 1, shift = 0;
	struct node *index = register_value(operand);

	if (accept(operand, ",")) {
		if (accept(operand, "sxtw"))
			index = with_number(operand, OP_SHIFT_RIGHT,
					    with_number(operand, OP_SHIFT_LEFT, index, 32), 32);
		else if (accept(operand, "uxtw"))
			index = with_number(operand, OP_BIT_AND, index, UINT32_MAX);
		else if (!accept(operand, "lsl") && !accept(operand, "asl"))
			return NULL;
		parse_number(operand, &shift);
	}
	return with_number(operand, OP_MULTIPLY, with_number(operand, OP_SHIFT_LEFT, index, shift),
			   sign);
}

static struct node *parse_bracketed(struct operand *operand)
{
	struct node *address = register_value(operand);
	int64_t offset;

	if (accept(operand, ",")) {
		if (parse_number(operand, &offset))
			address = with_number(operand, OP_ADD, address, offset);
		else if (accept(operand, ":lo12:"))
			address = parse_displacement(operand);
		else
			address = sum(operand, address, parse_shifted_index(operand));
	}
	return accept(operand, "]") ? address : NULL;
}

/* A value of two words names only its first register; where pairs are aligned, the next follows. */
static struct node *parse_register_value(struct operand *operand, int number, struct place *place)
{
	const struct frame *frame = operand->frame;
	const struct arch *arch = operand->image->arch;
	struct node *first = frame->read_register(frame, number);

	if (place->type->size <= arch->word_size) {
		place->store = frame->write_register(frame, number);
		return first;
	}
	if (!arch->user_calls->aligns_pairs)
		return NULL;

	struct node *second = frame->read_register(frame, number + 1);

	return sum(operand,
		   with_number(operand, OP_SHIFT_LEFT, arch->is_big_endian ? first : second, 32),
		   arch->is_big_endian ? second : first);
}

static struct node *parse_operand(struct operand *operand, struct place *place)
{
	int number = parse_register(operand);

	if (number >= 0 && accept(operand, ",")) {
		place->kind = PLACE_MEMORY;
		return sum(operand, operand->frame->read_register(operand->frame, number),
			   register_value(operand));
	}
	place->kind = PLACE_VALUE;
	if (number >= 0)
		return parse_register_value(operand, number, place);
	if (accept(operand, "xzr") || accept(operand, "wzr"))
		return node_number(operand->maker, 0);
	if (accept(operand, "$") ||
	    (operand->conventions->registers_are_bare_numbers && accept(operand, "i")) ||
	    (!operand->conventions->marks_constants && !strpbrk(operand->at, "([")))
		return parse_displacement(operand);
	place->kind = PLACE_MEMORY;

	struct node *address = accept(operand, "[")	 ? parse_bracketed(operand)
			       : accept(operand, "%lo(") ? parse_low_part(operand)
							 : parse_parenthesised(operand);

	return operand->image->arch->word_size == 4
		       ? with_number(operand, OP_BIT_AND, address, UINT32_MAX)
		       : address;
}

bool marker_argument_place(struct image *image, const struct frame *frame, const char *argument,
			   struct place *place)
{
	struct operand operand = { image, &image->arch->elf, frame, frame->maker, argument };
	int64_t size = image->arch->word_size;

	if (strchr(argument, '@')) {
		if (!parse_number(&operand, &size) ||
		    (!accept(&operand, "@") && !accept(&operand, "f@")))
			return false;
	}
	if (size < -8 || size > 8 || __builtin_popcountll((uint64_t)llabs(size)) != 1 ||
	    !*operand.at)
		return false;
	*place = (struct place){ .type = ctype_integer(frame->maker.arena, (unsigned)llabs(size),
						       size < 0, true) };
	place->node = parse_operand(&operand, place);
	return place->node && !*operand.at;
}

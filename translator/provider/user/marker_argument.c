// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Reads the operand syntaxes of all our assemblers:
 *
 *	$5  #5  5  i5				a constant
 *	%edi  r3  x0  $4			a register
 *	-8(%rbp)  table+4(%rip)  0(%rax,%rdx,4)	memory
 *	8($sp)  %lo(table+4)(a5)			memory
 *	[fp, #-8]  [x0, w1, sxtw 2]  3,9	memory
 *	%fs:mine@tpoff  %tprel_lo(mine)(a5)	a thread-local variable
 */
#include "provider/user/marker_argument.h"

#include <ctype.h>
#include <stdlib.h>

#include "common/text.h"
#include "debuginfo/elf/program.h"

struct operand {
	struct image *image;
	const struct arch_elf *conventions;
	const struct frame *frame;
	struct node_maker maker;
	const char *at;
	bool has_thread_symbol; /* whose address is whole, without the thread pointer */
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
	const char *name = arena_strndup(operand->maker.arena, operand->at, length);
	symbol_vec found = image_symbols(operand->image, name);
	uint64_t offset, size;

	operand->at += length;
	if (found.count == 1)
		return operand->frame->address(operand->frame, operand->image,
					       found.items->address);
	if (found.count || !program_thread_symbol(operand->image, name, &offset, &size))
		return NULL;

	/* In a library, a register holds the start of its block. */
	if (accept(operand, "@dtpoff"))
		return node_number(operand->maker, (int64_t)offset);
	operand->has_thread_symbol = true;
	if (!accept(operand, "@tpoff"))
		accept(operand, "@ntpoff");
	return operand->frame->thread_address(operand->frame, operand->image, offset);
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
	bool is_in_thread = accept(operand, "%fs:") || accept(operand, "%gs:");
	struct node *address = parse_displacement(operand);
	int64_t scale = 1;

	if (is_in_thread && !operand->has_thread_symbol)
		address =
			sum(operand, address,
			    node_intrinsic(operand->maker, INTRINSIC_USER_THREAD_POINTER, 0, NULL));

	/* With any of these bases, the symbol has already given the whole address. */
	bool is_from_got = accept(operand, "@GOTOFF");

	if (operand->has_thread_symbol && !is_in_thread) {
		is_from_got = true;
		if (strchr(operand->at, ','))
			return NULL;
	}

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
		else if (accept(operand, ":lo12:") || accept(operand, ":tprel_lo12_nc:"))
			address = parse_displacement(operand);
		else
			address = sum(operand, address, parse_shifted_index(operand));
	}
	return accept(operand, "]") ? address : NULL;
}

/* A value of two words names only its first register. */
static struct node *parse_register_value(struct operand *operand, int number, struct place *place)
{
	const struct arch *arch = operand->image->arch;

	return place_in_registers(arch, operand->frame, (uint64_t)number, place->type->size, place)
		       ? place->node
		       : NULL;
}

/* x86's %ah and its kin. */
static struct node *parse_high_byte(struct operand *operand)
{
	const char *names = operand->conventions->high_bytes;
	const char *found = names && strlen(operand->at) == 3 && *operand->at == '%'
				    ? strstr(names, operand->at + 1)
				    : NULL;

	if (!found)
		return NULL;
	operand->at += 3;
	return with_number(operand, OP_SHIFT_RIGHT,
			   operand->frame->read_register(operand->frame, (int)(found - names) / 3),
			   8);
}

/* The assembler writes a floating-point constant in decimal, or as the integer with its bits. */
static struct node *parse_constant(struct operand *operand, const struct place *place)
{
	const char *text = operand->at + strspn(operand->at, "#");
	char *end;
	union {
		double number;
		int64_t bits;
	} wide = { strtod(text, &end) };
	union {
		float number;
		uint32_t bits;
	} narrow = { (float)wide.number };

	if (place->type->kind != CTYPE_FLOAT || *end || !strchr(text, '.'))
		return parse_displacement(operand);
	operand->at = end;
	return node_number(operand->maker, place->type->size == 4 ? narrow.bits : wide.bits);
}

static struct node *parse_operand(struct operand *operand, struct place *place)
{
	struct node *high_byte = parse_high_byte(operand);
	int number = parse_register(operand);

	if (number >= 0 && accept(operand, ",")) {
		place->kind = PLACE_MEMORY;
		return sum(operand, operand->frame->read_register(operand->frame, number),
			   register_value(operand));
	}
	place->kind = PLACE_VALUE;
	if (high_byte)
		return high_byte;
	if (number >= 0)
		return parse_register_value(operand, number, place);
	if (accept(operand, "xzr") || accept(operand, "wzr"))
		return node_number(operand->maker, 0);
	if (accept(operand, "$") ||
	    (operand->conventions->registers_are_bare_numbers && accept(operand, "i")) ||
	    (!operand->conventions->marks_constants && !strpbrk(operand->at, "([")))
		return parse_constant(operand, place);
	place->kind = PLACE_MEMORY;

	struct node *address = accept(operand, "[") ? parse_bracketed(operand)
			       : accept(operand, "%lo(") || accept(operand, "%tprel_lo(")
				       ? parse_low_part(operand)
				       : parse_parenthesised(operand);

	return operand->image->arch->word_size == 4
		       ? with_number(operand, OP_BIT_AND, address, UINT32_MAX)
		       : address;
}

bool marker_argument_place(struct image *image, const struct frame *frame, const char *argument,
			   struct place *place)
{
	struct operand operand = { image, &image->arch->elf, frame, frame->maker, argument, false };
	int64_t size = image->arch->word_size;
	bool is_float = false;

	if (strchr(argument, '@') &&
	    (!parse_number(&operand, &size) ||
	     (!accept(&operand, "@") && !(is_float = accept(&operand, "f@")))))
		return false;
	if (size < -8 || size > 8 || __builtin_popcountll((uint64_t)llabs(size)) != 1 ||
	    !*operand.at)
		return false;
	if (is_float && llabs(size) < 4)
		return false;

	const struct ctype *type =
		is_float ? ctype_float(frame->maker.arena, (unsigned)llabs(size))
			 : ctype_integer(frame->maker.arena, (unsigned)llabs(size), size < 0, true);

	*place = (struct place){ .type = type };
	place->node = parse_operand(&operand, place);
	place->type = type;
	return place->node && !*operand.at;
}

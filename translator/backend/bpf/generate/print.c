// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The print family. A print only records a format's number and its values, for staprun to format.
 * For sprintf, and for printf in the runtime, the format is taken apart here, and each piece
 * becomes a call that adds to the text in hand.
 */
#include <stdlib.h>

#include "backend/bpf/generate/generator.h"
#include "backend/bpf/records.h"
#include "tap/protocol.h"

enum {
	LARGEST_FIELD = 8192
};

/* A directive with its values, and the literal text before it. The last has no conversion. */
struct piece {
	const char *literal;
	char conversion;
	const struct term *style, *width, *precision, *value;
};

typedef VEC(struct piece) piece_vec;

/* -1 if there is none. */
static const struct term *read_size(struct generator *generator, const char **at,
				    const struct term *const **values)
{
	char *end;

	if (**at == '*') {
		++*at;
		return settle(&generator->writer, RUNTIME(generator, "field_size", *(*values)++));
	}
	if (**at < '0' || **at > '9')
		return number(generator, -1);

	uint64_t size = strtoull(*at, &end, 10);

	*at = end;
	return number(generator, (int64_t)smaller(size, LARGEST_FIELD));
}

/* After another flag a 0 belongs to the width, as it does for the formatter. */
static int64_t read_flags(const char **at)
{
	size_t zeros = strspn(*at, "0"), length = strspn(*at + zeros, "-#+ ");
	const char *flags = *at + zeros;
	int sign = memchr(flags, '+', length) ? '+' : memchr(flags, ' ', length) ? ' ' : 0;

	*at = flags + length;
	return (zeros ? STYLE_ZERO : 0) | (memchr(flags, '-', length) ? STYLE_LEFT : 0) |
	       (memchr(flags, '#', length) ? STYLE_ALTERNATE : 0) | sign << STYLE_SIGN_SHIFT;
}

static void read_directive(struct generator *generator, const char **at,
			   const struct term *const **values, struct piece *piece)
{
	int64_t flags = read_flags(at);
	bool is_given = false;

	piece->width = read_size(generator, at, values);
	piece->precision = number(generator, -1);
	if (**at == '.') {
		is_given = *++*at == '*';
		piece->precision = read_size(generator, at, values);
	}
	*at += strspn(*at, "l");
	piece->conversion = *(*at)++;
	piece->style = number(generator, flags | piece->conversion);
	piece->value = *(*values)++;
	if (tap_conversion_is_memory(piece->conversion) && !is_given &&
	    piece->precision->number <= 0)
		piece->precision = number(generator, 1);
}

static piece_vec take_apart(struct generator *generator, const char *at,
			    const struct term *const *values)
{
	piece_vec pieces = { 0 };

	for (struct piece piece = { .conversion = '%' }; piece.conversion;) {
		struct buffer literal = { .arena = generator->arena };

		for (; *at && (*at != '%' || at[1] == '%'); at += 1 + (*at == '%'))
			buffer_add_char(&literal, *at);
		piece = (struct piece){ .literal = buffer_text(&literal) };
		if (*at++)
			read_directive(generator, &at, &values, &piece);
		VEC_PUSH(generator->arena, &pieces, piece);
	}
	return pieces;
}

static const char *kind_of(char conversion)
{
	return conversion == 's'		      ? "string"
	       : conversion == 'c'		      ? "character"
	       : conversion == 'b'		      ? "binary"
	       : tap_conversion_is_memory(conversion) ? "memory"
						      : "number";
}

/* `action` is "format" or "lines_in". */
static const struct term *call_for(struct generator *generator, const char *action,
				   const struct piece *piece)
{
	return RUNTIME(generator,
		       arena_printf(generator->arena, "%s_%s", action, kind_of(piece->conversion)),
		       piece->value, piece->style, piece->width, piece->precision);
}

static void format_pieces(struct generator *generator, const piece_vec *pieces)
{
	VEC_EACH(piece, pieces) {
		struct mark mark = take_mark(generator);

		if (*piece->literal)
			RUNTIME(generator, "put",
				number(generator, (int64_t)memory_string(&generator->object->memory,
									 piece->literal)));
		if (piece->conversion)
			call_for(generator, "format", piece);
		give_back(generator, mark);
	}
}

static unsigned format_number(struct object *object, const struct node *node)
{
	const char *key = format_key(object->analysis, node);
	uintptr_t known = (uintptr_t)map_get(&object->formats, key);

	if (known)
		return known - 1;
	known = object->formats.entries.count + 1;
	map_put(object->arena, &object->formats, key, (void *)known);
	object_add_texts(object, (struct tap_bpf_entry){ .kind = TAP_BPF_FORMAT },
			 TEXTS(node->text, format_signature(object->analysis, node)));
	return known - 1;
}

/* With a word to spare, for copies that go a word at a time. */
static uint64_t largest_size(struct generator *generator, const struct node *node,
			     const piece_vec *pieces)
{
	uint64_t size = sizeof(struct tap_record) + 8 * (node->count + 1ul);

	VEC_EACH(piece, pieces) {
		if (piece->conversion == 's')
			size += string_room(generator->object);
		else if (tap_conversion_is_memory(piece->conversion))
			size += is_constant(piece->precision) ? piece->precision->number
							      : LARGEST_FIELD;
	}
	generator->object->largest_record = larger(generator->object->largest_record, size);
	return size;
}

/* Returns the address after the last value. */
static const struct term *record_values(struct generator *generator, const struct node *node,
					const struct term *const *values, const piece_vec *pieces,
					const struct term *at)
{
	struct writer *writer = &generator->writer;
	const char *signature = format_signature(generator->object->analysis, node);
	const struct piece *piece = pieces->items;

	for (size_t i = 0; signature[i]; piece += signature[i++] != '*') {
		if (signature[i] == 's') {
			at = settle(writer, RUNTIME(generator, "record_string", at, values[i]));
		} else if (tap_conversion_is_memory(signature[i])) {
			at = settle(writer, RUNTIME(generator, "record_memory", at, values[i],
						    piece->style, piece->precision));
		} else {
			assign(writer, load(writer, at, 8), values[i]);
			at = plus(writer, at, 8);
		}
	}
	return at;
}

/* Only a print that is lost has its lines counted. */
static void count_loss(struct generator *generator, const piece_vec *pieces)
{
	const struct term *lines = number(generator, 0);

	VEC_EACH(piece, pieces) {
		for (const char *at = piece->literal; (at = strchr(at, '\n')); at++)
			lines = plus(&generator->writer, lines, 1);
		if (piece->conversion)
			lines = operate(
				&generator->writer, BPF_ADD, lines,
				settle(&generator->writer, call_for(generator, "lines_in", piece)));
	}
	RUNTIME(generator, "lose_print", lines);
}

static void record_print(struct generator *generator, const struct node *node,
			 const struct term *const *values, const piece_vec *pieces)
{
	struct writer *writer = &generator->writer;
	struct label *lost = new_label(generator), *end = new_label(generator);
	const struct term *size = number(generator, (int64_t)largest_size(generator, node, pieces));
	const struct term *start = settle(writer, RUNTIME(generator, "begin_record", size));

	jump_if(writer, start, false, lost);

	const struct term *after = record_values(generator, node, values, pieces,
						 plus(writer, start, sizeof(struct tap_record)));

	RUNTIME(generator, "end_record", start, after,
		number(generator, TAP_RECORD_PRINT + format_number(generator->object, node)));
	go_to(generator, end);
	place_label(generator, lost);
	count_loss(generator, pieces);
	place_label(generator, end);
}

static void print_histogram(struct generator *generator, const struct node *histogram,
			    const struct term *buffer)
{
	const struct term *stat = stat_named(generator, histogram, true);

	if (buffer)
		RUNTIME(generator, "start_text", buffer);
	RUNTIME(generator, buffer ? "put_histogram" : "print_histogram", stat,
		shape_of(generator, histogram->kids[0]));
}

static void print_formatted(struct generator *generator, const struct node *node,
			    const struct term *buffer)
{
	const struct term *const *values = terms_of(
		generator, evaluate_operands(generator, node->kids, node->count), node->count);
	piece_vec pieces = take_apart(generator, node->text, values);

	if (format_reads_memory(generator->object->analysis, node))
		blame(generator, node->location);
	if (buffer)
		RUNTIME(generator, "start_text", buffer);
	if (buffer || !generator->frame->routine)
		format_pieces(generator, &pieces);
	else
		record_print(generator, node, values, &pieces);
}

struct value generate_print(struct generator *generator, const struct node *node,
			    const struct term *buffer)
{
	buffer = !(node->number & PRINT_TO_STRING) ? NULL : buffer ?: take_string_buffer(generator);
	if (node->op == OP_PRINTF)
		print_formatted(generator, node, buffer);
	else
		print_histogram(generator, node->kids[0], buffer);
	if (!buffer)
		return (struct value){ .term = number(generator, 0) };
	call_runtime(generator, "finish_text", NULL, 0);
	return (struct value){ buffer, STRING_IS_TEMPORARY, buffer };
}

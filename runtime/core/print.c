// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Turns prints into records, which staprun formats. Each print's lines are counted here, so that
 * the count of what is lost is exact.
 */
// needs: data/format
#include <linux/vmalloc.h>

#include "core/internal.h"
#include "data/words.h"

/* Records are aligned to four bytes only. */
typedef int64_t tap_packed_number __aligned(4);

enum {
	TAP_SHORT_VALUE = 4 + 8 /* holds a number, or a string's length and its first word */
};

struct tap_format_facts {
	const char *signature;
	uint32_t lines; /* in the format's own text */
	int32_t quick_size; /* of its record if every string is short; huge with no quick way */
	uint32_t strings; /* a bit for each value, and then a 1 */
	bool is_plain; /* only a string could add a line, and no memory is read */
	bool reads_memory;
};

static struct tap_format_facts *tap_format_facts;

static uint32_t tap_count_lines(const char *text, size_t length)
{
	uint32_t lines = 0;

	while (length--)
		lines += *text++ == '\n';
	return lines;
}

/* The most that one record can hold, with every string full. */
static uint64_t tap_largest_print(void)
{
	uint64_t string = tap_encoded_string_size(tap_string_size - 1), largest = string;

	for (unsigned i = 0; i < tap_script.format_count; i++) {
		uint64_t size = TAP_SCRATCH_SIZE; /* for all of %m and %M */

		for (const char *value = tap_script.formats[i].signature; *value; value++)
			size += *value == 's' ? string : 8;
		largest = max(largest, size);
	}
	return largest;
}

static uint64_t tap_formats_memory(void)
{
	return (uint64_t)tap_script.format_count * sizeof(*tap_format_facts);
}

static __cold void tap_study_format(struct tap_format_facts *facts,
				    const struct tap_print_format *format)
{
	size_t count = strlen(format->signature);

	facts->signature = format->signature;
	facts->lines = tap_count_lines(format->text, strlen(format->text));
	facts->is_plain = !strpbrk(format->signature, "bcmM");
	facts->reads_memory = strpbrk(format->signature, "mM");
	facts->quick_size = facts->is_plain && count < 32
				    ? sizeof(struct tap_record) + TAP_SHORT_VALUE * count
				    : INT_MAX;
	for (facts->strings = 1; count--;)
		facts->strings = facts->strings << 1 | (format->signature[count] == 's');
}

static __cold int tap_formats_prepare(void)
{
	tap_format_facts = tap_allocate(tap_formats_memory());
	if (!tap_format_facts)
		return -ENOMEM;
	for (unsigned i = 0; i < tap_script.format_count; i++)
		tap_study_format(&tap_format_facts[i], &tap_script.formats[i]);
	return 0;
}

static void tap_formats_free(void)
{
	vfree(tap_format_facts);
	tap_format_facts = NULL;
}

static void tap_account_print(struct tap_writer *writer, bool was_recorded, uint32_t lines)
{
	if (was_recorded) {
		writer->header.lines += lines;
	} else {
		writer->loss.lines += lines;
		writer->loss.prints++;
	}
}

/*
 * Copies the values to the scratch space, with the addresses of %m and %M replaced by the bytes
 * there, each run preceded by its size. Returns the copy, or NULL after an error.
 */
static const union tap_value *tap_fetch_memory(struct tap_context *c,
					       const struct tap_print_format *format,
					       const union tap_value *values)
{
	union tap_value *copy = (void *)c->scratch;
	size_t used = strlen(format->signature) * sizeof(*values);

	memcpy(copy, values, min_t(size_t, used, TAP_SCRATCH_SIZE));
	for (unsigned i = 0; format->signature[i]; i++) {
		char *to = c->scratch + used;
		bool is_user;
		size_t size;

		if (!tap_conversion_is_memory(format->signature[i]))
			continue;
		size = tap_format_memory_size(format->text, values, i, &is_user);
		used += tap_encoded_string_size(size);
		if (used > TAP_SCRATCH_SIZE) {
			tap_fail(c, "one printf can show at most %d bytes of memory; split it",
				 TAP_SCRATCH_SIZE);
			return NULL;
		}
		if (!tap_peek(is_user ? TAP_USER : TAP_KERNEL, to + 4, values[i].number, size)) {
			tap_fail_to_access(c, is_user ? TAP_USER : TAP_KERNEL, "read",
					   values[i].number);
			return NULL;
		}
		*(uint32_t *)to = size;
		copy[i].string = to + 4;
	}
	return copy;
}

static size_t tap_value_length(char conversion, const char *string)
{
	return conversion == 's' ? strlen(string) : ((const uint32_t *)string)[-1];
}

static uint32_t tap_lines_of_print(unsigned index, const union tap_value *values)
{
	const struct tap_format_facts *facts = &tap_format_facts[index];
	bool is_plain = facts->is_plain;
	struct tap_text nowhere = {};

	for (unsigned i = 0; is_plain && facts->signature[i]; i++)
		is_plain = facts->signature[i] != 's' || !strchr(values[i].string, '\n');
	if (is_plain)
		return facts->lines;
	tap_format(&nowhere, tap_script.formats[index].text, values);
	return nowhere.unstored_newlines;
}

static noinline void tap_print_in_general(struct tap_context *c, unsigned index)
{
	const union tap_value *values = tap_values(c);
	struct tap_writer *writer = &tap_cpu_of(c)->writer;
	const char *signature = tap_format_facts[index].signature;
	size_t size = 0;
	char *to;

	if (tap_format_facts[index].reads_memory)
		values = tap_fetch_memory(c, &tap_script.formats[index], values);
	if (c->error)
		return;
	for (unsigned i = 0; signature[i]; i++)
		size += tap_conversion_is_string(signature[i])
				? tap_encoded_string_size(
					  tap_value_length(signature[i], values[i].string))
				: 8;
	to = tap_add_record(writer, TAP_RECORD_PRINT + index, size);
	tap_account_print(writer, to, tap_lines_of_print(index, values));
	for (unsigned i = 0; to && signature[i]; i++) {
		if (tap_conversion_is_string(signature[i])) {
			to = tap_put_string(to, values[i].string,
					    tap_value_length(signature[i], values[i].string));
		} else {
			*(tap_packed_number *)to = values[i].number;
			to += 8;
		}
	}
}

/*
 * Gives up, with NULL, near the end of a page, or if the string may not fit. Also on a newline or
 * any lower byte, since one test then finds the NUL too.
 */
static __always_inline char *tap_put_plain_string(const struct tap_writer *writer,
						  const struct tap_format_facts *facts, char *to,
						  const char *string)
{
	for (unsigned long length = 0; may_read(string + length, WORD_BYTES);
	     length += WORD_BYTES) {
		unsigned long word = load_whole_word(string + length),
			      low = find_below(word, '\n' + 1);

		store_word(to + 4 + length, word & through_nul(low));
		if (likely(low)) {
			length += bytes_before_nul(low);
			*(uint32_t *)to = length;
			return unlikely(to[4 + length]) ? NULL
							: to + tap_encoded_string_size(length);
		}
		if (unlikely(writer->limit - to - (long)length <
			     facts->quick_size + (long)WORD_BYTES))
			break;
	}
	return NULL;
}

static noinline void tap_open_and_print(struct tap_context *c, unsigned index)
{
	struct tap_writer *writer = &tap_cpu_of(c)->writer;

	tap_open_batch(writer);
	if (writer->has_loss || tap_batch_is_empty(writer))
		tap_print_in_general(c, index);
	else
		tap_print(c, index);
}

void tap_print(struct tap_context *c, unsigned index)
{
	struct tap_cpu *cpu = tap_cpu_of(c);
	struct tap_writer *writer = &cpu->writer;
	const struct tap_format_facts *facts = &tap_format_facts[index];
	const union tap_value *value = tap_values(c);
	struct tap_record *record = (void *)writer->cursor;
	char *to = (char *)(record + 1);

	if (unlikely(writer->has_loss || writer->wants_origins) &&
	    (writer->has_loss || tap_batch_is_empty(writer)))
		return tap_open_and_print(c, index);
	if (unlikely(writer->limit - (char *)record < facts->quick_size))
		return tap_print_in_general(c, index);
	record->kind = TAP_RECORD_PRINT + index;
	for (uint32_t strings = facts->strings; strings != 1; strings >>= 1, value++) {
		if (!(strings & 1)) {
			*(tap_packed_number *)to = value->number;
			to += 8;
		} else if (unlikely(!(
				   to = tap_put_plain_string(writer, facts, to, value->string)))) {
			return tap_print_in_general(c, facts - tap_format_facts);
		}
	}
	((struct tap_record *)writer->cursor)->size = to - writer->cursor;
	writer->cursor = to;
	writer->header.lines += facts->lines;
	cpu->duties |= TAP_DUTY_OUTPUT;
}

void tap_print_text(struct tap_context *c, const char *text, size_t length)
{
	enum {
		PIECE = 16 << 10 /* fits the smallest ring */
	};
	struct tap_writer *writer = &tap_cpu_of(c)->writer;

	while (length) {
		size_t piece = min_t(size_t, length, PIECE);
		bool was_recorded = tap_add_text_record(writer, TAP_RECORD_TEXT, text, piece);

		tap_account_print(writer, was_recorded, tap_count_lines(text, piece));
		text += piece;
		length -= piece;
	}
}

void *tap_print_record(struct tap_context *c, uint32_t kind, size_t size, uint32_t lines)
{
	struct tap_writer *writer = &tap_cpu_of(c)->writer;
	void *contents = tap_add_record(writer, kind, size);

	tap_account_print(writer, contents, lines);
	return contents;
}

/* A script's own warning or command, which keeps its place among the handler's prints. */
static void tap_print_message(struct tap_context *c, uint32_t kind, const char *text)
{
	struct tap_writer *writer = &tap_cpu_of(c)->writer;

	if (!tap_add_text_record(writer, kind, text, strlen(text)))
		writer->loss.messages++;
	else if (kind == TAP_RECORD_SYSTEM)
		writer->header.flags |= TAP_BATCH_HAS_COMMANDS;
}

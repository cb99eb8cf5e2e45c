// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The print family. A handler only records a format's number and its values; staprun formats them.
 */
#include "backend/module/emit/writer.h"

static const char *format_number(struct emitter *emitter, const struct node *node)
{
	const char *key = format_key(emitter->analysis, node);
	const char *number = map_get(&emitter->formats, key);

	if (number)
		return number;
	number = arena_printf(emitter->arena, "%zu", emitter->formats.entries.count);
	map_put(emitter->arena, &emitter->formats, key, number);
	buffer_printf(&emitter->format_table, "\t[%s] = { .text = %s, .signature = \"%s\" },\n",
		      number, c_string(emitter->arena, node->text),
		      format_signature(emitter->analysis, node));
	return number;
}

static const char *histogram_call(struct writer *writer, const struct node *node,
				  const char *buffer)
{
	const struct node *histogram = node->kids[0];
	const char *stat = find_filled_stat(writer, histogram);
	const char *arguments =
		TEXT(writer, "%s.histogram, %s->buckets",
		     stat_shape(writer->emitter, stat_global(writer, histogram)), stat);

	if (!buffer)
		need_unit(writer->emitter, "builtins/histogram");
	return buffer ? TEXT(writer, "tap_sprint_histogram(c, %s, %s)", buffer, arguments)
		      : TEXT(writer, "tap_print_histogram(c, %s)", arguments);
}

static const char *format_call(struct writer *writer, const struct node *node, const char *buffer)
{
	pass_values(writer, NULL, write_operands(writer, node->kids, node->count), node->count);
	if (!buffer)
		return TEXT(writer, "tap_print(c, %s)", format_number(writer->emitter, node));

	const char *format = c_string(writer->arena, node->text);

	if (!format_reads_memory(writer->emitter->analysis, node))
		return TEXT(writer, "tap_sprintf(c, %s, %s, CPU->values)", buffer, format);
	return TEXT(writer, "tap_sprintf_memory(c, %s, %s, \"%s\", CPU->values)", buffer, format,
		    format_signature(writer->emitter->analysis, node));
}

struct value write_print(struct writer *writer, const struct node *node, const char *buffer)
{
	buffer = !(node->number & PRINT_TO_STRING) ? NULL : buffer ? buffer : new_buffer(writer);
	if (buffer)
		need_data(writer->emitter, "sprint");

	struct temporaries mark = writer->used;
	const char *call = node->op == OP_PRINTF ? format_call(writer, node, buffer)
						 : histogram_call(writer, node, buffer);
	struct value result =
		finish_call(writer, buffer ? TYPE_STRING : TYPE_VOID, mark, call, buffer);

	if (format_reads_memory(writer->emitter->analysis, node))
		check_error(writer, node);
	return buffer ? result : number_value("0LL", LIFETIME_CONSTANT);
}

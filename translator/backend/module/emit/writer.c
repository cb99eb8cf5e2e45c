// SPDX-License-Identifier: GPL-2.0-or-later
/* The means of writing a routine: indented lines, labels, error exits and temporaries. */
#include "backend/module/emit/writer.h"

/* A chain of a thousand `else if` must not make the text quadratic. */
enum {
	DEEPEST_INDENT = 24
};

static void add_line(struct writer *writer, const char *format, va_list arguments, const char *end)
{
	for (unsigned i = 0; i < writer->indent && i < DEEPEST_INDENT; i++)
		buffer_add_char(&writer->out, '\t');
	buffer_vprintf(&writer->out, format, arguments);
	buffer_add_text(&writer->out, end);
}

void line(struct writer *writer, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	add_line(writer, format, arguments, "\n");
	va_end(arguments);
}

void open_block(struct writer *writer, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	add_line(writer, format, arguments, " {\n");
	va_end(arguments);
	writer->indent++;
}

void open_else(struct writer *writer)
{
	writer->indent--;
	open_block(writer, "} else");
}

void close_block(struct writer *writer)
{
	writer->indent--;
	line(writer, "}");
}

void mark_line(struct writer *writer, const struct location *location)
{
	const struct location *marked = writer->marked;

	if (!location)
		return;
	location = location_outermost(location);
	if (!is_library_code(location))
		writer->user_location = location;
	if (!marked || marked->line != location->line || marked->source != location->source)
		write_line_mark(&writer->out, location);
	writer->marked = location;
}

struct label new_label(struct writer *writer, const char *purpose)
{
	return (struct label){ .name = TEXT(writer, "%s_%u", purpose, ++writer->label_count) };
}

void place_label(struct writer *writer, const struct label *label)
{
	if (label->is_used)
		buffer_printf(&writer->out, "%s:;\n", label->name);
}

const char *use_label(struct label *label)
{
	label->is_used = true;
	return label->name;
}

void jump(struct writer *writer, enum exit exit)
{
	line(writer, "goto %s;", use_label(writer->exits[exit]));
}

/* An error within a tapset is reported where the script called it, or else at the probe. */
const char *error_exit(struct writer *writer, const struct location *at)
{
	const char *place = NULL;

	if (is_library_code(at) && writer->user_location)
		at = writer->user_location;
	if (at && (writer->routine->handler || !is_library_code(at)))
		place = location_text(writer->arena, location_outermost(at));
	return TEXT(writer, "%s, %s", c_string(writer->arena, place),
		    use_label(writer->exits[EXIT_ERROR]));
}

void check_error(struct writer *writer, const struct node *node)
{
	line(writer, "TAP_CHECK(%s);", error_exit(writer, node->location));
}

void require(struct writer *writer, const struct node *node, const char *condition,
	     const char *message)
{
	line(writer, "TAP_REQUIRE(%s, %s, %s);", condition, c_string(writer->arena, message),
	     error_exit(writer, node->location));
}

static unsigned take(unsigned *used, unsigned *most)
{
	if (++*used > *most)
		*most = *used;
	return *used - 1;
}

const char *new_scalar(struct writer *writer, enum value_type type)
{
	unsigned index = take(&writer->used.scalars, &writer->most.scalars);

	if (index >= STACK_TEMPORARIES)
		return TEXT(writer, "f->spilled[%u].%s", index - STACK_TEMPORARIES,
			    value_member(type));
	*(type == TYPE_STRING ? &writer->string_variables : &writer->number_variables) |= 1u
											  << index;
	return TEXT(writer, "%c%u", type == TYPE_STRING ? 's' : 'n', index);
}

const char *new_buffer(struct writer *writer)
{
	need_data(writer->emitter, "string");
	return TEXT(writer, "f->text[%u]", take(&writer->used.buffers, &writer->most.buffers));
}

const char *new_cursor(struct writer *writer)
{
	return TEXT(writer, "f->cursors[%u]", take(&writer->used.cursors, &writer->most.cursors));
}

const char *declare_temporaries(const struct writer *writer)
{
	struct buffer out = { .arena = writer->arena };

	for (unsigned i = 0; i < STACK_TEMPORARIES; i++) {
		if (writer->number_variables >> i & 1)
			buffer_printf(&out, "\tint64_t n%u;\n", i);
		if (writer->string_variables >> i & 1)
			buffer_printf(&out, "\tconst char *s%u;\n", i);
	}
	if (strstr(buffer_text(&writer->out), "element = "))
		buffer_add_text(&out, "\tvoid *element;\n");
	if (strstr(buffer_text(&writer->out), "stat = "))
		buffer_add_text(&out, "\tconst struct tap_stat *stat;\n");
	return buffer_text(&out);
}

bool returns_string(const struct writer *writer)
{
	return writer->routine->function && writer->routine->function->type == TYPE_STRING;
}

struct value number_value(const char *text, enum lifetime lifetime)
{
	return (struct value){ .text = text, .type = TYPE_LONG, .lifetime = lifetime };
}

/* Evaluates `text` now, and takes back the temporaries that were handed out since `mark`. */
struct value hold(struct writer *writer, struct temporaries mark, enum value_type type,
		  const char *text)
{
	writer->used = mark;

	const char *variable = new_scalar(writer, type);

	if (strcmp(variable, text) != 0)
		line(writer, "%s = %s;", variable, text);
	return (struct value){ .text = variable, .type = type, .lifetime = LIFETIME_TEMPORARY };
}

/* Makes a value outlast any assignment in the rest of the statement. */
struct value pin(struct writer *writer, struct value value)
{
	if (value.lifetime <= LIFETIME_TEMPORARY)
		return value;
	if (value.type != TYPE_STRING)
		return hold(writer, writer->used, value.type, value.text);

	const char *buffer = new_buffer(writer);

	line(writer, "%s;", own_string(writer, value, buffer));
	return (struct value){ buffer, TYPE_STRING, LIFETIME_TEMPORARY, buffer };
}

/* An expression for the same string that is either in `buffer` or constant. */
const char *own_string(struct writer *writer, struct value value, const char *buffer)
{
	if (value.lifetime == LIFETIME_CONSTANT)
		return value.text;
	need_data(writer->emitter, "string");
	if (value.lifetime != LIFETIME_TEMPORARY)
		return TEXT(writer, "tap_string_copy(c, %s, %s)", buffer, value.text);
	if (strcmp(value.buffer, buffer) == 0)
		return value.text;
	return TEXT(writer, "tap_string_keep(c, %s, %s, %s)", buffer, value.text, value.buffer);
}

/* Fills an array of union tap_value: `array`, or if that is NULL the CPU's own. */
void pass_values(struct writer *writer, const char *array, const struct value *values, size_t count)
{
	if (!array && count > writer->emitter->most_values)
		writer->emitter->most_values = count;
	for (size_t i = 0; i < count; i++)
		if (values[i].text)
			line(writer, "%s[%zu].%s = %s;", array ? array : "CPU->values", i,
			     value_member(values[i].type), values[i].text);
}

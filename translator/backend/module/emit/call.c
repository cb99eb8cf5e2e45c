// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Calls of functions and built-ins. Strings are passed as pointers, and a callee that returns one
 * is lent a buffer for it.
 */
#include "backend/module/emit/writer.h"

#include "backend/module/builtins.h"
#include "common/text.h"

static void declare_builtin(struct emitter *emitter, const struct builtin *builtin,
			    const char *symbol, const struct value *arguments, size_t count)
{
	struct buffer *out = &emitter->prototypes;
	struct builtin_home home;

	if (!map_add(emitter->arena, &emitter->builtins, symbol))
		return;
	if (!builtin_find_home(builtin, &home))
		diag_error(
			emitter->diag, NULL,
			"a tapset declares '%s' as a built-in, but there is none of that name; give it a body",
			builtin->name);
	need_unit(emitter, home.unit);
	need_header(emitter, home.header);
	if (home.header)
		return;
	buffer_printf(out, "%s%s(struct tap_context *%s", c_type(builtin->result), symbol,
		      builtin->result == TYPE_STRING ? ", char *" : "");
	for (size_t i = 0; i < count; i++)
		buffer_printf(out, ", %s",
			      arguments[i].type == TYPE_STRING ? "const char *" : "int64_t");
	buffer_add_text(out, ");\n");
}

static const char *argument_list(struct writer *writer, const char *buffer,
				 const struct value *arguments, size_t count)
{
	struct buffer out = { .arena = writer->arena };

	if (buffer)
		buffer_printf(&out, ", %s", buffer);
	for (size_t i = 0; i < count; i++)
		buffer_printf(&out, ", %s", arguments[i].text);
	return buffer_text(&out);
}

static const char *builtin_call(struct writer *writer, const struct builtin *builtin,
				const char *buffer, const struct value *arguments, size_t count)
{
	const char *symbol = builtin_symbol(writer->arena, builtin);

	declare_builtin(writer->emitter, builtin, symbol, arguments, count);
	return TEXT(writer, "%s(c%s)", symbol, argument_list(writer, buffer, arguments, count));
}

const char *call_text(struct writer *writer, const struct function *function, const char *buffer,
		      const struct value *arguments)
{
	size_t count = function->parameters.count;

	if (function->builtin)
		return builtin_call(writer, function->builtin, buffer, arguments, count);
	if (count > STACK_PARAMETERS) {
		pass_values(writer, NULL, arguments, count);
		count = 0;
	}
	const struct routine *callee = &writer->emitter->analysis->functions[function->index];

	return TEXT(writer, "%s(c, f + 1%s)", c_routine_of(writer->emitter, callee)->name,
		    argument_list(writer, buffer, arguments, count));
}

struct value finish_call(struct writer *writer, enum value_type type, struct temporaries mark,
			 const char *call, const char *buffer)
{
	if (type != TYPE_LONG && type != TYPE_STRING) {
		line(writer, "%s;", call);
		writer->used = mark;
		return (struct value){ .text = "0", .type = TYPE_VOID };
	}

	struct value result = hold(writer, mark, type, call);

	result.buffer = buffer;
	return result;
}

/* A built-in may return a constant that a small MAXSTRINGLEN does not allow. */
static bool may_be_too_long(struct writer *writer, const struct builtin *builtin)
{
	return builtin && builtin->result == TYPE_STRING &&
	       writer->emitter->limits->string_size < 256;
}

/* A handler that asks more than once copies the name once. */
static struct value write_task_name(struct writer *writer, const struct builtin *builtin)
{
	line(writer, "if (!%s) %s = true, %s;", writer->has_task_name, writer->has_task_name,
	     builtin_call(writer, builtin, "f->task_name", NULL, 0));
	return (struct value){ "f->task_name", TYPE_STRING, LIFETIME_CONSTANT, NULL };
}

bool asks_for_task_name(const struct node *node)
{
	return builtin_of(node) && text_equal(builtin_of(node)->name, "execname");
}

struct value write_call(struct writer *writer, const struct node *node, const char *buffer)
{
	const struct builtin *builtin = builtin_of(node);
	const struct routine *callee = callee_of(writer->emitter->analysis, node);
	enum value_type type = builtin ? builtin->result : node->function->type;

	if (writer->has_task_name && asks_for_task_name(node) && !may_be_too_long(writer, builtin))
		return write_task_name(writer, builtin);
	buffer = type != TYPE_STRING ? NULL : buffer ? buffer : new_buffer(writer);

	struct temporaries mark = writer->used;
	struct value *arguments = write_operands(writer, node->kids, node->count);

	/*
	 * What a tapset writes out for a built-in, such as a table of names, is never stored or
	 * cut.
	 */
	for (unsigned i = 0; builtin && i < node->count; i++)
		if (node->kids[i]->kind == NODE_STRING && is_library_code(node->kids[i]->location))
			arguments[i].text = c_string(writer->arena, node->kids[i]->text);
	for (unsigned i = 0; callee && (callee->effects & EFFECT_WRITES) && i < node->count; i++)
		if (arguments[i].type == TYPE_STRING && arguments[i].lifetime == LIFETIME_GLOBAL)
			arguments[i] = pin(writer, arguments[i]);

	const char *call = builtin ? builtin_call(writer, builtin, buffer, arguments, node->count)
				   : call_text(writer, node->function, buffer, arguments);

	if (may_be_too_long(writer, builtin)) {
		need_data(writer->emitter, "string");
		call = TEXT(writer, "tap_string_copy(c, %s, %s)", buffer, call);
	}

	struct value result = finish_call(writer, type, mark, call, buffer);

	if (builtin ? (builtin->traits & BUILTIN_FAILS) : callee->effects & EFFECT_FAILS)
		check_error(writer, node);
	return result;
}

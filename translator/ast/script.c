// SPDX-License-Identifier: GPL-2.0-or-later
/* Questions about declarations, and their text. */
#include "ast/script.h"

#include <inttypes.h>

#include "common/text.h"

const char *value_type_name(enum value_type type)
{
	static const char *const names[] = {
		[TYPE_UNKNOWN] = "unknown", [TYPE_VOID] = "void",   [TYPE_LONG] = "long",
		[TYPE_STRING] = "string",   [TYPE_STATS] = "stats",
	};

	return names[type];
}

const char *point_text(struct arena *arena, const struct probe_point *point)
{
	struct buffer out = { .arena = arena };

	VEC_EACH(component, &point->components) {
		buffer_printf(&out, "%s%s", out.length ? "." : "", component->name);
		if (component->argument) {
			buffer_add_char(&out, '(');
			node_print(&out, component->argument, 0);
			buffer_add_char(&out, ')');
		}
	}
	return buffer_text(&out);
}

const char *syscall_point_for_tracepoint(struct arena *arena, const char *name)
{
	if (text_starts_with(name, "sys_enter_"))
		return arena_printf(arena, "syscall.%s", name + strlen("sys_enter_"));
	if (text_starts_with(name, "sys_exit_"))
		return arena_printf(arena, "syscall.%s.return", name + strlen("sys_exit_"));
	return NULL;
}

const struct component *point_find(const struct probe_point *point, const char *name)
{
	VEC_EACH(component, &point->components)
		if (text_equal(component->name, name))
			return component;
	return NULL;
}

static void print_type(struct buffer *out, enum value_type type)
{
	if (type != TYPE_UNKNOWN && type != TYPE_VOID)
		buffer_printf(out, ":%s", value_type_name(type));
}

void variable_print(struct buffer *out, const struct variable *variable)
{
	buffer_printf(out, "%s%s", variable->name, variable->wraps ? "%" : "");
	if (variable->size)
		buffer_printf(out, "[%" PRId64 "]", variable->size);
	print_type(out, variable->type);
	for (unsigned i = 0; i < variable->key_count && i < MAX_KEYS; i++)
		buffer_printf(out, "%s%s%s", i ? ", " : " [",
			      value_type_name(variable->key_types[i]),
			      i + 1 == variable->key_count ? "]" : "");
	if (variable->initial) {
		buffer_add_text(out, " = ");
		node_print(out, variable->initial, 0);
	}
}

void function_print_signature(struct buffer *out, const struct function *function)
{
	buffer_add_text(out, function->name);
	print_type(out, function->type);
	buffer_add_char(out, '(');
	for (size_t i = 0; i < function->parameters.count; i++) {
		buffer_add_text(out, i ? ", " : "");
		variable_print(out, function->parameters.items[i]);
	}
	buffer_add_char(out, ')');
}

static void print_builtin(struct buffer *out, const struct builtin *builtin)
{
	const char *separator = "";

	buffer_add_text(out, "= builtin(");
	for (const struct builtin_word *each = builtin_words; each->word; each++) {
		if ((builtin->traits & each->trait) || (builtin->needs & each->need)) {
			buffer_printf(out, "%s%s", separator, each->word);
			separator = ", ";
		}
	}
	buffer_add_char(out, ')');
}

void function_print(struct buffer *out, const struct function *function)
{
	buffer_printf(out, "%sfunction ", function->is_private ? "private " : "");
	function_print_signature(out, function);
	if (function->priority)
		buffer_printf(out, ":%" PRId64, function->priority);
	buffer_add_char(out, ' ');
	if (function->body)
		node_print(out, function->body, 0);
	else if (function->builtin)
		print_builtin(out, function->builtin);
	buffer_add_char(out, '\n');
}

static void print_point(struct buffer *out, const struct probe_point *point)
{
	buffer_add_text(out, point_text(out->arena, point));
	if (point->is_optional)
		buffer_add_text(out, point->is_sufficient ? " !" : " ?");
	if (point->condition) {
		buffer_add_text(out, " if (");
		node_print(out, point->condition, 0);
		buffer_add_char(out, ')');
	}
}

static void print_probe(struct buffer *out, const struct probe *probe)
{
	buffer_add_text(out, "probe ");
	VEC_EACH(name, &probe->names) {
		print_point(out, *name);
		buffer_add_text(out, probe->body ? " = " : " += ");
	}
	for (size_t i = 0; i < probe->points.count; i++) {
		buffer_add_text(out, i ? ", " : "");
		print_point(out, probe->points.items[i]);
	}
	buffer_add_char(out, ' ');
	node_print(out, probe->body, 0);
	buffer_add_text(out, probe->body && probe->epilogue ? ", " : "");
	node_print(out, probe->epilogue, 0);
	buffer_add_char(out, '\n');
}

void script_print(struct buffer *out, const struct script *script)
{
	VEC_EACH(code, &script->embedded) {
		node_print(out, *code, 0);
		buffer_add_char(out, '\n');
	}
	VEC_EACH(global, &script->globals) {
		buffer_printf(out, "%sglobal ", (*global)->is_private ? "private " : "");
		variable_print(out, *global);
		buffer_add_char(out, '\n');
	}
	VEC_EACH(alias, &script->aliases)
		print_probe(out, *alias);
	VEC_EACH(probe, &script->probes)
		print_probe(out, *probe);
	VEC_EACH(function, &script->functions)
		function_print(out, *function);
}

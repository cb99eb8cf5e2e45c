// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Embedded C. It needs the kernel's headers, so it goes in a file of its own, where each piece is a
 * function. The script's side hands it a struct of arguments, just past the caller's frame.
 */
#include "backend/module/emit/writer.h"

#include <stdlib.h>

#include "tap/layout.h"

/* What one piece of C is given and gives back. */
struct piece {
	const struct node *node;
	unsigned number;
	enum value_type result;
	variable_vec arguments;
	bool is_expression;
};

static int compatible_version(const struct emitter *emitter)
{
	const char *text = emitter->options->compatible ? emitter->options->compatible : "5.6";
	char *end;
	long major = strtol(text, &end, 10);

	return (major & 0xff) << 8 | (*end == '.' ? strtol(end + 1, NULL, 10) & 0xff : 0);
}

/* Before 1.8, `THIS->name` was the only way to an argument. */
static bool is_unmangled(const struct emitter *emitter, const struct piece *piece)
{
	return strstr(piece->node->text, "/* unmangled */") || compatible_version(emitter) < 0x108;
}

static const char *member(struct arena *arena, enum value_type type, const char *prefix,
			  const char *name)
{
	return arena_printf(arena,
			    type == TYPE_STRING ? "char %s%s[MAXSTRINGLEN];" : "int64_t %s%s;",
			    prefix, name);
}

/* Both files get this struct, with the same layout. */
static void declare_arguments(struct emitter *emitter, struct buffer *out,
			      const struct piece *piece, bool with_plain_names)
{
	struct arena *arena = emitter->arena;

	buffer_printf(out, "struct tap_arguments_%u {\n", piece->number);
	VEC_EACH(argument, &piece->arguments) {
		const char *mangled = member(arena, (*argument)->type, "l_", (*argument)->name);

		if (with_plain_names)
			buffer_printf(out, "\tunion { %s %s } TAP_FRAME;\n", mangled,
				      member(arena, (*argument)->type, "", (*argument)->name));
		else
			buffer_printf(out, "\tunion { %s } TAP_FRAME;\n", mangled);
	}
	buffer_printf(out, "\tunion { %s } TAP_FRAME;\n};\n",
		      member(arena, piece->result, "", "__retvalue"));
	buffer_printf(out,
		      "bool tap_embedded_%u(struct tap_context *, struct tap_arguments_%u *);\n",
		      piece->number, piece->number);
}

/* Keeps the columns of the first line too, for the compiler's messages. */
static void add_c_text(struct buffer *out, const struct node *node)
{
	write_line_mark(out, node->location);
	buffer_printf(out, "%*s%s\n", node->location ? (int)node->location->column + 1 : 0, "",
		      node->text);
}

static void define_piece(struct emitter *emitter, const struct piece *piece)
{
	struct buffer *out = &emitter->embedded;
	const char *text = piece->node->text;
	const char *kind = piece->result == TYPE_STRING ? "STRING"
			   : piece->result == TYPE_LONG ? "LONG"
							: "NOTHING";

	declare_arguments(emitter, out, piece, is_unmangled(emitter, piece));
	VEC_EACH(argument, &piece->arguments)
		buffer_printf(out, "#define STAP_ARG_%s THIS->l_%s\n", (*argument)->name,
			      (*argument)->name);
	buffer_printf(out, "#define STAP_RETURN TAP_RETURN_%s\nTAP_EMBEDDED(%u)\n{\n\t{\n", kind,
		      piece->number);
	if (piece->is_expression) {
		write_line_mark(out, piece->node->location);
		buffer_add_text(out, "STAP_RETURN((\n");
	}
	add_c_text(out, piece->node);
	write_line_mark(out, piece->node->location);
	buffer_printf(out, "%s }%s%s\n}\n#undef STAP_RETURN\n", piece->is_expression ? "));" : ";",
		      strstr(text, "CATCH_DEREF_FAULT") || strstr(text, "deref_fault:")
			      ? ""
			      : " CATCH_DEREF_FAULT();",
		      strstr(text, "\nout:") || strstr(text, "\tout:") || strstr(text, " out:")
			      ? ""
			      : " TAP_LABEL(out)");
	VEC_EACH(argument, &piece->arguments)
		buffer_printf(out, "#undef STAP_ARG_%s\n", (*argument)->name);
	buffer_add_char(out, '\n');
}

static uint64_t bytes_of(const struct emitter *emitter, enum value_type type)
{
	return type == TYPE_STRING ? TAP_STRING_BYTES(emitter->limits->string_size) : 8;
}

/* Returns the result, which lasts until the next call of anything. */
static struct value call_piece(struct writer *writer, struct piece *piece)
{
	struct emitter *emitter = writer->emitter;
	uint64_t bytes = TAP_EMBEDDED_CONTEXT_BYTES + bytes_of(emitter, piece->result);

	piece->number = emitter->embedded_count++;
	need_data(emitter, "string");
	define_piece(emitter, piece);
	declare_arguments(emitter, &emitter->prototypes, piece, false);

	const char *arguments = TEXT(writer, "((struct tap_arguments_%u *)(f + 1))", piece->number);

	VEC_EACH(each, &piece->arguments) {
		const struct variable *argument = *each;

		line(writer,
		     argument->type == TYPE_STRING ? "tap_string_copy(c, %s->l_%s, %s);"
						   : "%s->l_%s = %s;",
		     arguments, argument->name, local_of(writer, argument)->name);
		bytes += bytes_of(emitter, argument->type);
	}
	if (bytes > writer->embedded_bytes)
		writer->embedded_bytes = bytes;
	line(writer, "%s->__retvalue%s = 0;", arguments, piece->result == TYPE_STRING ? "[0]" : "");
	if (!piece->is_expression && writer->routine->has_next)
		line(writer, "if (tap_embedded_%u(c, %s)) goto next_overload;", piece->number,
		     arguments);
	else
		line(writer, "tap_embedded_%u(c, %s);", piece->number, arguments);
	check_error(writer, piece->node);
	return (struct value){ .text = TEXT(writer, "%s->__retvalue", arguments),
			       .type = piece->result,
			       .lifetime = LIFETIME_GLOBAL };
}

static void add_mentioned(struct writer *writer, struct piece *piece, const variable_vec *variables)
{
	VEC_EACH(variable, variables) {
		const char *text = piece->node->text, *name;

		do
			name = embedded_next_name(writer->arena, &text, "STAP_ARG_");
		while (name && strcmp(name, (*variable)->name) != 0);
		if (name)
			VEC_PUSH(writer->arena, &piece->arguments, *variable);
	}
}

struct value write_embedded_expression(struct writer *writer, const struct node *node)
{
	const struct function *function = writer->routine->function;
	struct piece piece = {
		.node = node,
		.result = node->type == TYPE_STRING ? TYPE_STRING : TYPE_LONG,
		.is_expression = true,
	};

	if (function)
		add_mentioned(writer, &piece, &function->parameters);
	add_mentioned(writer, &piece,
		      function ? &function->locals : &writer->routine->handler->locals);
	return pin(writer, call_piece(writer, &piece));
}

void write_embedded_body(struct writer *writer, const struct node *node)
{
	const struct function *function = writer->routine->function;
	struct piece piece = { .node = node,
			       .result = function->type,
			       .arguments = function->parameters };

	write_result(writer, call_piece(writer, &piece));
}

/* STAP_GLOBAL_GET_name(keys...) and STAP_GLOBAL_SET_name(keys..., value). */
static void write_accessors(struct emitter *emitter, struct buffer *out,
			    const struct global *global)
{
	const struct variable *variable = global->variable;
	const char *kind = variable->type == TYPE_STRING ? "STRING" : "LONG";
	struct buffer names = { .arena = emitter->arena }, keys = { .arena = emitter->arena };

	if (!variable->key_count) {
		buffer_printf(out, "extern %s%s;\n",
			      variable->type == TYPE_STRING ? "char *" : "int64_t ",
			      name_of(emitter, global));
		buffer_printf(out, "#define STAP_GLOBAL_GET_%s() (%s + 0)\n", variable->name,
			      name_of(emitter, global));
		buffer_printf(out, "#define STAP_GLOBAL_SET_%s(value) TAP_SET_%s(%s, value)\n",
			      variable->name, kind, name_of(emitter, global));
		return;
	}
	for (unsigned i = 0; i < variable->key_count; i++) {
		buffer_printf(&names, "%skey%u", i ? ", " : "", i);
		buffer_printf(&keys, ", { .%s = (key%u) }", value_member(variable->key_types[i]),
			      i);
	}
	buffer_printf(out, "extern struct tap_map %s;\n", name_of(emitter, global));
	buffer_printf(out, "#define STAP_GLOBAL_GET_%s(%s) TAP_GET_%s_ELEMENT(%s%s)\n",
		      variable->name, buffer_text(&names), kind, name_of(emitter, global),
		      buffer_text(&keys));
	buffer_printf(out,
		      "#define STAP_GLOBAL_SET_%s(%s, value) TAP_SET_%s_ELEMENT(%s, value%s)\n",
		      variable->name, buffer_text(&names), kind, name_of(emitter, global),
		      buffer_text(&keys));
}

/* -D has already defined those that it sets. */
static void write_limit(struct buffer *out, const char *name, int64_t value)
{
	buffer_printf(out, "#undef %s\n#define %s %lld\n", name, name, (long long)value);
}

const char *embedded_file(struct emitter *emitter)
{
	const struct limits *limits = emitter->limits;
	struct buffer out = { .arena = emitter->arena };

	if (!emitter->embedded_count && !emitter->program->embedded.count)
		return NULL;
	need_unit(emitter, "embedded/support");
	write_limit(&out, "MAXSTRINGLEN", limits->string_size);
	write_limit(&out, "MAXACTION", limits->max_action);
	write_limit(&out, "MAXMAPENTRIES", limits->map_entries);
	write_limit(&out, "MAXERRORS", limits->max_errors);
	write_limit(&out, "MAXSKIPPED", limits->max_skipped);
	write_limit(&out, "STAP_COMPAT_VERSION", compatible_version(emitter));
	/* This one follows the depth of the script's calls, and would change with many an edit. */
	if (strstr(buffer_text(&emitter->embedded), "MAXNESTING"))
		write_limit(&out, "MAXNESTING", limits->max_nesting);
	buffer_add_text(&out, "#include \"embedded/prelude.h\"\n\n");
	for (size_t i = 0; i < emitter->program->globals.count; i++)
		if (emitter->analysis->globals[i].is_seen_by_c)
			write_accessors(emitter, &out, &emitter->analysis->globals[i]);
	VEC_EACH(block, &emitter->program->embedded)
		add_c_text(&out, *block);
	buffer_printf(&out, "\n%s", buffer_text(&emitter->embedded));
	return buffer_text(&out);
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* What tap prints about scripts and the library, as against what scripts print. */
#include "common/map.h"
#include "common/text.h"
#include "driver/driver.h"

void print_lines(const string_vec *lines)
{
	VEC_EACH(line, lines)
		puts(*line);
}

static void add_variables(struct buffer *out, const char *indent, const variable_vec *variables)
{
	VEC_EACH(variable, variables) {
		buffer_add_text(out, indent);
		variable_print(out, *variable);
		buffer_add_char(out, '\n');
	}
}

static void add_handler(struct buffer *out, const struct handler *handler)
{
	if (handler->entry) {
		buffer_add_text(out, "  # on entry\n");
		add_handler(out, handler->entry);
	}
	if (handler->locals.count)
		buffer_add_text(out, "  # locals\n");
	add_variables(out, "  ", &handler->locals);
	node_print(out, handler->body, 0);
	buffer_add_char(out, '\n');
}

void print_program(struct arena *arena, const struct program *program)
{
	struct buffer out = { .arena = arena };

	if (program->globals.count)
		buffer_add_text(&out, "# globals\n");
	add_variables(&out, "", &program->globals);
	if (program->functions.count)
		buffer_add_text(&out, "# functions\n");
	VEC_EACH(function, &program->functions) {
		function_print(&out, *function);
		buffer_add_char(&out, '\n');
	}
	buffer_add_text(&out, "# probes\n");
	for (size_t i = 0; i < program->sites.count; i++) {
		const struct site *site = program->sites.items[i];

		buffer_add_text(&out, site->point);
		if (!text_equal(site->name, site->point))
			buffer_printf(&out, " /* <- %s */", site->name);
		buffer_add_char(&out, '\n');
		if (i + 1 == program->sites.count ||
		    program->sites.items[i + 1]->handler != site->handler)
			add_handler(&out, site->handler);
	}
	fputs(buffer_text(&out), stdout);
}

bool print_listing(const struct elaborate_request *request, bool variables)
{
	const probe_vec *probes = &request->scripts.items[0]->probes;

	if (probes->count != 1)
		return diag_error(
			request->diag, NULL,
			"-l and -L take one probe point, such as 'kernel.function(\"vfs_*\")'");
	string_vec lines = elaborate_listing(request, variables);

	print_lines(&lines);
	return lines.count || (!request->diag->error_count &&
			       diag_error(request->diag, NULL, "no probe point matches"));
}

static void add_functions(struct arena *arena, const struct script *script, struct map *lines)
{
	VEC_EACH(function, &script->functions) {
		struct buffer line = { .arena = arena };

		if ((*function)->is_private || (*function)->name[0] == '_')
			continue;
		function_print_signature(&line, *function);
		map_add(arena, lines, buffer_text(&line));
	}
}

static void add_aliases(struct arena *arena, const struct script *script, struct map *lines)
{
	VEC_EACH(alias, &script->aliases) {
		string_vec targets = { 0 };

		VEC_EACH(point, &(*alias)->points)
			VEC_PUSH(arena, &targets,
				 arena_printf(arena, "%s%s", point_text(arena, *point),
					      (*point)->is_sufficient ? "!"
					      : (*point)->is_optional ? "?"
								      : ""));
		VEC_EACH(name, &(*alias)->names) {
			if ((*name)->components.items[0].name[0] != '_')
				map_add(arena, lines,
					arena_printf(arena, "%s %s %s", point_text(arena, *name),
						     (*alias)->body ? "=" : "+=",
						     text_join(arena, &targets, ", ")));
		}
	}
}

void print_library(const struct elaborate_request *request, enum library_kind kind)
{
	struct arena *arena = request->diag->arena;
	script_vec scripts = library_scripts(request->library, kind);
	string_vec lines = { 0 };
	struct map unique = { 0 };

	VEC_EACH(script, &scripts)
		(kind == LIBRARY_ALIAS ? add_aliases : add_functions)(arena, *script, &unique);
	MAP_EACH(line, &unique)
		VEC_PUSH(arena, &lines, line->key);
	string_vec_sort(&lines);
	print_lines(&lines);
}

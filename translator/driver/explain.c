// SPDX-License-Identifier: GPL-2.0-or-later
/* --explain, and an editor's hover: where a name is declared, and the comment that documents it. */
#include "common/text.h"
#include "driver/driver.h"

struct finder {
	struct arena *arena;
	const char *name;
	declaration_vec found;
};

static void add(struct finder *finder, const struct location *location, const char *heading)
{
	VEC_PUSH(finder->arena, &finder->found,
		 (struct declaration){ location_outermost(location), heading });
}

static void find_in_script(struct finder *finder, const struct script *script)
{
	struct arena *arena = finder->arena;
	bool sees_private = !script->source->is_library;

	VEC_EACH(function, &script->functions) {
		struct buffer heading = { .arena = arena };

		if (!text_equal((*function)->name, finder->name) ||
		    ((*function)->is_private && !sees_private))
			continue;
		buffer_add_text(&heading, "function ");
		function_print_signature(&heading, *function);
		add(finder, (*function)->location, buffer_text(&heading));
	}
	VEC_EACH(global, &script->globals)
		if (text_equal((*global)->name, finder->name) &&
		    (sees_private || !(*global)->is_private))
			add(finder, (*global)->location,
			    arena_printf(arena, "global %s", finder->name));
	VEC_EACH(alias, &script->aliases) {
		VEC_EACH(name, &(*alias)->names)
			if (text_equal(point_text(arena, *name), finder->name))
				add(finder, (*name)->location,
				    arena_printf(arena, "probe %s", finder->name));
	}
}

declaration_vec declarations_named(const struct elaborate_request *request, const char *name)
{
	static const enum library_kind kinds[] = { LIBRARY_FUNCTION, LIBRARY_GLOBAL,
						   LIBRARY_ALIAS };
	struct finder finder = { .arena = request->diag->arena, .name = name };
	const char *first = arena_strndup(finder.arena, name, strcspn(name, "."));
	const struct macro *macro = *name == '@' ? library_macro(request->library, name + 1) : NULL;
	struct map seen = { 0 };

	if (macro)
		add(&finder, macro->location, arena_printf(finder.arena, "macro %s", name));
	VEC_EACH(script, &request->scripts)
		find_in_script(&finder, *script);
	for (size_t i = 0; i < ARRAY_LENGTH(kinds); i++) {
		script_vec scripts = library_find(request->library, kinds[i], first);

		VEC_EACH(script, &scripts)
			if (map_add(finder.arena, &seen, (*script)->source->name))
				find_in_script(&finder, *script);
	}
	return finder.found;
}

static const char *start_of_line(const char *text, const char *at)
{
	while (at > text && at[-1] != '\n')
		at--;
	return at;
}

/* Declarations with no blank line between them share the comment above the first. */
static void add_doc_comment(struct buffer *out, const struct location *location)
{
	const char *text = location->source->text;
	const char *line = start_of_line(text, location_start(location));

	while (!text_starts_with(line, "/**") && line > text && *line != '\n')
		line = start_of_line(text, line - 1);

	const char *end = text_starts_with(line, "/**") ? strstr(line + 3, "*/") : NULL;

	for (line += end ? 3 : 0; end && line < end; line += strcspn(line, "\n") + 1) {
		line += text_starts_with(line, " *") && line + 1 < end ? 2 : 0;
		line += *line == ' ';

		size_t length = smaller(strcspn(line, "\n"), end - line);

		while (length && line[length - 1] == ' ')
			length--;
		if (length || (out->length && line < end))
			buffer_printf(out, "%.*s\n", (int)length, line);
	}
}

/* The variables that many aliases share are listed there. */
static void add_opening_comment(struct buffer *out, const struct source *source)
{
	for (const char *line = strchr(source->text, '\n'); line && text_starts_with(line, "\n//");
	     line = strchr(line + 1, '\n')) {
		const char *words = line + strlen("\n//");

		words += *words == ' ';
		buffer_printf(out, "%.*s\n", (int)strcspn(words, "\n"), words);
	}
}

const char *declaration_comment(struct arena *arena, const struct declaration *declaration)
{
	struct buffer text = { .arena = arena };

	add_doc_comment(&text, declaration->location);
	if (text_starts_with(declaration->heading, "probe ") &&
	    declaration->location->source->is_library) {
		buffer_add_text(&text, text.length ? "\nOf its whole family:\n" : "");
		add_opening_comment(&text, declaration->location->source);
	}
	return buffer_text(&text);
}

static bool report_unknown(const struct elaborate_request *request, const char *name)
{
	struct diag *diag = request->diag;
	string_vec names = library_names(request->library, LIBRARY_FUNCTION);
	script_vec scripts = library_scripts(request->library, LIBRARY_ALIAS);

	VEC_EACH(script, &scripts) {
		VEC_EACH(alias, &(*script)->aliases) {
			VEC_EACH(point, &(*alias)->names)
				VEC_PUSH(diag->arena, &names, point_text(diag->arena, *point));
		}
	}
	diag_error(diag, NULL, "the library has no function, alias, global or macro '%s'", name);
	diag_suggest(diag, name, &names);
	diag_note(
		diag, NULL,
		"printf and the other parts of the language are in 'man tap-language'; to search for a probe point, use tap -l '*NAME*'");
	return false;
}

bool print_explanation(struct invocation *invocation, const struct target *target)
{
	struct arena *arena = invocation->diag->arena;
	const char *name = invocation->options.explained;
	struct elaborate_request request;

	if (!parse_text(invocation, target, NULL, NULL, &request))
		return false;
	if (text_ends_with(name, "()"))
		name = arena_strndup(arena, name, strlen(name) - strlen("()"));

	declaration_vec found = declarations_named(&request, name);

	VEC_EACH(declaration, &found) {
		const char *comment = declaration_comment(arena, declaration);

		printf("%s%s\n%s%s\nDeclared at %s:%u\n", declaration == found.items ? "" : "\n",
		       declaration->heading, *comment ? "\n" : "", comment,
		       declaration->location->source->name, declaration->location->line);
	}
	if (found.count)
		return true;

	/* System calls and the other points that tap itself provides have no tapset. */
	string_vec points = list_quietly(invocation, target, name, true);

	VEC_EACH(point, &points)
		printf("probe %s\n", *point);
	if (points.count)
		puts("\ntap provides this point itself, with the variables shown; see 'man tap-probes'.");
	return points.count || report_unknown(&request, name);
}

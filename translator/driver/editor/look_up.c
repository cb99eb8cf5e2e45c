// SPDX-License-Identifier: GPL-2.0-or-later
/* The name under the cursor: what it is, and where it is declared. */
#include "common/text.h"
#include "driver/editor/editor.h"

static const char *word_at(const struct question *question, const struct surroundings *around)
{
	return arena_strndup(question->arena, question->text + around->word,
			     around->word_end - around->word);
}

/* The longest start of the point that is an alias: `vfs.read` in `vfs.read.call`. */
static declaration_vec aliases_at(const struct question *question,
				  const struct surroundings *around,
				  const struct elaborate_request *request)
{
	const char *start = question->text + around->point;
	declaration_vec found = { 0 };

	start += strspn(start, " \t\n");

	char *name = arena_strndup(question->arena, start, strcspn(start, " \t\n,{(?!=+"));

	while (!(found = declarations_named(request, name)).count && strchr(name, '.'))
		*strrchr(name, '.') = '\0';
	return found;
}

/* The parser keeps no record of a file's own macros. */
static declaration_vec own_macro(const struct question *question, const char *name)
{
	struct source *source = source_from_text(question->arena, question->path, question->text);
	declaration_vec found = { 0 };
	struct map macros = { 0 };

	parse_macros(&(struct parse_options){ .diag = question->invocation.diag,
					      .target = question->target,
					      .compatible = LANGUAGE_VERSION },
		     source, &macros);

	const struct macro *macro = map_get(&macros, name + 1);

	if (macro)
		VEC_PUSH(question->arena, &found,
			 (struct declaration){ macro->location,
					       arena_printf(question->arena, "macro %s", name) });
	return found;
}

static declaration_vec declarations_at(struct question *question, const struct surroundings *around)
{
	const char *word = word_at(question, around);
	struct elaborate_request request;
	declaration_vec found = { 0 }, fitting = { 0 };

	if (!*word || around->is_in_comment || around->string ||
	    !parse_around(question, around, &request))
		return found;
	if (*word == '@')
		return (found = own_macro(question, word)).count
			       ? found
			       : declarations_named(&request, word);
	if (around->is_in_point && !*around->closers)
		return aliases_at(question, around, &request);

	/* A function and a variable may have one name. */
	const char *after = question->text + around->word_end;
	bool is_called = after[strspn(after, " \t")] == '(' || text_starts_with(after, ":long") ||
			 text_starts_with(after, ":string");

	found = declarations_named(&request, word);
	VEC_EACH(declaration, &found)
		if (text_starts_with(declaration->heading, is_called ? "function " : "global "))
			VEC_PUSH(question->arena, &fitting, *declaration);
	return fitting;
}

/* For a point that is no alias: what it matches, with the variables. */
static void add_listing(const struct question *question, const struct surroundings *around,
			struct buffer *out)
{
	enum {
		MOST_SHOWN = 10
	};
	const char *start = question->text + around->point;
	const char *point = arena_strndup(question->arena, start, strcspn(start, ",{\n"));
	string_vec lines =
		list_quietly(&question->invocation, question->target, point, !strchr(point, '*'));

	for (size_t i = 0; i < lines.count && i < MOST_SHOWN; i++)
		buffer_printf(out, "```stp\nprobe %s\n```\n", lines.items[i]);
	if (lines.count > MOST_SHOWN)
		buffer_printf(out, "It matches %zu points in all.\n", lines.count);
}

json_t *hover(struct question *question)
{
	struct surroundings around = surroundings_of(question);
	declaration_vec found = declarations_at(question, &around);
	struct buffer text = { .arena = question->arena };
	const char *label = arena_printf(question->arena, "%s:", word_at(question, &around));

	VEC_EACH(declaration, &found)
		buffer_printf(&text, "```stp\n%s\n```\n%s\n", declaration->heading,
			      declaration_comment(question->arena, declaration));
	if (!found.count && !around.string && !around.is_in_comment) {
		string_vec variables = variables_around(question, &around);

		VEC_EACH(variable, &variables)
			if (text_starts_with(*variable, label))
				buffer_printf(&text, "```stp\n%s\n```\n", *variable);
	}
	if (!found.count && around.is_in_point && !around.is_in_comment)
		add_listing(question, &around, &text);
	if (!text.length)
		return json_null();
	return json_pack("{s:{s:s, s:o}, s:o}", "contents", "kind", "markdown", "value",
			 string_of_text(question->arena, text.data), "range",
			 range_of_offsets(question->text, around.word, around.word_end));
}

json_t *find_definition(struct question *question)
{
	struct surroundings around = surroundings_of(question);
	declaration_vec found = declarations_at(question, &around);
	json_t *places = json_array();

	VEC_EACH(declaration, &found)
		json_array_append_new(places, place_of_location(question, declaration->location));
	if (found.count || around.is_in_comment || around.string || !*around.closers)
		return places;

	/* A local has no declaration, so its first use stands for that. */
	struct map locals = locals_around(question, &around);
	const char *first = map_get(&locals, word_at(question, &around));
	size_t start = first ? first - question->text : 0;

	if (first)
		json_array_append_new(
			places, json_pack("{s:s, s:o}", "uri", question->uri, "range",
					  range_of_offsets(question->text, start,
							   start + around.word_end - around.word)));
	return places;
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* Finds out what the cursor is in, from the brackets, strings and comments before it. */
#include "common/text.h"
#include "driver/editor/editor.h"

static size_t word_length(const char *text)
{
	size_t length = 0;

	while (is_letter(text[length]))
		length++;
	return length;
}

static bool is_at_word(const char *text, size_t at, const char *words)
{
	size_t length = word_length(text + at);

	return length && (!at || !(is_letter(text[at - 1]) || strchr(".>@", text[at - 1]))) &&
	       text_has_word(words, text + at, length);
}

/* Within brackets only the first column counts, since those of unfinished code may never close. */
static bool starts_declaration(const char *text, size_t at, size_t depth)
{
	return (!depth || text[at - 1] == '\n') &&
	       is_at_word(text, at, "probe function global private");
}

/* The length of the comment or embedded C at `text`, or 0. An unfinished one takes in the NUL. */
static size_t comment_length(const char *text)
{
	const char *closer = text_starts_with(text, "/*")   ? "*/"
			     : text_starts_with(text, "%{") ? "%}"
							    : NULL;

	if (closer)
		return strstr(text + 2, closer) ? (size_t)(strstr(text + 2, closer) + 2 - text)
						: strlen(text) + 1;
	return *text == '#' || text_starts_with(text, "//") ? strcspn(text, "\n") + 1 : 0;
}

static size_t string_length(const char *text)
{
	size_t length = 1;

	while (text[length] && text[length] != '"' && text[length] != '\n')
		length += text[length] == '\\' && text[length + 1] ? 2 : 1;
	return length + 1;
}

struct scan {
	const struct question *question;
	struct surroundings around;
	struct buffer open; /* the closing brackets that are owed, the innermost last */
	size_t points; /* where the list of the probe's points starts */
};

static void take_character(struct scan *scan, size_t at)
{
	static const char openers[] = "([{", closers[] = ")]}";
	const char *text = scan->question->text, *opener = strchr(openers, text[at]);
	struct surroundings *around = &scan->around;
	bool is_outermost = !scan->open.length;

	if (starts_declaration(text, at, scan->open.length)) {
		*around = (struct surroundings){ .declaration = at,
						 .is_in_point = is_at_word(text, at, "probe") };
		around->point = scan->points = at + strlen("probe");
		buffer_truncate(&scan->open, 0);
	} else if (around->is_in_point && is_outermost && strchr(",=", text[at])) {
		around->point = at + 1;
		scan->points = text[at] == '=' ? at + 1 : scan->points;
	} else if (opener) {
		if (around->is_in_point && is_outermost && *opener == '{' && text[at - 1] != '.') {
			around->is_in_point = false;
			around->points = arena_strndup(scan->question->arena, text + scan->points,
						       at - scan->points);
		}
		buffer_add_char(&scan->open, closers[opener - openers]);
	} else if (!is_outermost && strchr(closers, text[at])) {
		buffer_truncate(&scan->open, scan->open.length - 1);
		around->points = scan->open.length ? around->points : NULL;
	}
}

static void find_word(const struct question *question, struct surroundings *around)
{
	const char *text = question->text;

	around->word = around->word_end = question->cursor;
	while (around->word && is_letter(text[around->word - 1]))
		around->word--;
	if (around->word && text[around->word - 1] == '@')
		around->word--;
	else if (around->word == around->word_end && text[around->word] == '@')
		around->word_end++;
	around->word_end += word_length(text + around->word_end);
}

struct surroundings surroundings_of(const struct question *question)
{
	struct scan scan = { .question = question, .open.arena = question->arena };
	struct surroundings *around = &scan.around;
	const char *text = question->text;
	size_t at = 0;

	buffer_add_text(&scan.open, "");
	while (at < question->cursor) {
		size_t skipped =
			text[at] == '"' ? string_length(text + at) : comment_length(text + at);

		if (!skipped)
			take_character(&scan, at);
		else if (at + skipped > question->cursor && text[at] == '"')
			around->string = at + 1;
		else if (at + skipped > question->cursor)
			around->is_in_comment = true;
		at += skipped ?: 1;
	}
	find_word(question, around);
	for (at = around->word_end; text[at] && !(at && starts_declaration(text, at, 1));)
		at++;
	around->next_declaration = at;
	around->is_in_point &= around->point < question->cursor;

	char *closers = arena_alloc(question->arena, scan.open.length + 1);

	for (size_t i = 0; i < scan.open.length; i++)
		closers[i] = scan.open.data[scan.open.length - 1 - i];
	around->closers = closers;
	return *around;
}

struct map locals_around(const struct question *question, const struct surroundings *around)
{
	const char *text = question->text, *end = text + around->next_declaration;
	const char *at = text + around->declaration;
	struct map locals = { 0 };

	at += around->points ? (size_t)(strstr(at, around->points) - at) + strlen(around->points)
			     : strcspn(at, "(");
	while (at < end) {
		size_t length = word_length(at);
		const char *name = arena_strndup(question->arena, at, length);

		if (length && !isdigit((unsigned char)*at) && *at != '$' &&
		    !strchr(">@:", at[-1]) && at[length] != '(' && !map_get(&locals, name))
			map_put(question->arena, &locals, name, at);
		length = length ?: *at == '"' ? string_length(at) : comment_length(at) ?: 1;
		at += smaller(length, end - at);
	}
	return locals;
}

bool parse_around(struct question *question, const struct surroundings *around,
		  struct elaborate_request *request)
{
	char *rest = arena_strdup(question->arena, question->text);

	if (parse_text(&question->invocation, question->target, question->path, rest, request))
		return true;
	/* Blanked, so that what follows stays where it is. */
	for (size_t i = around->declaration; i < around->next_declaration; i++)
		rest[i] = rest[i] == '\n' ? '\n' : ' ';
	parse_text(&question->invocation, question->target, question->path, rest, request);
	return request->library;
}

string_vec variables_around(const struct question *question, const struct surroundings *around)
{
	struct arena *arena = question->arena;
	string_vec lines = { 0 }, variables = { 0 };
	struct map seen = { 0 };

	if (around->points)
		lines = list_quietly(&question->invocation, question->target, around->points, true);
	/*
	 * A line is "POINT name:type $name:struct type*", and a point may hold spaces in its
	 * strings.
	 */
	VEC_EACH(line, &lines) {
		const char *after_point = strchr(strrchr(*line, '"') ?: *line, ' ');
		string_vec words = text_split(arena, after_point ?: "", " ");

		for (size_t i = 0; i < words.count;) {
			const char *variable = words.items[i++];

			while (i < words.count &&
			       (!strchr(words.items[i], ':') ||
				(*words.items[i] != '$' && strstr(words.items[i], "::"))))
				variable = arena_printf(arena, "%s %s", variable, words.items[i++]);
			if (map_add(arena, &seen,
				    arena_strndup(arena, variable, strcspn(variable, ":"))))
				VEC_PUSH(arena, &variables, variable);
		}
	}
	return variables;
}

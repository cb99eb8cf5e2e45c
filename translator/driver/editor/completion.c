// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What may be written at the cursor. The translator already knows that wherever it can say "did you
 * mean", so most answers come from elaborating the script with DIAG_CURSOR in that place.
 */
#include "common/text.h"
#include "driver/editor/editor.h"

enum item_kind {
	ITEM_FUNCTION = 3,
	ITEM_FIELD = 5,
	ITEM_VARIABLE = 6,
	ITEM_KEYWORD = 14,
	ITEM_EVENT = 23,
};

enum {
	MOST_ITEMS = 1000
};

struct offers {
	struct question *question;
	size_t start; /* of what has been typed so far */
	struct map labels;
	json_t *items;
	bool is_cut_short;
};

static bool is_wanted(const struct offers *offers, const char *label)
{
	const char *typed = offers->question->text + offers->start;
	size_t length = offers->question->cursor - offers->start;

	return strncmp(label, typed, length) == 0 && !strstr(label, DIAG_CURSOR) &&
	       (length || *label != '_');
}

/* Returns the item, or NULL if it is not wanted. */
static json_t *offer(struct offers *offers, enum item_kind kind, const char *label,
		     const char *detail)
{
	struct question *question = offers->question;

	if (!is_wanted(offers, label) || !map_add(question->arena, &offers->labels, label))
		return NULL;
	offers->is_cut_short |= json_array_size(offers->items) == MOST_ITEMS;
	if (offers->is_cut_short)
		return NULL;

	json_t *item = json_pack("{s:s, s:i, s:s*, s:{s:o, s:s}}", "label", label, "kind", kind,
				 "detail", detail, "textEdit", "range",
				 range_of_offsets(question->text, offers->start, question->cursor),
				 "newText", label);

	json_array_append_new(offers->items, item);
	return item;
}

/* False if the text does not parse. */
static bool find_choices(struct question *question, const char *text, string_vec *choices)
{
	const struct diag *diag = question->invocation.diag;
	struct elaborate_request request;

	if (!parse_text(&question->invocation, question->target, question->path, text, &request))
		return false;
	/* A statement that is half written often has no effect yet. */
	request.unoptimized = true;
	elaborate(&request);
	VEC_EACH(message, &diag->messages) {
		for (size_t i = 0; message->choices && i < message->choices->count; i++)
			VEC_PUSH(question->arena, choices, message->choices->items[i]);
	}
	return true;
}

/* What a program holds is not suggested in errors, since there may be very much of it. */
static void list_choices(const struct offers *offers, const char *head, string_vec *choices)
{
	const struct question *question = offers->question;
	struct arena *arena = question->arena;
	const char *pattern =
		arena_printf(arena, "%s%.*s*\")", head, (int)(question->cursor - offers->start),
			     question->text + offers->start);
	string_vec points = list_quietly(&question->invocation, question->target, pattern, false);

	VEC_EACH(point, &points) {
		const char *name = memrchr(*point, '"', strrchr(*point, '"') - *point);

		VEC_PUSH(arena, choices, arena_strndup(arena, name + 1, strcspn(name + 1, "@\"")));
	}
}

static void offer_points(struct offers *offers, const struct surroundings *around)
{
	struct question *question = offers->question;
	struct arena *arena = question->arena;
	const char *head =
		arena_strndup(arena, question->text + around->point, offers->start - around->point);
	const char *tail = !around->string		       ? ""
			   : text_ends_with(head, "module(\"") ? "\").function(\"*\")"
							       : "\")";
	const char *probe = arena_printf(arena, "probe %s" DIAG_CURSOR "%s {}\n", head, tail);
	string_vec choices = { 0 };

	/* With the rest of the file if possible, for the sake of its own aliases. */
	if (!find_choices(question,
			  arena_printf(arena, "%.*s%s%s", (int)around->declaration, question->text,
				       probe, question->text + around->next_declaration),
			  &choices))
		find_choices(question, probe, &choices);
	if (!choices.count && around->string)
		list_choices(offers, head, &choices);
	string_vec_sort(&choices);
	VEC_EACH(choice, &choices) {
		size_t length = around->string ? strlen(*choice) : strcspn(*choice, "(");

		if (**choice != '*')
			offer(offers, ITEM_EVENT, arena_strndup(arena, *choice, length),
			      (*choice)[length] ? *choice : NULL);
	}
}

/* Where the expression starts that the `->` before `at` looks into. */
static size_t start_of_object(const char *text, size_t at)
{
	for (size_t depth = 0; at; at--) {
		char last = text[at - 1];

		if (strchr(")]", last))
			depth++;
		else if (depth)
			depth -= last == '(' || last == '[';
		else if (last == '>' && at > 1 && text[at - 2] == '-')
			at--;
		else if (!is_letter(last) && last != '@')
			break;
	}
	return at;
}

/* Less and less of the file is kept, until what is left can be parsed. */
static void offer_members(struct offers *offers, const struct surroundings *around)
{
	struct question *question = offers->question;
	struct arena *arena = question->arena;
	const char *text = question->text;
	const char *head = arena_printf(arena, "%.*s" DIAG_CURSOR, (int)around->word, text);
	int inner = (int)strcspn(around->closers, "}");
	/* The empty block serves an `if` that has no body yet. */
	const char *closed = arena_printf(arena, "%s%.*s {} %s\n", head, inner, around->closers,
					  around->closers + inner);
	const char *attempts[] = {
		arena_printf(arena, "%s%s", head, text + around->word_end),
		arena_printf(arena, "%s%s", closed, text + around->next_declaration),
		closed + around->declaration,
		arena_printf(arena, "probe %s { %s }", around->points ?: "begin",
			     head + start_of_object(text, around->word)),
	};
	string_vec members = { 0 };

	for (size_t i = 0; i < ARRAY_LENGTH(attempts) && !members.count; i++)
		find_choices(question, attempts[i], &members);
	VEC_EACH(member, &members)
		offer(offers, ITEM_FIELD, *member, NULL);
}

static void offer_declared(struct offers *offers, const struct elaborate_request *request,
			   enum item_kind kind, const char *name)
{
	struct arena *arena = offers->question->arena;
	declaration_vec found = is_wanted(offers, name) ? declarations_named(request, name)
							: (declaration_vec){ 0 };
	json_t *item = found.count ? offer(offers, kind, name, found.items->heading) : NULL;

	if (item)
		json_object_set_new(item, "documentation",
				    string_of_text(arena, declaration_comment(arena, found.items)));
}

static void offer_declarations(struct offers *offers, const struct elaborate_request *request)
{
	struct arena *arena = offers->question->arena;
	string_vec functions = library_names(request->library, LIBRARY_FUNCTION);
	string_vec globals = library_names(request->library, LIBRARY_GLOBAL);
	string_vec macros = library_names(request->library, LIBRARY_MACRO);

	VEC_EACH(script, &request->scripts) {
		VEC_EACH(global, &(*script)->globals)
			offer_declared(offers, request, ITEM_VARIABLE, (*global)->name);
		VEC_EACH(function, &(*script)->functions)
			offer_declared(offers, request, ITEM_FUNCTION, (*function)->name);
	}
	VEC_EACH(name, &functions)
		offer_declared(offers, request, ITEM_FUNCTION, *name);
	VEC_EACH(name, &globals)
		offer_declared(offers, request, ITEM_VARIABLE, *name);
	VEC_EACH(name, &macros)
		if (**name != '_')
			offer_declared(offers, request, ITEM_FUNCTION,
				       arena_printf(arena, "@%s", *name));
}

static void offer_words(struct offers *offers, enum item_kind kind, const char *list)
{
	string_vec words = text_split(offers->question->arena, list, " ");

	VEC_EACH(word, &words)
		offer(offers, kind, *word, NULL);
}

static void offer_names(struct offers *offers, const struct surroundings *around)
{
	struct question *question = offers->question;
	string_vec variables = variables_around(question, around);
	struct elaborate_request request;

	VEC_EACH(variable, &variables) {
		size_t length = strcspn(*variable, ":");

		offer(offers, ITEM_VARIABLE, arena_strndup(question->arena, *variable, length),
		      *variable + length + ((*variable)[length] == ':'));
	}
	if (question->text[offers->start] == '$')
		return offer_words(offers, ITEM_VARIABLE,
				   around->points ? "$$vars $$parms $$locals" : "");
	if (parse_around(question, around, &request))
		offer_declarations(offers, &request);
	offer_words(
		offers, ITEM_FUNCTION,
		"print println printf printd printdln print_char sprint sprintln sprintf sprintd sprintdln");
	offer_words(
		offers, ITEM_KEYWORD,
		"if else for foreach while in limit break continue next return delete try catch");
	for (enum op op = OP_COUNT; op <= OP_AT_ENUMNAME; op++)
		offer(offers, ITEM_KEYWORD, op_spelling(op), NULL);

	struct map locals = locals_around(question, around);

	MAP_EACH(local, &locals)
		if ((const char *)local->value != question->text + around->word)
			offer(offers, ITEM_VARIABLE, local->key, NULL);
}

static bool follows_arrow(const char *text, size_t at)
{
	while (at && text[at - 1] == ' ')
		at--;
	return at >= 2 && text_starts_with(text + at - 2, "->");
}

json_t *complete(struct question *question)
{
	struct surroundings around = surroundings_of(question);
	struct offers offers = { question, around.string ?: around.word, .items = json_array() };
	/* In a string, only a tracepoint's system comes before the name. */
	const char *colon =
		memchr(question->text + offers.start, ':', question->cursor - offers.start);

	offers.start = colon ? (size_t)(colon + 1 - question->text) : offers.start;
	if (around.is_in_comment || (around.string && !around.is_in_point))
		return offers.items;
	if (around.is_in_point)
		offer_points(&offers, &around);
	else if (!*around.closers)
		offer_words(&offers, ITEM_KEYWORD, "probe function global private @define");
	else if (follows_arrow(question->text, around.word))
		offer_members(&offers, &around);
	else
		offer_names(&offers, &around);
	return json_pack("{s:b, s:o}", "isIncomplete", offers.is_cut_short, "items", offers.items);
}

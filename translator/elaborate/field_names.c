// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * --named-events: a name for each value that a print shows, from the expression as it was written.
 */
#include <ctype.h>

#include "elaborate/elaboration.h"
#include "tap/terms.h"

static void add_word(struct buffer *name, const char *word)
{
	if (name->length)
		buffer_add_char(name, '_');
	for (; *word; word++)
		if (isalnum((unsigned char)*word) || *word == '_')
			buffer_add_char(name, *word);
}

/* `$file->f_flags` gives "file_f_flags", and `@avg(times[name])` gives "avg_times". */
static void add_words(struct buffer *name, const struct node *node)
{
	switch (node->kind) {
	case NODE_NAME:
	case NODE_CONTEXT:
		add_word(name, node->text);
		return;
	case NODE_MEMBER:
		if (!node_is_at(node->kids[0], OP_AT_CAST))
			add_words(name, node->kids[0]);
		add_word(name, node->text);
		return;
	case NODE_ELEMENT:
		add_words(name, node->kids[0]);
		return;
	case NODE_TERNARY:
		add_words(name, node->kids[1]);
		if (!name->length)
			add_words(name, node->kids[0]);
		return;
	case NODE_CALL:
		add_word(name, node->text);
		break;
	case NODE_EXTRACT:
		add_word(name, op_spelling(node->op));
		break;
	case NODE_AT:
		if (node->op == OP_AT_ENTRY)
			add_word(name, op_spelling(node->op));
		else if (node->kids[0]->kind == NODE_STRING)
			add_word(name, arena_strndup(name->arena, node->kids[0]->text,
						     strcspn(node->kids[0]->text, "@")));
		break;
	default:
		break;
	}
	NODE_EACH_KID(kid, node)
		if (name->length < TAP_LONGEST_FIELD_NAME)
			add_words(name, *kid);
}

const char *field_names_of(struct arena *arena, const struct node *print)
{
	enum {
		ROOM_FOR_NUMBER = 8
	};
	string_vec names = { 0 };
	struct map taken = { 0 };

	/* Traces have these of their own. */
	map_add(arena, &taken, "text");
	map_add(arena, &taken, "probe");
	map_add(arena, &taken, "cpu");
	for (unsigned i = 0; i < print->count; i++) {
		struct buffer words = { .arena = arena };

		add_words(&words, print->kids[i]);

		const char *base =
			words.length && !isdigit((unsigned char)*words.data)
				? arena_printf(arena, "%.*s",
					       TAP_LONGEST_FIELD_NAME - ROOM_FOR_NUMBER, words.data)
				: arena_printf(arena, "arg%u", i + 1);
		const char *name = base;

		for (unsigned number = i + 1; !map_add(arena, &taken, name); number++)
			name = arena_printf(arena, "%s_%u", base, number);
		VEC_PUSH(arena, &names, name);
	}
	return text_join(arena, &names, " ");
}

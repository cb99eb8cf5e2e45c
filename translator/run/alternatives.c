// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A package's postinst script cannot be run here, so it is read instead. That follows plain
 * assignments and `for` loops, and takes every branch. A link is made only to a file that exists.
 */
#include "run/alternatives.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/buffer.h"
#include "common/file.h"
#include "common/map.h"
#include "common/text.h"
#include "target/sysroot.h"

#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_0123456789"

/* What has this in it names no file. */
#define UNKNOWN "$"

struct choice {
	long priority;
	string_vec links, files; /* in pairs; the first is the master */
};

struct reader {
	struct arena *arena;
	const char *root;
	struct map choices; /* the best so far, by the name of the alternative */
	struct map variables;
	const char *loop_variable;
	string_vec loop_values;
};

/* Takes the next command off `*script`. A quotation or a backslash carries it over a line's end. */
static const char *take_command(struct arena *arena, const char **script)
{
	struct buffer command = { .arena = arena };
	const char *at = *script + strspn(*script, " \t");

	for (char quote = 0; *at && (quote || !strchr("\n;&|", *at)); at++) {
		if (*at == '\\' && at[1]) {
			at++;
		} else if (*at == '#' && !quote && (at == *script || strchr(" \t", at[-1]))) {
			at += strcspn(at, "\n") - 1;
		} else if (quote ? *at == quote : *at == '"' || *at == '\'') {
			quote = quote ? 0 : *at;
		} else {
			buffer_add_char(&command, *at);
		}
	}
	*script = at + (*at != '\0');
	return buffer_text(&command);
}

static const char *expand(const struct reader *reader, const char *text)
{
	struct buffer out = { .arena = reader->arena };

	while (*text) {
		if (*text != '$') {
			buffer_add_char(&out, *text++);
			continue;
		}
		bool has_braces = *++text == '{';
		size_t length = strspn(text += has_braces, NAME_CHARACTERS);
		const char *value =
			map_get(&reader->variables, arena_strndup(reader->arena, text, length));

		buffer_add_text(&out, value ?: UNKNOWN);
		text += length + (has_braces && text[length] == '}');
	}
	return buffer_text(&out);
}

static void add_pair(const struct reader *reader, struct choice *choice, const char *link,
		     const char *file)
{
	if (link[0] != '/' || file[0] != '/' || strstr(link, UNKNOWN) ||
	    !file_exists(sysroot_resolve(reader->arena, reader->root, file)))
		return;
	VEC_PUSH(reader->arena, &choice->links, link);
	VEC_PUSH(reader->arena, &choice->files, file);
}

/* --install LINK NAME FILE PRIORITY [--slave LINK NAME FILE]... */
static void read_installation(struct reader *reader, const char *arguments)
{
	string_vec words = text_split(reader->arena, expand(reader, arguments), " \t\n");
	struct choice *choice = ARENA_NEW(reader->arena, struct choice);

	if (words.count < 5)
		return;
	const struct choice *rival = map_get(&reader->choices, words.items[2]);

	choice->priority = strtol(words.items[4], NULL, 10);
	add_pair(reader, choice, words.items[1], words.items[3]);
	if (!choice->links.count || (rival && rival->priority >= choice->priority))
		return;
	for (size_t i = 5; i + 3 < words.count; i++) {
		if (text_equal(words.items[i], "--slave"))
			add_pair(reader, choice, words.items[i + 1], words.items[i + 3]);
	}
	map_put(reader->arena, &reader->choices, words.items[2], choice);
}

static void read_command(struct reader *reader, const char *command)
{
	struct arena *arena = reader->arena;
	const char *call = strstr(command, "update-alternatives");
	const char *arguments = call ? strstr(call, "--install") : NULL;
	size_t length = strspn(command, NAME_CHARACTERS);

	if (length && command[length] == '=') {
		map_put(arena, &reader->variables, arena_strndup(arena, command, length),
			expand(reader, command + length + 1));
	} else if (text_matches("for * in *", command)) {
		reader->loop_variable = text_split(arena, command, " ").items[1];
		reader->loop_values = text_split(
			arena, expand(reader, strstr(command, " in ") + strlen(" in ")), " \t\n");
	} else if (arguments) {
		read_installation(reader, arguments);
		VEC_EACH(value, &reader->loop_values) {
			map_put(arena, &reader->variables, reader->loop_variable, *value);
			read_installation(reader, arguments);
		}
	}
}

static bool make_links(const struct reader *reader, const struct choice *choice)
{
	struct arena *arena = reader->arena;

	for (size_t i = 0; i < choice->links.count; i++) {
		const char *link = choice->links.items[i];
		const char *directory =
			sysroot_resolve(arena, reader->root, path_directory(arena, link));

		if (!directory_create(arena, directory) ||
		    (symlink(choice->files.items[i],
			     path_join(arena, directory, path_base(link))) != 0 &&
		     errno != EEXIST))
			return false;
	}
	return true;
}

bool alternatives_install(struct arena *arena, const char *scripts, const char *root)
{
	struct reader reader = { .arena = arena, .root = root };
	string_vec names = directory_list(arena, scripts);

	VEC_EACH(name, &names) {
		const char *script = file_read(arena, path_join(arena, scripts, *name), NULL) ?: "";

		reader.variables = (struct map){ 0 };
		reader.loop_values.count = 0;
		while (*script)
			read_command(&reader, take_command(arena, &script));
	}
	MAP_EACH(entry, &reader.choices) {
		if (!make_links(&reader, entry->value))
			return false;
	}
	return true;
}

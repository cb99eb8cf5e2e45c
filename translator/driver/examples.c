// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * --example. An example describes itself: the line after its licence is its summary, the rest of
 * that comment is its help, and each global with a value and a comment is a setting for -G.
 */
#include "common/file.h"
#include "common/text.h"
#include "driver/driver.h"

#define SUFFIX ".stp"

static const char *directory_of_examples(const struct invocation *invocation)
{
	return path_join(invocation->diag->arena, invocation->installation.data, "examples");
}

static string_vec example_names(const struct invocation *invocation)
{
	struct arena *arena = invocation->diag->arena;
	string_vec files = directory_list(arena, directory_of_examples(invocation)), names = { 0 };

	VEC_EACH(file, &files)
		if (text_ends_with(*file, SUFFIX))
			VEC_PUSH(arena, &names,
				 arena_strndup(arena, *file, strlen(*file) - strlen(SUFFIX)));
	string_vec_sort(&names);
	return names;
}

const struct source *example_read(const struct invocation *invocation, const char *name)
{
	struct diag *diag = invocation->diag;
	const char *path = arena_printf(diag->arena, "%s/%s%s", directory_of_examples(invocation),
					name, text_ends_with(name, SUFFIX) ? "" : SUFFIX);

	if (file_exists(path))
		return source_read(diag, path);

	string_vec names = example_names(invocation);

	diag_error(diag, NULL, "there is no example '%s'; tap --example lists them", name);
	diag_suggest(diag, arena_strndup(diag->arena, name, strcspn(name, ".")), &names);
	return NULL;
}

static const char *next_line(const char *line)
{
	line += strcspn(line, "\n");
	return line + (*line == '\n');
}

static const char *summary_of(const struct source *source)
{
	return next_line(strstr(source->text, "SPDX-License-Identifier") ?: source->text);
}

static void print_comment_line(const char *line)
{
	line += strspn(line, "#");
	line += *line == ' ';
	printf("%.*s\n", (int)strcspn(line, "\n"), line);
}

static bool list_examples(const struct invocation *invocation)
{
	string_vec names = example_names(invocation);

	VEC_EACH(name, &names) {
		const struct source *source = example_read(invocation, *name);

		if (!source)
			return false;
		printf("%-18s ", *name);
		print_comment_line(summary_of(source));
	}
	return true;
}

static void print_settings(const char *line)
{
	const char *heading = "\nSettings, with their defaults:\n";

	for (; *line; line = next_line(line)) {
		char name[64], value[64], meaning[256];

		if (sscanf(line, "global %63[a-z_] = %63s%*[ ]# %255[^\n]", name, value, meaning) !=
		    3)
			continue;
		printf("%s  -G %s=%s\n        %s\n", heading, name, value, meaning);
		heading = "";
	}
}

bool example_describe(const struct invocation *invocation)
{
	if (!invocation->options.script_path)
		return list_examples(invocation);

	const struct source *source = example_read(invocation, invocation->options.script_path);

	if (!source)
		return false;

	const char *line = summary_of(source);

	for (; *line == '#'; line = next_line(line))
		print_comment_line(line);
	print_settings(line);
	printf("\nThe script is %s\n", source->name);
	return true;
}

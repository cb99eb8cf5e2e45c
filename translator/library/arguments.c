// SPDX-License-Identifier: GPL-2.0-or-later
/* Writes a tapset with a loop, which the language's own preprocessor does not have. */
#include "library/arguments.h"

#include "common/text.h"

#define ACCESSOR "__script_argument"

enum {
	NUMBERED_ARGUMENTS = 32
};

string_vec arguments_names(struct arena *arena, enum library_kind kind)
{
	string_vec names = { 0 };

	for (int n = 1; kind == LIBRARY_GLOBAL && n <= NUMBERED_ARGUMENTS; n++)
		VEC_PUSH(arena, &names, arena_printf(arena, "argv_%d", n));
	return names;
}

bool arguments_declare(struct arena *arena, enum library_kind kind, const char *name)
{
	if (!text_starts_with(name, "argv_"))
		return kind == LIBRARY_FUNCTION && text_equal(name, ACCESSOR);
	string_vec names = arguments_names(arena, kind);

	return string_vec_contains(&names, name);
}

struct script *arguments_parse(const struct parse_options *options)
{
	struct arena *arena = options->diag->arena;
	struct buffer globals = { .arena = arena }, cases = { .arena = arena };

	for (int n = 1; n <= NUMBERED_ARGUMENTS; n++) {
		buffer_printf(&globals, "global argv_%d = %%( $# < %d %%? \"\" %%: @%d %%)\n", n, n,
			      n);
		buffer_printf(&cases, "%%( $# < %d %%? %%: if (n == %d) return @%d; %%)\n", n, n,
			      n);
	}
	struct source *source = source_from_text(
		arena, "<arguments>",
		arena_printf(arena, "%sfunction " ACCESSOR ":string(n:long)\n{\n%sreturn \"\"\n}\n",
			     buffer_text(&globals), buffer_text(&cases)));

	source->is_library = true;
	return parse_script(options, source);
}

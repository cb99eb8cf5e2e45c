// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Scans the headers that declare tracepoints. Each has a TRACE_SYSTEM, and declares them with
 * macros, many of its own making, that start a line and take the name as first or second argument.
 */
#include "provider/tracepoint_catalogue.h"

#include "common/file.h"
#include "common/text.h"

#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789"
#define NAME_CHARACTERS CAPITALS "abcdefghijklmnopqrstuvwxyz"
#define BLANKS " \t\n"

struct catalogue {
	bool is_read;
	struct map systems;
};

/* The name at `*at`, after any blanks; `*at` moves to what follows it. */
static const char *take_name(struct arena *arena, const char **at)
{
	const char *start = *at + strspn(*at, BLANKS);
	size_t length = strspn(start, NAME_CHARACTERS);

	*at = start + length + strspn(start + length, BLANKS);
	return arena_strndup(arena, start, length);
}

static void scan_declaration(struct arena *arena, struct map *systems, const char *line,
			     const char *system)
{
	const char *macro = take_name(arena, &line);

	if (*line++ != '(' || strstr(macro, "CLASS") || text_starts_with(macro, "TRACE_DEFINE"))
		return;
	const char *name = take_name(arena, &line);
	bool is_standard = text_starts_with(macro, "TRACE_EVENT");
	const char *second = *line == ',' && !is_standard ? (line++, take_name(arena, &line)) : "";

	if (text_starts_with(macro, "DEFINE_EVENT") && *line == ',') {
		name = second;
		is_standard = true;
	}
	if (is_standard || !map_get(systems, name))
		map_put(arena, systems, name, system);
	if (*second && !map_get(systems, second))
		map_put(arena, systems, second, system);
}

static void scan_header(struct arena *arena, struct map *systems, const char *text)
{
	static const char definition[] = "#define TRACE_SYSTEM";
	const char *system = NULL;

	for (const char *line = text; line; line = strchr(line, '\n'), line += line != NULL) {
		if (*line == '#' && text_starts_with(line, definition) &&
		    strchr(BLANKS, line[strlen(definition)])) {
			const char *value = line + strlen(definition);

			value += strspn(value, BLANKS);
			system = arena_strndup(arena, value, strcspn(value, BLANKS));
		} else if (system && *line >= 'A' && *line <= 'Z') {
			scan_declaration(arena, systems, line, system);
		}
	}
}

static void scan_directory(struct arena *arena, struct map *systems, const char *directory)
{
	string_vec names = directory_list(arena, directory);

	VEC_EACH(name, &names) {
		const char *text = file_read(arena, path_join(arena, directory, *name), NULL);

		if (text)
			scan_header(arena, systems, text);
	}
}

static void scan_tree(struct arena *arena, struct map *systems, const char *tree)
{
	string_vec architectures = directory_list(arena, path_join(arena, tree, "arch"));

	VEC_EACH(name, &architectures)
		scan_directory(arena, systems,
			       arena_printf(arena, "%s/arch/%s/include/asm/trace", tree, *name));
	scan_directory(arena, systems, path_join(arena, tree, "include/trace/events"));
}

const struct map *tracepoint_systems(struct probe_environment *environment)
{
	struct catalogue *catalogue =
		provider_state(environment, "tracepoints", sizeof(*catalogue));
	const struct target *target = environment->target;
	struct arena *arena = environment->arena;

	if (catalogue->is_read || !target->build_tree)
		return &catalogue->systems;
	const char *trees[] = {
		target->build_tree,
		path_join(arena, target->build_tree, "source"),
		arena_printf(arena, "%s/lib/modules/%s/source", target->sysroot, target->release),
	};

	catalogue->is_read = true;
	for (size_t i = 0; i < ARRAY_LENGTH(trees) && !catalogue->systems.entries.count; i++)
		scan_tree(arena, &catalogue->systems, trees[i]);
	return &catalogue->systems;
}

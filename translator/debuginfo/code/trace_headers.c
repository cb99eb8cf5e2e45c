// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Finds the tracepoints in the kernel's headers without compiling them. Many headers declare theirs
 * through macros of their own, which paste names together, so those are expanded here.
 */
#include "common/buffer.h"
#include "common/file.h"
#include "common/text.h"
#include "debuginfo/code/tracepoints.h"
#include "debuginfo/image_state.h"

#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_0123456789"
#define BLANKS " \t\n\\"

enum {
	DEEPEST_MACRO = 8
};

struct macro {
	string_vec parameters;
	const char *body;
};

struct scan {
	struct arena *arena;
	struct map *tracepoints;
	struct trace_header *header;
	struct map macros;
	const char *bare_suffix;
};

static const char *take_name(struct arena *arena, const char **at)
{
	const char *start = *at + strspn(*at, BLANKS);
	size_t length = strspn(start, NAME_CHARACTERS);

	*at = start + length;
	return arena_strndup(arena, start, length);
}

/*
 * Reads "(a, b...": the arguments for as long as they are plain names, which is all that matters.
 */
static string_vec take_arguments(struct arena *arena, const char **at)
{
	string_vec arguments = { 0 };

	for (char separator = '('; (*at)[strspn(*at, BLANKS)] == separator; separator = ',') {
		*at += strspn(*at, BLANKS) + 1;
		VEC_PUSH(arena, &arguments, take_name(arena, at));
	}
	return arguments;
}

static const char *substitute(struct arena *arena, const struct macro *macro,
			      const string_vec *arguments)
{
	struct buffer out = { .arena = arena };

	for (const char *at = macro->body; *at;) {
		if (text_starts_with(at + strspn(at, BLANKS), "##")) {
			at += strspn(at, BLANKS "#");
		} else if (!strchr(NAME_CHARACTERS, *at)) {
			buffer_add_char(&out, *at++);
		} else {
			const char *name = take_name(arena, &at);
			size_t i = 0;

			while (i < macro->parameters.count &&
			       !text_equal(macro->parameters.items[i], name))
				i++;
			bool is_parameter = i < macro->parameters.count && i < arguments->count;

			buffer_add_text(&out, is_parameter ? arguments->items[i] : name);
		}
	}
	return buffer_text(&out);
}

/* Which argument of one of the kernel's own macros names a tracepoint, from 1; else 0. */
static size_t naming_argument(const char *macro)
{
	if (text_starts_with(macro, "DEFINE_EVENT"))
		return 2;
	return (text_starts_with(macro, "TRACE_EVENT") ||
		text_starts_with(macro, "DECLARE_TRACE")) &&
	       !strstr(macro, "FLAGS") && !strstr(macro, "PERF_PERM");
}

/* Takes in the macro call at `*at`, if it is one. */
static void scan_call(struct scan *scan, const char **at, unsigned depth)
{
	const char *name = take_name(scan->arena, at);
	string_vec arguments = take_arguments(scan->arena, at);
	const struct macro *macro = map_get(&scan->macros, name);
	size_t position = naming_argument(name);

	if (macro && arguments.count && depth < DEEPEST_MACRO) {
		for (const char *next = substitute(scan->arena, macro, &arguments); *next;) {
			if (strchr(NAME_CHARACTERS, *next))
				scan_call(scan, &next, depth + 1);
			else
				next++;
		}
	} else if (position && position <= arguments.count) {
		bool is_bare = text_starts_with(name, "DECLARE_TRACE") && !strstr(name, "EVENT");

		map_put(scan->arena, scan->tracepoints,
			arena_printf(scan->arena, "%s%s", arguments.items[position - 1],
				     is_bare ? scan->bare_suffix : ""),
			scan->header);
	}
}

/* `at` follows "#define". Returns the end of the definition. */
static const char *scan_definition(struct scan *scan, const char *at)
{
	const char *name = take_name(scan->arena, &at);
	const char *end = at;

	while (*end && (*end != '\n' || end[-1] == '\\'))
		end++;
	if (text_equal(name, "TRACE_SYSTEM")) {
		at += strspn(at, BLANKS);
		scan->header->system = arena_strndup(scan->arena, at, strcspn(at, BLANKS));
	} else if (*at == '(') {
		struct macro *macro = ARENA_NEW(scan->arena, struct macro);

		macro->parameters = take_arguments(scan->arena, &at);
		macro->body = arena_strndup(scan->arena, at, at < end ? end - at : 0);
		if (strstr(macro->body, "EVENT") || strstr(macro->body, "DECLARE_TRACE"))
			map_put(scan->arena, &scan->macros, name, macro);
	}
	return end;
}

static void scan_header(struct scan *scan, const char *text)
{
	for (const char *line = text; line; line = strchr(line, '\n'), line += line != NULL) {
		if (*line == '#' && text_starts_with(line, "#define"))
			line = scan_definition(scan, line + strlen("#define"));
		else if (scan->header->system && *line >= 'A' && *line <= 'Z')
			scan_call(scan, &line, 0);
	}
}

/* What DECLARE_TRACE adds to the name that it is given. */
static const char *bare_suffix(const struct target *target)
{
	const char *path =
		path_join(target->arena, target_source_tree(target), "include/linux/tracepoint.h");

	return strstr(file_read(target->arena, path, NULL) ?: "", "(name##_tp,") ? "_tp" : "";
}

static void scan_directory(struct debuginfo *debuginfo, const char *root, const char *directory)
{
	struct arena *arena = debuginfo->arena;
	string_vec names = directory_list(arena, path_join(arena, root, directory));
	const char *suffix = bare_suffix(debuginfo->target);

	VEC_EACH(name, &names) {
		struct scan scan = { .arena = arena,
				     .bare_suffix = suffix,
				     .tracepoints = &debuginfo->tracepoint_headers,
				     .header = ARENA_NEW(arena, struct trace_header) };

		scan.header->include = path_join(arena, directory, *name);
		const char *text =
			file_read(arena, path_join(arena, root, scan.header->include), NULL);

		if (text)
			scan_header(&scan, text);
	}
}

const struct map *debuginfo_tracepoints(struct debuginfo *debuginfo)
{
	const struct target *target = debuginfo->target;
	struct arena *arena = debuginfo->arena;
	const struct map *tracepoints = &debuginfo->tracepoint_headers;

	if (debuginfo->read_tracepoint_headers || !target->build_tree)
		return tracepoints;
	const char *source = target_source_tree(target);
	string_vec architectures =
		directory_list(arena, path_join(arena, target->build_tree, "arch"));

	debuginfo->read_tracepoint_headers = true;
	/* The directory under arch/ is one that the build tree generates headers for. */
	VEC_EACH(name, &architectures)
		if (file_exists(arena_printf(arena, "%s/arch/%s/include/generated",
					     target->build_tree, *name)))
			scan_directory(debuginfo,
				       arena_printf(arena, "%s/arch/%s/include", source, *name),
				       "asm/trace");
	scan_directory(debuginfo, path_join(arena, source, "include"), "trace/events");
	return tracepoints;
}

struct image *debuginfo_tracepoint_kernel(struct debuginfo *debuginfo)
{
	return &kernel_image(debuginfo)->image;
}

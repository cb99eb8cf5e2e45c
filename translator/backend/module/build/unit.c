// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Finds the units that a script needs and computes their keys. Sources are scanned, not
 * preprocessed: an #include counts even under a false #if, which errs on the safe side.
 */
#include "backend/module/build/unit.h"

#include <stdlib.h>

#include "common/digest.h"
#include "common/file.h"
#include "common/text.h"
#include "kbuild/kbuild.h"

#define FEATURE_PREFIX "TAP_EXPORTED_"
#define NEEDS_PREFIX "// needs:"
#define IDENTIFIER_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

enum {
	SHOWN_ERROR_LIMIT = 5
};

struct source_file {
	const char *text; /* NULL if there is no such file */
	const char *directory;
	const char *digest; /* NULL until it is scanned */
	VEC(struct source_file *) includes;
	string_vec needs, features;
	const struct unit *visitor; /* the last unit whose key took it in */
};

struct collector {
	struct diag *diag;
	struct arena *arena;
	const char *runtime;
	struct map files; /* by path */
	struct map names; /* of the runtime units wanted so far */
};

static struct source_file *open_source(struct collector *collector, const char *path)
{
	struct source_file *file = map_get(&collector->files, path);

	if (file)
		return file;
	file = ARENA_NEW(collector->arena, struct source_file);
	file->text = file_read(collector->arena, path, NULL);
	file->directory = path_directory(collector->arena, path);
	map_put(collector->arena, &collector->files, path, file);
	return file;
}

static const char *skip_blanks(const char *at)
{
	return at + strspn(at, " \t");
}

/* The file that an #include line names, unless it is one of the kernel's. */
static struct source_file *included_by(struct collector *collector, const char *line,
				       const char *directory)
{
	struct arena *arena = collector->arena;
	const char *at = skip_blanks(line + 1);

	if (!text_starts_with(at, "include"))
		return NULL;
	at = skip_blanks(at + strlen("include"));
	if ((*at != '"' && *at != '<') || text_starts_with(at, "<linux/") ||
	    text_starts_with(at, "<asm/"))
		return NULL;
	const char *name = arena_strndup(arena, at + 1, strcspn(at + 1, "\">\n"));
	/* The runtime's own files give every path from its top. */
	bool is_from_top =
		directory && strchr(name, '/') && text_starts_with(directory, collector->runtime);
	const char *beside = *at == '"' && !is_from_top ? directory : NULL;
	const char *places[] = { name[0] == '/' ? "" : beside, collector->runtime,
				 path_join(arena, collector->runtime, "include") };

	for (size_t i = 0; i < ARRAY_LENGTH(places); i++) {
		const char *path = places[i] ? path_join(arena, places[i], name) : NULL;

		/*
		 * Headers that include each other through ".." would otherwise get endless names.
		 */
		if (path && strstr(name, "./"))
			path = path_resolve(arena, path);
		struct source_file *file = path ? open_source(collector, path) : NULL;

		if (file && file->text)
			return file;
	}
	return NULL;
}

static void scan(struct collector *collector, struct source_file *file)
{
	struct arena *arena = collector->arena;
	const char *text = file->text;
	struct digest digest;

	digest_start(&digest);
	digest_add_text(&digest, text);
	file->digest = digest_finish(&digest, arena);
	for (const char *line = text, *end; *line; line = *end ? end + 1 : end) {
		line = skip_blanks(line);
		end = strchrnul(line, '\n');
		struct source_file *header =
			*line == '#' ? included_by(collector, line, file->directory) : NULL;

		if (header)
			VEC_PUSH(arena, &file->includes, header);
		if (*line == '/' && text_starts_with(line, NEEDS_PREFIX)) {
			const char *list = line + strlen(NEEDS_PREFIX);
			string_vec names =
				text_split(arena, arena_strndup(arena, list, end - list), " \t,");

			VEC_EACH(name, &names)
				VEC_PUSH(arena, &file->needs, *name);
		}
	}
	for (const char *at = text; (at = strstr(at, FEATURE_PREFIX));) {
		at += strlen(FEATURE_PREFIX);
		VEC_PUSH(arena, &file->features,
			 arena_strndup(arena, at, strspn(at, IDENTIFIER_CHARACTERS)));
	}
}

/* Embedded C can include a chain of headers of any length, so this keeps a list of its own. */
static void take_in(struct collector *collector, struct unit *unit, struct source_file *first,
		    struct digest *digest)
{
	VEC(struct source_file *) waiting = { 0 };

	VEC_PUSH(collector->arena, &waiting, first);
	while (waiting.count) {
		struct source_file *file = waiting.items[--waiting.count];

		if (file->visitor == unit)
			continue;
		file->visitor = unit;
		if (!file->digest)
			scan(collector, file);
		digest_add_text(digest, file->digest);
		VEC_EACH(feature, &file->features)
			VEC_PUSH(collector->arena, &unit->features, *feature);
		for (size_t i = 0; unit->kind == UNIT_RUNTIME && i < file->needs.count; i++)
			map_add(collector->arena, &collector->names, file->needs.items[i]);
		VEC_EACH(header, &file->includes)
			VEC_PUSH(collector->arena, &waiting, *header);
	}
}

/* Editing the script above a block of embedded C moves the block, but does not change its code. */
static const char *without_line_marks(struct arena *arena, const char *text)
{
	struct buffer kept = { .arena = arena };

	if (strstr(text, "__LINE__") || strstr(text, "__FILE__"))
		return text;
	for (const char *line = text, *end; *line; line = end) {
		end = strchrnul(line, '\n');
		end += *end != '\0';
		if (!text_starts_with(line, "#line "))
			buffer_add(&kept, line, end - line);
	}
	return buffer_text(&kept);
}

static struct unit make_unit(struct collector *collector, enum unit_kind kind, const char *name,
			     const char *text)
{
	struct arena *arena = collector->arena;
	struct unit *unit = ARENA_NEW(arena, struct unit);
	struct source_file file = { .text = kind == UNIT_EMBEDDED ? without_line_marks(arena, text)
								  : text };
	char *stem = arena_strdup(arena, name);
	struct digest digest;

	for (char *slash; (slash = strchr(stem, '/'));)
		*slash = '-';
	*unit = (struct unit){ .kind = kind, .name = name, .stem = stem, .text = text };
	string_vec options = unit_options(arena, unit, "");

	digest_start(&digest);
	digest_add_text(&digest, text_join(arena, &options, " "));
	take_in(collector, unit, &file, &digest);
	unit->key = digest_finish(&digest, arena);
	return *unit;
}

/* A runtime unit's text only includes its files, so that no path enters its key. */
static const char *runtime_unit_text(struct collector *collector, const char *name)
{
	struct arena *arena = collector->arena;
	const char *path = path_join(arena, collector->runtime, name);
	struct buffer text = { .arena = arena };

	if (text_equal(name, "core")) {
		string_vec files = directory_list(arena, path);

		VEC_EACH(file, &files) {
			if (text_ends_with(*file, ".c") && **file != '.')
				buffer_printf(&text, "#include \"core/%s\"\n", *file);
		}
	} else if (open_source(collector, arena_printf(arena, "%s.c", path))->text) {
		buffer_printf(&text, "#include \"%s.c\"\n", name);
	}
	if (!text.length)
		diag_error(collector->diag, NULL,
			   "the runtime in %s has no unit '%s'; reinstall tap", collector->runtime,
			   name);
	return text.data;
}

static const char *embedded_text(struct arena *arena, const struct build_request *request)
{
	struct buffer text = { .arena = arena };

	VEC_EACH(define, &request->defines) {
		int length = strcspn(*define, "=");

		buffer_printf(&text, "#define %.*s ", length, *define);
		for (const char *at = (*define)[length] ? *define + length + 1 : "1"; *at; at++)
			buffer_add_char(&text, *at == '\n' ? ' ' : *at);
		buffer_add_text(&text, "\n\n"); /* the second survives a final backslash */
	}
	buffer_add_text(&text, request->embedded_c);
	return buffer_text(&text);
}

static int compare_names(const void *left, const void *right)
{
	return strcmp(((const struct unit *)left)->name, ((const struct unit *)right)->name);
}

const char *runtime_directory(const struct target *target)
{
	const char *path = path_join(target->arena, target->installation->data, "runtime");

	return path_resolve(target->arena, path) ?: path;
}

bool units_collect(struct diag *diag, const struct target *target,
		   const struct build_request *request, unit_vec *units)
{
	struct arena *arena = diag->arena;
	struct collector collector = { .diag = diag,
				       .arena = arena,
				       .runtime = runtime_directory(target) };

	map_add(arena, &collector.names, "core");
	VEC_EACH(name, &request->units)
		map_add(arena, &collector.names, *name);
	for (size_t i = 0; i < collector.names.entries.count; i++) {
		const char *name = collector.names.entries.items[i].key;
		const char *text = runtime_unit_text(&collector, name);

		if (!text)
			return false;
		VEC_PUSH(arena, units, make_unit(&collector, UNIT_RUNTIME, name, text));
	}
	qsort(units->items, units->count, sizeof(*units->items), compare_names);
	if (request->embedded_c)
		VEC_PUSH(arena, units,
			 make_unit(&collector, UNIT_EMBEDDED, "embedded",
				   embedded_text(arena, request)));
	VEC_PUSH(arena, units, make_unit(&collector, UNIT_SCRIPT, "script", request->script_c));
	return true;
}

const char *unit_write(struct diag *diag, const struct target *target, const struct unit *unit,
		       const char *directory)
{
	struct arena *arena = diag->arena;
	const char *path = arena_printf(arena, "%s/%s.c", directory, unit->stem);
	struct buffer text = { .arena = arena };

	VEC_EACH(symbol, &unit->features) {
		if (target_exporter(target, *symbol))
			buffer_printf(&text, "#define " FEATURE_PREFIX "%s 1\n", *symbol);
	}
	buffer_add_text(&text, unit->text);
	return tool_write_input(diag, path, text.data, text.length) ? path : NULL;
}

string_vec unit_options(struct arena *arena, const struct unit *unit, const char *runtime)
{
	/* Generated code keeps its buffers off the stack, so a canary would only cost time. */
	const char *own = unit->kind == UNIT_SCRIPT ? "-DTAP_FREESTANDING -w -fno-stack-protector"
						    : "-Wno-declaration-after-statement";
	string_vec options = text_split(arena, own, " ");

	VEC_PUSH(arena, &options, arena_printf(arena, "-I%s", runtime));
	VEC_PUSH(arena, &options, arena_printf(arena, "-I%s/include", runtime));
	return options;
}

bool unit_failed(struct diag *diag, const struct target *target, const struct unit *unit,
		 const char *log)
{
	struct arena *arena = diag->arena;
	string_vec complaints = tool_complaints(arena, log);

	if (unit->kind == UNIT_RUNTIME)
		return tool_failed(diag, target,
				   arena_printf(arena,
						"the runtime's %s does not compile for kernel %s",
						unit->name, target->release),
				   log);
	if (unit->kind == UNIT_SCRIPT)
		return tool_failed(diag, target, "cannot compile the script's C", log);
	tool_failed(diag, target, "the embedded C does not compile", log);
	for (size_t i = 1; i < complaints.count && i < SHOWN_ERROR_LIMIT; i++)
		diag_note(diag, NULL, "also %.300s", complaints.items[i]);
	return false;
}

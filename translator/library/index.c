// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The index of the library's names. It is made from tokens alone, with both branches of every
 * conditional, so one index serves any kernel and any script arguments.
 */
#include "library/index.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "common/digest.h"
#include "common/file.h"
#include "common/text.h"
#include "parse/outline.h"

#define INDEX_FORMAT "tap library index 1"

static const char kind_letters[] = {
	[LIBRARY_FUNCTION] = 'f',
	[LIBRARY_GLOBAL] = 'g',
	[LIBRARY_ALIAS] = 'p',
	[LIBRARY_MACRO] = 'm',
};

static void add_lines(struct arena *arena, string_vec *lines, enum library_kind kind,
		      const string_vec *names, size_t file)
{
	VEC_EACH(name, names)
		VEC_PUSH(arena, lines,
			 arena_printf(arena, "%c %s %06zu\n", kind_letters[kind], *name, file));
}

static void add_file(struct arena *arena, string_vec *lines, const char *path, size_t file)
{
	struct diag quiet = { .arena = arena };
	const struct source *source = source_read(&quiet, path);
	struct outline outline = { .is_incomplete = true };

	if (source)
		outline = outline_source(arena, source);
	if (text_ends_with(path, ".stpm")) {
		add_lines(arena, lines, LIBRARY_MACRO, &outline.macros, file);
		return;
	}
	if (outline.is_incomplete) {
		VEC_PUSH(arena, &outline.functions, INDEX_ANY_NAME);
		VEC_PUSH(arena, &outline.globals, INDEX_ANY_NAME);
		VEC_PUSH(arena, &outline.aliases, INDEX_ANY_NAME);
	}
	add_lines(arena, lines, LIBRARY_FUNCTION, &outline.functions, file);
	add_lines(arena, lines, LIBRARY_GLOBAL, &outline.globals, file);
	add_lines(arena, lines, LIBRARY_ALIAS, &outline.aliases, file);
}

static void build_index(struct buffer *out, const string_vec *paths)
{
	struct arena *scratch = arena_new();
	string_vec lines = { 0 };

	for (size_t i = 0; i < paths->count; i++)
		add_file(scratch, &lines, paths->items[i], i);
	string_vec_sort(&lines);
	for (size_t i = 0; i < lines.count; i++)
		if (i == 0 || !text_equal(lines.items[i], lines.items[i - 1]))
			buffer_add_text(out, lines.items[i]);
	arena_free(scratch);
}

/* The last line of a whole, current index. It changes whenever any of the files does. */
static const char *index_trailer(struct arena *arena, const string_vec *paths)
{
	struct digest digest;

	digest_start(&digest);
	VEC_EACH(path, paths) {
		struct stat status = { 0 };

		stat(*path, &status);

		int64_t facts[] = { status.st_ino,	   status.st_size,
				    status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
				    status.st_ctim.tv_sec, status.st_ctim.tv_nsec };

		digest_add(&digest, facts, sizeof(facts));
	}
	return arena_printf(arena, INDEX_FORMAT " %s\n", digest_finish(&digest, arena));
}

static const char *cached_path(struct arena *arena, const struct cache *cache,
			       const string_vec *paths)
{
	struct diag quiet = { .arena = arena };
	struct digest digest;

	digest_start(&digest);
	VEC_EACH(path, paths)
		digest_add_text(&digest, *path);

	const char *directory =
		cache_directory(&quiet, cache, "library", digest_finish(&digest, arena));

	return directory ? path_join(arena, directory, "index") : NULL;
}

struct library_index index_open(struct arena *arena, const struct cache *cache,
				const string_vec *paths)
{
	const char *trailer = index_trailer(arena, paths);
	const char *path = cache ? cached_path(arena, cache, paths) : NULL;
	size_t length = 0;
	const char *stored = path ? file_read(arena, path, &length) : NULL;
	struct buffer text = { .arena = arena };

	if (stored && strlen(stored) == length && text_ends_with(stored, trailer))
		return (struct library_index){ stored, length - strlen(trailer) };

	build_index(&text, paths);
	length = text.length;
	buffer_add_text(&text, trailer);
	if (path)
		file_write(path, text.data, text.length); /* only time is lost if it fails */
	return (struct library_index){ text.data, length };
}

/* The trailer's newline stops this even in a damaged index. */
static const char *next_line(const char *line)
{
	return strchr(line, '\n') + 1;
}

static const char *first_line_from(const struct library_index *index, const char *prefix)
{
	const char *low = index->text, *high = low + index->length;

	while (low < high) {
		const char *line = low + (high - low) / 2;

		while (line > low && line[-1] != '\n')
			line--;
		if (strncmp(line, prefix, strlen(prefix)) < 0)
			low = next_line(line);
		else
			high = line;
	}
	return low;
}

file_number_vec index_find(struct arena *arena, const struct library_index *index,
			   enum library_kind kind, const char *name)
{
	const char *prefix = arena_printf(arena, "%c %s ", kind_letters[kind], name);
	file_number_vec files = { 0 };

	for (const char *line = first_line_from(index, prefix); text_starts_with(line, prefix);
	     line = next_line(line))
		VEC_PUSH(arena, &files, strtoul(line + strlen(prefix), NULL, 10));
	return files;
}

string_vec index_names(struct arena *arena, const struct library_index *index,
		       enum library_kind kind)
{
	const char prefix[] = { kind_letters[kind], ' ', '\0' };
	string_vec names = { 0 };

	for (const char *line = first_line_from(index, prefix); text_starts_with(line, prefix);
	     line = next_line(line))
		VEC_PUSH(arena, &names, arena_strndup(arena, line + 2, strcspn(line + 2, " ")));
	return names;
}

// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The index is one block, the same in memory and in the cache: a header, entries sorted by kind and
 * name, and the names. Source files have an index of their own, because finding them means reading
 * every line table.
 */
#include "debuginfo/dwarf/name_index.h"

#include <stdlib.h>

#include "common/buffer.h"
#include "common/file.h"
#include "common/text.h"
#include "debuginfo/dwarf/qualified.h"

#define INDEX_MAGIC "tapidx2"
#define IN_SHARED_FILE (UINT64_C(1) << 63)
#define IN_SPLIT_UNIT (UINT64_C(1) << 62)

enum {
	SMALLEST_WORTH_CACHING = 1 << 20, /* bytes of DWARF */
	UNITS_PER_SESSION = 64,
	SKELETON_SHIFT = 32, /* an offset in a split unit has that of its skeleton above it */
};

struct index_header {
	char magic[8];
	uint64_t count;
	uint64_t names_size;
};

struct index_entry {
	uint32_t kind, name;
	uint64_t offset;
};

struct name_index {
	const struct index_entry *entries;
	size_t count;
	const char *names;
	size_t names_size;
};

struct builder {
	struct arena *arena;
	struct arena *passing; /* lasts for a few units */
	struct map names[NAME_KINDS]; /* of die_offset_vec */
	struct map defined[NAME_KINDS]; /* the qualified names of types and enumerators */
	bool wants_files, has_split_units;
	Dwarf_Off unit, flag;
	const char *last_file;
	struct die_walk walk;
};

enum name_kind name_kind_of_type(int tag)
{
	switch (tag) {
	case DW_TAG_structure_type:
	case DW_TAG_class_type:
		return NAME_STRUCT;
	case DW_TAG_union_type:
		return NAME_UNION;
	case DW_TAG_enumeration_type:
		return NAME_ENUM;
	case DW_TAG_typedef:
	case DW_TAG_base_type:
		return NAME_TYPEDEF;
	}
	return NAME_KINDS;
}

static void add(struct builder *builder, enum name_kind kind, const char *name, Dwarf_Off offset)
{
	if (!name)
		return;

	die_offset_vec *offsets = map_get(&builder->names[kind], name);

	if (!offsets) {
		offsets = ARENA_NEW(builder->arena, die_offset_vec);
		map_put(builder->arena, &builder->names[kind], arena_strdup(builder->arena, name),
			offsets);
	}
	offset |= kind >= NAME_VARIABLE ? builder->flag : builder->flag & IN_SHARED_FILE;
	if (!offsets->count || offsets->items[offsets->count - 1] != offset)
		VEC_PUSH(builder->arena, offsets, offset);
}

/* Only the first definition of each qualified name counts. Returns whether this is that. */
static bool add_first(struct builder *builder, enum name_kind kind, const char *scopes,
		      const char *name, Dwarf_Off offset)
{
	const char *key =
		name && *scopes ? arena_printf(builder->passing, "%s%s", scopes, name) : name;

	if (!key || map_get(&builder->defined[kind], key))
		return false;
	map_add(builder->arena, &builder->defined[kind], arena_strdup(builder->arena, key));
	add(builder, kind, name, offset);
	return true;
}

static void add_function(struct builder *builder, Dwarf_Die *die)
{
	if (!builder->wants_files) {
		add(builder, NAME_FUNCTION, dwarf_diename(die), builder->unit);
		return;
	}

	const char *name = die_file(die);

	if (name && name != builder->last_file)
		add(builder, NAME_FILE, source_path(builder->arena, die, name), builder->unit);
	builder->last_file = name;
}

static void add_inlined_copies(struct builder *builder, Dwarf_Die *function)
{
	struct die_walk *walk = &builder->walk;

	walk->arena = builder->arena;
	for (die_walk_start(walk, function); die_walk_next(walk);) {
		int tag = dwarf_tag(&walk->die);

		if (tag == DW_TAG_inlined_subroutine)
			add_function(builder, &walk->die);
		walk->enters = tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block;
	}
}

static const char *scopes_within(struct builder *builder, const char *scopes, Dwarf_Die *die)
{
	return arena_printf(builder->passing, "%s%s::", scopes, dwarf_diename(die) ?: "");
}

static void add_type(struct builder *builder, const char *scopes, Dwarf_Die *die,
		     enum name_kind kind)
{
	if (kind != NAME_TYPEDEF && dwarf_hasattr(die, DW_AT_declaration))
		return;
	add_first(builder, kind, scopes, dwarf_diename(die), dwarf_dieoffset(die));
	if (kind != NAME_ENUM)
		return;
	if (dwarf_hasattr(die, DW_AT_enum_class))
		scopes = scopes_within(builder, scopes, die);

	/* Most enumerations come again in every unit, and their first name shows it. */
	DIE_EACH_CHILD(child, die)
		if (!add_first(builder, NAME_ENUMERATOR, scopes, dwarf_diename(&child),
			       dwarf_dieoffset(die)))
			break;
}

static void add_children(struct builder *builder, const char *outer, Dwarf_Die *parent, int depth)
{
	DIE_EACH_CHILD(child, parent) {
		int tag = dwarf_tag(&child);
		enum name_kind kind = name_kind_of_type(tag);
		const char *scopes = outer;
		Dwarf_Addr entry;

		if (tag == DW_TAG_subprogram && die_entry(&child, &entry)) {
			add_function(builder, &child);
			add_inlined_copies(builder, &child);
		}
		if (kind != NAME_KINDS && dwarf_hasattr(&child, DW_AT_specification))
			scopes = die_qualified_name(builder->passing, &child);
		if (depth < DIE_MAX_DEPTH && die_is_container(&child, tag))
			add_children(builder, scopes_within(builder, scopes, &child), &child,
				     depth + 1);
		if (builder->wants_files)
			continue;
		if (kind != NAME_KINDS)
			add_type(builder, scopes, &child, kind);
		else if (die_defines_variable(&child))
			add(builder, NAME_VARIABLE, dwarf_diename(&child), dwarf_dieoffset(&child));
	}
}

/* Its contents are joined to the skeleton in the file's own session, and only there. */
static void add_split_unit(struct builder *builder, struct dwarf_file *file)
{
	Dwarf_Die unit;

	builder->has_split_units = true;
	if (!dwarf_file_unit(file, builder->unit, &unit))
		return;
	builder->flag = IN_SPLIT_UNIT | builder->unit << SKELETON_SHIFT;
	add_children(builder, "", &unit, 0);
	builder->flag = 0;
}

/* libdw keeps all that it has read, so it is started afresh every few units. */
static void add_units(struct builder *builder, struct dwarf_file *file, Dwarf *dwarf)
{
	Dwarf_Off offset = 0, next;
	size_t header_size;

	for (bool more = true; more;) {
		Dwarf *session = dwarf_begin_elf(dwarf_getelf(dwarf), DWARF_C_READ, NULL);
		Dwarf_Die unit;

		if (!session)
			return;
		if (dwarf == file->dwarf && file->shared)
			dwarf_setalt(session, file->shared);
		builder->passing = arena_new();
		for (int i = 0; i < UNITS_PER_SESSION; i++, offset = next) {
			more = dwarf_nextcu(session, offset, &next, &header_size, NULL, NULL,
					    NULL) == 0 &&
			       dwarf_offdie(session, offset + header_size, &unit);
			if (!more)
				break;
			builder->unit = offset + header_size;
			builder->last_file = NULL;
			if (dwarf == file->dwarf && unit_is_skeleton(&unit))
				add_split_unit(builder, file);
			else
				add_children(builder, "", &unit, 0);
			elf_file_release_pages(file->file, unit.addr, next - builder->unit);
		}
		arena_free(builder->passing);
		dwarf_end(session);
	}
}

static int by_key(const void *left, const void *right)
{
	return strcmp(((const struct map_entry *)left)->key,
		      ((const struct map_entry *)right)->key);
}

static void serialise(struct builder *builder, struct buffer *out)
{
	struct index_header header = { .magic = INDEX_MAGIC };
	struct buffer entries = { .arena = builder->arena }, names = { .arena = builder->arena };

	buffer_add_char(&names, '\0');
	for (uint32_t kind = 0; kind < NAME_KINDS; kind++) {
		struct map *map = &builder->names[kind];

		if (map->entries.count)
			qsort(map->entries.items, map->entries.count, sizeof(struct map_entry),
			      by_key);
		MAP_EACH(name, map) {
			VEC_EACH(offset, (die_offset_vec *)name->value) {
				struct index_entry entry = { kind, (uint32_t)names.length,
							     *offset };

				buffer_add(&entries, &entry, sizeof(entry));
				header.count++;
			}
			buffer_add(&names, name->key, strlen(name->key) + 1);
		}
	}
	header.names_size = names.length;
	buffer_add(out, &header, sizeof(header));
	buffer_add(out, buffer_text(&entries), entries.length);
	buffer_add(out, names.data, names.length);
}

static struct name_index *parse(struct arena *arena, const void *block, size_t size)
{
	const struct index_header *header = block;

	if (!block || size < sizeof(*header) ||
	    memcmp(header->magic, INDEX_MAGIC, sizeof(header->magic)) != 0 ||
	    header->count > size / sizeof(struct index_entry) || header->names_size > size ||
	    size != sizeof(*header) + header->count * sizeof(struct index_entry) +
			    header->names_size ||
	    ((const char *)block)[size - 1] != '\0')
		return NULL;

	struct name_index *index = ARENA_NEW(arena, struct name_index);

	index->entries = (const struct index_entry *)(header + 1);
	index->count = header->count;
	index->names = (const char *)(index->entries + index->count);
	index->names_size = header->names_size;
	return index;
}

/* NULL if the index is not to be cached. dwz keeps a file's build-id, but not its size. */
static const char *cache_path(struct dwarf_file *file, bool wants_files)
{
	const struct cache *cache = file->image->debuginfo->target->cache;
	struct diag ignored = { .arena = file->arena };
	GElf_Shdr info;

	if (!cache || !file->file->build_id ||
	    !elf_section_named(file->file->elf, ".debug_info", &info) ||
	    info.sh_size < SMALLEST_WORTH_CACHING)
		return NULL;

	const char *directory = cache_directory(&ignored, cache, "index", file->file->build_id);

	return directory ? arena_printf(file->arena, "%s/%s-%zx-" INDEX_MAGIC, directory,
					wants_files ? "files" : "names", (size_t)info.sh_size)
			 : NULL;
}

static struct name_index *build(struct dwarf_file *file, bool wants_files, const char *path)
{
	struct builder builder = { .arena = arena_new(), .wants_files = wants_files };
	struct buffer block = { .arena = builder.arena };

	if (path)
		diag_verbose(file->image->debuginfo->log, 1, "indexing %s, once", file->file->path);
	add_units(&builder, file, file->dwarf);
	builder.flag = IN_SHARED_FILE;
	if (file->shared && !wants_files)
		add_units(&builder, file, file->shared);
	serialise(&builder, &block);
	/* The build-id does not tell which of a split program's files were there. */
	if (path && !builder.has_split_units)
		file_write(path, block.data, block.length);

	struct name_index *index =
		parse(file->arena, arena_copy(file->arena, block.data, block.length), block.length);

	arena_free(builder.arena);
	return index;
}

static const struct name_index *index_for(struct dwarf_file *file, enum name_kind kind)
{
	bool wants_files = kind == NAME_FILE;
	struct name_index **index = &file->indexes[wants_files];

	if (!*index) {
		const char *path = cache_path(file, wants_files);
		size_t size = 0;
		const void *block = path ? file_map(file->arena, path, &size) : NULL;

		*index = parse(file->arena, block, size) ?: build(file, wants_files, path);
	}
	return *index;
}

static const char *name_at(const struct name_index *index, size_t at)
{
	return index->entries[at].name < index->names_size ? index->names + index->entries[at].name
							   : "";
}

static int compare_at(const struct name_index *index, size_t at, enum name_kind kind,
		      const char *name, size_t length)
{
	return (int)index->entries[at].kind - (int)kind
		       ?: strncmp(name_at(index, at), name, length);
}

/* The first entry that starts with the given bytes. */
static size_t first_at(const struct name_index *index, enum name_kind kind, const char *name,
		       size_t length)
{
	size_t low = 0, high = index->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (compare_at(index, middle, kind, name, length) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

void name_index_match(struct dwarf_file *file, enum name_kind kind, const char *pattern,
		      die_offset_vec *offsets)
{
	const struct name_index *index = index_for(file, kind);
	size_t fixed = kind == NAME_FILE ? 0 : strcspn(pattern, "*?[\\");
	const char *last = NULL;
	bool matches = false;

	for (size_t at = first_at(index, kind, pattern, fixed);
	     at < index->count && compare_at(index, at, kind, pattern, fixed) == 0; at++) {
		const char *name = name_at(index, at);

		if (name != last)
			matches = kind == NAME_FILE ? source_path_matches(pattern, name)
						    : text_matches(pattern, name);
		last = name;
		if (matches)
			VEC_PUSH(file->arena, offsets, index->entries[at].offset);
	}
}

bool name_index_find(struct dwarf_file *file, enum name_kind kind, const char *name, size_t number,
		     Dwarf_Die *die)
{
	const struct name_index *index = index_for(file, kind);
	size_t length = strlen(name) + 1, at = first_at(index, kind, name, length) + number;

	if (at >= index->count || compare_at(index, at, kind, name, length) != 0)
		return false;

	Dwarf_Off offset = index->entries[at].offset;

	if (offset & IN_SHARED_FILE)
		return file->shared && dwarf_offdie(file->shared, offset & ~IN_SHARED_FILE, die);
	if (offset & IN_SPLIT_UNIT)
		return dwarf_file_unit(file, (offset & ~IN_SPLIT_UNIT) >> SKELETON_SHIFT, die) &&
		       dwarf_offdie(dwarf_cu_getdwarf(die->cu), (uint32_t)offset, die);
	return dwarf_file_die(file, offset, die);
}

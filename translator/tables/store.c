// SPDX-License-Identifier: GPL-2.0-or-later
/* Keeps each build's tables in the cache. */
#include "common/digest.h"
#include "common/elf_identity.h"
#include "tables/tables.h"
#include "tap/user_tables.h"

#define AREA "tables"

static void add_file(struct arena *arena, struct digest *digest, const char *path)
{
	struct elf_identity identity;
	bool is_known = path && elf_identify_path(path, &identity);

	digest_add_text(digest, is_known ? elf_identity_key(arena, &identity) : path);
	/* Without a build-id, two files may have the same code under other names. */
	if (path && (!is_known || !elf_identity_is_noted(&identity)))
		digest_add_stamp(digest, path);
}

/* A debug package that is installed later, or another tap, gives other tables. */
static const char *key_for(struct arena *arena, struct image *program, unsigned kinds)
{
	struct digest digest;

	digest_start(&digest);
	digest_add(&digest, &kinds, sizeof(kinds));
	digest_add_stamp(&digest, "/proc/self/exe");
	add_file(arena, &digest, program->path);
	add_file(arena, &digest, image_debug_path(program));
	return digest_finish(&digest, arena);
}

struct buffer tables_get(struct diag *diag, const struct target *target, struct image *program,
			 unsigned kinds)
{
	const char *key = key_for(diag->arena, program, kinds);
	struct buffer tables = { .arena = diag->arena };

	tables.data = (char *)cache_load(diag->arena, target->cache, AREA, key, &tables.length);
	tables.capacity = tables.length;
	if (tables.data)
		return tables;
	diag_verbose(diag, 2, "making the tables of %s", program->name);
	tables = tables_pack(diag->arena, program, kinds);
	cache_store(diag, target->cache, AREA, key, tables.data, tables.length);
	return tables;
}

unsigned table_kinds(const struct program *program)
{
	return (program->needs & NEEDS_USER_UNWINDING ? TAP_TABLES_UNWINDING : 0) |
	       (program->needs & NEEDS_USER_SYMBOLS ? TAP_TABLES_SYMBOLS : 0) |
	       (program->needs & NEEDS_USER_LINES ? TAP_TABLES_LINES : 0);
}

struct buffer tables_of_named(struct diag *diag, const struct target *target,
			      const struct program *program)
{
	struct buffer all = { .arena = diag->arena };
	struct elf_identity identity;
	struct map seen = { 0 };

	VEC_EACH(user, &program->user_images) {
		struct image *image = (*user)->image;

		if (!table_kinds(program) || !elf_identify_path(image->path, &identity) ||
		    !map_add(diag->arena, &seen, arena_strdup(diag->arena, identity.build)))
			continue;

		struct buffer tables = tables_get(diag, target, image, table_kinds(program));

		buffer_printf(&all, "%s %zu\n", identity.build, tables.length);
		buffer_add(&all, tables.data, tables.length);
	}
	return all;
}

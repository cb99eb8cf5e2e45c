// SPDX-License-Identifier: GPL-2.0-or-later
/* The set of open images, and programs and libraries among them. */
#include "debuginfo/image_state.h"

#include <inttypes.h>

#include "common/text.h"

struct debuginfo *debuginfo_new(struct diag *log, const struct target *target,
				bool ignore_kernel_dwarf)
{
	struct debuginfo *debuginfo = ARENA_NEW(target->arena, struct debuginfo);

	debuginfo->arena = target->arena;
	debuginfo->log = log;
	debuginfo->target = target;
	debuginfo->ignore_kernel_dwarf = ignore_kernel_dwarf;
	return debuginfo;
}

struct image_state *image_new(struct debuginfo *debuginfo, enum image_kind kind, const char *name,
			      struct elf_file *file)
{
	struct image_state *image = ARENA_NEW(debuginfo->arena, struct image_state);

	image->image = (struct image){
		.kind = kind,
		.name = name,
		.path = file ? file->path : NULL,
		.build_id = file ? file->build_id : NULL,
		.arch = debuginfo->target->arch,
	};
	image->debuginfo = debuginfo;
	image->arena = debuginfo->arena;
	image->file = file;
	return image;
}

const struct arch *image_file_arch(struct diag *diag, const struct elf_file *file)
{
	const unsigned char *ident = file->header.e_ident;
	const struct arch *arch =
		arch_for_elf(file->header.e_machine, ident[EI_CLASS] == ELFCLASS64 ? 8 : 4);

	if (arch && arch->is_big_endian == (ident[EI_DATA] == ELFDATA2MSB))
		return arch;
	diag_error(diag, NULL,
		   "%s is built for an architecture that tap does not know (ELF machine %u)",
		   file->path, file->header.e_machine);
	return NULL;
}

const char *debuginfo_user_file(struct debuginfo *debuginfo, const char *path)
{
	const char *local = map_get(&debuginfo->user_files, path);

	if (!local) {
		path = arena_strdup(debuginfo->arena, path);
		local = target_user_file(debuginfo->target, path) ?: "";
		map_put(debuginfo->arena, &debuginfo->user_files, path, local);
	}
	return *local ? local : NULL;
}

struct image *debuginfo_program(struct debuginfo *debuginfo, struct diag *diag, const char *path)
{
	struct image_state *image = map_get(&debuginfo->images, path);

	if (image && image->image.kind == IMAGE_USER)
		return &image->image;

	const char *local = debuginfo_user_file(debuginfo, path);

	if (!local) {
		diag_error(diag, NULL, "cannot find %s on the target", path);
		return NULL;
	}

	struct elf_file *file = elf_file_open(diag, local);
	const struct arch *arch = file ? image_file_arch(diag, file) : NULL;

	if (!arch)
		return NULL;
	if (file->header.e_type != ET_EXEC && file->header.e_type != ET_DYN) {
		diag_error(diag, NULL, "%s is neither a program nor a shared library", path);
		return NULL;
	}
	image = image_new(debuginfo, IMAGE_USER, arena_strdup(debuginfo->arena, path), file);
	image->image.arch = arch;
	map_put(debuginfo->arena, &debuginfo->images, image->image.name, image);
	return &image->image;
}

struct image *debuginfo_program_from(struct debuginfo *debuginfo, struct diag *diag,
				     const char *path, const char *local)
{
	map_put(debuginfo->arena, &debuginfo->user_files, path, local);
	return debuginfo_program(debuginfo, diag, path);
}

void debuginfo_warn_of(struct debuginfo *debuginfo, const struct diag *held)
{
	VEC_EACH(message, &held->messages)
		if (message->severity == SEVERITY_ERROR)
			diag_warning(debuginfo->log, NULL, "%s", message->message);
}

void *number_map_get(const struct map *map, uint64_t key)
{
	char text[sizeof(key) * 2 + 1];

	snprintf(text, sizeof(text), "%" PRIx64, key);
	return map_get(map, text);
}

void number_map_put(struct arena *arena, struct map *map, uint64_t key, const void *value)
{
	map_put(arena, map, arena_printf(arena, "%" PRIx64, key), value);
}

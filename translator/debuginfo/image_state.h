// SPDX-License-Identifier: GPL-2.0-or-later
/* What debuginfo keeps about each image. Everything is read when it is first needed. */
#pragma once

#include "debuginfo/elf/file.h"
#include "debuginfo/image.h"

struct debuginfo {
	struct arena *arena;
	struct diag *log;
	const struct target *target;
	bool ignore_kernel_dwarf;
	struct image_state *kernel;
	struct map images; /* modules and programs, by path */
	struct map user_files; /* local copies, by path on the target; "" for none */
	struct map module_paths; /* by module name, as the list of modules spells them */
	const char *module_directory; /* what those are relative to; NULL until the list is read */
	bool modules_are_remote;
	struct map header_images; /* by source text */
	struct image_state *default_headers;
	bool sought_default_headers;
	struct map tracepoint_headers; /* of struct trace_header, by tracepoint */
	bool read_tracepoint_headers;
	bool lacks_decoder; /* which has been reported */
};

struct image_state {
	struct image image;
	struct debuginfo *debuginfo;
	struct arena *arena;
	struct elf_file *file; /* NULL for a kernel without vmlinux */

	struct elf_file *debug_file; /* may be `file` */
	string_vec searched; /* for it */
	struct symbol_table *symbols;
	struct dwarf_file *dwarf;
	struct btf_file *btf;
	struct machine_code *machine_code;
	bool sought_debug_file, opened_dwarf, opened_btf;
	bool told_type_source[3];
	unsigned spelling_depth; /* of the calls of ctype_spelling() in progress */
};

static inline struct image_state *image_state(const struct image *image)
{
	return (struct image_state *)image;
}

struct image_state *image_new(struct debuginfo *debuginfo, enum image_kind kind, const char *name,
			      struct elf_file *file);

/* The architecture that a file was built for. Reports one that is unknown and returns NULL. */
const struct arch *image_file_arch(struct diag *diag, const struct elf_file *file);

/* Never fails: the kernel's types can be had even where its symbols cannot. */
struct image_state *kernel_image(struct debuginfo *debuginfo);

/* Where on this machine the image's file came from, for finding what lies beside it. */
const char *image_host_path(struct image_state *image);

/* The file with the image's DWARF, or NULL. */
struct elf_file *image_debug_file(struct image_state *image);

/* Tries the build-id directories, then debuginfod. */
struct elf_file *debug_file_by_id(struct image_state *image, const char *build_id);

/* Opens a candidate if it is there and is of that build, which may be NULL for any. */
struct elf_file *debug_file_try(struct image_state *image, const char *path, const char *build_id);

/* The same for a path on a board, whose file is then fetched. NULL for any other target. */
struct elf_file *debug_file_on_board(struct image_state *image, const char *path,
				     const char *build_id);

/* Repeats held errors as warnings, for a failure that leaves other ways open. */
void debuginfo_warn_of(struct debuginfo *debuginfo, const struct diag *held);

/* Numbers as map keys. */
void *number_map_get(const struct map *map, uint64_t key);
void number_map_put(struct arena *arena, struct map *map, uint64_t key, const void *value);

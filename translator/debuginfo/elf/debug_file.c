// SPDX-License-Identifier: GPL-2.0-or-later
/* Finds the file that holds an image's DWARF: by build-id, path, debuglink or debuginfod. */
#include <dlfcn.h>
#include <elfutils/libdwelf.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

#include "common/buffer.h"
#include "common/file.h"
#include "common/text.h"
#include "debuginfo/image_state.h"
#include "target/sysroot.h"

struct elf_file *debug_file_try(struct image_state *image, const char *path, const char *build_id)
{
	struct diag held = { .arena = image->arena };

	if (!string_vec_contains(&image->searched, path))
		VEC_PUSH(image->arena, &image->searched, path);
	path = target_confine(image->debuginfo->target, path);
	if (!file_exists(path))
		return NULL;

	struct elf_file *file = elf_file_open(&held, path);

	if (file && build_id && file->build_id && !text_equal(build_id, file->build_id)) {
		diag_error(&held, NULL, "ignoring %s: its build-id is %s, but that of %s is %s",
			   path, file->build_id, image->image.path ?: "the running kernel",
			   build_id);
		file = NULL;
	}
	debuginfo_warn_of(image->debuginfo, &held);
	return file;
}

static struct elf_file *try_dwarf(struct image_state *image, const char *path, const char *build_id)
{
	struct elf_file *file = debug_file_try(image, path, build_id);

	return file && elf_file_has_dwarf(file) ? file : NULL;
}

/* libdebuginfod brings in some thirty libraries, so it is loaded only when a server is named. */
static const char *ask_debuginfod(struct image_state *image, const char *build_id)
{
	const char *servers = getenv("DEBUGINFOD_URLS");

	if (!servers || !*servers)
		return NULL;

	void *library = dlopen("libdebuginfod.so.1", RTLD_NOW);

	if (!library) {
		diag_warning(image->debuginfo->log, NULL,
			     "DEBUGINFOD_URLS is ignored: install the package libdebuginfod1");
		return NULL;
	}

	void *(*begin)(void) = dlsym(library, "debuginfod_begin");
	void (*end)(void *) = dlsym(library, "debuginfod_end");
	int (*find)(void *, const char *, int, char **) =
		dlsym(library, "debuginfod_find_debuginfo");
	void *client = begin && end && find ? begin() : NULL;
	char *path = NULL;

	if (!client)
		return NULL;
	diag_verbose(image->debuginfo->log, 1, "asking %s for the debuginfo of %s", servers,
		     image->image.name);
	VEC_PUSH(image->arena, &image->searched, servers);
	int descriptor = find(client, build_id, 0, &path);

	end(client);
	if (descriptor < 0)
		return NULL;
	close(descriptor);
	arena_on_free(image->arena, free, path);
	return path;
}

static const char *path_by_id(struct image_state *image, const char *root, const char *build_id)
{
	return arena_printf(image->arena, "%s/usr/lib/debug/.build-id/%.2s/%s.debug", root,
			    build_id, build_id + 2);
}

static struct elf_file *try_id_directories(struct image_state *image, const char *build_id)
{
	const string_vec *roots = &image->debuginfo->target->kernel_roots;
	struct elf_file *file = NULL;

	for (size_t i = 0; build_id && strlen(build_id) > 2 && !file && i <= roots->count; i++) {
		const char *path =
			path_by_id(image, i < roots->count ? roots->items[i] : "", build_id);

		file = try_dwarf(image, path, build_id);
	}
	return file;
}

static struct elf_file *try_debuginfod(struct image_state *image, const char *build_id)
{
	const char *path = build_id ? ask_debuginfod(image, build_id) : NULL;

	return path ? try_dwarf(image, path, build_id) : NULL;
}

struct elf_file *debug_file_on_board(struct image_state *image, const char *path,
				     const char *build_id)
{
	const struct target *target = image->debuginfo->target;

	if (image->image.kind != IMAGE_USER || !build_id || !target_is_board(target))
		return NULL;
	/* The path comes from a program, which must not have just any file fetched. */
	if (strstr(path, "/../") ||
	    !(text_starts_with(path, "/usr/lib/debug/") || strstr(path, "/.debug/")))
		return NULL;
	VEC_PUSH(image->arena, &image->searched,
		 arena_printf(image->arena, "%s on %s", path, target->machine->name));

	const char *copy = debuginfo_user_file(image->debuginfo, path);

	return copy ? debug_file_try(image, copy, build_id) : NULL;
}

static struct elf_file *try_board_id_directory(struct image_state *image, const char *build_id)
{
	return build_id && strlen(build_id) > 2
		       ? debug_file_on_board(image, path_by_id(image, "", build_id), build_id)
		       : NULL;
}

/* Debian files its debug packages by build-id, and Yocto by the name in the debuglink. */
static struct elf_file *try_board(struct image_state *image)
{
	const char *build_id = image->image.build_id;
	const char *directory = path_directory(image->arena, image->image.name);
	struct elf_file *file = try_board_id_directory(image, build_id);
	GElf_Word checksum;
	const char *name = dwelf_elf_gnu_debuglink(image->file->elf, &checksum);

	if (!file && name)
		file = debug_file_on_board(
			image, arena_printf(image->arena, "%s/.debug/%s", directory, name),
			build_id);
	if (!file && name)
		file = debug_file_on_board(
			image, arena_printf(image->arena, "/usr/lib/debug%s/%s", directory, name),
			build_id);
	return file && elf_file_has_dwarf(file) ? file : NULL;
}

struct elf_file *debug_file_by_id(struct image_state *image, const char *build_id)
{
	return try_id_directories(image, build_id) ?: try_board_id_directory(image, build_id) ?: try_debuginfod(image, build_id);
}

/* The root whose /usr/lib/debug may describe the image: a module's is the one that holds it. */
static const char *root_of(const struct image_state *image)
{
	const struct target *target = image->debuginfo->target;

	VEC_EACH(root, &target->kernel_roots) {
		if (image->image.kind != IMAGE_USER && sysroot_strip(*root, image->file->path))
			return *root;
	}
	return target->sysroot;
}

/* Where the target keeps the file, without any compression's ending. */
static const char *installed_path(struct image_state *image)
{
	const char *root = root_of(image), *path = image->file->path;
	const char *ending = strstr(path_base(path), ".ko.");

	if (image->image.kind == IMAGE_USER)
		return image->image.name;
	if (ending)
		path = arena_strndup(image->arena, path, (size_t)(ending - path) + strlen(".ko"));
	return text_starts_with(path, root) ? path + strlen(root) : path;
}

/* A program that was fetched from its target may well have been built here. */
const char *image_host_path(struct image_state *image)
{
	const char *root = image->debuginfo->target->sysroot, *path = image->file->path;

	if (image->image.kind != IMAGE_USER || sysroot_strip(root, path))
		return path;
	return path_resolve(image->arena, image->image.name) ?: path;
}

static struct elf_file *try_paths(struct image_state *image)
{
	struct arena *arena = image->arena;
	const char *root = root_of(image), *path = installed_path(image);
	struct elf_file *file = NULL;

	/* Without a build-id nothing would tell a stale file from the right one. */
	if (!image->image.build_id)
		return NULL;

	const char *candidates[] = {
		arena_printf(arena, "%s.debug", image_host_path(image)),
		arena_printf(arena, "%s/usr/lib/debug%s", root, path),
		arena_printf(arena, "%s/usr/lib/debug%s.debug", root, path),
	};
	size_t count = path[0] == '/' ? ARRAY_LENGTH(candidates) : 1;

	for (size_t i = 0; !file && i < count; i++)
		file = try_dwarf(image, candidates[i], image->image.build_id);
	return file;
}

static struct elf_file *try_debuglink(struct image_state *image)
{
	struct arena *arena = image->arena;
	GElf_Word checksum;
	const char *name = dwelf_elf_gnu_debuglink(image->file->elf, &checksum);

	if (!name)
		return NULL;

	const char *directory = path_directory(arena, image_host_path(image));
	const char *candidates[] = {
		path_join(arena, directory, name),
		arena_printf(arena, "%s/.debug/%s", directory, name),
		arena_printf(arena, "%s/usr/lib/debug%s/%s", root_of(image),
			     path_directory(arena, installed_path(image)), name),
	};

	for (size_t i = 0; i < ARRAY_LENGTH(candidates); i++) {
		struct elf_file *file = try_dwarf(image, candidates[i], image->image.build_id);

		if (file && ((file->build_id && image->image.build_id) ||
			     crc32_z(0, (const Bytef *)file->bytes, file->size) == checksum))
			return file;
	}
	return NULL;
}

/* A program in a container may have its debug package there. */
static struct elf_file *try_process_root(struct image_state *image)
{
	const char *name = image->image.name, *build_id = image->image.build_id;
	unsigned pid;

	if (!build_id || strlen(build_id) <= 2 || sscanf(name, "/proc/%u/", &pid) != 1)
		return NULL;

	const char *copy = debuginfo_user_file(
		image->debuginfo,
		path_by_id(image, arena_printf(image->arena, "/proc/%u/root", pid), build_id));

	return copy ? try_dwarf(image, copy, build_id) : NULL;
}

static struct elf_file *search(struct image_state *image)
{
	const char *build_id = image->image.build_id;
	struct elf_file *file = image->file;

	if (!file)
		return debug_file_by_id(image, build_id);
	if (elf_file_has_dwarf(file))
		return file;
	file = try_id_directories(image, build_id);
	file = file ?: try_debuglink(image);
	file = file ?: try_paths(image);
	file = file ?: try_process_root(image);
	file = file ?: try_board(image);
	return file ?: try_debuginfod(image, build_id);
}

static bool is_ignored(const struct image_state *image)
{
	return image->debuginfo->ignore_kernel_dwarf && image->image.kind != IMAGE_USER;
}

struct elf_file *image_debug_file(struct image_state *image)
{
	if (!image->sought_debug_file && !is_ignored(image))
		image->debug_file = search(image);
	image->sought_debug_file = true;
	return image->debug_file;
}

const char *image_debug_path(struct image *image)
{
	const struct elf_file *file = image_debug_file(image_state(image));

	return file ? file->path : NULL;
}

const char *image_dwarf_advice(struct image *public)
{
	struct image_state *image = image_state(public);
	const struct target *target = image->debuginfo->target;
	struct buffer advice = { .arena = image->arena };

	if (is_ignored(image))
		return "--no-dwarf is in effect";
	if (image_debug_file(image))
		return arena_printf(image->arena, "the DWARF is in %s", image->debug_file->path);
	if (public->kind == IMAGE_USER)
		buffer_printf(&advice, "build %s with -g, or install its debug package",
			      public->name);
	else
		buffer_printf(
			&advice,
			"install the kernel's debug package (on Debian, linux-image-%s-dbg; for --vm, run tap-prep --debuginfo)",
			target->release);
	if (image->searched.count)
		buffer_printf(&advice, "; looked for DWARF in %s",
			      text_join(image->arena, &image->searched, ", "));
	return buffer_text(&advice);
}

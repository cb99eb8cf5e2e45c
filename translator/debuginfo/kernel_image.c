// SPDX-License-Identifier: GPL-2.0-or-later
/* Finds the kernel's vmlinux, and its modules by name, pattern or path. */
#include "common/file.h"
#include "common/text.h"
#include "debuginfo/elf/symbols.h"
#include "debuginfo/image_state.h"

/* Some header packages hold a vmlinux with nothing in it but BTF. */
static bool is_whole_kernel(struct image_state *kernel, const struct elf_file *file)
{
	struct diag held = { .arena = kernel->arena };
	const struct arch *arch = image_file_arch(&held, file);

	if (arch && arch != kernel->image.arch)
		diag_error(&held, NULL, "%s is a kernel for %s, not %s", file->path, arch->name,
			   kernel->image.arch->name);
	debuginfo_warn_of(kernel->debuginfo, &held);
	return !held.error_count && elf_section_named(file->elf, ".text", NULL) &&
	       elf_section_of_type(file->elf, SHT_SYMTAB, NULL);
}

static struct elf_file *find_vmlinux(struct image_state *kernel)
{
	const struct target *target = kernel->debuginfo->target;
	const char *release = target->release;
	const char *running = target->machine ? target->machine->build_id : NULL;
	struct arena *arena = kernel->arena;
	const char *installed[] = {
		arena_printf(arena, "/usr/lib/debug/boot/vmlinux-%s", release),
		arena_printf(arena, "/usr/lib/debug/lib/modules/%s/vmlinux", release),
		arena_printf(arena, "/lib/modules/%s/vmlinux", release),
		arena_printf(arena, "/boot/vmlinux-%s", release),
	};
	/* Where a kernel boots from a bare image, Debian gives that the last of these names. */
	size_t count = ARRAY_LENGTH(installed) -
		       text_ends_with(kernel->image.arch->guest.built_image, "/Image");
	string_vec candidates = { 0 };

	if (target->build_tree)
		VEC_PUSH(arena, &candidates, path_join(arena, target->build_tree, "vmlinux"));
	/* Any root's DWARF is better than another's stripped kernel. */
	for (size_t i = 0; i < count; i++)
		VEC_EACH(root, &target->kernel_roots)
			VEC_PUSH(arena, &candidates,
				 arena_printf(arena, "%s%s", *root, installed[i]));
	VEC_EACH(candidate, &candidates) {
		struct elf_file *file = debug_file_try(kernel, *candidate, running);

		if (file && is_whole_kernel(kernel, file))
			return file;
	}
	return NULL;
}

struct image_state *kernel_image(struct debuginfo *debuginfo)
{
	if (debuginfo->kernel)
		return debuginfo->kernel;

	struct image_state *kernel = image_new(debuginfo, IMAGE_KERNEL, "kernel", NULL);

	kernel->file = find_vmlinux(kernel);
	if (kernel->file) {
		kernel->image.path = kernel->file->path;
		kernel->image.build_id = kernel->file->build_id;
	}
	return debuginfo->kernel = kernel;
}

struct image *debuginfo_kernel(struct debuginfo *debuginfo, struct diag *diag)
{
	struct image_state *kernel = kernel_image(debuginfo);
	const struct target *target = debuginfo->target;
	const char *origin;

	if (!kernel->image.build_id)
		kernel->image.build_id = target_build_id(target, &origin);
	if (image_has_symbols(kernel))
		return &kernel->image;
	diag_error(diag, NULL, "there is no symbol table for kernel %s", target->release);
	diag_note(
		diag, NULL,
		"it can come from vmlinux, a complete System.map, or /proc/kallsyms as root reads it on the target: run as root, use --remote or --vm, or install the kernel's debug package");
	return NULL;
}

/* "kernel/fs/nls/nls_iso8859-1.ko.xz" is nls_iso8859_1. */
static char *module_name(struct arena *arena, const char *path)
{
	const char *base = path_base(path);
	char *name = arena_strndup(arena, base, strcspn(base, "."));
	bool in_class = false;

	for (char *at = name; *at; at++) {
		if (*at == '[' || *at == ']')
			in_class = *at == '[';
		else if (!in_class && (*at == '-' || *at == ','))
			*at = '_';
	}
	return name;
}

/* modules.dep, modules.order and modules.builtin all start each line with a path. */
static bool read_module_list(struct arena *arena, const char *path, struct map *paths)
{
	char *text = path ? file_read(arena, path, NULL) : NULL, *rest;

	if (!text)
		return false;
	for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
		line[strcspn(line, ":")] = '\0';
		const char *name = module_name(arena, line);

		if (!map_get(paths, name))
			map_put(arena, paths, name, line);
	}
	return true;
}

static bool list_directory(struct debuginfo *debuginfo, const char *directory, const char *list)
{
	struct arena *arena = debuginfo->arena;

	debuginfo->module_directory = directory;
	return read_module_list(
		arena, target_confine(debuginfo->target, path_join(arena, directory, list)),
		&debuginfo->module_paths);
}

static void list_modules(struct debuginfo *debuginfo)
{
	const struct target *target = debuginfo->target;
	struct arena *arena = debuginfo->arena;
	const char *on_target = arena_printf(arena, "/lib/modules/%s", target->release);

	if (target->build_tree && list_directory(debuginfo, target->build_tree, "modules.order"))
		return;
	VEC_EACH(root, &target->kernel_roots) {
		const char *installed = arena_printf(arena, "%s%s", *root, on_target);

		if (list_directory(debuginfo, installed, "modules.dep") ||
		    list_directory(debuginfo, installed, "modules.order"))
			return;
	}
	debuginfo->modules_are_remote = read_module_list(
		arena, target_kernel_file(target, path_join(arena, on_target, "modules.dep")),
		&debuginfo->module_paths);
	if (debuginfo->modules_are_remote)
		debuginfo->module_directory = on_target;
}

/* modules.order leaves out the compression, and in a build tree may name the object file. */
static const char *local_module_file(struct debuginfo *debuginfo, const char *listed)
{
	static const char *const endings[] = { "", ".xz", ".zst", ".gz" };
	struct arena *arena = debuginfo->arena;
	const char *path =
		listed[0] == '/' ? listed : path_join(arena, debuginfo->module_directory, listed);

	if (debuginfo->modules_are_remote)
		return target_kernel_file(debuginfo->target, path) ?: path;
	if (text_ends_with(path, ".o"))
		path = arena_printf(arena, "%.*sko", (int)strlen(path) - 1, path);
	for (size_t i = 0; i < ARRAY_LENGTH(endings); i++) {
		const char *candidate = target_confine(
			debuginfo->target, arena_printf(arena, "%s%s", path, endings[i]));

		if (file_exists(candidate))
			return candidate;
	}
	return target_confine(debuginfo->target, path);
}

/* The kernel goes by the name inside the module, whatever the file is called. */
static const char *declared_name(struct arena *arena, const struct elf_file *file)
{
	const Elf_Data *info = elf_section_contents(file->elf, ".modinfo");

	for (size_t at = 0; info && at < info->d_size;) {
		const char *text = (const char *)info->d_buf + at;
		size_t length = strnlen(text, info->d_size - at);

		if (length > strlen("name=") && text_starts_with(text, "name="))
			return arena_strndup(arena, text, length) + strlen("name=");
		at += length + 1;
	}
	return module_name(arena, file->path);
}

static struct image_state *open_module(struct debuginfo *debuginfo, struct diag *diag,
				       const char *path)
{
	struct image_state *module = map_get(&debuginfo->images, path);

	if (module && module->image.kind == IMAGE_MODULE)
		return module;

	struct elf_file *file = elf_file_open(diag, arena_strdup(debuginfo->arena, path));
	const struct arch *arch = file ? image_file_arch(diag, file) : NULL;

	if (!arch)
		return NULL;
	if (file->header.e_type != ET_REL || !elf_section_named(file->elf, ".modinfo", NULL)) {
		diag_error(diag, NULL, "%s is not a kernel module", path);
		return NULL;
	}
	if (arch != debuginfo->target->arch) {
		diag_error(diag, NULL, "%s is a module for %s, but the target is %s", path,
			   arch->name, debuginfo->target->arch->name);
		return NULL;
	}
	module = image_new(debuginfo, IMAGE_MODULE, declared_name(debuginfo->arena, file), file);
	map_put(debuginfo->arena, &debuginfo->images, file->path, module);
	return module;
}

static void explain_missing_module(struct debuginfo *debuginfo, struct diag *diag, const char *name)
{
	struct arena *arena = debuginfo->arena;
	const char *list = path_join(arena, debuginfo->module_directory, "modules.builtin");
	const char *release = debuginfo->target->release;
	struct map built_in = { 0 };
	string_vec names = { 0 };

	if (debuginfo->modules_are_remote)
		list = target_kernel_file(debuginfo->target, list);
	else
		list = target_confine(debuginfo->target, list);
	read_module_list(arena, list, &built_in);
	if (map_get(&built_in, name)) {
		diag_error(diag, NULL, "'%s' is built into kernel %s, and is not a module", name,
			   release);
		diag_note(diag, NULL, "write kernel in place of module(\"%s\")", name);
		return;
	}
	diag_error(diag, NULL, "kernel %s has no module '%s'", release, name);
	MAP_EACH(entry, &debuginfo->module_paths)
		VEC_PUSH(arena, &names, entry->key);
	diag_suggest(diag, name, &names);
	diag_note(diag, NULL,
		  "looked in %s; name any other module by its path, as in module(\"./%s.ko\")",
		  debuginfo->module_directory, name);
}

static string_vec matching_module_files(struct debuginfo *debuginfo, struct diag *diag,
					const char *pattern)
{
	string_vec files = { 0 };

	if (module_is_path(pattern)) {
		const char *fetched = !file_exists(pattern) && pattern[0] == '/'
					      ? target_user_file(debuginfo->target, pattern)
					      : NULL;

		VEC_PUSH(debuginfo->arena, &files, fetched ?: pattern);
		return files;
	}
	if (!debuginfo->module_directory)
		list_modules(debuginfo);
	pattern = module_name(debuginfo->arena, pattern);
	MAP_EACH(entry, &debuginfo->module_paths)
		if (text_matches(pattern, entry->key))
			VEC_PUSH(debuginfo->arena, &files,
				 local_module_file(debuginfo, entry->value));
	if (!files.count)
		explain_missing_module(debuginfo, diag, pattern);
	return files;
}

image_vec debuginfo_modules(struct debuginfo *debuginfo, struct diag *diag, const char *pattern)
{
	string_vec files = matching_module_files(debuginfo, diag, pattern);
	struct diag held = { .arena = debuginfo->arena };
	image_vec modules = { 0 };

	VEC_EACH(path, &files) {
		struct image_state *module = open_module(debuginfo, &held, *path);

		if (module)
			VEC_PUSH(debuginfo->arena, &modules, &module->image);
	}
	if (modules.count)
		debuginfo_warn_of(debuginfo, &held);
	else
		diag_replay(diag, &held, NULL);
	return modules;
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* Finds a guest's kernel, and lays out a build tree's modules as modprobe expects them. */
#include "run/boot_files.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/digest.h"
#include "common/file.h"
#include "common/subprocess.h"
#include "common/text.h"

const char *boot_file_stamp(struct arena *arena, const char *path)
{
	struct stat status = { 0 };

	stat(path, &status);
	return arena_printf(arena, "%s %lld %lld.%ld", path, (long long)status.st_size,
			    (long long)status.st_mtim.tv_sec, (long)status.st_mtim.tv_nsec);
}

/* Takes the kernel that is installed under `root`, if there is one. */
static bool use_installed(struct arena *arena, const char *root, const char *release,
			  struct boot_files *files)
{
	const char *image = arena_printf(arena, "%s/boot/vmlinuz-%s", root, release);

	if (!file_exists(image))
		image = arena_printf(arena, "%s/boot/vmlinux-%s", root, release);
	files->release = release;
	files->image = image;
	files->modules = arena_printf(arena, "%s/lib/modules/%s", root, release);
	return file_exists(image) && file_is_directory(files->modules);
}

const char *tap_prep_run(struct diag *diag, const struct installation *installation,
			 const struct cache *cache, const string_vec *arguments, const char *what)
{
	struct arena *arena = diag->arena;
	struct subprocess prep = { .input = SUBPROCESS_NULL, .errors = STDERR_FILENO };
	struct buffer output = { .arena = arena };

	subprocess_add(arena, &prep, installation->tap_prep, NULL);
	VEC_EACH(argument, arguments)
		subprocess_add(arena, &prep, *argument, NULL);
	VEC_PUSH(arena, &prep.environment, arena_printf(arena, "TAP_CACHE=%s", cache->root));
	int status = subprocess_capture(arena, &prep, &output);

	if (status == 0 && output.length)
		return arena_strndup(arena, output.data, output.length - 1);
	if (status < 0)
		diag_error(diag, NULL, "cannot run %s: %s", installation->tap_prep,
			   strerror(errno));
	else
		diag_error(diag, NULL, "cannot get %s", what);
	return NULL;
}

bool boot_files_prepare(struct diag *diag, const struct installation *installation,
			const struct cache *cache, const char *kernel, struct boot_files *files)
{
	struct arena *arena = diag->arena;

	files->root = tap_prep_run(diag, installation, cache, &(string_vec){ &kernel, 1, 1 },
				   arena_printf(arena, "the kernel for --vm=%s", kernel));
	if (!files->root)
		return false;
	files->busybox = path_join(arena, files->root, "bin/busybox");
	string_vec releases = directory_list(arena, path_join(arena, files->root, "lib/modules"));

	if (releases.count == 1 && use_installed(arena, files->root, releases.items[0], files))
		return true;
	diag_error(diag, NULL, "the cached kernel in %s is damaged", files->root);
	diag_note(diag, NULL, "fetch it again with: tap-prep --refresh %s", kernel);
	return false;
}

/* The tree's modules, relative to it. Since Linux 6.2 the list names objects. */
static string_vec built_modules(struct arena *arena, const char *tree)
{
	const char *order = file_read(arena, path_join(arena, tree, "modules.order"), NULL);
	string_vec modules = text_split(arena, order ? order : "", "\n");

	VEC_EACH(module, &modules) {
		if (text_ends_with(*module, ".o"))
			*module = arena_printf(arena, "%.*sko", (int)strlen(*module) - 1, *module);
	}
	return modules;
}

static bool install_modules(struct diag *diag, const char *tree, const string_vec *modules,
			    const char *root, const struct boot_files *files)
{
	struct arena *arena = diag->arena;
	const char *program = path_find_program(arena, "depmod");
	struct subprocess depmod = { .errors = SUBPROCESS_NULL };

	directory_create(arena, files->modules);
	VEC_EACH(module, modules) {
		const char *copy = arena_printf(arena, "%s/kernel/%s", files->modules, *module);

		if (!directory_create(arena, path_directory(arena, copy)) ||
		    !file_copy(arena, path_join(arena, tree, *module), copy))
			return diag_error(diag, NULL, "cannot copy %s from %s to the cache: %s",
					  *module, tree, strerror(errno));
	}
	subprocess_add(arena, &depmod, program ? program : "/sbin/depmod", "-b", root,
		       files->release, NULL);
	return subprocess_run(arena, &depmod) == 0 ||
	       diag_error(diag, NULL, "cannot run depmod; install the package kmod");
}

static bool use_built_modules(struct diag *diag, const struct cache *cache, const char *tree,
			      struct boot_files *files)
{
	struct arena *arena = diag->arena;
	string_vec modules = built_modules(arena, tree);
	struct digest digest;

	digest_start(&digest);
	digest_add_text(&digest, boot_file_stamp(arena, files->image));
	VEC_EACH(module, &modules)
		digest_add_text(&digest, boot_file_stamp(arena, path_join(arena, tree, *module)));
	const char *root =
		cache_directory(diag, cache, "tree-modules", digest_finish(&digest, arena));

	if (!root)
		return false;
	files->modules = arena_printf(arena, "%s/lib/modules/%s", root, files->release);
	int lock = cache_lock(arena, cache, path_base(root));
	bool is_installed = file_exists(path_join(arena, files->modules, "modules.dep")) ||
			    install_modules(diag, tree, &modules, root, files);

	cache_unlock(lock);
	return is_installed;
}

bool boot_files_use_tree(struct diag *diag, const struct cache *cache,
			 const struct machine_model *model, const char *tree,
			 struct boot_files *files)
{
	struct arena *arena = diag->arena;
	const char *header =
		file_read(arena, path_join(arena, tree, "include/generated/utsrelease.h"), NULL);
	string_vec pieces = text_split(arena, header ? header : "", "\"");
	const char *image = path_join(arena, tree, model->built_image);

	if (pieces.count > 1 && file_exists(image)) {
		files->release = pieces.items[1];
		files->image = image;
		return use_built_modules(diag, cache, tree, files);
	}
	/* Packaged headers are in ROOT/usr/src/NAME, and their kernel in ROOT/boot. */
	if (pieces.count > 1 &&
	    use_installed(arena, path_join(arena, tree, "../../.."), pieces.items[1], files))
		return true;
	diag_error(diag, NULL, "there is no kernel to boot: %s is missing", image);
	diag_note(diag, NULL, "build the kernel in that tree, or leave out -r to boot Debian's");
	return false;
}

/* Since Linux 6.5, each maker's device trees have a directory. */
static const char *find_device_tree(struct arena *arena, const char *directory, const char *name)
{
	string_vec makers = directory_list(arena, directory);

	VEC_PUSH(arena, &makers, ".");
	VEC_EACH(maker, &makers) {
		const char *path = arena_printf(arena, "%s/%s/%s", directory, *maker, name);

		if (file_exists(path))
			return path;
	}
	return NULL;
}

const char *boot_files_device_tree(struct diag *diag, const struct boot_files *files,
				   const struct machine_model *model, const char *tree)
{
	struct arena *arena = diag->arena;
	const char *path = NULL;

	if (tree)
		path = find_device_tree(arena,
					arena_printf(arena, "%s/%s/dts", tree,
						     path_directory(arena, model->built_image)),
					model->device_tree);
	path = path
		       ?: find_device_tree(arena, path_join(arena, files->root, "usr/lib"),
					   model->device_tree);
	if (!path) {
		diag_error(diag, NULL, "the cached kernel in %s has no %s", files->root,
			   model->device_tree);
		diag_note(diag, NULL, "fetch it again with: tap-prep --refresh %s",
			  path_base(files->root));
	}
	return path;
}

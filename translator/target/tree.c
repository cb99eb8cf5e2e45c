// SPDX-License-Identifier: GPL-2.0-or-later
/* Finds a kernel's build tree, and says what is wrong with one that cannot build modules. */
#include "target/state.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

#include "common/buffer.h"
#include "common/file.h"
#include "common/text.h"

static bool has(struct arena *arena, const char *tree, const char *name)
{
	return file_exists(path_join(arena, tree, name));
}

/* Debian's kernel.release differs from what uname prints; this header never does. */
static const char *read_release(struct arena *arena, const char *tree)
{
	const char *text =
		file_read(arena, path_join(arena, tree, "include/generated/utsrelease.h"), NULL);
	const char *quote = text ? strchr(text, '"') : NULL;

	return quote ? arena_strndup(arena, quote + 1, strcspn(quote + 1, "\"\n")) : NULL;
}

/* Yocto keeps the generated files apart from the source, with no makefile to join them. */
static const char *separate_source(struct arena *arena, const char *tree)
{
	static const char *const places[] = { "source", "../kernel-source" };

	for (size_t i = 0; i < ARRAY_LENGTH(places); i++) {
		const char *source = path_resolve(arena, path_join(arena, tree, places[i]));

		if (source && has(arena, source, "Makefile"))
			return source;
	}
	return NULL;
}

static bool refuse_unconfigured(struct diag *diag, const char *tree)
{
	if (has(diag->arena, tree, "Kbuild") || has(diag->arena, tree, "scripts/Makefile.build")) {
		diag_error(diag, NULL, "the kernel tree %s is not configured: it has no .config",
			   tree);
		diag_note(
			diag, NULL,
			"configure and build it; if it was built with O=DIRECTORY, give -r that directory");
	} else {
		diag_error(diag, NULL, "%s is not a kernel build tree: it has no .config", tree);
		diag_note(diag, NULL,
			  "give -r the directory in which the kernel was built, or its headers");
	}
	return false;
}

static bool refuse_unbuilt(struct diag *diag, const char *tree, const char *missing)
{
	diag_error(diag, NULL, "the kernel tree %s has not been built: it has no %s", tree,
		   missing);
	diag_note(diag, NULL,
		  "run 'make vmlinux modules' there, with the same ARCH and CROSS_COMPILE");
	return false;
}

static bool adopt(struct diag *diag, struct target *target, const char *given)
{
	struct arena *arena = target->arena;
	const char *tree = path_resolve(arena, given);

	if (!tree)
		return diag_error(diag, NULL, "cannot use the kernel tree %s: %s", given,
				  strerror(errno));
	if (!config_read(target, path_join(arena, tree, ".config")) &&
	    !config_read(target, path_join(arena, tree, "include/config/auto.conf")))
		return refuse_unconfigured(diag, tree);
	if (!target_config(target, "CONFIG_MODULES")) {
		diag_error(diag, NULL, "the kernel in %s cannot load modules", tree);
		diag_note(diag, NULL,
			  "rebuild it with CONFIG_MODULES=y and CONFIG_MODULE_UNLOAD=y");
		return false;
	}
	const char *release = read_release(arena, tree);

	if (!release)
		return refuse_unbuilt(diag, tree, "include/generated/utsrelease.h");
	if (!has(arena, tree, "Module.symvers"))
		return refuse_unbuilt(diag, tree, "Module.symvers");
	if (!has(arena, tree, "Makefile")) {
		target->state->source_tree = separate_source(arena, tree);
		if (!target->state->source_tree)
			return diag_error(
				diag, NULL,
				"the kernel tree %s has no Makefile; link its source directory to %s/source",
				tree, tree);
	}
	target->release = release;
	target->build_tree = tree;
	return true;
}

/* An absolute link inside a root file system means a place in that file system. */
static const char *follow_within(struct arena *arena, const char *root, const char *path)
{
	char destination[PATH_MAX];
	ssize_t length = readlink(path, destination, sizeof(destination) - 1);

	if (length <= 0 || destination[0] != '/')
		return path;
	const char *inside = arena_printf(arena, "%s%.*s", root, (int)length, destination);

	return file_is_directory(inside) ? inside : path;
}

static const char *installed_tree(struct arena *arena, const char *root, const char *release)
{
	const char *places[] = {
		arena_printf(arena, "%s/lib/modules/%s/build", root, release),
		arena_printf(arena, "%s/usr/lib/modules/%s/build", root, release),
		arena_printf(arena, "%s/usr/src/linux-headers-%s", root, release),
		arena_printf(arena, "%s/usr/src/kernels/%s", root, release),
	};

	for (size_t i = 0; i < ARRAY_LENGTH(places); i++) {
		const char *tree = follow_within(arena, root, places[i]);

		if (file_is_directory(tree))
			return tree;
	}
	return NULL;
}

/* One of tap-prep's kernels, whose directory then serves as the sysroot too. */
static const char *downloaded_tree(struct target *target, const char *release)
{
	struct arena *arena = target->arena;
	const char *kernels = path_join(arena, target->cache->root, "kernels");
	string_vec names = directory_list(arena, kernels);

	VEC_EACH(name, &names) {
		const char *root = path_join(arena, kernels, *name);
		const char *tree = installed_tree(arena, root, release);

		if (tree && **name != '.') {
			target->sysroot = *target->sysroot ? target->sysroot : root;
			return tree;
		}
	}
	return NULL;
}

static const char *remembered_key(const struct target *target)
{
	const struct machine *machine = target->machine;

	return machine && !machine->is_local && machine->build_id ? target->state->files_key : NULL;
}

/* The entry holds the tree and then the variables, each ended by a NUL. */
void tree_remember(struct diag *diag, const struct target *target)
{
	struct buffer entry = { .arena = target->arena };

	if (!remembered_key(target) || !target->build_tree)
		return;
	buffer_add(&entry, target->build_tree, strlen(target->build_tree) + 1);
	VEC_EACH(variable, &target->make_variables)
		buffer_add(&entry, *variable, strlen(*variable) + 1);
	cache_store(diag, target->cache, "trees", remembered_key(target), entry.data, entry.length);
}

static const char *remembered_tree(struct target *target, const char *release)
{
	struct arena *arena = target->arena;
	const char *key = remembered_key(target);
	size_t length;
	const char *tree = key ? cache_load(arena, target->cache, "trees", key, &length) : NULL;

	if (!tree || !text_equal(read_release(arena, tree) ?: "", release))
		return NULL;
	if (target->make_variables.count)
		return tree;
	for (const char *at = tree + strlen(tree) + 1; at < tree + length; at += strlen(at) + 1)
		VEC_PUSH(arena, &target->make_variables, at);
	return tree;
}

static bool refuse_missing(struct diag *diag, const struct target *target, const char *release)
{
	diag_error(diag, NULL, "no headers for kernel %s: %s/lib/modules/%s/build does not exist",
		   release, target->sysroot, release);
	if (target->machine && !target->machine->is_local)
		diag_note(
			diag, NULL,
			"name the tree in which that kernel was built with -r DIRECTORY, or a root file system that holds its headers with --sysroot");
	else
		diag_note(
			diag, NULL,
			"install the package linux-headers-%s, or name the kernel's build tree with -r DIRECTORY",
			release);
	return false;
}

bool tree_locate(struct diag *diag, struct target *target, const char *release_or_tree)
{
	if (strchr(release_or_tree, '/') || release_or_tree[0] == '.')
		return adopt(diag, target, release_or_tree);
	const char *release = target->release = release_or_tree;
	const char *tree =
		*target->sysroot ? installed_tree(target->arena, target->sysroot, release) : NULL;

	tree = tree ?: remembered_tree(target, release);
	tree = tree ?: installed_tree(target->arena, "", release);
	tree = tree ?: downloaded_tree(target, release);
	if (!tree && has(target->arena, release, ".config"))
		tree = release; /* a directory after all */
	return tree ? adopt(diag, target, tree) : refuse_missing(diag, target, release);
}

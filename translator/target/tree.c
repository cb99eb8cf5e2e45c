// SPDX-License-Identifier: GPL-2.0-or-later
/* Finds a kernel's build tree, and says what is wrong with one that cannot build modules. */
#include "target/state.h"

#include <errno.h>

#include "common/buffer.h"
#include "common/file.h"
#include "common/text.h"
#include "target/sysroot.h"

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

/* A link in the sysroot may lead to a tree on this machine only if it leads to none in there. */
static const char *resolve_tree(const struct target *target, const char *path)
{
	struct arena *arena = target->arena;
	const char *absolute =
		path[0] == '/' ? path : path_join(arena, path_resolve(arena, ".") ?: ".", path);
	const char *within = sysroot_strip(target->sysroot, absolute);
	const char *inside = within ? sysroot_resolve(arena, target->sysroot, within) : "";

	return file_is_directory(inside) ? inside : path_resolve(arena, path);
}

/* Yocto keeps the generated files apart from the source, with no makefile to join them. */
static const char *separate_source(const struct target *target, const char *tree)
{
	static const char *const places[] = { "source", "../kernel-source" };
	struct arena *arena = target->arena;

	for (size_t i = 0; i < ARRAY_LENGTH(places); i++) {
		const char *source = resolve_tree(target, path_join(arena, tree, places[i]));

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
	const char *tree = resolve_tree(target, given);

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
	target->state->source_tree = tree_relocated_source(target, tree);
	if (!has(arena, tree, "Makefile")) {
		target->state->source_tree = separate_source(target, tree);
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

const char *tree_installed(struct arena *arena, const char *root, const char *release)
{
	const char *places[] = {
		arena_printf(arena, "/lib/modules/%s/build", release),
		arena_printf(arena, "/usr/lib/modules/%s/build", release),
		arena_printf(arena, "/usr/src/linux-headers-%s", release),
		arena_printf(arena, "/usr/src/kernels/%s", release),
	};

	for (size_t i = 0; i < ARRAY_LENGTH(places); i++) {
		const char *tree = sysroot_resolve(arena, root, places[i]);

		if (file_is_directory(tree))
			return tree;
	}
	/* `make modules_install` leaves a link to where the kernel was built, on this machine. */
	const char *modules = sysroot_resolve(arena, root, path_directory(arena, places[0]));
	const char *built = path_join(arena, modules, "build");

	return *modules && text_equal(read_release(arena, built) ?: "", release) ? built : NULL;
}

string_vec tree_downloads(const struct target *target, const char *release)
{
	struct arena *arena = target->arena;
	const char *kernels = path_join(arena, target->cache->root, "kernels");
	string_vec names = directory_list(arena, kernels), roots = { 0 };

	VEC_EACH(name, &names) {
		const char *entry = path_join(arena, kernels, *name);
		bool has_release = file_exists(
			arena_printf(arena, "%s/usr/src/linux-headers-%s", entry, release));
		const char *root = has_release ? path_resolve(arena, entry) : NULL;

		if (root && **name != '.')
			VEC_PUSH(arena, &roots, root);
	}
	return roots;
}

/* One of tap-prep's kernels. Its directory serves as the sysroot too, but a board has its own. */
static const char *downloaded_tree(struct target *target, const char *release)
{
	string_vec roots = tree_downloads(target, release);

	VEC_EACH(root, &roots) {
		const char *tree = tree_installed(target->arena, *root, release);

		if (tree && !*target->sysroot && (!target->machine || target->machine->is_local))
			target->sysroot = *root;
		if (tree)
			return tree;
	}
	return NULL;
}

const char *tree_remembered_key(const struct target *target)
{
	const struct machine *machine = target->machine;

	return machine && !machine->is_local && machine->build_id ? target->state->files_key : NULL;
}

/* The entry holds the tree and then the variables, each ended by a NUL. */
void tree_remember(struct diag *diag, const struct target *target)
{
	struct buffer entry = { .arena = target->arena };

	if (!tree_remembered_key(target) || !target->build_tree)
		return;
	buffer_add(&entry, target->build_tree, strlen(target->build_tree) + 1);
	VEC_EACH(variable, &target->make_variables)
		buffer_add(&entry, *variable, strlen(*variable) + 1);
	cache_store(diag, target->cache, "trees", tree_remembered_key(target), entry.data,
		    entry.length);
}

/* It displaces the tree of a sysroot, `rival`, only if that would lose the kernel's DWARF. */
static const char *remembered_tree(struct target *target, const char *release, const char *rival)
{
	struct arena *arena = target->arena;
	const char *key = tree_remembered_key(target);
	size_t length;
	const char *tree = key ? cache_load(arena, target->cache, "trees", key, &length) : NULL;

	if (!tree || !text_equal(read_release(arena, tree) ?: "", release))
		return rival;
	if (rival && (has(arena, rival, "vmlinux") || !has(arena, tree, "vmlinux")))
		return rival;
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
		*target->sysroot ? tree_installed(target->arena, target->sysroot, release) : NULL;

	tree = remembered_tree(target, release, tree);
	tree = tree ?: tree_installed(target->arena, "", release);
	tree = tree ?: downloaded_tree(target, release);
	if (!tree && has(target->arena, release, ".config"))
		tree = release; /* a directory after all */
	return tree ? adopt(diag, target, tree) : refuse_missing(diag, target, release);
}

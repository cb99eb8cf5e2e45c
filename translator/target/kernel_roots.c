// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Finds the root file systems in which a kernel is installed, for its DWARF, symbols and modules.
 * A sysroot may hold only a board's programs, so the tree is asked where it came from.
 */
#include "target/state.h"

#include <fnmatch.h>

#include "common/buffer.h"
#include "common/file.h"
#include "common/text.h"
#include "target/sysroot.h"

const char *tree_root(struct arena *arena, const char *tree)
{
	static const char *const places[] = { "/usr/src/kernels/*", "/usr/src/*",
					      "/usr/lib/modules/*/build", "/lib/modules/*/build" };

	for (size_t i = 0; i < ARRAY_LENGTH(places); i++) {
		for (const char *at = tree; (at = strchr(at, '/')); at++) {
			if (fnmatch(places[i], at, FNM_PATHNAME) == 0)
				return arena_strndup(arena, tree, at - tree);
		}
	}
	return NULL;
}

/* Who built the kernel, and when; "" if the tree does not say. */
static const char *build_text(struct arena *arena, const char *tree)
{
	const char *generated = path_join(arena, tree, "include/generated");

	return arena_printf(arena, "%s%s",
			    file_read(arena, path_join(arena, generated, "compile.h"), NULL) ?: "",
			    file_read(arena, path_join(arena, generated, "utsversion.h"), NULL)
				    ?: "");
}

static void add_root(struct target *target, const char *root)
{
	if (root && !string_vec_contains(&target->kernel_roots, root))
		VEC_PUSH(target->arena, &target->kernel_roots, root);
}

/* A release alone proves little: two builds of one release differ in every address. */
static void add_if_same_build(struct target *target, const char *root)
{
	struct arena *arena = target->arena;
	const char *tree = tree_installed(arena, root, target->release);
	const char *text = tree ? build_text(arena, tree) : "";

	if (*text && text_equal(text, build_text(arena, target->build_tree)))
		add_root(target, root);
}

/* The sysroots that were named for this board's kernel, each ended by a NUL. */
static void add_remembered(struct diag *diag, struct target *target)
{
	struct arena *arena = target->arena;
	const char *key = tree_remembered_key(target);
	struct buffer entry = { .arena = arena };
	size_t length = 0;

	if (!key)
		return;
	const char *roots = cache_load(arena, target->cache, "sysroots", key, &length);

	if (*target->sysroot)
		buffer_add(&entry, target->sysroot, strlen(target->sysroot) + 1);
	for (size_t at = 0; roots && at < length; at += strlen(roots + at) + 1) {
		if (text_equal(roots + at, target->sysroot) || !file_is_directory(roots + at))
			continue;
		add_root(target, roots + at);
		buffer_add(&entry, roots + at, strlen(roots + at) + 1);
	}
	if (*target->sysroot)
		cache_store(diag, target->cache, "sysroots", key, entry.data, entry.length);
}

void kernel_roots_find(struct diag *diag, struct target *target)
{
	struct arena *arena = target->arena;

	if (*target->sysroot)
		add_root(target, target->sysroot);
	/* With no machine to say otherwise, a sysroot that has the tree is all there is to know. */
	if (*target->sysroot && (!target->machine || target->machine->is_local) &&
	    tree_installed(arena, target->sysroot, target->release))
		return;
	if (target->build_tree) {
		string_vec downloads = tree_downloads(target, target->release);

		add_root(target, tree_root(arena, target->build_tree));
		add_if_same_build(target, "");
		VEC_EACH(root, &downloads)
			add_if_same_build(target, *root);
	}
	add_remembered(diag, target);
	if (!*target->sysroot)
		add_root(target, "");
}

const char *target_confine(const struct target *target, const char *local)
{
	VEC_EACH(root, &target->kernel_roots) {
		const char *path = sysroot_strip(*root, local);

		if (!path)
			continue;
		const char *inside = sysroot_resolve(target->arena, *root, path);
		const char *here = path_resolve(target->arena, local);

		/* Where no link leads astray, the name that the user knows is the better one. */
		return here && text_equal(here, inside) ? local : inside;
	}
	return local;
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* Finds the source that goes with a build tree, which often holds only what was generated. */
#include "target/state.h"

#include "common/file.h"
#include "common/text.h"
#include "target/sysroot.h"

/* The directory to whose makefile the tree's own hands everything over, as written; or NULL. */
static const char *included_directory(struct arena *arena, const char *tree)
{
	const char *text = file_read(arena, path_join(arena, tree, "Makefile"), NULL);
	string_vec lines = text_split(arena, text ?: "", "\n");

	VEC_EACH(line, &lines) {
		if (text_starts_with(*line, "VERSION ="))
			break;
		if (text_starts_with(*line, "include ") && text_ends_with(*line, "/Makefile"))
			return path_directory(arena, *line + strlen("include "));
	}
	return NULL;
}

const char *tree_relocated_source(const struct target *target, const char *tree)
{
	struct arena *arena = target->arena;
	const char *root =
		sysroot_strip(target->sysroot, tree) ? target->sysroot : tree_root(arena, tree);
	const char *included = root && *root ? included_directory(arena, tree) : NULL;

	if (!included || included[0] != '/')
		return NULL;
	const char *source = sysroot_resolve(arena, root, included);

	return *source && file_exists(path_join(arena, source, "Makefile")) ? source : NULL;
}

const char *target_source_tree(const struct target *target)
{
	struct arena *arena = target->arena;
	const char *tree = target->build_tree;
	const char *included = included_directory(arena, tree);
	string_vec places = { 0 };

	VEC_PUSH(arena, &places, target->state->source_tree ?: tree);
	if (included && included[0] == '/')
		VEC_PUSH(arena, &places, included);
	VEC_PUSH(arena, &places, target_confine(target, path_join(arena, tree, "source")));
	/* A makefile that works the path out leads to a directory beside the tree. */
	if (included)
		VEC_PUSH(arena, &places,
			 arena_printf(arena, "%s/../%s", tree, path_base(included)));
	VEC_EACH(root, &target->kernel_roots)
		VEC_PUSH(arena, &places,
			 sysroot_resolve(
				 arena, *root,
				 arena_printf(arena, "/lib/modules/%s/source", target->release)));
	VEC_EACH(place, &places) {
		if (**place && file_is_directory(path_join(arena, *place, "include/trace/events")))
			return *place;
	}
	return tree;
}

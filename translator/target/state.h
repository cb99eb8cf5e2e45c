// SPDX-License-Identifier: GPL-2.0-or-later
/* What the files of target/ share, and keep between calls. */
#pragma once

#include "common/digest.h"
#include "target/target.h"

struct target_state {
	const char *source_tree; /* where make must start, if not in the build tree */
	const char *tree_identity; /* unlike `identity`, the same with or without a machine */
	const char *config; /* the text */
	struct map settings; /* those of the configuration that have been asked for */
	const char *files_key; /* names the machine's kernel files in the cache */
	bool machine_runs_it; /* false when building here for some other kernel */
	bool sought_build_id;
	const char *build_id, *build_id_origin;
	struct map exports;
	struct map user_copies; /* by real path on the machine */
	const struct toolchain *toolchain;
	const struct recipe *recipe;
};

/* Sets the build tree, and with it the release and the configuration. */
bool tree_locate(struct diag *diag, struct target *target, const char *release_or_tree);

/* Notes the tree and the -B variables for the machine's build-id, for tree_locate() to find. */
void tree_remember(struct diag *diag, const struct target *target);

/* The key under which things are remembered for a board's kernel; NULL for other machines. */
const char *tree_remembered_key(const struct target *target);

/* The tree of that release in a root file system, or NULL. */
const char *tree_installed(struct arena *arena, const char *root, const char *release);

/* The other way round: the root in which a tree is installed, "" for ours; or NULL. */
const char *tree_root(struct arena *arena, const char *tree);

/* The roots of the kernels that tap-prep has fetched. */
string_vec tree_downloads(const struct target *target, const char *release);

/* Where the source really is, if the tree's makefile names it by its path in another root. */
const char *tree_relocated_source(const struct target *target, const char *tree);

/* Sets `kernel_roots`, once the tree is known. */
void kernel_roots_find(struct diag *diag, struct target *target);

bool config_read(struct target *target, const char *path);

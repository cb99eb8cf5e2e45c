// SPDX-License-Identifier: GPL-2.0-or-later
/* What the files of target/ share, and keep between calls. */
#pragma once

#include "common/digest.h"
#include "target/target.h"

struct target_state {
	const char *source_tree; /* where make must start, if not in the build tree */
	const char *tree_identity; /* unlike `identity`, the same with or without a machine */
	const char *config; /* the text, after a newline */
	const char *files_key; /* names the machine's kernel files in the cache */
	bool machine_runs_it; /* false when building here for some other kernel */
	bool sought_build_id;
	const char *build_id, *build_id_origin;
	struct map exports;
	const struct toolchain *toolchain;
	const struct recipe *recipe;
};

/* Sets the build tree, and with it the release and the configuration. */
bool tree_locate(struct diag *diag, struct target *target, const char *release_or_tree);

/* Notes the tree and the -B variables for the machine's build-id, for tree_locate() to find. */
void tree_remember(struct diag *diag, const struct target *target);

bool config_read(struct target *target, const char *path);

/* Adds a file's size and time of change, or the fact that it is missing. */
void digest_add_stamp(struct digest *digest, const char *path);

// SPDX-License-Identifier: GPL-2.0-or-later
/* The files from which a guest boots: Debian's, from tap-prep, or those of the user's own tree. */
#pragma once

#include "cache/cache.h"
#include "target/arch/arch.h"

struct boot_files {
	const char *root; /* tap-prep's directory */
	const char *busybox;
	const char *release;
	const char *image;
	const char *modules; /* what the guest sees as /lib/modules/RELEASE */
};

/* The directory that tap-prep prints, or NULL after an error that says `what` was wanted. */
const char *tap_prep_run(struct diag *diag, const struct installation *installation,
			 const struct cache *cache, const string_vec *arguments, const char *what);

/* Runs tap-prep, which downloads the kernel if need be. False after an error. */
bool boot_files_prepare(struct diag *diag, const struct installation *installation,
			const struct cache *cache, const char *kernel, struct boot_files *files);

/* Replaces the kernel and its modules with those built in `tree`. False after an error. */
bool boot_files_use_tree(struct diag *diag, const struct cache *cache,
			 const struct machine_model *model, const char *tree,
			 struct boot_files *files);

/* The machine's device tree: that built in `tree`, if any, else Debian's. NULL after an error. */
const char *boot_files_device_tree(struct diag *diag, const struct boot_files *files,
				   const struct machine_model *model, const char *tree);

/* Text that changes when the file does, without the cost of reading it. */
const char *boot_file_stamp(struct arena *arena, const char *path);

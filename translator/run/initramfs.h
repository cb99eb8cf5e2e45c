// SPDX-License-Identifier: GPL-2.0-or-later
/* A guest's root file system: busybox, guest-init, and the drivers that reach the host. */
#pragma once

#include "common/buffer.h"
#include "run/boot_files.h"

/*
 * Appends the archive to `archive`, and text that changes with it to `identity`. `staprun` is
 * included unless it is NULL.
 */
bool initramfs_build(struct diag *diag, const struct machine_model *model,
		     const struct boot_files *files, const char *staprun, struct buffer *archive,
		     struct buffer *identity);

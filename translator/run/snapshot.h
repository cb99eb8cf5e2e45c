// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A booted guest, saved in one file: its memory, then the state of its devices. Resuming maps the
 * memory copy-on-write instead of reading it, so it takes a small fraction of a boot.
 */
#pragma once

#include "run/qemu.h"

/* Each takes a QEMU that was started in the matching mode, on the same `state`. */
bool snapshot_save(const struct qemu *qemu, const struct qemu_config *config, int state);
bool snapshot_resume(const struct qemu *qemu, const struct qemu_config *config, int state);

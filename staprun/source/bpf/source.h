// SPDX-License-Identifier: GPL-2.0-or-later
/* A script that runs as BPF, as a source of records. */
#pragma once

#include "staprun/base/options.h"
#include "staprun/source/bpf/file.h"
#include "staprun/source/source.h"

/* Reports a failure, and then returns NULL. */
struct source *bpf_source_load(const struct module *file, const struct options *options,
			       int target_pid);

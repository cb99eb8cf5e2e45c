// SPDX-License-Identifier: GPL-2.0-or-later
/* A kernel module as a source of records. These report a failure, and then return NULL. */
#pragma once

#include "staprun/base/options.h"
#include "staprun/source/module/file.h"
#include "staprun/source/source.h"

struct source *module_source_load(struct module *module, const struct options *options,
				  int target_pid);

/* For -A: the detached module that the options name. */
struct source *module_source_attach(const struct options *options);

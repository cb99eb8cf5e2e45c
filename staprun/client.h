// SPDX-License-Identifier: GPL-2.0-or-later
/* staprun --stream: the workstation's side of the stream. */
#pragma once

#include "staprun/output/presenter.h"
#include "staprun/source/module/file.h"

/* `words` is the whole command line. `module` is NULL for -A and -d. Returns the exit status. */
int client_run(const struct options *options, char **words, const struct module *module,
	       struct presenter *presenter);

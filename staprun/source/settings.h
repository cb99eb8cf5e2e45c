// SPDX-License-Identifier: GPL-2.0-or-later
/* The command line's settings, for a script that has just been loaded. */
#pragma once

#include "staprun/base/bytes.h"
#include "staprun/base/options.h"
#include "tap/protocol.h"

/* The script's enum tap_run_flags. */
unsigned settings_flags(const struct options *options);
struct tap_set_up settings_of(const struct options *options, int target_pid);

/* Returns 0 or an error number, which is E2BIG if a string is too long. */
typedef int global_setter(void *context, const struct tap_assignment *assignment);
/* Sets the globals that GLOBAL=VALUE name. `text` is the script's description. */
bool settings_assign(const struct buffer *text, char **assignments, global_setter *set,
		     void *context);

// SPDX-License-Identifier: GPL-2.0-or-later
/* Hands the command line's settings to a module that has just been loaded. */
#pragma once

#include "staprun/base/description.h"
#include "staprun/base/options.h"

/* The module's enum tap_run_flags. */
unsigned settings_flags(const struct options *options);

/* This makes the module allocate its memory. */
bool settings_apply(int channel, const struct options *options, int target_pid);

/* Sets the globals that GLOBAL=VALUE name. */
bool settings_assign(int channel, const struct description *description, char **assignments);

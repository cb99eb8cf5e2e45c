// SPDX-License-Identifier: GPL-2.0-or-later
/* The guest behind a launcher_guest(), for tools that run other things in it than a module. */
#pragma once

#include "run/run.h"
#include "run/vm.h"

/* Starts the guest, with further directories of the host's to read. NULL after an error. */
struct vm *guest_start(struct launcher *launcher, const string_vec *directories);

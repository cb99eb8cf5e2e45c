// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A module is linked from units: the script's C, its embedded C, and the parts of the runtime that
 * they need. Each has a key that covers its text and every header of ours that it includes.
 */
#pragma once

#include "backend/module/build/build.h"

enum unit_kind {
	UNIT_RUNTIME,
	UNIT_EMBEDDED, /* the user's C, which also sees the kernel's headers */
	UNIT_SCRIPT /* freestanding */
};

struct unit {
	enum unit_kind kind;
	const char *name; /* "probes/kernel/kprobe" */
	const char *stem; /* of its files in a build directory: "probes-kprobe" */
	const char *text; /* what the compiler is given */
	const char *key;
	string_vec features; /* the symbols that it asks about with TAP_EXPORTED_symbol */
};

typedef VEC(struct unit) unit_vec;

/* The runtime's units come first, sorted by name, and the script's last. */
bool units_collect(struct diag *diag, const struct target *target,
		   const struct build_request *request, unit_vec *units);

/* Writes DIRECTORY/STEM.c, and returns its path. NULL after an error. */
const char *unit_write(struct diag *diag, const struct target *target, const struct unit *unit,
		       const char *directory);

/* What a unit adds to the kernel's compiler options, given the path of the runtime. */
string_vec unit_options(struct arena *arena, const struct unit *unit, const char *runtime);

/* Reports a compiler's complaints in the way that suits the unit. Returns false. */
bool unit_failed(struct diag *diag, const struct target *target, const struct unit *unit,
		 const char *log);

/* The absolute path of runtime/. */
const char *runtime_directory(const struct target *target);

// SPDX-License-Identifier: GPL-2.0-or-later
/* An analysed program to C. */
#pragma once

#include "backend/backend.h"

struct emitted {
	const struct program *program;
	const char *script_c;
	const char *embedded_c; /* or NULL */
	bool is_compact; /* and not worth the compiler's full effort */
	string_vec units; /* the parts of the runtime that the C calls */
};

bool emit_program(const struct backend_options *options, struct analysis *analysis,
		  struct emitted *result);

// SPDX-License-Identifier: GPL-2.0-or-later
/* An elaborated program to C. */
#pragma once

#include "ast/program.h"
#include "target/target.h"

struct emit_options {
	const struct target *target;
	const char *script_name;
	string_vec defines; /* -D: NAME or NAME=VALUE. The emitter checks the values of limits */
	const char *compatible;
	bool guru;
	bool timing; /* -t */
	bool suppress_handler_errors;
	bool suppress_time_limits;
};

struct emitted {
	const char *script_c;
	const char *embedded_c; /* or NULL */
	string_vec units; /* the program's, and those that the C itself calls */
};

bool emit_program(struct diag *diag, const struct emit_options *options,
		  const struct program *program, struct emitted *result);

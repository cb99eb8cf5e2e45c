// SPDX-License-Identifier: GPL-2.0-or-later
/* Running the kernel's own build system, and reporting what it and its tools complain of. */
#pragma once

#include "common/subprocess.h"
#include "target/target.h"

/* The compiler that builds this kernel's modules. */
struct toolchain {
	const char *prefix; /* CROSS_COMPILE; "" for the native one */
	const char *compiler; /* its path */
	bool is_clang;
	string_vec make_variables; /* all that kbuild must be told, -B included */
};

/* NULL after an error. */
const struct toolchain *kbuild_toolchain(struct diag *diag, const struct target *target);

/* The CROSS_COMPILE of the compiler that tap-prep fetched into the kernel at `root`, or NULL. */
const char *kbuild_fetched_prefix(struct arena *arena, const char *root);

/* Compiles C against the kernel's headers, with -g, to `object`. Reports to `diag`. */
bool kbuild_compile_types(struct diag *diag, const struct target *target, const char *c_text,
			  const char *object);

/* Removes the variables through which our environment would change what is built. */
void kbuild_clean_environment(struct arena *arena, struct subprocess *process);

/* The command that makes `goal` in `directory`, which holds a Kbuild file. */
bool kbuild_command(struct diag *diag, const struct target *target, const char *directory,
		    const char *goal, struct subprocess *make);

/* Lines for a Kbuild file: the runtime's feature tests, no tracing hooks, and no -Werror. */
const char *kbuild_options(const struct target *target, const string_vec *objects);

/* Writes a file that a tool will read. */
bool tool_write_input(struct diag *diag, const char *path, const void *data, size_t length);

/* Runs a tool. Its output, after the command line, is added to `log`; nothing is reported. */
bool tool_run(struct diag *diag, const struct subprocess *tool, struct buffer *log);

/* Reports "`what`: the first complaint in `log`" and where the log is kept; with -v, all of it. */
bool tool_failed(struct diag *diag, const struct target *target, const char *what, const char *log);

/* The lines of a log that say what went wrong. */
string_vec tool_complaints(struct arena *arena, const char *log);

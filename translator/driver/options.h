// SPDX-License-Identifier: GPL-2.0-or-later
/* The command line. */
#pragma once

#include "run/run.h"

enum {
	PASS_PARSE = 1,
	PASS_ELABORATE,
	PASS_TRANSLATE,
	PASS_COMPILE,
	PASS_RUN
};

struct options {
	/* What to do. At most one of these is set; with none, a script is compiled. */
	bool help, version, doctor, clean_cache;
	bool language_server, dump_functions, dump_aliases, dump_probe_types;
	const char *list_points, *list_variables, *explained;

	const char *script_text, *script_path;
	string_vec extra_scripts;
	string_vec arguments;
	bool is_example;
	unsigned last_pass;
	unsigned verbosity[PASS_RUN + 1];

	/* Translation. */
	string_vec tapset_directories, defines, symbol_images;
	const char *compatible;
	bool guru, unoptimized, timing, skip_bad_variables, hide_unread_globals;
	bool suppress_handler_errors, suppress_time_limits;
	bool names_events;
	bool ignore_dwarf, with_libraries, all_modules;
	bool hide_warnings, warnings_are_errors;
	const char *colour;

	/* Building. */
	const char *runtime; /* "kernel", "bpf", or NULL for whichever can serve */
	struct target_request target;
	const char *module_name, *sign_key, *sign_certificate;
	bool with_staprun, keep_directory, use_kbuild, ignore_cached_module;

	/* Running. */
	struct guest_options guest;
	string_vec remotes, settings;
	const char *cgroup; /* "/a/b", or "" for the root */
	const char *command, *output, *file_sizes, *format;
	unsigned target_pid, namespace_pid, buffer_megabytes, timeout;
	bool remote_prefix, bulk, flight_recorder, trace_self;
};

bool options_parse(struct diag *diag, int count, char **words, struct options *options);
void options_print_help(FILE *out);

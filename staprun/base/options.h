// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * staprun's command line. A server parses the same words as its client, and each side acts on the
 * options that concern it.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum action {
	ACTION_RUN,
	ACTION_LOAD, /* -L */
	ACTION_ATTACH, /* -A */
	ACTION_DELETE, /* -d */
	ACTION_SERVE,
	ACTION_HELP,
	ACTION_VERSION,
};

enum output_format {
	OUTPUT_TEXT,
	OUTPUT_JSON,
	OUTPUT_CTF,
	OUTPUT_PERFETTO,
	OUTPUT_FLAME_GRAPH
};

struct options {
	enum action action;
	const char *module; /* a path, or with -A and -d a name */
	char **assignments; /* name=value, ending in NULL */

	/* What happens on the target */
	const char *command;
	int target_pid;
	int namespace_pid;
	int buffer_megabytes;
	int flush_milliseconds;
	bool trace_self;
	int remote_id;
	const char *remote_uri;
	bool keeps_module; /* --no-unload */
	int table_link; /* --tables: a socket, or -1. A server puts its own in its place. */

	/* What happens where the output is written */
	const char *output;
	enum output_format format;
	uint64_t file_size_limit;
	unsigned file_count_limit;
	bool bulk;
	bool daemon;
	const char *prefix;
	bool verbose;
	bool quiet_warnings;
	bool colour;
	int stream_in, stream_out; /* -1 without --stream */
};

bool options_parse(struct options *options, int count, char **words);
void options_print_help(void);

static inline bool options_load_module(const struct options *options)
{
	return options->action == ACTION_RUN || options->action == ACTION_LOAD;
}

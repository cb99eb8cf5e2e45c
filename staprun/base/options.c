// SPDX-License-Identifier: GPL-2.0-or-later
/* Parses and checks staprun's command line. */
#include "staprun/base/options.h"

#include "staprun/base/bytes.h"
#include "staprun/base/report.h"
#include "tap/protocol.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
	OPT_BULK = 256,
	OPT_FORMAT,
	OPT_PREFIX,
	OPT_SERVE,
	OPT_NO_UNLOAD,
	OPT_STREAM,
	OPT_TABLES,
	OPT_TRACE_SELF
};

static const struct option long_options[] = {
	{ "bulk", no_argument, NULL, OPT_BULK },
	{ "format", required_argument, NULL, OPT_FORMAT },
	{ "help", no_argument, NULL, 'h' },
	{ "prefix", required_argument, NULL, OPT_PREFIX },
	{ "serve", no_argument, NULL, OPT_SERVE },
	{ "no-unload", no_argument, NULL, OPT_NO_UNLOAD },
	{ "stream", required_argument, NULL, OPT_STREAM },
	{ "tables", required_argument, NULL, OPT_TABLES },
	{ "trace-self", no_argument, NULL, OPT_TRACE_SELF },
	{ "version", no_argument, NULL, 'V' },
	{ 0 },
};

void options_print_help(void)
{
	fputs("Usage: staprun [OPTION]... MODULE.ko [GLOBAL=VALUE]...\n"
	      "       staprun -A [OPTION]... NAME\n"
	      "       staprun -d NAME\n"
	      "Run a module or a .bo file that tap compiled, and print its output.\n\n"
	      "  -c COMMAND      run COMMAND once the probes are armed; stop when it exits\n"
	      "  -x PID          set target()\n"
	      "  -N PID          use this process's namespaces for ns_pid() and its kin\n"
	      "  -o FILE         write to FILE, which may hold strftime(3) directives\n"
	      "  -S MB[,N]       start a new file every MB megabytes, and keep N files\n"
	      "  --format=NAME   text (the default), json, ctf, perfetto or flamegraph\n"
	      "  --bulk          write one file per CPU\n"
	      "  --prefix=TEXT   start every line with TEXT\n"
	      "  -b MB           buffer size for each CPU\n"
	      "  -T MS           longest delay before output is written\n"
	      "  -L              load the module, start its probes and detach\n"
	      "  -A              attach to a detached module\n"
	      "  -d              remove a detached module; '*' removes them all\n"
	      "  -D              run in the background and print the process ID (needs -o)\n"
	      "  -r N:URI        set remote_id() and remote_uri()\n"
	      "  --trace-self    let probes see staprun's own activity\n"
	      "  --serve         take a run from standard input and answer on standard output\n"
	      "  --no-unload     leave the finished module in a machine that is about to stop\n"
	      "  --stream=R,W    run through a server on file descriptors R and W\n"
	      "  --tables=FD     ask tap, on this socket, for the tables of user programs\n"
	      "  -C WHEN         colour messages: never, always or auto\n"
	      "  -v              say what is happening\n"
	      "  -w              suppress warnings\n"
	      "  -V, -h          print the version, or this help\n",
	      stdout);
}

/* Reads a decimal number within bounds and moves *text past it. */
static bool take_number(const char **text, long lowest, long highest, long *value)
{
	char *end;
	if (!isdigit((unsigned char)**text))
		return false;
	errno = 0;
	*value = strtol(*text, &end, 10);
	*text = end;
	return !errno && *value >= lowest && *value <= highest;
}

static bool take_char(const char **text, char wanted)
{
	return **text == wanted && ++*text;
}

static bool parse_number(int letter, const char *text, const char *what, long highest, int *result)
{
	const char *rest = text;
	long value;
	if (!take_number(&rest, 1, highest, &value) || *rest)
		return report_error("-%c needs %s from 1 to %ld, not '%s'", letter, what, highest,
				    text);
	*result = value;
	return true;
}

static bool parse_rotation(struct options *options, const char *text)
{
	const char *rest = text;
	long megabytes, files = 0;
	if (!take_number(&rest, 1, INT_MAX, &megabytes) ||
	    (take_char(&rest, ',') && !take_number(&rest, 1, 1 << 20, &files)) || *rest)
		return report_error("-S needs MEGABYTES or MEGABYTES,FILES, not '%s'", text);
	options->file_size_limit = (uint64_t)megabytes << 20;
	options->file_count_limit = files;
	return true;
}

static bool parse_stream(struct options *options, const char *text)
{
	const char *rest = text;
	long in, out;
	if (!take_number(&rest, 0, INT_MAX, &in) || !take_char(&rest, ',') ||
	    !take_number(&rest, 0, INT_MAX, &out) || *rest)
		return report_error("--stream needs READ_FD,WRITE_FD, not '%s'", text);
	options->stream_in = in;
	options->stream_out = out;
	return true;
}

static bool parse_tables(struct options *options, const char *text)
{
	const char *rest = text;
	long link;
	if (!take_number(&rest, 0, INT_MAX, &link) || *rest)
		return report_error("--tables needs a file descriptor, not '%s'", text);
	options->table_link = link;
	return true;
}

static bool parse_remote(struct options *options, const char *text)
{
	const char *rest = text;
	long id;
	if (!take_number(&rest, 0, INT_MAX, &id) || !take_char(&rest, ':'))
		return report_error("-r needs NUMBER:URI, not '%s'", text);
	options->remote_id = id;
	options->remote_uri = rest;
	return true;
}

static bool parse_format(struct options *options, const char *text)
{
	static const char *const names[] = { [OUTPUT_TEXT] = "text",
					     [OUTPUT_JSON] = "json",
					     [OUTPUT_CTF] = "ctf",
					     [OUTPUT_PERFETTO] = "perfetto",
					     [OUTPUT_FLAME_GRAPH] = "flamegraph" };
	for (size_t i = 0; i < ARRAY_LENGTH(names); i++) {
		if (!strcmp(text, names[i])) {
			options->format = i;
			return true;
		}
	}
	return report_error("unknown format '%s'; use text, json, ctf, perfetto or flamegraph",
			    text);
}

static bool parse_colour(struct options *options, const char *when)
{
	if (!strcmp(when, "auto"))
		options->colour = isatty(STDERR_FILENO) && !getenv("NO_COLOR");
	else if (!strcmp(when, "always") || !strcmp(when, "never"))
		options->colour = when[0] == 'a';
	else
		return report_error("-C needs never, always or auto, not '%s'", when);
	return true;
}

static bool set_action(struct options *options, enum action action)
{
	if (options->action != ACTION_RUN && options->action != action)
		return report_error("give only one of -L, -A, -d, -V, -h and --serve");
	options->action = action;
	return true;
}

static bool apply(struct options *options, int letter, const char *value, const char *word)
{
	switch (letter) {
	case 'A':
		return set_action(options, ACTION_ATTACH);
	case 'L':
		return set_action(options, ACTION_LOAD);
	case 'd':
		return set_action(options, ACTION_DELETE);
	case 'h':
		return set_action(options, ACTION_HELP);
	case 'V':
		return set_action(options, ACTION_VERSION);
	case OPT_NO_UNLOAD:
		return options->keeps_module = true;
	case OPT_SERVE:
		return set_action(options, ACTION_SERVE);
	case 'b':
		return parse_number(letter, value, "megabytes", TAP_MAX_BUFFER_MEGABYTES,
				    &options->buffer_megabytes);
	case 'N':
		return parse_number(letter, value, "a process ID", INT_MAX,
				    &options->namespace_pid);
	case 'T':
		return parse_number(letter, value, "milliseconds", 60000,
				    &options->flush_milliseconds);
	case 'x':
		return parse_number(letter, value, "a process ID", INT_MAX, &options->target_pid);
	case 'C':
		return parse_colour(options, value);
	case 'S':
		return parse_rotation(options, value);
	case 'r':
		return parse_remote(options, value);
	case OPT_FORMAT:
		return parse_format(options, value);
	case OPT_STREAM:
		return parse_stream(options, value);
	case OPT_TABLES:
		return parse_tables(options, value);
	case 'c':
		options->command = value;
		return true;
	case 'o':
		options->output = value;
		return true;
	case OPT_PREFIX:
		options->prefix = value;
		return true;
	case 'D':
		options->daemon = true;
		return true;
	case 'v':
		options->verbose = true;
		return true;
	case 'w':
		options->quiet_warnings = true;
		return true;
	case OPT_BULK:
		options->bulk = true;
		return true;
	case OPT_TRACE_SELF:
		options->trace_self = true;
		return true;
	case 'R': /* A module is renamed whenever its name is taken. */
	case 'u': /* uprobes are part of the kernel. */
		return true;
	case 'M':
		return report_error("-M (monitor mode) is not supported");
	case ':':
		return report_error("%s needs a value; see staprun --help", word);
	default:
		if (optopt > 0 && optopt < OPT_BULK)
			return report_error("unknown option -%c; see staprun --help", optopt);
		return report_error("unknown option %s; see staprun --help", word);
	}
}

static bool check_output(const struct options *options)
{
	bool has_lines = options->format == OUTPUT_TEXT || options->format == OUTPUT_JSON;
	if (options->daemon && !options->output)
		return report_error("-D runs in the background, so it needs -o FILE");
	if (options->file_size_limit && !options->output)
		return report_error("-S divides the output into files, so it needs -o FILE");
	if (options->format == OUTPUT_CTF && !options->output)
		return report_error("--format=ctf writes a directory; name it with -o DIR");
	if (options->format == OUTPUT_PERFETTO && !options->output && isatty(STDOUT_FILENO))
		return report_error(
			"--format=perfetto writes binary data; name a file with -o FILE");
	if (options->format == OUTPUT_FLAME_GRAPH && !options->output && isatty(STDOUT_FILENO))
		return report_error(
			"--format=flamegraph writes a picture; name a file with -o FILE.svg");
	if (!has_lines && (options->bulk || options->file_size_limit))
		return report_error("-S and bulk mode work only with the text and json formats");
	return true;
}

static bool check_combination(const struct options *options)
{
	bool loads = options_load_module(options);
	if (options->command && options->target_pid)
		return report_error("-c and -x both set target(); give only one");
	if (options->command && options->action != ACTION_RUN)
		return report_error("-c cannot be combined with -L, -A or -d");
	if (options->action == ACTION_LOAD && (options->output || options->daemon))
		return report_error(
			"-L leaves the output in the kernel; give -o to staprun -A, or use -D");
	if (!loads && (options->assignments[0] || options->target_pid || options->buffer_megabytes))
		return report_error("globals, -x and -b can be set only when a module is loaded");
	for (char **word = options->assignments; *word; word++)
		if (!strchr(*word, '='))
			return report_error("'%s' is not of the form GLOBAL=VALUE", *word);
	return check_output(options);
}

bool options_parse(struct options *options, int count, char **words)
{
	*options = (struct options){ .remote_id = -1,
				     .remote_uri = "",
				     .flush_milliseconds = 10,
				     .table_link = -1,
				     .stream_in = -1,
				     .stream_out = -1 };
	parse_colour(options, "auto");
	optind = 0;
	for (int letter; (letter = getopt_long(count, words, ":Ab:c:C:dDhLM:N:o:r:RS:T:uvVwx:",
					       long_options, NULL)) != -1;)
		if (!apply(options, letter, optarg, words[optind - 1]))
			return false;
	if (options->action >= ACTION_SERVE)
		return true;
	if (optind == count)
		return report_error("no module was named; see staprun --help");
	options->module = words[optind];
	options->assignments = words + optind + 1;
	return check_combination(options);
}

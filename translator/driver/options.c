// SPDX-License-Identifier: GPL-2.0-or-later
/* Reads the command line by the table of options, and checks that the options go together. */
#include <ctype.h>
#include <getopt.h>
#include <limits.h>
#include <stdlib.h>

#include "common/buffer.h"
#include "common/text.h"
#include "driver/option_table.h"

enum {
	FIRST_LONG_CODE = 256,
	HELP_COLUMN = 28
};

static bool value_is_optional(const struct option_row *row)
{
	return row->value && row->value[0] == '[';
}

static const char *row_spelling(struct arena *arena, const struct option_row *row)
{
	return row->letter ? arena_printf(arena, "-%c", row->letter)
			   : arena_printf(arena, "--%s", row->name);
}

void options_print_help(FILE *out)
{
	fputs("Usage: tap [OPTION]... FILE [ARGUMENT]...     FILE may be - for standard input\n"
	      "       tap [OPTION]... -e SCRIPT [ARGUMENT]...\n"
	      "       tap [OPTION]... -l POINT\n"
	      "       tap --example [NAME [--help]]          ready-made tools: a good place to start\n"
	      "Compile a SystemTap-language script to a kernel module or to BPF, and run it.\n",
	      out);
	for (const struct option_row *row = option_rows; row < option_rows + option_row_count;
	     row++) {
		if (row->kind == OPTION_HEADING)
			fprintf(out, "\n%s:\n", row->help);
		if (row->kind == OPTION_HEADING || row->kind == OPTION_REFUSED || !row->help)
			continue;
		int width = fprintf(out, "  ");

		if (row->letter)
			width += fprintf(out, "-%c%s", row->letter, row->name ? ", " : "");
		if (row->name)
			width += fprintf(out, "--%s", row->name);
		if (value_is_optional(row))
			width += fprintf(out, "[=%s", row->value + 1);
		else if (row->value)
			width += fprintf(out, "%c%s", row->name ? '=' : ' ', row->value);
		fprintf(out, "%*s %s\n", width < HELP_COLUMN ? HELP_COLUMN - width : 0, "",
			row->help);
	}
}

static bool set_number(struct diag *diag, const struct option_row *row, const char *text,
		       unsigned *field)
{
	char *end;
	unsigned long long number = strtoull(text, &end, 10);

	if (!isdigit((unsigned char)*text) || *end || number < 1 || number > INT_MAX)
		return diag_error(diag, NULL, "%s takes a positive whole number, not '%s'",
				  row_spelling(diag->arena, row), text);
	*field = number;
	return true;
}

static bool apply(struct diag *diag, const struct option_row *row, const char *value,
		  struct options *options)
{
	void *field = (char *)options + row->field;

	switch (row->kind) {
	case OPTION_FLAG:
		*(bool *)field = true;
		return true;
	case OPTION_TEXT:
		*(const char **)field = value;
		return true;
	case OPTION_LIST:
		VEC_PUSH(diag->arena, (string_vec *)field, value);
		return true;
	case OPTION_NUMBER:
		return set_number(diag, row, value, field);
	case OPTION_CUSTOM:
		return row->apply(diag, options, value);
	case OPTION_REFUSED:
		return diag_error(diag, NULL, "%s is not supported: %s",
				  row_spelling(diag->arena, row), row->help);
	default:
		return true;
	}
}

static int code_of(const struct option_row *row)
{
	return row->letter ? row->letter : FIRST_LONG_CODE + (int)(row - option_rows);
}

static bool report_unknown(struct diag *diag, const char *word)
{
	string_vec names = { 0 };

	if (optopt >= FIRST_LONG_CODE || (optopt && text_starts_with(word, "--")))
		return diag_error(diag, NULL, "%.*s takes no value", (int)strcspn(word, "="), word);
	if (optopt)
		return diag_error(
			diag, NULL,
			"unknown option -%c; see tap --help, and put -- before a script's arguments that start with -",
			optopt);
	for (size_t i = 0; i < option_row_count; i++) {
		if (option_rows[i].name)
			VEC_PUSH(diag->arena, &names,
				 arena_printf(diag->arena, "--%s", option_rows[i].name));
	}
	word = arena_strndup(diag->arena, word, strcspn(word, "="));
	diag_error(diag, NULL, "unknown option %s; see tap --help", word);
	diag_suggest(diag, word, &names);
	return false;
}

static bool read_words(struct diag *diag, int count, char **words, struct options *options)
{
	struct option *long_options = ARENA_ARRAY(diag->arena, struct option, option_row_count + 1),
		      *next = long_options;
	const struct option_row *end = option_rows + option_row_count, *row;
	struct buffer letters = { .arena = diag->arena };

	buffer_add_char(&letters, ':');
	for (row = option_rows; row < end; row++) {
		int takes = value_is_optional(row) ? optional_argument
			    : row->value	   ? required_argument
						   : no_argument;

		if (row->letter)
			buffer_printf(&letters, "%c%s", row->letter, row->value ? ":" : "");
		if (row->name)
			*next++ = (struct option){ row->name, takes, NULL, code_of(row) };
	}
	for (int code;
	     (code = getopt_long(count, words, letters.data, long_options, NULL)) != -1;) {
		if (code == ':')
			return diag_error(diag, NULL, "%s needs a value; see tap --help",
					  words[optind - 1]);
		for (row = option_rows; row < end && code_of(row) != code; row++)
			continue;
		if (row == end)
			return report_unknown(diag, words[optind - 1]);
		if (!apply(diag, row, optarg, options))
			return false;
	}
	for (int i = optind; i < count; i++)
		VEC_PUSH(diag->arena, &options->arguments, words[i]);
	return true;
}

/* The kernel hands over all the options of a `#!` line as one word, before the script's path. */
static string_vec split_interpreter_options(struct arena *arena, int count, char **words)
{
	string_vec split = { 0 };

	for (int i = 0; i < count; i++) {
		bool is_joined =
			i == 1 && count > 2 && words[1][0] == '-' && !strchr("ceE", words[1][1]) &&
			(strstr(words[1], " -") || (strlen(words[1]) > 2 && words[1][2] == ' '));
		string_vec pieces = is_joined ? text_split(arena, words[i], " \t")
					      : (string_vec){ (const char **)&words[i], 1, 1 };

		VEC_EACH(piece, &pieces)
			VEC_PUSH(arena, &split, *piece);
	}
	return split;
}

static bool is_identifier(const char *text, size_t length)
{
	for (size_t i = 0; i < length; i++) {
		if (!isalnum((unsigned char)text[i]) && text[i] != '_' && text[i] != '$')
			return false;
	}
	return length && !isdigit((unsigned char)text[0]);
}

/* A group may be named by its directory, or as /proc/PID/cgroup has it. */
static bool tidy_cgroup(struct diag *diag, struct options *options)
{
	static const char *const mounts[] = { "/sys/fs/cgroup/unified/", "/sys/fs/cgroup/", "0::" };
	const char *path = arena_printf(diag->arena, "%s/", options->cgroup);
	struct buffer tidy = { .arena = diag->arena };

	for (size_t i = 0; i < ARRAY_LENGTH(mounts); i++) {
		if (text_starts_with(path, mounts[i])) {
			path += strlen(mounts[i]);
			break;
		}
	}

	string_vec names = text_split(diag->arena, path, "/");

	if (!*options->cgroup || string_vec_contains(&names, ".") ||
	    string_vec_contains(&names, ".."))
		return diag_error(
			diag, NULL,
			"--cgroup takes a path such as /system.slice/nginx.service, not '%s'",
			options->cgroup);
	VEC_EACH(name, &names)
		buffer_printf(&tidy, "/%s", *name);
	options->cgroup = buffer_text(&tidy);
	return true;
}

static bool check_values(struct diag *diag, struct options *options)
{
	static const char *const formats[] = { "text", "json", "ctf", "perfetto", "flamegraph" };
	const string_vec known_formats = { (const char **)formats, ARRAY_LENGTH(formats), 0 };

	VEC_EACH(setting, &options->settings) {
		if (!strchr(*setting, '=') || !is_identifier(*setting, strcspn(*setting, "=")))
			return diag_error(diag, NULL, "-G takes NAME=VALUE, not '%s'", *setting);
	}
	VEC_EACH(define, &options->defines) {
		if (!is_identifier(*define, strcspn(*define, "=")) || strpbrk(*define, "\r\n"))
			return diag_error(diag, NULL,
					  "-D takes NAME or NAME=VALUE on one line, not '%s'",
					  *define);
	}
	if (options->last_pass > PASS_RUN)
		return diag_error(diag, NULL, "-p takes a pass from 1 to 5, not %u",
				  options->last_pass);
	if (options->format && !string_vec_contains(&known_formats, options->format))
		return diag_error(
			diag, NULL,
			"--format takes text, json, ctf, perfetto or flamegraph, not '%s'",
			options->format);
	if (options->compatible &&
	    (!isdigit((unsigned char)*options->compatible) ||
	     options->compatible[strspn(options->compatible, "0123456789.")]))
		return diag_error(diag, NULL, "--compatible takes a version such as 4.2, not '%s'",
				  options->compatible);
	if (options->command && !options->command[strspn(options->command, " \t\n")])
		return diag_error(diag, NULL, "-c needs a command");
	if (options->module_name && (text_ends_with(options->module_name, ".ko") ||
				     text_ends_with(options->module_name, ".bo")))
		options->module_name = arena_strndup(diag->arena, options->module_name,
						     strlen(options->module_name) - strlen(".ko"));
	return !options->cgroup || tidy_cgroup(diag, options);
}

static bool check_combination(struct diag *diag, const struct options *options)
{
	const struct guest_options *guest = &options->guest;

	if (options->command && options->target_pid)
		return diag_error(diag, NULL, "-c and -x both set target(); give only one");
	if (options->suppress_time_limits && !options->guru)
		return diag_error(
			diag, NULL,
			"--suppress-time-limits lets a script hang the machine, so it needs -g");
	if (guest->kernel && options->remotes.count)
		return diag_error(diag, NULL,
				  "--vm and --remote both choose the target; give only one");
	if (!guest->kernel &&
	    (guest->cpus || guest->memory_mib || guest->qemu_arguments || guest->packages.count))
		return diag_error(
			diag, NULL,
			"--vm-cpus, --vm-memory, --vm-package and --vm-qemu need --vm=KERNEL");
	if (options->flight_recorder && options->last_pass == PASS_RUN &&
	    (guest->kernel || (options->remotes.count && options->output)))
		return diag_error(
			diag, NULL,
			"-F cannot leave %s running, since it ends with tap; use -F alone with --remote, or run staprun on the target",
			guest->kernel ? "a guest" : "the connection that -o needs");
	if (options->runtime && text_equal(options->runtime, "bpf") &&
	    ((options->flight_recorder && !options->output) || options->sign_key))
		return diag_error(
			diag, NULL, "%s; leave it out, or use --runtime=kernel",
			options->sign_key
				? "--sign-key is for modules, and BPF needs no key"
				: "-F without -o needs a module, since BPF ends with staprun");
	if (options->with_staprun && (!options->module_name || options->last_pass < PASS_COMPILE))
		return diag_error(
			diag, NULL,
			"--with-staprun goes with a module that is kept; add -p4 -m NAME");
	if (options->language_server && options->remotes.count > 1)
		return diag_error(diag, NULL,
				  "--language-server answers for one target; give one --remote");
	if (!options->sign_key != !options->sign_certificate)
		return diag_error(diag, NULL, "signing needs both --sign-key and --sign-cert");
	return true;
}

static bool choose_script(struct diag *diag, struct options *options)
{
	int actions = options->doctor + options->clean_cache + options->dump_functions +
		      options->dump_aliases + options->dump_probe_types + !!options->list_points +
		      !!options->list_variables + !!options->script_text + !!options->explained +
		      options->language_server;

	if (actions > 1)
		return diag_error(
			diag, NULL,
			"give only one of -e, -l, -L, --explain, --language-server, --doctor, --clean-cache and the --dump options");
	if (actions || (options->is_example && !options->arguments.count))
		return true;
	if (!options->arguments.count)
		return diag_error(
			diag, NULL,
			"no script; name a file, or use -e 'probe begin { println(\"hello\"); exit() }'; tap --example lists ready-made tools");
	options->script_path = *options->arguments.items++;
	options->arguments.count--;
	options->arguments.capacity--;
	return true;
}

bool options_parse(struct diag *diag, int count, char **words, struct options *options)
{
	string_vec split = split_interpreter_options(diag->arena, count, words);

	*options = (struct options){ .last_pass = PASS_RUN, .colour = "auto" };
	if (!read_words(diag, (int)split.count, (char **)split.items, options))
		return false;
	if (!options->target.release_or_tree && !options->guest.kernel && !options->remotes.count)
		options->target.release_or_tree = getenv("SYSTEMTAP_RELEASE");
	return (options->help && !options->is_example) || options->version ||
	       (check_values(diag, options) && check_combination(diag, options) &&
		choose_script(diag, options));
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* tap: compiles a SystemTap-language script to a kernel module or to BPF, and runs it. */
#include "config.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/text.h"
#include "driver/driver.h"

/* Otherwise the first files that tap opens would take the place of a closed stream. */
static void open_standard_streams(void)
{
	for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
		if (fcntl(stream, F_GETFD) < 0 && open("/dev/null", O_RDWR) < 0)
			exit(EXIT_FAILURE);
	}
}

static bool wants_colour(const char *when)
{
	const char *terminal = getenv("TERM");

	if (!text_equal(when, "auto"))
		return text_equal(when, "always");
	return isatty(STDERR_FILENO) && !getenv("NO_COLOR") &&
	       !(terminal && text_equal(terminal, "dumb"));
}

static int serve(struct invocation *invocation)
{
	const struct options *options = &invocation->options;
	struct diag *diag = invocation->diag;

	diag->colour = wants_colour(options->colour);
	diag->hide_warnings = options->hide_warnings;
	diag->warnings_are_errors = options->warnings_are_errors;
	if (options->help && !options->is_example) {
		options_print_help(stdout);
		return EXIT_SUCCESS;
	}
	if (options->version) {
		/* Programs that wrap stap look for the words "version N.N". */
		puts("tap " PACKAGE_VERSION ", for the language of SystemTap " LANGUAGE_VERSION
		     " (language version " LANGUAGE_VERSION ")\nLicence: GPL-2.0-or-later");
		return EXIT_SUCCESS;
	}
	if (options->dump_probe_types) {
		string_vec forms = elaborate_probe_types(diag->arena);

		print_lines(&forms);
		return EXIT_SUCCESS;
	}
	if (!installation_find(diag, &invocation->installation))
		return EXIT_FAILURE;
	if (options->is_example &&
	    (options->help || !(options->script_path || options->script_text)))
		return example_describe(invocation) ? EXIT_SUCCESS : EXIT_FAILURE;
	if (!read_sources(invocation))
		return EXIT_FAILURE;
	invocation->cache = cache_open(diag);
	if (!invocation->cache)
		return EXIT_FAILURE;
	if (!options->clean_cache)
		return serve_targets(invocation);
	cache_trim(diag->arena, invocation->cache);
	return EXIT_SUCCESS;
}

int main(int count, char **words)
{
	struct diag diag = { .arena = arena_new(),
			     .stream = stderr,
			     .colour = wants_colour("auto") };
	struct invocation invocation = { .diag = &diag };
	int status = EXIT_FAILURE;

	open_standard_streams();
	if (options_parse(&diag, count, words, &invocation.options))
		status = serve(&invocation);
	if (fflush(stdout) != 0 || ferror(stdout)) {
		diag_error(&diag, NULL, "cannot write to standard output: %s", strerror(errno));
		status = EXIT_FAILURE;
	}
	arena_free(diag.arena);
	return status;
}

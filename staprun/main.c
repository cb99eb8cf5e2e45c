// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * staprun loads a module that tap compiled and writes its output. run.c drives the module and
 * presenter.c writes what it delivers; they meet here, or across a stream in serve.c and client.c.
 */
#include "staprun/base/report.h"
#include "staprun/client.h"
#include "staprun/process/daemon.h"
#include "staprun/process/signals.h"
#include "staprun/run.h"
#include "staprun/serve.h"
#include "tap/protocol.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static bool present(void *presenter, enum frame_type type, const void *data, size_t size)
{
	return presenter_accept(presenter, type, data, size);
}

static int run_and_present(const struct options *options, char **words, struct module *module)
{
	struct presenter presenter;
	int status;
	if (!presenter_open(&presenter, options))
		return 1;
	if (options->stream_in >= 0) {
		status = client_run(options, words, module, &presenter);
	} else {
		signals_hold();
		status = run_module(
			&(struct run_request){ options, module, NULL, present, &presenter });
	}
	return presenter_close(&presenter) ? status : 1;
}

/* Otherwise the channel could become standard output. */
static void fill_standard_descriptors(void)
{
	for (int fd = 0; fd < 3; fd++)
		if (fcntl(fd, F_GETFD) < 0)
			open("/dev/null", O_RDWR);
}

int main(int count, char **words)
{
	struct options options;
	struct module module = { 0 };
	fill_standard_descriptors();
	if (!options_parse(&options, count, words))
		return 1;
	reporting = (struct reporting){ .verbose = options.verbose,
					.quiet_warnings = options.quiet_warnings,
					.colour = options.colour,
					.prefix = options.prefix };
	/* The command of -c must not inherit it. */
	if (options.table_link >= 0 && fcntl(options.table_link, F_SETFD, FD_CLOEXEC))
		return !report_error("--tables names descriptor %d, which is not open",
				     options.table_link);
	switch (options.action) {
	case ACTION_HELP:
		options_print_help();
		return 0;
	case ACTION_VERSION:
		printf("staprun (tap), module protocol %d, stream protocol %d\n",
		       TAP_PROTOCOL_VERSION, STREAM_VERSION);
		return 0;
	case ACTION_SERVE:
		return serve();
	default:
		break;
	}

	bool loads = options_load_module(&options);
	int status = 1;
	if ((!loads || module_read(&module, options.module)) && (!options.daemon || daemon_start()))
		status = run_and_present(&options, words, loads ? &module : NULL);
	/* A script may have done its work in its begin probes, and so never have been armed. */
	if (status == 0)
		daemon_notify_systemd();
	module_free(&module);
	return status;
}

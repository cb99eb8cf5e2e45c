// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * in-guest: runs a shell command in a guest, in the current directory, with a static staprun on
 * its PATH. Tests use it for what one run of tap cannot show.
 */
#include <getopt.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/file.h"
#include "run/guest.h"

/* As with env(1), this status is the tool's own. */
enum {
	FAILED = 125
};

static const char usage[] =
	"Usage: in-guest [--cpus=N] [--memory=MIB] [--qemu=ARGUMENTS] [--tree=KERNEL-TREE]\n"
	"                [--share=DIRECTORY]... [--stdin] KERNEL COMMAND\n";

struct invocation {
	struct guest_options options;
	struct target_request request;
	string_vec shares;
	bool has_input;
	const char *command;
};

static bool parse_arguments(struct arena *arena, int count, char **arguments, struct invocation *to)
{
	static const struct option options[] = {
		{ "cpus", required_argument, NULL, 'c' },
		{ "memory", required_argument, NULL, 'm' },
		{ "qemu", required_argument, NULL, 'q' },
		{ "tree", required_argument, NULL, 't' },
		{ "share", required_argument, NULL, 's' },
		{ "stdin", no_argument, NULL, 'i' },
		{ 0 },
	};

	to->request.release_or_tree = getenv("KERNEL_TREE");
	for (int option; (option = getopt_long(count, arguments, "+", options, NULL)) != -1;) {
		if (option == 'c')
			to->options.cpus = strtoul(optarg, NULL, 10);
		else if (option == 'm')
			to->options.memory_mib = strtoul(optarg, NULL, 10);
		else if (option == 'q')
			to->options.qemu_arguments = optarg;
		else if (option == 't')
			to->request.release_or_tree = optarg;
		else if (option == 's')
			VEC_PUSH(arena, &to->shares, optarg);
		else if (option == 'i')
			to->has_input = true;
		else
			return false;
	}
	if (count - optind != 2)
		return false;
	to->options.kernel = arguments[optind];
	to->command = arguments[optind + 1];
	return true;
}

static void feed_input(const struct vm *vm)
{
	int port = vm->qemu.channels[QEMU_STREAM_PORT];
	char block[65536];
	ssize_t length;

	if (fork() != 0)
		return;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	while ((length = read(STDIN_FILENO, block, sizeof(block))) > 0 &&
	       file_write_descriptor(port, block, length))
		continue;
	/* Over USB, QEMU would drop what it has not passed on yet. */
	if (!vm->uses_usb)
		shutdown(port, SHUT_WR);
	_exit(0);
}

/* A port over USB has no end of file, so the guest is told how much will come. */
static const char *command_line(struct arena *arena, const struct vm *vm,
				const struct invocation *invocation)
{
	const char *command = shell_quote(arena, invocation->command);
	struct stat input;

	if (!invocation->has_input)
		return arena_printf(arena, "sh -c %s </dev/null", command);
	if (vm->uses_usb && fstat(STDIN_FILENO, &input) == 0 && S_ISREG(input.st_mode))
		return arena_printf(arena, "head -c %lld %s | sh -c %s", (long long)input.st_size,
				    vm_stream_redirection(vm), command);
	return arena_printf(arena, "sh -c %s %s", command, vm_stream_redirection(vm));
}

static int run(struct diag *diag, struct invocation *invocation)
{
	const struct installation installation = { .data = SOURCE_DIRECTORY,
						   .tap_prep =
							   SOURCE_DIRECTORY "/scripts/tap-prep" };
	const struct cache *cache = cache_open(diag);
	struct launcher *launcher =
		cache ? launcher_guest(diag, &installation, cache, &invocation->options,
				       &invocation->request)
		      : NULL;
	struct vm *vm = launcher ? guest_start(launcher, &invocation->shares) : NULL;

	if (!vm)
		return FAILED;
	if (invocation->has_input)
		feed_input(vm);
	vm->shell.output.copy_to = STDOUT_FILENO;
	vm_start_command(vm, command_line(diag->arena, vm, invocation));
	int status = shell_finish(&vm->shell);

	return vm_stop(vm) && status >= 0 ? status : FAILED;
}

int main(int count, char **arguments)
{
	struct diag diag = { .arena = arena_new(), .stream = stderr };
	struct invocation invocation = { 0 };
	int status = FAILED;

	if (parse_arguments(diag.arena, count, arguments, &invocation))
		status = run(&diag, &invocation);
	else
		fputs(usage, stderr);
	arena_free(diag.arena);
	return status;
}

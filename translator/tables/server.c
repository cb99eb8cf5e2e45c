// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Serves tables to a staprun, here or on a board. Each request gets a process of its own, so that
 * a damaged program costs only its own tables, and memory does not build up. The target's files
 * are reached through that staprun.
 */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/elf_identity.h"
#include "common/file.h"
#include "common/subprocess.h"
#include "common/table_link.h"
#include "common/text.h"
#include "target/sysroot.h"
#include "tables/tables.h"

enum {
	LINK = 3, /* the server's only descriptor beside the standard ones */
	LONGEST_SECONDS = 600,
};

/* The identity goes into the name of a file. */
static bool parse_identity(const char *text, struct elf_identity *identity, int *length)
{
	return sscanf(text, "%71[0-9a-z] %" SCNu64 "%n", identity->build, &identity->size,
		      length) == 2;
}

static bool identify(struct arena *arena, UNUSED struct machine *machine, const char *path,
		     struct machine_file *file)
{
	struct buffer answer = { .arena = arena };
	struct elf_identity identity;
	int length;

	if (!link_send(LINK, LINK_IDENTIFY, path, strlen(path)) ||
	    link_receive(LINK, &answer) != LINK_IDENTITY ||
	    !parse_identity(answer.data, &identity, &length))
		return false;
	*file = (struct machine_file){
		path,
		arena_printf(arena, "%s%s",
			     text_starts_with(identity.build, LINK_STAMP) ? MACHINE_OTHER_KEY : "",
			     elf_identity_key(arena, &identity))
	};
	return true;
}

static bool fetch(UNUSED struct machine *machine, const char *path, const char *destination)
{
	int copy = open(destination, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
	enum link_message type = LINK_BROKEN;
	struct buffer piece = { 0 };
	bool is_whole = copy >= 0 && link_send(LINK, LINK_FETCH, path, strlen(path));

	/* Whatever happens to the copy, the conversation must stay in step. */
	for (bool is_asked = is_whole;
	     is_asked && (type = link_receive(LINK, &piece)) == LINK_DATA && piece.length;)
		is_whole &= file_write_descriptor(copy, piece.data, piece.length);
	buffer_free(&piece);
	return copy >= 0 && close(copy) == 0 && is_whole && type == LINK_DATA;
}

/* The same build may well be here, and with more symbols than the target's copy has. */
static const char *local_copy(const struct target *target, const char *path,
			      const struct elf_identity *wanted)
{
	const char *candidates[] = { sysroot_resolve(target->arena, target->sysroot, path), path };
	struct elf_identity found;

	for (size_t i = 0; i < ARRAY_LENGTH(candidates); i++)
		if (elf_identify_path(candidates[i], &found) &&
		    strcmp(found.build, wanted->build) == 0 && found.size >= wanted->size)
			return candidates[i];
	/* Tables count in 32 bits. */
	return wanted->size > UINT32_MAX
		       ? NULL
		       : target_keyed_file(target, "", elf_identity_key(target->arena, wanted));
}

/* False if nothing was sent. */
static bool answer(const struct target *original, const char *request)
{
	struct diag quiet = { .arena = arena_new() };
	struct machine machine = { .name = original->machine->name,
				   .is_local = original->machine->is_local,
				   .fetch = fetch,
				   .identify = identify };
	struct target target = *original;
	struct elf_identity wanted;
	unsigned version, kinds;
	int start, length;
	bool is_sent = false;

	target.arena = quiet.arena;
	target.machine = &machine;
	if (sscanf(request, "%u %u %n", &version, &kinds, &start) == 2 &&
	    version == TABLE_LINK_VERSION && parse_identity(request + start, &wanted, &length) &&
	    request[start + length] == ' ') {
		const char *path = request + start + length + 1;
		const char *local = local_copy(&target, path, &wanted);
		struct image *program =
			local ? debuginfo_program_from(debuginfo_new(&quiet, &target, true), &quiet,
						       path, local)
			      : NULL;

		if (program) {
			struct buffer tables = tables_get(&quiet, &target, program, kinds);

			alarm(0);
			is_sent = link_send(LINK, LINK_TABLES, tables.data, tables.length);
		}
	}
	arena_free(quiet.arena);
	return is_sent;
}

/* It holds nothing of tap's, since with -F it outlives tap, and it must not keep a pipe open. */
static void stand_alone(int link)
{
	sigset_t none;

	dup2(link, LINK);
	closefrom(LINK + 1);
	for (int standard = STDIN_FILENO; standard < LINK; standard++) {
		close(standard);
		open("/dev/null", O_RDWR);
	}
	setsid();
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	signal(SIGPIPE, SIG_IGN);
	/* A program that has just started is waiting, and the network would be too slow for it. */
	unsetenv("DEBUGINFOD_URLS");
}

static _Noreturn void serve(const struct target *target, int link)
{
	struct buffer request = { 0 };

	stand_alone(link);
	while (link_receive(LINK, &request) == LINK_WANT) {
		pid_t worker = fork();

		if (worker == 0) {
			prctl(PR_SET_PDEATHSIG, SIGKILL);
			alarm(LONGEST_SECONDS);
			_exit(!answer(target, request.data));
		}
		if (worker < 0 || subprocess_wait(worker) != 0)
			link_send(LINK, LINK_TABLES, NULL, 0);
	}
	_exit(0);
}

bool tables_serve(struct diag *diag, const struct target *target, struct table_server *server)
{
	int ends[2];

	fflush(NULL);
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0) {
		*server = (struct table_server){ fork(), ends[0] };
		if (server->process == 0)
			serve(target, ends[1]);
		close(ends[1]);
		if (server->process > 0)
			return true;
		close(ends[0]);
	}
	return diag_error(diag, NULL, "cannot start the process that serves tables: %s",
			  strerror(errno));
}

void tables_stop(const struct table_server *server)
{
	kill(server->process, SIGKILL);
	subprocess_wait(server->process);
}

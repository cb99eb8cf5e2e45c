// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The launcher for --remote. One ssh session holds a shell on the board, which answers questions,
 * sends files, stores staprun and at last becomes it. The board needs nothing else, the user
 * authenticates once, and when the session ends so does the run.
 */
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/build_id.h"
#include "common/elf_identity.h"
#include "common/file.h"
#include "common/text.h"
#include "run/launcher.h"
#include "run/loader.h"
#include "run/shell.h"
#include "run/signals.h"

enum {
	PARTING_MS = 5000
};

struct board {
	struct launcher launcher;
	pid_t ssh;
	struct shell shell;
};

/*
 * Finds a place for staprun that is writable, executable and root's alone, and leaves it in $d.
 * What is in memory comes first: a board's root may be read-only, and its flash wears out.
 */
static const char find_directory[] =
	"d=; for p in /run /tmp /dev/shm /var/tmp \"$HOME\"; do p=$p/.tap-staprun; "
	"mkdir -m 700 \"$p\"; [ ! -h \"$p\" ] && [ -O \"$p\" ] && "
	"echo '#!/bin/sh' >\"$p/try$$\" && chmod 700 \"$p/try$$\" && \"$p/try$$\" && d=$p; "
	"[ ! -h \"$p\" ] && [ -O \"$p\" ] && rm -f \"$p/try$$\"; [ -z \"$d\" ] || break; "
	"done; [ -n \"$d\" ]";

static bool report_loss(const struct board *board)
{
	return diag_error(board->launcher.diag, NULL, "lost the connection to %s",
			  board->launcher.machine.name);
}

/* Reports why a step failed, with the last line that the board printed. */
static bool report(const struct board *board, int status, const char *problem)
{
	struct diag *diag = board->launcher.diag;
	string_vec lines = text_split(diag->arena, buffer_text(&board->shell.output.reply), "\n");

	if (status == SHELL_LOST)
		return report_loss(board);
	return diag_error(diag, NULL, "%s on %s%s%s", problem, board->launcher.machine.name,
			  lines.count ? ": " : "", lines.count ? lines.items[lines.count - 1] : "");
}

static bool start_ssh(struct board *board, const char *destination)
{
	struct diag *diag = board->launcher.diag;
	struct subprocess ssh = { .dies_with_parent = true };
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
		return diag_error(diag, NULL, "cannot create a socket: %s", strerror(errno));
	ssh.input = ssh.output = ends[1];
	subprocess_add(diag->arena, &ssh, "ssh", "-T", "-x", "-o", "ServerAliveInterval=20", "--",
		       destination, "exec sh", NULL);
	diag_verbose(diag, 2, "running %s", subprocess_describe(diag->arena, &ssh));
	/* Ctrl-C must leave the connection standing, for the `end` probes' output. */
	board->ssh = stop_signals_start_immune(diag->arena, &ssh);
	close(ends[1]);
	shell_open(&board->shell, diag->arena, ends[0]);
	if (board->ssh < 0)
		return diag_error(diag, NULL,
				  "--remote needs ssh; install the package openssh-client");
	/* This reply takes whatever the login scripts print. */
	if (shell_run(&board->shell, "PATH=$PATH:/usr/sbin:/sbin") == 0)
		return true;
	diag_error(diag, NULL, "cannot log in to %s", destination);
	diag_note(diag, NULL, "check that this works: ssh %s true", destination);
	return false;
}

static bool become_root(struct board *board)
{
	struct diag *diag = board->launcher.diag;
	struct shell *shell = &board->shell;

	if (shell_run(shell, "[ \"$(id -u)\" = 0 ]") == 0)
		return true;
	int status = shell_run(shell, "sudo -n sh -c :");

	if (status != 0) {
		report(board, status, "cannot become root through sudo");
		diag_note(diag, NULL,
			  "log in as root, or let this user run sudo without a password");
		return false;
	}
	const char *command = arena_printf(diag->arena, "%s; exec sh", shell_mark(shell));

	shell_start(shell, "exec sudo -n sh -c %s", shell_quote(diag->arena, command));
	return shell_finish(shell) == 0 || report_loss(board);
}

static bool identify(struct board *board, struct target_request *request)
{
	struct diag *diag = board->launcher.diag;
	struct machine *machine = &board->launcher.machine;
	const struct buffer *reply = &board->shell.output.reply;
	int status = shell_run(&board->shell, "uname -m && uname -r");
	string_vec answers = text_split(diag->arena, buffer_text(reply), "\n");

	if (status != 0 || answers.count != 2 || strchr(answers.items[1], '/'))
		return report(board, status, "cannot run uname");
	const struct arch *arch = arch_find(answers.items[0]);

	if (!arch)
		return diag_error(diag, NULL, "%s is a %s machine, which tap does not support",
				  machine->name, answers.items[0]);
	if (request->arch && arch_find(request->arch) != arch)
		return diag_error(diag, NULL, "%s is %s, not %s; leave out -a", machine->name,
				  arch->name, request->arch);
	request->arch = arch->name;
	machine->release = answers.items[1];
	if (!request->release_or_tree)
		request->release_or_tree = machine->release;
	if (shell_run(&board->shell, "cat /sys/kernel/notes") == 0)
		machine->build_id = build_id_in_notes(diag->arena, arch->is_big_endian, reply->data,
						      reply->length);
	return true;
}

static bool enter_directory(struct board *board)
{
	const char *directory = getenv("TAP_REMOTE_DIR");
	int status = 0;

	if (directory && *directory)
		status = shell_run(&board->shell, "cd %s",
				   shell_quote(board->launcher.diag->arena, directory));
	return status == 0 || report(board, status, "cannot enter $TAP_REMOTE_DIR");
}

/*
 * The data follows only once the shell has read the command, and nothing follows the data, so no
 * reader takes what is meant for another. The smallest busybox has no `head -c`.
 */
static bool send_loader(struct board *board, const char *loader)
{
	struct diag *diag = board->launcher.diag;
	struct shell *shell = &board->shell;
	size_t length;
	const void *contents = file_map(diag->arena, loader, &length);

	if (!contents)
		return diag_error(diag, NULL, "cannot read %s: %s", loader, strerror(errno));
	diag_verbose(diag, 1, "sending staprun to %s", board->launcher.machine.name);
	shell_start(
		shell,
		"mkdir -p \"$d\"; %s; "
		"if head -c 1 </dev/zero >/dev/null 2>&1; then head -c %zu; "
		"else dd bs=1 count=%zu 2>/dev/null; fi | "
		"{ cat 2>&1 >\"$d/$$\" || ! cat >/dev/null; } && [ $(wc -c <\"$d/$$\") = %zu ] && "
		"chmod 700 \"$d/$$\" && \"$d/$$\" -V 2>&1 && mv \"$d/$$\" \"$d/staprun\" || "
		"! rm -f \"$d/$$\"; %s",
		shell_mark(shell), length, length, length, shell_mark(shell));
	if (shell_finish(shell) == SHELL_LOST || !shell_send(shell, contents, length))
		return report_loss(board);
	int status = shell_finish(shell);

	return status == 0 || report(board, status, "cannot store and run staprun");
}

static bool install_loader(struct board *board, const char *loader)
{
	struct diag *diag = board->launcher.diag;
	int status = shell_run(&board->shell, "%s", find_directory);

	if (status != 0) {
		report(board, status, "there is no place to run staprun from");
		diag_note(diag, NULL, "mount a tmpfs without noexec on its /run or /tmp");
		return false;
	}
	return shell_run(&board->shell, "d=$d/%s; [ -x \"$d/staprun\" ]",
			 path_base(path_directory(diag->arena, loader))) == 0 ||
	       send_loader(board, loader);
}

static int serve(struct launcher *launcher, const struct target *target)
{
	struct board *board = (struct board *)launcher;
	struct shell *shell = &board->shell;
	const char *loader = loader_for_target(launcher->diag, target);

	if (!loader || !install_loader(board, loader))
		return -1;
	shell->output.reads_no_further = true;
	shell_start(shell, "%s; exec \"$d/staprun\" --serve", shell_mark(shell));
	if (shell_finish(shell) != SHELL_LOST)
		return shell->output.socket;
	report_loss(board);
	return -1;
}

static bool fetch(struct machine *machine, const char *path, const char *destination)
{
	struct board *board = (struct board *)machine;

	if (!shell_fetch(&board->shell, path, destination))
		return false;
	diag_verbose(board->launcher.diag, 1, "fetched %s from %s, %zu bytes", path, machine->name,
		     board->shell.output.reply.length);
	return true;
}

/* The last reply, without the newline at its end. */
static const char *reply_line(struct arena *arena, const struct board *board)
{
	const struct buffer *reply = &board->shell.output.reply;

	return arena_strndup(arena, buffer_text(reply), reply->length - (reply->length > 0));
}

static const char *read_link(struct arena *arena, struct machine *machine, const char *path)
{
	struct board *board = (struct board *)machine;

	return shell_run(&board->shell, "readlink %s", shell_quote(arena, path)) == 0
		       ? reply_line(arena, board)
		       : NULL;
}

/* Linkers put the build-id in a file's first page. Without one, the board sums the whole file. */
static const char *key_of(struct arena *arena, struct board *board, const char *word, uint64_t size)
{
	const struct buffer *reply = &board->shell.output.reply;
	int head = memfd_create("head", MFD_CLOEXEC);
	struct elf_identity identity;
	bool is_noted = shell_run(&board->shell, "dd bs=4096 count=1 <%s 2>/dev/null", word) == 0 &&
			file_write_descriptor(head, reply->data, reply->length) &&
			elf_identify(head, &identity) && elf_identity_is_noted(&identity);

	close(head);
	identity.size = size;
	if (is_noted)
		return elf_identity_key(arena, &identity);
	if (shell_run(&board->shell, "md5sum <%s", word) != 0 ||
	    strspn(buffer_text(reply), "0123456789abcdef") != 32)
		return NULL;
	return arena_printf(arena, MACHINE_OTHER_KEY "%.32s", reply->data);
}

/* A path through /proc may lead into a container, which `readlink -f` would lose. */
static bool identify_file(struct arena *arena, struct machine *machine, const char *path,
			  struct machine_file *file)
{
	struct board *board = (struct board *)machine;
	const char *word = shell_quote(arena, path[0] == '/' ? path : path_join(arena, ".", path));
	char *rest;

	if (shell_run(
		    &board->shell,
		    "[ -f %s ] && set -- $(ls -lLn %s) && echo \"$5\" && { %s readlink -f %s || echo; }",
		    word, word, text_starts_with(path, "/proc/") ? "false &&" : "", word) != 0)
		return false;

	uint64_t size = strtoull(reply_line(arena, board), &rest, 10);

	file->real_path = text_starts_with(rest, "\n/") ? rest + 1 : path;
	/* The files of /proc itself have no size. */
	file->key = size ? key_of(arena, board, word, size) : NULL;
	return true;
}

/* Also in a fleet, where other processes hold the socket, the board must see the end of it. */
static bool finish(struct launcher *launcher)
{
	shutdown(((struct board *)launcher)->shell.output.socket, SHUT_RDWR);
	return true;
}

/* ssh leaves once the board's side has, having passed on its last messages. */
static void disconnect(struct launcher *launcher)
{
	struct board *board = (struct board *)launcher;

	if (board->ssh > 0) {
		finish(launcher);
		close(board->shell.output.socket);
		for (int i = 0; i < PARTING_MS && !child_has_exited(board->ssh); i++)
			usleep(1000);
		kill(board->ssh, SIGKILL);
		subprocess_wait(board->ssh);
	}
	board->ssh = 0;
}

struct launcher *launcher_remote(struct diag *diag, const struct installation *installation,
				 const struct cache *cache, const char *url,
				 struct target_request *request)
{
	static const struct launcher_hooks hooks = { .serve = serve,
						     .finish = finish,
						     .close = disconnect };
	struct board *board = ARENA_NEW(diag->arena, struct board);

	if (!*url || (strstr(url, "://") && !text_starts_with(url, "ssh://"))) {
		diag_error(diag, NULL,
			   "--remote takes [user@]host or ssh://[user@]host[:port], not '%s'", url);
		return NULL;
	}
	board->launcher = (struct launcher){
		.machine = { .name = url,
			     .fetch = fetch,
			     .identify = identify_file,
			     .read_link = read_link },
		.hooks = &hooks,
		.diag = diag,
		.installation = installation,
		.cache = cache,
	};
	if (!start_ssh(board, url) || !become_root(board) || !identify(board, request) ||
	    !enter_directory(board)) {
		disconnect(&board->launcher);
		return NULL;
	}
	request->machine = &board->launcher.machine;
	return &board->launcher;
}

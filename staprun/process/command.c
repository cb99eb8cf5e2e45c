// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Starts and ends commands. The command of -c is forked before the module is loaded, so its process
 * ID is known to `begin` probes, and the first thing that probes see of it is its exec.
 */
#include "staprun/process/command.h"

#include "common/shell_words.h"
#include "staprun/base/bytes.h"
#include "staprun/base/report.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static bool is_executable(const char *path)
{
	struct stat status;
	if (stat(path, &status))
		return false;
	errno = EISDIR;
	return !S_ISDIR(status.st_mode) && !access(path, X_OK);
}

/* Searching now keeps failed attempts at exec out of the trace. */
static bool find_in_path(const char *name, struct buffer *found)
{
	const char *path = getenv("PATH") ?: "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin";
	for (;; path++) {
		int length = strcspn(path, ":");
		found->length = 0;
		buffer_printf(found, "%.*s%s%s", length, path, length ? "/" : "", name);
		if (is_executable(buffer_text(found)))
			return true;
		path += length;
		if (!*path)
			return false;
	}
}

static char **words_for_shell(struct arena *arena, const char *text)
{
	const char *words[] = { "/bin/sh", "-c", text, NULL };

	return arena_copy(arena, words, sizeof words);
}

char **command_words(struct arena *arena, const char *text)
{
	command_vec commands = { 0 };

	if (!shell_words_split(arena, text, ";#~{}!", &commands) || !commands.count ||
	    strchr(commands.items->items[0], '='))
		return words_for_shell(arena, text);
	VEC_PUSH(arena, commands.items, NULL);
	return (char **)commands.items->items;
}

static char **resolve(struct arena *arena, const char *text, struct buffer *program)
{
	char **words = command_words(arena, text);
	if (!strchr(words[0], '/')) {
		if (find_in_path(words[0], program))
			return words;
		/* It may be one of the shell's own commands. */
		words = words_for_shell(arena, text);
	}
	program->length = 0;
	buffer_add_text(program, words[0]);
	if (is_executable(buffer_text(program)))
		return words;
	report_error("cannot run the command '%s': %s", words[0], strerror(errno));
	return NULL;
}

static _Noreturn void become_command(const char *text, const char *program, char **words, int gate,
				     const int *stdio)
{
	sigset_t none;
	char go;
	if (stdio) {
		setsid();
		for (int fd = 0; fd < 3; fd++)
			dup2(stdio[fd], fd);
		signal(SIGINT, SIG_DFL);
	}
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	if (read(gate, &go, 1) != 1)
		_exit(127);
	execv(program, words);
	if (errno == ENOEXEC)
		execl("/bin/sh", "sh", "-c", text, (char *)NULL);
	dprintf(STDERR_FILENO, "ERROR: cannot run %s: %s\n", program, strerror(errno));
	_exit(127);
}

static bool is_running(pid_t pid)
{
	struct buffer status = { 0 };
	char path[32];
	snprintf(path, sizeof path, "/proc/%d/stat", (int)pid);
	bool running = bytes_read_file(&status, path) &&
		       (strstr(buffer_text(&status), ") R ") || strstr(status.data, ") D "));
	buffer_free(&status);
	return running;
}

/* Once the child sleeps at its gate, none of its preparations can reach the trace. */
static void wait_until_asleep(pid_t pid)
{
	for (int tries = 0; tries < 500 && is_running(pid); tries++)
		usleep(1000);
}

bool command_prepare(struct command *command, const char *text, const int *stdio)
{
	struct buffer program = { 0 };
	struct arena *arena = arena_new();
	char **words = resolve(arena, text, &program);
	int gate[2];
	pid_t pid = -1;
	if (words && !pipe2(gate, O_CLOEXEC) && (pid = fork()) == 0) {
		close(gate[1]);
		become_command(text, program.data, words, gate[0], stdio);
	}
	if (pid > 0) {
		close(gate[0]);
		*command = (struct command){ .pid = pid, .gate = gate[1], .own_group = stdio };
		wait_until_asleep(pid);
	} else if (words) {
		report_error("cannot start the command: %s", strerror(errno));
	}
	arena_free(arena);
	buffer_free(&program);
	return pid > 0;
}

void command_release(struct command *command)
{
	write_all(command->gate, "", 1);
	close(command->gate);
	command->gate = -1;
}

void command_signal(const struct command *command, int signal)
{
	pid_t pid = command->pid;
	if (pid > 0)
		kill(command->own_group ? -pid : pid, signal);
}

void command_end(struct command *command)
{
	enum {
		GRACE_MILLISECONDS = 1000,
		STEP_MILLISECONDS = 2
	};
	if (!command->pid)
		return;
	command_signal(command, command->gate < 0 ? SIGTERM : SIGKILL);
	for (int waited = 0; !waitpid(command->pid, NULL, WNOHANG); waited += STEP_MILLISECONDS) {
		if (waited == GRACE_MILLISECONDS)
			command_signal(command, SIGKILL);
		else if (waited == 5 * GRACE_MILLISECONDS)
			break; /* It is stuck in the kernel, and will die when it comes out. */
		usleep(STEP_MILLISECONDS * 1000);
	}
	command->pid = 0;
}

bool command_succeeded(int status)
{
	if (WIFSIGNALED(status))
		report_warning("Child process exited with signal %d (%s)", WTERMSIG(status),
			       strsignal(WTERMSIG(status)));
	else if (WEXITSTATUS(status))
		report_warning("Child process exited with status %d", WEXITSTATUS(status));
	return status == 0;
}

pid_t command_spawn(const char *text, const int *stdio)
{
	char *words[] = { "/bin/sh", "-c", (char *)text, NULL };
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t none;
	pid_t pid;

	sigemptyset(&none);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &none);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
	posix_spawn_file_actions_init(&actions);
	if (stdio) {
		posix_spawn_file_actions_adddup2(&actions, stdio[1], STDOUT_FILENO);
		posix_spawn_file_actions_adddup2(&actions, stdio[2], STDERR_FILENO);
		posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
	}
	int error = posix_spawn(&pid, words[0], &actions, &attributes, words, environ);
	if (error)
		report_warning("system(\"%s\") could not start: %s", text, strerror(error));
	posix_spawn_file_actions_destroy(&actions);
	posix_spawnattr_destroy(&attributes);
	return error ? -1 : pid;
}

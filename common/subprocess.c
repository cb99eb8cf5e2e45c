// SPDX-License-Identifier: GPL-2.0-or-later
/* Starting programs. vfork() keeps the cost independent of how much debuginfo is mapped. */
#include "common/subprocess.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/file.h"

void subprocess_add(struct arena *arena, struct subprocess *process, ...)
{
	va_list arguments;

	va_start(arguments, process);
	for (const char *argument; (argument = va_arg(arguments, const char *));)
		VEC_PUSH(arena, &process->arguments, argument);
	va_end(arguments);
}

static bool is_overridden(const char *setting, const string_vec *changes)
{
	size_t length = strcspn(setting, "=");

	VEC_EACH(change, changes) {
		if (strcspn(*change, "=") == length && strncmp(*change, setting, length) == 0)
			return true;
	}
	return false;
}

static char **child_environment(struct arena *arena, const string_vec *changes)
{
	string_vec settings = { 0 };

	for (char **setting = environ; *setting; setting++) {
		if (!is_overridden(*setting, changes))
			VEC_PUSH(arena, &settings, *setting);
	}
	VEC_EACH(change, changes) {
		if (strchr(*change, '='))
			VEC_PUSH(arena, &settings, *change);
	}
	VEC_PUSH(arena, &settings, NULL);
	return (char **)settings.items;
}

static bool redirect(int from, int to)
{
	if (from == SUBPROCESS_NULL)
		from = open("/dev/null", O_RDWR | O_CLOEXEC);
	return from == 0 || dup2(from, to) >= 0;
}

/* Runs between vfork() and exec, so it makes system calls and nothing else. */
static void __attribute__((noreturn, noinline))
become(const struct subprocess *process, char **arguments, char **environment, volatile int *cause)
{
	sigset_t none;

	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	signal(SIGPIPE, SIG_DFL);
	if (process->own_process_group)
		setpgid(0, 0);
	if (process->dies_with_parent)
		prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (redirect(process->input, STDIN_FILENO) && redirect(process->output, STDOUT_FILENO) &&
	    redirect(process->errors, STDERR_FILENO) &&
	    (!process->directory || chdir(process->directory) == 0))
		execvpe(arguments[0], arguments, environment);
	*cause = errno;
	_exit(127);
}

pid_t subprocess_start(struct arena *arena, const struct subprocess *process)
{
	size_t count = process->arguments.count;
	char **arguments = ARENA_ARRAY(arena, char *, count + 1);
	char **environment = child_environment(arena, &process->environment);
	volatile int cause = 0;

	memcpy(arguments, process->arguments.items, count * sizeof(*arguments));
	pid_t child = vfork();

	if (child == 0)
		become(process, arguments, environment, &cause);
	if (child > 0 && cause) {
		subprocess_wait(child);
		errno = cause;
		return -1;
	}
	return child;
}

int subprocess_wait(pid_t child)
{
	int status;

	while (waitpid(child, &status, 0) < 0) {
		if (errno != EINTR)
			return -1;
	}
	return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

int subprocess_run(struct arena *arena, const struct subprocess *process)
{
	pid_t child = subprocess_start(arena, process);

	return child < 0 ? -1 : subprocess_wait(child);
}

int subprocess_capture(struct arena *arena, const struct subprocess *process, struct buffer *output)
{
	struct subprocess piped = *process;
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) != 0)
		return -1;
	piped.output = ends[1];
	if (!piped.errors)
		piped.errors = ends[1];
	pid_t child = subprocess_start(arena, &piped);
	int cause = errno;
	size_t length;

	close(ends[1]);
	const char *text = file_read_descriptor(arena, ends[0], &length);

	close(ends[0]);
	if (text)
		buffer_add(output, text, length);
	errno = cause;
	return child < 0 ? -1 : subprocess_wait(child);
}

const char *subprocess_describe(struct arena *arena, const struct subprocess *process)
{
	struct buffer line = { .arena = arena };

	VEC_EACH(argument, &process->arguments) {
		if (line.length)
			buffer_add_char(&line, ' ');
		if (**argument && !strpbrk(*argument, " \t\n\"'\\$`*?[]{}()<>|&;#~"))
			buffer_add_text(&line, *argument);
		else
			buffer_add_shell_word(&line, *argument);
	}
	return buffer_text(&line);
}

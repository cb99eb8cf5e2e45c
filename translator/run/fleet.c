// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Several runs side by side. Each has a process of its own, so that a slow or failing board holds
 * up no other, and their output is merged by whole lines.
 */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "common/file.h"
#include "run/launcher.h"
#include "run/signals.h"

/* A line longer than this is passed on in pieces. */
enum {
	LONGEST_LINE = 1 << 20
};

struct member {
	struct launch launch;
	struct buffer line; /* the part of it that has arrived */
};

struct fleet {
	struct diag *diag;
	size_t count;
	struct member *members;
	pid_t *processes;
	struct pollfd *outputs; /* followed by the signals' descriptor */
	struct buffer merged;
	int destination;
	int write_error;
};

static void __attribute__((noreturn)) run_member(struct fleet *fleet, size_t index, int output)
{
	sigset_t none;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	for (size_t i = 0; i <= index; i++)
		close(fleet->outputs[i].fd);
	dup2(output, STDOUT_FILENO);
	dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
	int status = launch_one(fleet->diag, &fleet->members[index].launch);

	fflush(NULL);
	_exit(status);
}

static void start_member(struct fleet *fleet, size_t index)
{
	int ends[2] = { -1, -1 };
	bool has_pipe = pipe2(ends, O_CLOEXEC) == 0;

	fleet->outputs[index] = (struct pollfd){ .fd = ends[0], .events = POLLIN };
	fleet->processes[index] = has_pipe ? fork() : -1;
	if (fleet->processes[index] == 0)
		run_member(fleet, index, ends[1]);
	if (fleet->processes[index] < 0)
		diag_error(fleet->diag, NULL, "cannot start the run on %s: %s",
			   fleet->members[index].launch.launcher->machine.name, strerror(errno));
	close(ends[1]);
}

static void end_line(struct fleet *fleet, struct member *member)
{
	buffer_add(&fleet->merged, buffer_text(&member->line), member->line.length);
	buffer_add_char(&fleet->merged, '\n');
	buffer_truncate(&member->line, 0);
}

/* False when the member's output has ended. */
static bool merge_output(struct fleet *fleet, size_t index)
{
	struct member *member = &fleet->members[index];
	char block[65536];
	ssize_t length = read(fleet->outputs[index].fd, block, sizeof(block));

	for (ssize_t i = 0; i < length; i++) {
		if (block[i] != '\n')
			buffer_add_char(&member->line, block[i]);
		if (block[i] == '\n' || member->line.length == LONGEST_LINE)
			end_line(fleet, member);
	}
	if (length <= 0 && member->line.length)
		end_line(fleet, member);
	if (!file_write_descriptor(fleet->destination, fleet->merged.data, fleet->merged.length))
		fleet->write_error = errno;
	buffer_truncate(&fleet->merged, 0);
	return length > 0;
}

/* False when every output has ended. Closing one early makes that member stop. */
static bool merge_outputs(struct fleet *fleet)
{
	bool any_open = false;

	for (size_t i = 0; i < fleet->count; i++) {
		struct pollfd *output = &fleet->outputs[i];

		if (fleet->write_error || (output->revents && !merge_output(fleet, i))) {
			close(output->fd);
			output->fd = -1;
		}
		any_open |= output->fd >= 0;
	}
	return any_open;
}

static int collect_statuses(const struct fleet *fleet)
{
	int worst = 0;

	for (size_t i = 0; i < fleet->count; i++) {
		int status = fleet->processes[i] < 0 ? 1 : subprocess_wait(fleet->processes[i]);

		if (status)
			diag_error(fleet->diag, NULL, "the run on %s ended with status %d",
				   fleet->members[i].launch.launcher->machine.name, status);
		worst = status > worst ? status : worst;
	}
	if (fleet->write_error && fleet->write_error != EPIPE) {
		diag_error(fleet->diag, NULL, "cannot write the output: %s",
			   strerror(fleet->write_error));
		return 1;
	}
	return worst;
}

static int run_members(struct fleet *fleet)
{
	int signals = stop_signals_hold();

	signal(SIGPIPE, SIG_IGN);
	fflush(NULL);
	for (size_t i = 0; i < fleet->count; i++)
		start_member(fleet, i);
	fleet->outputs[fleet->count] = (struct pollfd){ .fd = signals, .events = POLLIN };
	while (merge_outputs(fleet)) {
		poll(fleet->outputs, fleet->count + 1, -1);
		stop_signals_forward(signals, fleet->processes, fleet->count);
	}
	int status = collect_statuses(fleet);

	stop_signals_release(signals);
	return status;
}

/* Returns the file for the merged output, if any. What cannot be merged goes to FILE-NUMBER. */
static const char *assign_outputs(struct fleet *fleet, const struct launch *launches)
{
	struct arena *arena = fleet->diag->arena;
	const char *file = launches->output;
	/* Only staprun expands a date in the name. */
	bool is_merged = !file || !(launches->output_is_exclusive || strchr(file, '%'));

	for (size_t i = 0; i < fleet->count; i++) {
		fleet->members[i] = (struct member){ launches[i], { .arena = arena } };
		fleet->members[i].launch.output =
			is_merged ? NULL : arena_printf(arena, "%s-%zu", file, launches[i].number);
	}
	return is_merged ? file : NULL;
}

int launch_all(struct diag *diag, const struct launch *launches, size_t count)
{
	if (count == 1)
		return launch_one(diag, launches);
	if (launches->output_is_exclusive && !launches->output) {
		diag_error(diag, NULL, "this kind of output cannot be merged from several boards");
		diag_note(diag, NULL,
			  "give -o NAME; the boards then write NAME-0, NAME-1 and so on");
		return 1;
	}

	struct arena *arena = diag->arena;
	struct fleet fleet = {
		.diag = diag,
		.count = count,
		.members = ARENA_ARRAY(arena, struct member, count),
		.processes = ARENA_ARRAY(arena, pid_t, count),
		.outputs = ARENA_ARRAY(arena, struct pollfd, count + 1),
		.merged = { .arena = arena },
	};
	const char *file = assign_outputs(&fleet, launches);

	fleet.destination =
		file ? open(file, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666) : STDOUT_FILENO;
	if (fleet.destination < 0) {
		diag_error(diag, NULL, "cannot write %s: %s", file, strerror(errno));
		return 1;
	}
	int status = run_members(&fleet);

	if (file)
		close(fleet.destination);
	return status;
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* Stop signals are read from a descriptor, so that no handler needs global state. */
#include "run/signals.h"

#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

static const int stop_signals[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM };

static sigset_t held_set(void)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGCHLD);
	for (size_t i = 0; i < ARRAY_LENGTH(stop_signals); i++)
		sigaddset(&set, stop_signals[i]);
	return set;
}

int stop_signals_hold(void)
{
	sigset_t set = held_set();

	sigprocmask(SIG_BLOCK, &set, NULL);
	return signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
}

void stop_signals_release(int reports)
{
	sigset_t set = held_set();

	stop_signals_forward(reports, NULL, 0);
	close(reports);
	sigprocmask(SIG_UNBLOCK, &set, NULL);
}

void stop_signals_forward(int reports, const pid_t *children, size_t count)
{
	struct signalfd_siginfo report;

	while (read(reports, &report, sizeof(report)) == sizeof(report)) {
		if (report.ssi_signo == SIGCHLD)
			continue;
		/* A hang-up comes from the kernel too, but goes to a session's leader alone. */
		if (report.ssi_code == SI_KERNEL && report.ssi_signo != SIGHUP)
			continue;
		for (size_t i = 0; i < count; i++) {
			if (children[i] > 0)
				kill(children[i], (int)report.ssi_signo);
		}
	}
}

pid_t stop_signals_start_immune(struct arena *arena, const struct subprocess *process)
{
	const struct sigaction ignore = { .sa_handler = SIG_IGN };
	struct sigaction before[ARRAY_LENGTH(stop_signals)];

	for (size_t i = 0; i < ARRAY_LENGTH(stop_signals); i++)
		sigaction(stop_signals[i], &ignore, &before[i]);
	pid_t child = subprocess_start(arena, process);

	for (size_t i = 0; i < ARRAY_LENGTH(stop_signals); i++)
		sigaction(stop_signals[i], &before[i], NULL);
	return child;
}

bool child_has_exited(pid_t child)
{
	siginfo_t state = { 0 };

	return waitid(P_PID, child, &state, WEXITED | WNOHANG | WNOWAIT) != 0 || state.si_pid != 0;
}

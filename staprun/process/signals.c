// SPDX-License-Identifier: GPL-2.0-or-later
/* Signal handling that the local run, the server and the client share. */
#include "staprun/process/signals.h"

#include "staprun/base/bytes.h"
#include "staprun/base/report.h"
#include "staprun/process/keyboard.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

/* A terminal and a parent process may both pass on one Ctrl-C. */
enum {
	INSISTENCE_SECONDS = 3
};

static const int caught[] = {
	SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGCHLD, SIGUSR2, SIGPIPE, SIGXFSZ
};
static void (*run_handler)(int signal);
static atomic_uint switches_asked;

void request_switch(void)
{
	switches_asked++;
}

unsigned switches_requested(void)
{
	return switches_asked;
}

static sigset_t caught_set(void)
{
	sigset_t set;
	sigemptyset(&set);
	for (size_t i = 0; i < ARRAY_LENGTH(caught); i++)
		sigaddset(&set, caught[i]);
	return set;
}

enum stream_signal signals_meaning(int signal)
{
	switch (signal) {
	case SIGINT:
		return STREAM_INTERRUPT;
	case SIGQUIT:
		return STREAM_DETACH;
	case SIGUSR2:
		return STREAM_FLUSH;
	default:
		return STREAM_TERMINATE;
	}
}

void signals_hold(void)
{
	sigset_t set = caught_set();
	pthread_sigmask(SIG_BLOCK, &set, NULL);
}

static void give_up_if_repeated(void)
{
	static const char message[] =
		"ERROR: interrupted again; output that was still buffered is lost\n";
	static time_t deadline;
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	if (deadline && now.tv_sec > deadline) {
		write_all(STDERR_FILENO, message, sizeof message - 1);
		keyboard_restore_terminal();
		_exit(1);
	}
	if (!deadline)
		deadline = now.tv_sec + INSISTENCE_SECONDS;
}

/* SIGPIPE and SIGXFSZ are caught rather than ignored so that commands do not inherit that. */
static void dispatch(int signal)
{
	int error = errno;
	if (signal == SIGINT)
		give_up_if_repeated();
	if (signal == SIGUSR2)
		request_switch();
	if (signal != SIGPIPE && signal != SIGXFSZ)
		run_handler(signal);
	errno = error;
}

void signals_catch(void (*handler)(int signal))
{
	struct sigaction old, action = { .sa_handler = dispatch,
					 .sa_mask = caught_set(),
					 .sa_flags = SA_RESTART | SA_NOCLDSTOP };
	run_handler = handler;
	for (size_t i = 0; i < ARRAY_LENGTH(caught); i++) {
		bool under_nohup = caught[i] == SIGHUP && !sigaction(SIGHUP, NULL, &old) &&
				   old.sa_handler == SIG_IGN;
		if (!under_nohup)
			sigaction(caught[i], &action, NULL);
	}
	pthread_sigmask(SIG_UNBLOCK, &action.sa_mask, NULL);
}

bool thread_start(pthread_t *thread, void *(*function)(void *), void *argument)
{
	sigset_t all, before;
	pthread_attr_t attributes;
	sigfillset(&all);
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, 256 << 10);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	int error = pthread_create(thread, &attributes, function, argument);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	pthread_attr_destroy(&attributes);
	return !error || report_error("cannot start a thread: %s", strerror(error));
}

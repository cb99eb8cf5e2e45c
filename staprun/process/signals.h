// SPDX-License-Identifier: GPL-2.0-or-later
/* Signals that end or steer a run. */
#pragma once

#include "staprun/stream/stream.h"

enum stream_signal signals_meaning(int signal);

/* Holds them back, in this thread and those that it starts, until signals_catch(). */
void signals_hold(void);

/*
 * The handler gets SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR2 and SIGCHLD, and need not preserve
 * errno. A second interrupt, some seconds after the first, ends staprun.
 */
void signals_catch(void (*handler)(int signal));

/*
 * Asks every named output to move to its next file, as SIGUSR2 does; and how often that was asked.
 */
void request_switch(void);
unsigned switches_requested(void);

/* Starts a thread that receives no signals. */
bool thread_start(pthread_t *thread, void *(*function)(void *), void *argument);

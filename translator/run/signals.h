// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Signals that ask a run to stop. tap outlives them, so that `end` probes run and it can clean up:
 * it passes each one on to the children that must act on it.
 */
#pragma once

#include <signal.h>

#include "common/subprocess.h"

/* Holds them back. Returns a descriptor that is readable when one comes, or a child exits. */
int stop_signals_hold(void);
void stop_signals_release(int reports);

/* Passes a reported signal on, unless it came from the terminal and so reached them already. */
void stop_signals_forward(int reports, const pid_t *children, size_t count);

/* Starts a child that ignores them, yet stays in our process group and may use the terminal. */
pid_t stop_signals_start_immune(struct arena *arena, const struct subprocess *process);

/* Neither waits nor collects the status. */
bool child_has_exited(pid_t child);

// SPDX-License-Identifier: GPL-2.0-or-later
/* The command of -c, and those of the script's system() calls. */
#pragma once

#include "common/arena.h"

#include <sys/types.h>

struct command {
	pid_t pid; /* 0 if there is none, or once it has been reaped */
	int gate; /* the command waits for a byte here */
	bool own_group;
};

/*
 * Forks the command's process, which then waits just short of exec. `stdio` holds its three
 * standard descriptors, or is NULL to share staprun's.
 */
bool command_prepare(struct command *command, const char *text, const int *stdio);
void command_release(struct command *command);
void command_signal(const struct command *command, int signal);

/* Ends a command that the run has outlived. */
void command_end(struct command *command);

/* Returns false, with a warning, if the wait status is that of a failure. */
bool command_succeeded(int status);

/* Starts `sh -c TEXT` in the background. Returns its process ID, or -1. */
pid_t command_spawn(const char *text, const int *stdio);

/*
 * The arguments for the text of -c, ending in NULL. It gets a shell only if it uses more of the
 * shell's syntax than blanks and quoting, so that target() is the command's own process.
 */
char **command_words(struct arena *arena, const char *text);

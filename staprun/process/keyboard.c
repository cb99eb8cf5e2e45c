// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Input probes are procfs write probes on a file of a set name, which gets one character at a time.
 */
#include "staprun/process/keyboard.h"

#include "staprun/base/bytes.h"
#include "staprun/process/signals.h"
#include "tap/protocol.h"

#include <fcntl.h>
#include <stdio.h>
#include <termios.h>
#include <unistd.h>

struct feed {
	int from;
	char path[TAP_NAME_SIZE + 32];
};

static struct termios saved_terminal;
static bool has_terminal;

/* The file is not kept open, since that could keep the module from being removed. */
static void *copy_keys(void *context)
{
	const struct feed *feed = context;
	int to;
	for (char key;
	     read_all(feed->from, &key, 1) && (to = open(feed->path, O_WRONLY | O_CLOEXEC)) >= 0;
	     close(to))
		write_all(to, &key, 1);
	return NULL;
}

bool keyboard_feed(const char *module_name, int fd)
{
	static struct feed feed;
	pthread_t thread;
	feed.from = fd;
	snprintf(feed.path, sizeof feed.path, "/proc/systemtap/%s/__stdin", module_name);
	return !access(feed.path, F_OK) && thread_start(&thread, copy_keys, &feed);
}

void keyboard_take_terminal(void)
{
	if (has_terminal || tcgetpgrp(STDIN_FILENO) != getpgrp() ||
	    tcgetattr(STDIN_FILENO, &saved_terminal))
		return;
	struct termios mode = saved_terminal;
	mode.c_lflag &= ~ICANON;
	mode.c_cc[VMIN] = 1;
	mode.c_cc[VTIME] = 0;
	has_terminal = !tcsetattr(STDIN_FILENO, TCSANOW, &mode);
}

void keyboard_restore_terminal(void)
{
	if (has_terminal)
		tcsetattr(STDIN_FILENO, TCSANOW, &saved_terminal);
}

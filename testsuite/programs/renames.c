// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * One thread keeps renaming the main thread and a file, while the main thread, on another CPU,
 * makes a marked call with that file open.
 */
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "pin.h"

enum {
	CALLS = 30000,
	MARK = 100000,
	DESCRIPTOR = 77
};

/* One fits in a dentry, and the other does not. */
static const char short_path[] = "/tmp/a",
		  long_path[] = "/tmp/bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb";
static atomic_bool is_over;

static void *keep_renaming(void *unused)
{
	int name = open("/proc/self/comm", O_WRONLY);

	pin(1);
	while (!is_over) {
		for (int i = 0; i < 4; i++)
			if (write(name, "a", 1) < 0 || write(name, "bbbbbbbbbbbbbbb", 15) < 0)
				_exit(1);
		if (rename(short_path, long_path) || rename(long_path, short_path))
			_exit(1);
	}
	return unused;
}

int main(void)
{
	pthread_t thread;

	dup2(creat(short_path, 0600), DESCRIPTOR);
	pthread_create(&thread, NULL, keep_renaming, NULL);
	pin(0);
	for (int i = 0; i < CALLS; i++)
		close(MARK);
	is_over = true;
	pthread_join(thread, NULL);
	return unlink(short_path);
}

// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Calls work() in several threads and in a stream of children, and aborts on a wrong result. For
 * each line on its standard input, it says whether its code and its semaphore are as in its file.
 */
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define _SDT_HAS_SEMAPHORES 1
#include <sys/sdt.h>

#define KEEP __attribute__((noipa))

__attribute__((section(".probes"))) volatile unsigned short busy_turn_semaphore;
extern char first_byte[] __asm__("__executable_start"), etext[];

KEEP int step(int x)
{
	return x + 1;
}

int (*volatile stepper)(int) = step;

KEEP int hop(int x)
{
	return stepper(x);
}

KEEP int work(int x)
{
	if (busy_turn_semaphore)
		DTRACE_PROBE1(busy, turn, x);
	return hop(x) * 2;
}

static void check_work(void)
{
	for (int i = 0; i < 200; i++)
		if (work(i) != 2 * i + 2)
			abort();
}

static void *keep_working(void *unused)
{
	for (;;)
		check_work();
	return unused;
}

static void *keep_forking(void *unused)
{
	for (int status, turn = 0;; turn++) {
		/* NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.vfork) */
		if (!(turn % 2 ? vfork() : fork())) {
			check_work();
			_exit(0);
		}
		if (wait(&status) < 0 || status)
			abort();
	}
	return unused;
}

int main(void)
{
	size_t size = etext - first_byte;
	char *original = malloc(size), line[64];
	pthread_t thread;

	if (read(open("/proc/self/exe", O_RDONLY), original, size) != (ssize_t)size)
		abort();

	/* The threads then wait longer on their way to a probe, and do not starve the tracer. */
	setpriority(PRIO_PROCESS, 0, 10);
	for (int i = 0; i < 5; i++)
		pthread_create(&thread, NULL, i ? keep_working : keep_forking, NULL);
	while (fgets(line, sizeof(line), stdin)) {
		printf("%s, semaphore %d: %s",
		       memcmp(original, first_byte, size) ? "changed" : "whole",
		       busy_turn_semaphore, line);
		fflush(stdout);
	}
	_exit(0);
}

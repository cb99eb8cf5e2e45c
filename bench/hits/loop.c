// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Usage: loop read|getppid|function [forever]
 *
 * Repeats one call and prints two figures for each turn: its own nanoseconds, and those that
 * the tracer's processes spent meanwhile or soon after. Under -icount a nanosecond is an
 * instruction.
 */
#include <fcntl.h>
#include <glob.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
	TURNS = 2000,
	BATCHES = 5
};

static long long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000ll + time.tv_nsec;
}

/* The tracer is our parent. Without one, this is an idle shell. */
static long long tracer_time(void)
{
	long long total = 0, time;
	char pattern[64];
	glob_t threads;

	snprintf(pattern, sizeof(pattern), "/proc/%d/task/*/schedstat", getppid());
	if (glob(pattern, 0, NULL, &threads) != 0)
		return 0;
	for (size_t i = 0; i < threads.gl_pathc; i++) {
		FILE *file = fopen(threads.gl_pathv[i], "r");

		if (file && fscanf(file, "%lld", &time) == 1)
			total += time;
		if (file)
			fclose(file);
	}
	globfree(&threads);
	return total;
}

static volatile int sink;

__attribute__((noipa)) static int inner(int number)
{
	return number + sink;
}

int (*volatile next)(int) = inner;

__attribute__((noipa)) int probed(int number)
{
	sink = inner(number);
	return number;
}

/* Its return instructions cannot be known. */
__attribute__((noipa)) int probed_tail(int number)
{
	return next(number);
}

static long long batch(int zero, bool makes_system_call)
{
	long long start = now();
	char byte;

	for (int i = 0; i < TURNS; i++) {
		if (makes_system_call)
			syscall(zero >= 0 ? SYS_read : SYS_getppid, zero, &byte, 1);
		else
			sink = probed(i) + probed_tail(i);
	}
	return now() - start;
}

int main(int argc, char **argv)
{
	int zero = argc > 1 && strcmp(argv[1], "read") == 0 ? open("/dev/zero", O_RDONLY) : -1;
	bool makes_system_call = argc < 2 || strcmp(argv[1], "function") != 0;
	long long best = -1, before = tracer_time();

	/*
	 * The reader must not run within a batch. The best batch is one that no timer tick fell in.
	 */
	if (sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ .sched_priority = 99 }) != 0)
		return 1;
	if (argc > 2)
		for (;;)
			batch(zero, makes_system_call);
	for (int i = 0; i < BATCHES; i++) {
		long long time = batch(zero, makes_system_call);

		if (best < 0 || time < best)
			best = time;
		usleep(300000);
	}
	fprintf(stderr, "turn %lld %lld\n", (best + TURNS / 2) / TURNS,
		(tracer_time() - before) / (TURNS * BATCHES));
	return 0;
}

// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Usage: paced RATE SECONDS
 *
 * Reads /dev/zero RATE times a second on the last CPU, or with a RATE of 0 as fast as it can.
 * Prints the number of reads, then leaves the tracer a second to catch up.
 */
#define _GNU_SOURCE
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum {
	BURST = 100,
	SIZE = 7 /* tells these reads from others */
};

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec + time.tv_nsec / 1e9;
}

int main(int argc, char **argv)
{
	int zero = open("/dev/zero", O_RDONLY);
	long reads = 0;
	char bytes[SIZE];
	cpu_set_t cpus = { 0 };

	CPU_SET(sysconf(_SC_NPROCESSORS_ONLN) - 1, &cpus);
	if (argc != 3 || sched_setaffinity(0, sizeof(cpus), &cpus) != 0)
		return 1;
	double rate = atof(argv[1]), seconds = atof(argv[2]), start = now();

	for (double elapsed; (elapsed = now() - start) < seconds;)
		for (int i = 0; i < BURST && (!rate || reads < rate * elapsed); i++)
			reads += read(zero, bytes, SIZE) == SIZE;
	printf("%ld\n", reads);
	return sleep(1);
}

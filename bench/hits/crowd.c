// SPDX-License-Identifier: GPL-2.0-or-later
/* Calls getppid() on one CPU and then on two, and prints the most calls a second of each. */
#include <pthread.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
	MOST_CPUS = 2,
	CALLS = 100000,
	ROUNDS = 5
};

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void *call(void *cpu)
{
	cpu_set_t only;

	CPU_ZERO(&only);
	CPU_SET((uintptr_t)cpu, &only);
	sched_setaffinity(0, sizeof(only), &only);
	/* The reader is not to run meanwhile. */
	sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ .sched_priority = 1 });
	for (int i = 0; i < CALLS; i++)
		syscall(SYS_getppid);
	return NULL;
}

static double rate(uintptr_t cpus)
{
	pthread_t threads[MOST_CPUS];
	double start = now();

	for (uintptr_t cpu = 0; cpu < cpus; cpu++)
		pthread_create(&threads[cpu], NULL, call, (void *)cpu);
	for (uintptr_t cpu = 0; cpu < cpus; cpu++)
		pthread_join(threads[cpu], NULL);
	return (double)cpus * CALLS / (now() - start);
}

int main(void)
{
	/* So that a thread which has begun cannot keep this one from starting the next. */
	sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ .sched_priority = 2 });
	for (uintptr_t cpus = 1; cpus <= MOST_CPUS; cpus++) {
		double best = 0;

		for (int round = 0; round < ROUNDS; round++) {
			double measured = rate(cpus);

			best = measured > best ? measured : best;
			usleep(300000);
		}
		printf("%.0f\n", best);
	}
	return 0;
}

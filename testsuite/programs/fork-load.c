// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Usage: fork-load WORKERS FORKS THREADS
 * Each worker forks that many times, inside a function that so returns twice. Then that many
 * threads are all inside one function at once.
 */
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define KEPT __attribute__((noipa))

static pthread_barrier_t all_inside;

KEPT long split(long number, pid_t *child)
{
	*child = fork();
	return number;
}

KEPT int work(int forks)
{
	for (int i = 0; i < forks; i++) {
		pid_t child;

		split(i, &child);
		if (child == 0)
			_exit(getppid() == 0);
		waitpid(child, NULL, 0);
	}
	return 0;
}

KEPT void *gather(void *number)
{
	pthread_barrier_wait(&all_inside);
	return number;
}

static int crowd(long count)
{
	pthread_t *threads = calloc(count, sizeof(*threads));
	pthread_attr_t small;

	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, PTHREAD_STACK_MIN);
	pthread_barrier_init(&all_inside, NULL, count);
	for (long i = 0; i < count; i++)
		if (pthread_create(&threads[i], &small, gather, (void *)i))
			exit(1);
	for (long i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
	free(threads);
	/* A thread can be joined a moment before it has ended. */
	return usleep(500000);
}

int main(int argc, char **argv)
{
	for (int i = 0; i < atoi(argv[1]); i++)
		if (fork() == 0)
			_exit(work(atoi(argv[2])));
	while (wait(NULL) > 0)
		continue;
	return atoi(argv[3]) ? crowd(atoi(argv[3])) : 0;
}

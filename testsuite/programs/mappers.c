// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Threads that keep changing the process's mappings, and so keep waiting for each other's lock.
 * Then one lone change, made on another CPU during a call of getppid().
 */
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "pin.h"

enum {
	THREADS = 3,
	ROUNDS = 200,
	SIZE = 1 << 16
};

static void *keep_mapping(void *unused)
{
	for (int i = 0; i < ROUNDS; i++)
		munmap(mmap(NULL, SIZE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), SIZE);
	return unused;
}

static pthread_barrier_t start;

static void *map_once(void *unused)
{
	pin(1);
	pthread_barrier_wait(&start);
	usleep(100000);
	munmap(NULL, SIZE);
	return unused;
}

int main(void)
{
	pthread_t threads[THREADS];

	for (int i = 0; i < THREADS; i++)
		pthread_create(&threads[i], NULL, keep_mapping, NULL);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	pthread_barrier_init(&start, NULL, 2);
	pthread_create(threads, NULL, map_once, NULL);
	pin(0);
	pthread_barrier_wait(&start);
	getppid();
	pthread_join(threads[0], NULL);
	puts("done");
	return 0;
}

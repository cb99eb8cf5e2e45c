// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Has many threads wait in read() at once, each asking for a count of its own, and then frees them.
 */
#include <pthread.h>
#include <stdint.h>
#include <unistd.h>

enum {
	THREADS = 300
};

static int ends[2];
static pthread_barrier_t all_started;

static void *wait_in_read(void *count)
{
	char data[THREADS];

	pthread_barrier_wait(&all_started);
	return (void *)read(ends[0], data, (uintptr_t)count);
}

int main(void)
{
	pthread_t threads[THREADS];
	pthread_attr_t small_stack;

	pthread_attr_init(&small_stack);
	pthread_attr_setstacksize(&small_stack, 256 << 10);
	if (pipe(ends) || pthread_barrier_init(&all_started, NULL, THREADS + 1))
		return 1;
	for (uintptr_t i = 0; i < THREADS; i++)
		if (pthread_create(&threads[i], &small_stack, wait_in_read, (void *)(i + 1)))
			return 1;
	pthread_barrier_wait(&all_started);
	usleep(200000);
	close(ends[1]);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	return 0;
}

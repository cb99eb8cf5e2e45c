// SPDX-License-Identifier: GPL-2.0-or-later
/* Threads that keep changing the process's mappings, and so keep waiting for each other's lock. */
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>

enum {
	THREADS = 3,
	ROUNDS = 3000,
	SIZE = 1 << 16
};

static void *keep_mapping(void *unused)
{
	for (int i = 0; i < ROUNDS; i++)
		munmap(mmap(NULL, SIZE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), SIZE);
	return unused;
}

int main(void)
{
	pthread_t threads[THREADS];

	for (int i = 0; i < THREADS; i++)
		pthread_create(&threads[i], NULL, keep_mapping, NULL);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	puts("done");
	return 0;
}

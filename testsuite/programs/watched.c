// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * With a counter at a known address: a thread that was there first, a later one and the main one
 * each write it 10 times, and a child process 5 times. With an argument, it is updated atomically.
 */
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile int *counter;

static void add(int times)
{
	for (int i = 0; i < times; i++) {
		*counter = *counter + 1;
		getppid();
	}
}

static void *add_when_told(void *unused)
{
	while (access("go", F_OK))
		usleep(10000);
	add(10);
	return unused;
}

int main(int count, char **words)
{
	pthread_t thread;

	counter = mmap((void *)0x30000000, 1, PROT_READ | PROT_WRITE,
		       MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_POPULATE, -1, 0);
	if (count > 1)
		return printf("%d %s\n", __atomic_add_fetch(counter, 7, __ATOMIC_SEQ_CST),
			      words[1]) < 0;
	for (int i = 0; i < 2; i++) {
		pthread_create(&thread, NULL, add_when_told, NULL);
		pthread_join(thread, NULL);
	}
	add(10);
	if (!fork()) {
		add(5);
		_exit(0);
	}
	wait(NULL);
	printf("the counter is %d\n", *counter);
	return 0;
}

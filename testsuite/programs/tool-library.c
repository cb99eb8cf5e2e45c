// SPDX-License-Identifier: GPL-2.0-or-later
/* Calls of the C library with known figures, for the tests of the examples. */
#include <netdb.h>
#include <pthread.h>
#include <stdlib.h>

#define KEPT __attribute__((noinline))

void *volatile last;

static KEPT void leak_small(void)
{
	for (int i = 0; i < 10; i++)
		last = malloc(1234);
}

static KEPT void leak_grown(void)
{
	last = calloc(3, 100);
	last = realloc(last, 50000);
}

static KEPT void leak_nothing(void)
{
	last = malloc(99999);
	free(last);
}

static KEPT void *helper(void *unused)
{
	return unused;
}

int main(void)
{
	struct addrinfo *found;
	pthread_t thread;

	leak_small();
	leak_grown();
	for (int i = 0; i < 2; i++)
		if (pthread_create(&thread, NULL, helper, NULL) || pthread_join(thread, NULL))
			return 1;
	if (getaddrinfo("localhost", NULL, NULL, &found) ||
	    !getaddrinfo("no.such.invalid", NULL, &(struct addrinfo){ .ai_flags = AI_NUMERICHOST },
			 &found))
		return 1;
	/* Last, so that no later block takes its address and hides a free that was missed. */
	leak_nothing();
	return 0;
}

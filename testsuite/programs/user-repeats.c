// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Calls that look like the one before and are not quite the same. Each f_ function leaves by a jump
 * through a pointer, and gives twice its argument.
 */
#include <fcntl.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/wait.h>
#include <unistd.h>

#include "pin.h"

#define KEEP __attribute__((noipa))
#define JUMPS_TO(name, target)                         \
	int (*volatile name##_target)(int) = (target); \
	KEEP int name(int x)                           \
	{                                              \
		return name##_target(x);               \
	}

typedef int relay_type(int (*function)(int), int x);

extern char __executable_start[]; /* NOLINT(bugprone-reserved-identifier) */
static jmp_buf escape;
static volatile int sink;

int f_deep(int x);
relay_type relay;

static int twice(int x)
{
	return 2 * x;
}

static int descend(int x)
{
	return x ? f_deep(x - 1) + 2 : 0;
}

/* Some of these unprobed calls share a bucket with the probed one that they are within. */
static int climb(int x)
{
	return x ? relay(climb, x - 1) + 1 : 0;
}

static int leap_if_odd(int x)
{
	if (x % 2)
		longjmp(escape, 1);
	return 2 * x;
}

/* The other process makes its call while this one waits. */
static int yield(int x)
{
	if (x % 2)
		sched_yield();
	return 2 * x;
}

JUMPS_TO(f_loop, twice)
JUMPS_TO(f_left, twice)
JUMPS_TO(f_right, twice)
JUMPS_TO(f_deep, descend)
JUMPS_TO(f_leap, leap_if_odd)
JUMPS_TO(f_shared, yield)
JUMPS_TO(f_private, yield)
JUMPS_TO(f_outer, climb)
JUMPS_TO(f_twin, twice)
JUMPS_TO(f_moved, twice)
JUMPS_TO(f_first, twice)

/* f_first() returns to the entry of f_second(). */
#ifdef __x86_64__
int f_second(int x), run_both(int x);
int (*volatile f_second_target)(int) = twice;
__asm__(".pushsection .text\n"
	"run_both: call f_first\n"
	".type f_second, @function\n"
	"f_second: mov f_second_target(%rip), %rcx\n"
	"jmp *%rcx\n"
	".size f_second, . - f_second\n"
	".popsection");
#else
JUMPS_TO(f_second, twice)

static int run_both(int x)
{
	sink = f_first(x);
	return f_second(x);
}
#endif

/* It uses no data, so a copy of it runs anywhere. */
KEEP __attribute__((aligned(256))) int relay(int (*function)(int), int x)
{
	return function(x) + 1;
}

/* It calls from an address with the same low bits. */
static KEEP __attribute__((aligned(256))) int twin_relay(int (*function)(int), int x)
{
	return function(x) + 1;
}

static KEEP int relay_lower(int (*function)(int), int x)
{
	return relay(function, x) - 1;
}

static KEEP __attribute__((optimize("O0"))) void try_leap(int x)
{
	if (!setjmp(escape))
		f_leap(x);
	sink = 0;
}

/* As a plug-in that takes the place of another would, each copy calls from the same address. */
static void call_from_copies(void)
{
	size_t size = (char *)relay - __executable_start + 256;
	char *place = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	int program = open("/proc/self/exe", O_RDONLY);

	for (int i = 0; i < 3; i++) {
		char name[] = "/tmp/copy-XXXXXX";
		int copy = mkstemp(name);

		if (copy < 0 || sendfile(copy, program, &(off_t){ 0 }, size) != (ssize_t)size ||
		    mmap(place, size, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_FIXED, copy, 0) !=
			    place)
			exit(1);
		for (int x = 0; x < 10; x++)
			sink = ((relay_type *)(place + size - 256))(f_moved, x);
		unlink(name);
	}
}

int main(void)
{
	int sum = 0;

	pin(0);
	for (int x = 0; x < 100; x++) {
		sum += f_loop(x);
		sum += relay(x / 2 % 2 ? f_right : f_left, x);
		sum += run_both(x);
		try_leap(x);
	}
	for (int i = 0; i < 3; i++)
		sum += f_deep(9) + relay(f_outer, 2000);
	for (int x = 0; x < 10; x++)
		sum += relay(f_twin, x) + relay_lower(f_twin, x) + twin_relay(f_twin, x);
	call_from_copies();

	/* So that the two processes take strict turns. */
	sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ .sched_priority = 1 });

	pid_t child = fork();

	for (int x = 0; x < 100; x++) {
		sum += f_shared(x);
		sched_yield();
	}
	for (int i = 0; i < 100; i++)
		sum += relay(child ? f_private : yield, child ? 1 : 3);
	if (child && wait(NULL) == child)
		printf("%d\n", sum);
	return 0;
}

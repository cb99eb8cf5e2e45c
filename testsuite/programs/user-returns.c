// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Functions that return in every way, or never do. Each f_ function that returns gives twice its
 * argument, and the program counts the returns itself.
 */
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>

#define KEEP __attribute__((noipa))

static volatile int sink;
static jmp_buf escape;
static ucontext_t home, coroutines[2];

KEEP int twice(int x)
{
	return 2 * x;
}

KEEP int leap_or_twice(int x)
{
	if (x % 2)
		longjmp(escape, 1);
	return 2 * x;
}

int (*volatile doubler)(int) = twice;
int (*volatile leaper)(int) = leap_or_twice;

KEEP int f_tail(int x)
{
	return twice(x);
}

KEEP int f_tail_of_tail(int x)
{
	return f_tail(x);
}

KEEP int f_indirect(int x)
{
	return doubler(x);
}

KEEP int f_leap(int x)
{
	return leaper(x);
}

KEEP int f_switch(int x)
{
	switch (x) {
	case 0:
		return sink;
	case 1:
		return twice(1);
	case 2:
		return twice(x + 1) - 2;
	case 3:
		return twice(x) | sink;
	case 4:
		return abs(twice(-x));
	case 5:
		return twice(twice(x)) / 2;
	}
	return x + x;
}

KEEP int f_deep(int x)
{
	int below = x ? f_deep(x - 1) : -2;

	sink = 0;
	return below + 2;
}

KEEP int f_pause(int x)
{
	swapcontext(&coroutines[x - 1], &home);
	return 2 * x;
}

KEEP void on_signal(int number)
{
	sink = number - SIGUSR1;
}

static void run_coroutine(int number)
{
	sink = f_pause(number) - 2 * number;
}

/* After a longjmp, this goes on from the very place that f_leap() returns to. */
static KEEP __attribute__((optimize("O0"))) void try_leap(int x)
{
	if (!setjmp(escape))
		f_leap(x);
	sink = 0;
}

static void interleave(void)
{
	static char stacks[2][65536];

	for (int i = 0; i < 2; i++) {
		getcontext(&coroutines[i]);
		coroutines[i].uc_stack =
			(stack_t){ .ss_sp = stacks[i], .ss_size = sizeof(stacks[i]) };
		coroutines[i].uc_link = &home;
		makecontext(&coroutines[i], (void (*)(void))run_coroutine, 1, i + 1);
	}
	for (int i = 0; i < 4; i++)
		swapcontext(&home, &coroutines[i % 2]);
}

int main(void)
{
	int sum = 0;

	for (int i = 0; i < 10; i++) {
		sum += f_tail_of_tail(i) + f_indirect(i) + f_switch(i);
		try_leap(i);
	}
	sum += f_deep(2999);
	interleave();
	signal(SIGUSR1, on_signal);
	raise(SIGUSR1);
	printf("%d\n", sum);
	return 0;
}

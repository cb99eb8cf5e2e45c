// SPDX-License-Identifier: GPL-2.0-or-later
/* What an optimiser does to parameters, results and the starts of functions. */
#include <stdio.h>
#include <sys/sdt.h>

#define KEEP __attribute__((noipa))

struct link {
	struct link *next;
	int number;
} third = { NULL, 3 }, second = { &third, 2 }, first = { &second, 1 };

volatile int sink, one = 1;
__thread int per_thread[3] = { 21, 22, 23 };

KEEP void take(int value)
{
	sink = value;
}

KEEP int shifted(int start)
{
	start -= 7;
	take(start * 5); /* after the change */
	return sink;
}

/* For a cold function, GCC 14 does not pad the loop with a nop that takes no probe. */
__attribute__((cold)) KEEP int follow(const struct link *link)
{
	do
		link = *(struct link *const volatile *)&link->next;
	while (link->next);
	return link->number;
}

static __attribute__((noinline)) int dropped(int unused, int value)
{
	sink = value;
	return value * 7;
}

static __attribute__((noinline)) int kept(int unused, int value)
{
	sink = value;
	return value * 9;
}

KEEP void negative(int minus)
{
	sink = minus;
}

KEEP float mix(float single, double wide)
{
	DTRACE_PROBE3(values, mixed, single, wide, per_thread[1]);
	return single + (float)wide;
}

KEEP long long halve(long long whole)
{
	return whole / 2;
}

int main(void)
{
	per_thread[1] *= one;
	shifted(50);
	follow(&first);
	follow(&second);
	dropped(one, one + 1);
	sink = kept(one, one + 2);
	negative(-28);
	mix(1.5F, -4.25);
	printf("%llx\n", halve(2));
	printf("%llx\n", halve(4));
	return 0;
}

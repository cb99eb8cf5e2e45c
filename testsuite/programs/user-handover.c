// SPDX-License-Identifier: GPL-2.0-or-later
/* Has its library call jump() ten times, and then becomes the program that its arguments name. */
int call_ten_times(void);

#ifdef LIBRARY

static int twice(int x)
{
	return 2 * x;
}

int (*volatile target)(int) = twice;

__attribute__((noipa)) static int jump(int x)
{
	return target(x);
}

int call_ten_times(void)
{
	int sum = 0;

	for (int x = 0; x < 10; x++)
		sum += jump(x);
	return sum;
}

#else

#include <unistd.h>

#include "pin.h"

int main(int argc, char **argv)
{
	pin(0);
	if (call_ten_times() != 90)
		return 1;
	return argc > 1 ? execv(argv[1], argv + 1) : 0;
}

#endif

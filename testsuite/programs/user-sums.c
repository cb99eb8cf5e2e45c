// SPDX-License-Identifier: GPL-2.0-or-later
/* Keeps values across calls, and so in the registers that a callee must preserve. */
#include <stdio.h>

__attribute__((noipa)) static long twice(long number)
{
	return 2 * number;
}

__attribute__((noipa)) static long sum(long count)
{
	long total = 0;

	for (long i = 1; i <= count; i++) {
		long first = twice(i);
		long second = twice(first);

		total += first + second;
	}
	return total;
}

int main(void)
{
	printf("%ld\n", sum(10));
	return 0;
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* Reads lines that hold the nanosecond of their making, and prints the longest delay in ms. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

int main(void)
{
	double longest = -1;
	struct timespec now;
	char line[64];

	while (fgets(line, sizeof(line), stdin)) {
		clock_gettime(CLOCK_REALTIME, &now);
		long long delay = now.tv_sec * 1000000000LL + now.tv_nsec - strtoll(line, NULL, 10);

		if ((double)delay > longest)
			longest = (double)delay;
	}
	printf("%.1f\n", longest / 1e6);
	return longest < 0;
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* Two inlined functions: a loop of five turns, and one without a loop that is called twice. */
#define INLINED static inline __attribute__((always_inline))

INLINED void drain(volatile int *left)
{
	do
		--*left;
	while (*left > 0);
}

INLINED void refill(volatile int *left)
{
	*left += 5;
}

/* With the count's address at hand, nothing has to come before the loop. */
__attribute__((noipa, cold)) void work(volatile int *left)
{
	refill(left);
	drain(left);
	refill(left);
}

int main(void)
{
	int left = 0;

	work(&left);
	return 0;
}

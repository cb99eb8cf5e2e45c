// SPDX-License-Identifier: GPL-2.0-or-later
/* Exceptions that pass through functions, and one that a function catches before it returns. */
#include <cstdio>

#define KEEP extern "C" __attribute__((noipa))

static volatile int sink;

struct guard {
	~guard()
	{
		sink = 0;
	}
};

KEEP int even_only(int x)
{
	if (x % 2)
		throw x;
	return 2 * x;
}

int (*volatile checker)(int) = even_only;

KEEP int f_passes(int x)
{
	guard cleans_up;

	return even_only(x);
}

KEEP int f_indirect(int x)
{
	return checker(x);
}

KEEP int f_catches(int x)
{
	try {
		return f_passes(x) + sink;
	} catch (int thrown) {
		return 2 * thrown;
	}
}

int main()
{
	int sum = 0;

	for (int i = 0; i < 3000; i++) {
		sum += f_catches(i);
		try {
			f_indirect(i);
		} catch (...) {
		}
	}
	printf("%d\n", sum);
	return 0;
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* A known chain of calls that passes through the C library, and ends in a system call. */
#include <alloca.h>
#include <stdlib.h>
#include <unistd.h>

#define KEPT __attribute__((noipa))

KEPT int leaf(int value)
{
	return getppid() + value;
}

/* A frame whose size is known only at run time needs a frame pointer. */
KEPT int growing(int size)
{
	volatile char *room = alloca(size);

	room[0] = 1;
	return leaf(size) + room[0];
}

/* As C++ spells shapes::compare(void const *, void const *). */
KEPT int compare(const void *left, const void *right) __asm__("_ZN6shapes7compareEPKvS1_");

int compare(const void *left, const void *right)
{
	return growing(64) ? *(const int *)left - *(const int *)right : 0;
}

KEPT int outer(void)
{
	int numbers[] = { 2, 1 };

	qsort(numbers, 2, sizeof(int), compare);
	return numbers[0];
}

int main(void)
{
	return outer() - 1;
}

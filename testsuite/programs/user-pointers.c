// SPDX-License-Identifier: GPL-2.0-or-later
/* Passes a struct through five pointers, and then through a chain that is broken. */
#include <stddef.h>

struct pair {
	int first, second;
};

__attribute__((noinline)) void visit(struct pair *****far)
{
	__asm__ volatile("" : : "r"(far) : "memory");
}

int main(void)
{
	struct pair pair = { 3, 4 }, *one = &pair, **two = &one, ***three = &two;
	struct pair ****four = &three;

	visit(&four);
	two = NULL;
	visit(&four);
	return 0;
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* Markers whose arguments take each form of operand, one of them behind a semaphore. */
#define _SDT_HAS_SEMAPHORES 1
#include <sys/sdt.h>

#define SEMAPHORE(name) volatile unsigned short name __attribute__((section(".probes")))

SEMAPHORE(demo_forms_semaphore);
SEMAPHORE(demo_is__guarded_semaphore);
SEMAPHORE(demo_unprobed_semaphore);

static const char text[] = "text";
int table[4] = { 10, -20, 30, 40 };

__attribute__((noipa)) static void forms(int *pointer, long index, signed char small)
{
	DTRACE_PROBE7(demo, forms, -5, small, pointer[1], pointer[index], table[2], index, text);
}

int main(void)
{
	/* A probe can read only pages that the process has touched. */
	(void)*(const volatile char *)text;
	(void)*(volatile int *)table;
	forms(table, 3, -7);
	if (demo_is__guarded_semaphore)
		DTRACE_PROBE1(demo, is__guarded, demo_unprobed_semaphore + 0);
	DTRACE_PROBE(demo, unprobed);
	return 0;
}

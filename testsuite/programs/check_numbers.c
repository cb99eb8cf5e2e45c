// SPDX-License-Identifier: GPL-2.0-or-later
/* Compares the table of ABI_UNDER_TEST with checks.h, a list of names and numbers from headers. */
#include <stdio.h>
#include <string.h>

#include "tap/syscall/abis.h"

static int failures;

static void check(const char *name, long number)
{
	const char *ours = tap_forms[tap_abi_form(&ABI_UNDER_TEST, number)].name;

	/* ARM's headers give one number two names. */
	if (strcmp(name, "sync_file_range2") == 0 && strcmp(ours, "arm_sync_file_range") == 0)
		return;
	if (strcmp(name, ours) != 0) {
		printf("%ld is %s, not %s\n", number, name, ours);
		failures++;
	}
}

int main(void)
{
#include "checks.h"
	return failures != 0;
}

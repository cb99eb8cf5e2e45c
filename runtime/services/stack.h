// SPDX-License-Identifier: GPL-2.0-or-later
/* The kernel's call stack at a probe. The unit is services/stack. */
#pragma once

#include "tap/context.h"

enum {
	TAP_DEEPEST_STACK = 128
};

/*
 * Fills up to `room` addresses, from the probed code outwards, and returns how many. The handler's
 * own frames are not among them. In a return probe the first is the function that returned.
 */
unsigned tap_kernel_stack(struct tap_context *c, unsigned long *addresses, unsigned room);

/* The start of the function that holds an address, or 0. `symbol` has KSYM_SYMBOL_LEN bytes. */
unsigned long tap_kernel_function(char *symbol, unsigned long address, unsigned long *size);

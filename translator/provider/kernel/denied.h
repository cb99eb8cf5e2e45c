// SPDX-License-Identifier: GPL-2.0-or-later
/* The kernel code in which a probe would hang or crash the machine, or could never fire. */
#pragma once

#include "provider/provider.h"

struct denial {
	const char *reason; /* completes "... cannot be probed: "; NULL if it can be */
	bool is_advice; /* our caution, which a guru may overrule for a function that they name */
};

/* A point with no image is judged by its name alone. */
struct denial kernel_denial(struct probe_environment *environment, const struct code_point *code);

// SPDX-License-Identifier: GPL-2.0-or-later
/* The context variables of a function or statement probe, in the kernel or in a program. */
#pragma once

#include "provider/provider.h"

/* For a provider's `variable` and `variables`. The match must have a code point. */
bool function_variable(const struct lookup *lookup, const struct frame *frame, const char *name,
		       struct place *place);
scope_variable_vec function_variables(const struct lookup *lookup, const struct frame *frame);

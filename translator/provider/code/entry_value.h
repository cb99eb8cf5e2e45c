// SPDX-License-Identifier: GPL-2.0-or-later
/* Values that DWARF describes only as what a register held when the function was entered. */
#pragma once

#include "provider/provider.h"

/* Reads one at the lookup's match. NULL if the function's entry cannot be probed. */
struct node *entry_value_node(const struct lookup *lookup, const struct entry_register *wanted);

// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A statement such as `x += 5` may take no instruction, so that a variable has several values at
 * one address. GCC numbers these moments from 0, and calls them views.
 */
#pragma once

#include <limits.h>

#include "debuginfo/dwarf/file.h"

/* The moment just before the instruction runs. */
#define LAST_VIEW UINT_MAX

struct listed_location {
	Dwarf_Op *ops;
	size_t count;
};

typedef VEC(struct listed_location) listed_location_vec;

/*
 * The expressions in a variable's location that hold at that moment. With `takes_next`, one that
 * begins later at the same address serves if there is no other. False if libdw cannot read them.
 */
bool locations_at(struct arena *arena, Dwarf_Die *variable, Dwarf_Attribute *location,
		  Dwarf_Addr pc, unsigned view, bool takes_next, listed_location_vec *found);

// SPDX-License-Identifier: GPL-2.0-or-later
/* Who calls a function, and what becomes of a register afterwards. */
#pragma once

#include "debuginfo/image.h"

struct direct_call {
	uint64_t target;
	struct image_address site;
	bool is_jump;
	bool is_thumb, enters_thumb;
};

typedef VEC(struct direct_call) direct_call_vec;

/*
 * What look like calls of an address, and jumps to it. Bytes within other instructions may look so
 * too; direct_call_maker() sorts those out.
 */
direct_call_vec direct_calls_to(struct image *image, struct image_address address);

/* The function that makes the call, or NULL if it is no instruction. */
const struct symbol *direct_call_maker(struct image *image, const struct direct_call *call);

/* Whether direct_calls_to() can be relied on to miss none. */
bool direct_calls_are_known(const struct image *image);

/* In rising order: the most telling of all the paths counts. */
enum register_fate {
	FATE_OVERWRITTEN,
	FATE_UNKNOWN,
	FATE_RETURNED, /* the function returns with it untouched */
	FATE_READ,
};

enum register_fate register_fate(struct image *image, struct image_address from, bool is_thumb,
				 int number);

/* Whether the function, or anything that it calls, may change the register. */
bool function_may_write(struct image *image, const struct symbol *function, int number);

/* The same for the part of a function that lies before a point, which must have a symbol. */
bool code_before_may_write(const struct code_point *point, int number);

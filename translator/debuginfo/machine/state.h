// SPDX-License-Identifier: GPL-2.0-or-later
/* What this folder keeps about each image. Everything is worked out when it is first needed. */
#pragma once

#include "debuginfo/image_state.h"
#include "debuginfo/machine/callers.h"

struct code_section {
	struct image_address start;
	const unsigned char *bytes;
	size_t size;
	VEC(struct direct_call) calls; /* by target */
	bool has_found_calls;
};

struct machine_code {
	VEC(struct code_section) sections;
	size_t decoders[2]; /* Capstone's handles, by is_thumb */
	struct map emulations; /* by encoding */
	struct map walks; /* by address */
	struct map
		constants; /* a set of addresses, with bit 0 set for those that Thumb code reads */
	bool has_found_constants;
	int catches; /* exceptions: 1 if so, -1 if not, and 0 until that is known */
};

struct machine_code *machine_code_of(struct image *image);

/* NULL if no section of code holds the address. */
struct code_section *code_section_at(struct image *image, struct image_address address);

// SPDX-License-Identifier: GPL-2.0-or-later
/* The GNU build-id, which tells one build of a kernel or a program from another. */
#pragma once

#include "common/arena.h"

/* In hexadecimal, from ELF notes such as those of /sys/kernel/notes; NULL if they have none. */
const char *build_id_in_notes(struct arena *arena, bool is_big_endian, const char *notes,
			      size_t length);

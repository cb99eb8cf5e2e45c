// SPDX-License-Identifier: GPL-2.0-or-later
/* The arguments of a <sys/sdt.h> marker, which its note gives as assembler operands. */
#pragma once

#include "debuginfo/elf/program.h"
#include "debuginfo/values/scope.h"

/* One "SIZE@OPERAND" for each. */
string_vec marker_arguments(struct arena *arena, const struct marker *marker);

/* False if the operand is not understood, or is in a register that probes cannot read. */
bool marker_argument_place(struct image *image, const struct frame *frame, const char *argument,
			   struct place *place);

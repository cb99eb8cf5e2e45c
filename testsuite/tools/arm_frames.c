// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Usage: arm-frames FILE
 * Prints the frames that tap works out from ARM code alone, as lines of START END BASE OFFSET
 * RETURN: the last is where the return address is, or "u" while it is in its register.
 */
#include <inttypes.h>

#include "debuginfo/code/unwind.h"

int main(int count, char **words)
{
	struct diag diag = { .arena = arena_new(), .stream = stderr };
	struct target target = { .arena = diag.arena, .arch = arch_find("arm"), .sysroot = "" };
	struct image *program =
		count == 2 ? debuginfo_program(debuginfo_new(&diag, &target, true), &diag, words[1])
			   : NULL;
	unwind_range_vec ranges = program ? arm_prologue_ranges(program) : (unwind_range_vec){ 0 };

	VEC_EACH(range, &ranges) {
		int32_t saved = range->rule.saved[TAP_FOLLOW_RETURN];

		if (range->kind == UNWIND_BY_RULE)
			printf("%" PRIu64 " %" PRIu64 " r%d %d %s\n", range->start, range->end,
			       range->rule.base, range->rule.offset,
			       saved == TAP_UNWIND_UNCHANGED
				       ? "u"
				       : arena_printf(diag.arena, "c%d", saved));
	}
	arena_free(diag.arena);
	return !program;
}

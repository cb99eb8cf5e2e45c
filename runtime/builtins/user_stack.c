// SPDX-License-Identifier: GPL-2.0-or-later
/* The current process's call stack as addresses. */
// needs: services/user_walk
#include "builtins/user_names.h"
#include "services/user_walk.h"

const char *tap_fn_ucallers(struct tap_context *c, char *out, int64_t levels)
{
	char piece[sizeof(" 0x") + 2 * sizeof(long)];
	struct tap_user_walk walk;
	size_t length = 0;

	*out = '\0';
	if (!tap_user_walk_start(c, &walk))
		return out;
	do {
		size_t added = sprintf(piece, "%s0x%lx", walk.depth ? " " : "", walk.pc);

		/* Half an address would mislead, and the mark must always fit. */
		if (length + added + strlen(TAP_CUT_MARK) >= tap_string_size) {
			walk.cut = TAP_CUT_STRING;
			break;
		}
		memcpy(out + length, piece, added + 1);
		length += added;
	} while ((levels < 0 || walk.depth < levels) && tap_user_walk_step(&walk));
	if (walk.cut)
		strscpy(out + length, TAP_CUT_MARK, tap_string_size - length);
	tap_count_user_stack(walk.cut);
	return out;
}

int64_t tap_fn_ustack(struct tap_context *c, int64_t level)
{
	struct tap_user_walk walk;
	bool has_frame = tap_user_walk_start(c, &walk) && level >= 0;

	while (has_frame && walk.depth < level)
		has_frame = tap_user_walk_step(&walk);
	if (has_frame)
		return walk.pc;
	if (walk.cut)
		tap_fail(c, "the user stack has no frame %lld here: it is cut short after frame %u",
			 level, walk.depth);
	else
		tap_fail(c, "the user stack has no frame %lld here", level);
	return 0;
}

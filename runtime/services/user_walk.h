// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The current process's call stack, a frame at a time. The unit is services/user_walk.
 *
 *	for (bool more = tap_user_walk_start(c, &walk); more; more = tap_user_walk_step(&walk))
 */
#pragma once

#include "services/tables/tables.h"

struct tap_user_walk {
	unsigned long pc;
	unsigned depth;
	bool is_return_address; /* and not where it was stopped, as by a signal */
	enum tap_cut cut; /* once a step has failed */

	/* The walk's own. */
	struct tap_context *c;
	struct pt_regs *regs;
	const struct tap_convention *convention;
	const struct tap_user_frames *frames;
	bool is_compat;
	bool is_sp_rough; /* it may be lower than it was */
	bool came_by_record;
	unsigned long sp, followed[TAP_FOLLOWED];
	unsigned long saved_at[TAP_FOLLOWED]; /* of a frame pointer that is not yet read; or 0 */
	struct tap_user_place place;
	const struct return_instance *probed_return;
};

/* False if the task has no user stack. */
bool tap_user_walk_start(struct tap_context *c, struct tap_user_walk *walk);
bool tap_user_walk_step(struct tap_user_walk *walk);

/* For the report at the end of the run. */
void tap_count_user_stack(enum tap_cut cut);

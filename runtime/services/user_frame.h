// SPDX-License-Identifier: GPL-2.0-or-later
/* The registers of the probed task's user-space side. */
#pragma once

#include <linux/sched/task_stack.h>

#include "services/frame.h"

/* The probe's own, or those saved on entering the kernel. NULL in a task without a user side. */
static inline struct pt_regs *tap_user_registers(const struct tap_context *c)
{
	if (c->regs && tap_frame_is_user(c))
		return c->regs;
	if (!current->mm || (c->task->flags & PF_KTHREAD))
		return NULL;

	struct pt_regs *regs = task_pt_regs(c->task);

	return regs && user_mode(regs) ? regs : NULL;
}

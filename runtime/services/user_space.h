// SPDX-License-Identifier: GPL-2.0-or-later
/* The size of the probed task's address space, which also tells a 32-bit program. */
#pragma once

#include <linux/mm.h>
#include <linux/sched.h>

#include "tap/context.h"

/* A stand-in has the task's memory, but not the flags that TASK_SIZE goes by. */
static inline unsigned long tap_user_space_size(const struct tap_context *c)
{
	return c->task == current ? TASK_SIZE : current->mm->task_size;
}

// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A call that seccomp answers never reaches sys_enter, but does reach sys_exit. So a thread with a
 * filter has a bit that is set between its calls: if a call ends with that still set, it was such a
 * call. The unit is probes/syscall/filtered.
 */
#pragma once

#include <linux/sched.h>
#include <linux/seccomp.h>

#include "arch/arch.h"

#define TAP_SEES_FILTERED_CALLS (IS_ENABLED(CONFIG_SECCOMP_FILTER) && TAP_ARCH_KEEPS_DENIED_CALLS)

static inline bool tap_is_filtered(struct task_struct *task)
{
	return TAP_SEES_FILTERED_CALLS && seccomp_mode(&task->seccomp) == SECCOMP_MODE_FILTER;
}

/* Once the other hooks are in place; along with their removal; and once no hook is running. */
int tap_filtered_start(void);
void tap_filtered_unhook(void);
void tap_filtered_free(void);

/* For the current task, which has a filter. The second returns whether the entry was left out. */
void tap_filtered_enter(void);
bool tap_filtered_leave(void);

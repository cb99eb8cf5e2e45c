// SPDX-License-Identifier: GPL-2.0-or-later
/* Members of a task that have moved. */
#pragma once

#include <linux/sched.h>

#ifdef get_current_state
#define TAP_TASK_STATE(task) ((task)->__state)
#else
#define TAP_TASK_STATE(task) (*(long *)&(task)->state)
#endif

#ifndef task_is_running
#define task_is_running(task) (READ_ONCE(TAP_TASK_STATE(task)) == TASK_RUNNING)
#endif

/* With CONFIG_THREAD_INFO_IN_TASK. */
#ifdef TAP_HAS_TASK_CPU
#define TAP_TASK_CPU(task) ((task)->cpu)
#else
#define TAP_TASK_CPU(task) ((task)->thread_info.cpu)
#endif

// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Whether a task runs a given program, is a given process, or descends from the target of -c or -x.
 * The unit is services/task_filter.
 */
#pragma once

#include <linux/path.h>
#include <linux/sched.h>

#include "tap/task_filter.h"

struct tap_task_match {
	struct path program; /* held, or zeroed */
	struct dentry *directory; /* that the program was in; held */
	u64 name_hash; /* of its name there */
	int pid; /* in the initial namespace, or 0 */
	bool in_target_tree;
};

/* From `arm` or a service's start. Returns 0, or reports why not and returns a negative errno. */
int tap_task_match_open(struct tap_task_match *match, const struct tap_task_filter *filter);

/* May sleep. A zeroed match may be closed too. */
void tap_task_match_close(struct tap_task_match *match);

/* From any context. The caller keeps `mm`, the task's memory, alive. No kernel thread matches. */
bool tap_process_matches(const struct tap_task_match *match, struct task_struct *task,
			 struct mm_struct *mm);

/* For the current task, one that has yet to run, or one whose lock the caller holds. */
static inline bool tap_task_matches(const struct tap_task_match *match, struct task_struct *task)
{
	return tap_process_matches(match, task, task->mm);
}

static inline bool tap_is_same_match(const struct tap_task_match *one,
				     const struct tap_task_match *other)
{
	return one->pid == other->pid && one->program.dentry == other->program.dentry;
}

/* Finds a file as staprun's shell would find a program. Same rules as for opening a match. */
int tap_find_program(const char *name, struct path *path);

/* Starts following the target's descendants, if that has not been done; it ends with the run. */
int tap_follow_target_tree(void);

/* `pid` is a process id in the initial namespace. False without a target. */
bool tap_in_target_tree(int64_t pid);

/* The next higher process id that has been in that tree, or 0. */
int tap_next_in_target_tree(int pid);

// SPDX-License-Identifier: GPL-2.0-or-later
/* A task's name, which any other thread of its process can change at any moment. */
#pragma once

#include <linux/delay.h>
#include <linux/sched.h>
#include <linux/string.h>

/*
 * Fills TASK_COMM_LEN bytes. A name is changed under the task's lock, so a copy is whole if that
 * lock is free afterwards and the name is still the same. The holder may be the very code that was
 * probed, so the wait is short; after it, the copy is of the name as it stands.
 */
static __always_inline char *tap_copy_task_name(char *to, struct task_struct *task)
{
	enum {
		PATIENCE = 50 /* microseconds */
	};
	struct name {
		unsigned long words[TASK_COMM_LEN / sizeof(long)];
	} __packed __attribute__((may_alias));
	const struct name *name = (void *)task->comm;

	for (int waited = 0;; waited++) {
		struct name copy = *name;
		unsigned long differences;

		smp_rmb();
		differences = spin_is_locked(&task->alloc_lock);
		smp_rmb();
		for (size_t i = 0; i < ARRAY_SIZE(copy.words); i++)
			differences |= copy.words[i] ^ name->words[i];
		if (likely(!differences) || waited == PATIENCE) {
			*(struct name *)to = copy;
			to[TASK_COMM_LEN - 1] = '\0';
			return to;
		}
		udelay(1);
	}
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* A task's name, which any other thread of its process can change at any moment. */
#pragma once

#include <linux/delay.h>
#include <linux/sched.h>
#include <linux/string.h>

/* Strings' buffers are aligned, and so is the name unless the kernel randomizes its structures. */
struct tap_task_name {
	unsigned long words[TASK_COMM_LEN / sizeof(long)];
} __packed __aligned(offsetof(struct task_struct, comm) % 4 ? 1 : 4) __attribute__((may_alias));

/*
 * Whether the copy is whole. A name is changed under the task's lock, so it is if that lock is free
 * afterwards and the name is still the same.
 */
static __always_inline bool tap_try_task_name(char *to, struct task_struct *task)
{
	const struct tap_task_name *name = (void *)task->comm;
	struct tap_task_name copy = *name;
	unsigned long differences = 0;

	*(struct tap_task_name *)to = copy;
	to[TASK_COMM_LEN - 1] = '\0';
	smp_rmb();
	if (unlikely(spin_is_locked(&task->alloc_lock)))
		return false;
	smp_rmb();
#pragma GCC unroll 4
	for (size_t i = 0; i < ARRAY_SIZE(copy.words); i++)
		differences |= copy.words[i] ^ name->words[i];
	return !differences;
}

/*
 * Fills TASK_COMM_LEN bytes. The lock's holder may be the very code that was probed, so the wait is
 * short; after it, the copy is of the name as it stands.
 */
static __maybe_unused noinline char *tap_copy_task_name(char *to, struct task_struct *task)
{
	enum {
		PATIENCE = 50 /* microseconds */
	};

	for (int waited = 0; !tap_try_task_name(to, task) && waited < PATIENCE; waited++)
		udelay(1);
	return to;
}

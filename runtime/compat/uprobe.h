// SPDX-License-Identifier: GPL-2.0-or-later
/* Registering a uprobe. Since Linux 6.12 that gives a handle, and removal comes in two steps. */
#pragma once

#include <linux/uprobes.h>
#include <linux/version.h>

struct tap_uprobe_handle {
	struct inode *inode;
	loff_t offset;
	struct uprobe *uprobe;
};

#ifdef TAP_EXPORTED_uprobe_unregister_nosync

#define TAP_UPROBE_FILTER_PARAMETERS(consumer, mm) \
	struct uprobe_consumer *consumer, struct mm_struct *mm

static inline int tap_uprobe_register(struct tap_uprobe_handle *handle, loff_t semaphore,
				      struct uprobe_consumer *consumer)
{
	handle->uprobe = uprobe_register(handle->inode, handle->offset, semaphore, consumer);
	return PTR_ERR_OR_ZERO(handle->uprobe);
}

#define tap_uprobe_unregister(handle, consumer) uprobe_unregister_nosync((handle)->uprobe, consumer)
#define tap_uprobes_wait() uprobe_unregister_sync()

#else

#define TAP_UPROBE_FILTER_PARAMETERS(consumer, mm) \
	struct uprobe_consumer *consumer, enum uprobe_filter_ctx reason, struct mm_struct *mm

static inline int tap_uprobe_register(struct tap_uprobe_handle *handle, loff_t semaphore,
				      struct uprobe_consumer *consumer)
{
	return uprobe_register_refctr(handle->inode, handle->offset, semaphore, consumer);
}

#define tap_uprobe_unregister(handle, consumer) \
	uprobe_unregister((handle)->inode, (handle)->offset, consumer)
#define tap_uprobes_wait() ((void)0)

#endif

/* Linux 6.13 gave handlers a cookie. */
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 13, 0)
#define TAP_UPROBE_COOKIE , __u64 *cookie
#else
#define TAP_UPROBE_COOKIE
#endif

/* Waits for tasks that were preempted in our code. A kernel that never preempts exports no more. */
#ifdef TAP_EXPORTED_synchronize_rcu_tasks
#define tap_wait_for_preempted() synchronize_rcu_tasks()
#else
#define tap_wait_for_preempted() synchronize_rcu()
#endif

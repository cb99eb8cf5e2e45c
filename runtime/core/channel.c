// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The module's one door: a file in /proc that only root can open. Loading the module does nothing
 * but create it. If the staprun that has claimed it goes away without detaching, the run ends.
 */
#include <linux/capability.h>
#include <linux/module.h>
#include <linux/pid.h>
#include <linux/poll.h>
#include <linux/proc_fs.h>
#include <linux/uaccess.h>

#include "core/internal.h"

MODULE_LICENSE("GPL");
MODULE_DESCRIPTION("A script compiled by tap");

static struct proc_dir_entry *tap_channel;
static struct file *tap_owner;
static struct pid *tap_inserter; /* the process that loaded the module */

static bool tap_is_abandoned(void)
{
	bool inserter_lives;

	rcu_read_lock();
	inserter_lives = pid_task(tap_inserter, PIDTYPE_PID);
	rcu_read_unlock();
	if (READ_ONCE(tap_owner))
		return false;
	return tap_session.is_abandoned || (!tap_session.is_detached && !inserter_lives);
}

static int tap_get_status(void __user *to)
{
	struct tap_status status = {
		.version = TAP_PROTOCOL_VERSION,
		.phase = READ_ONCE(tap_session.phase),
		.is_detached = tap_session.is_detached,
		.is_abandoned = tap_is_abandoned(),
		.has_failed = tap_session.has_failed,
	};

	return copy_to_user(to, &status, sizeof(status)) ? -EFAULT : 0;
}

static __cold int tap_request_set_up(void __user *argument)
{
	struct tap_set_up request;
	int error;

	if (copy_from_user(&request, argument, sizeof(request)))
		return -EFAULT;
	error = tap_session_set_up(&request);
	return copy_to_user(argument, &request, sizeof(request)) ? -EFAULT : error;
}

static int tap_request_finish(void)
{
	int error =
		wait_event_interruptible(tap_waiters, READ_ONCE(tap_session.is_stopping) ||
							      READ_ONCE(tap_session.is_detached));

	if (!error && tap_session.is_stopping)
		tap_session_finish();
	return error;
}

static long tap_serve(unsigned request, void __user *argument)
{
	union {
		struct tap_assignment assignment;
		struct tap_attachment attachment;
		struct tap_span span;
	} in;

	switch (request) {
	case TAP_SET_GLOBAL:
		if (copy_from_user(&in, argument, sizeof(in.assignment)))
			return -EFAULT;
		return tap_assign(&in.assignment);
	case TAP_DESCRIBE:
		return copy_from_user(&in, argument, sizeof(in.span)) ? -EFAULT
								      : tap_describe(&in.span);
	case TAP_ATTACH:
		if (copy_from_user(&in, argument, sizeof(in.attachment)))
			return -EFAULT;
		return tap_session_attach(&in.attachment)
			       ?: copy_to_user(argument, &in, sizeof(in.attachment)) ? -EFAULT
										     : 0;
	case TAP_START:
		return tap_session_start();
	case TAP_FINISH:
		return tap_request_finish();
	case TAP_STOP:
		if (READ_ONCE(tap_session.is_stopping))
			return 1;
		tap_request_stop();
		return 0;
	case TAP_DETACH:
		smp_store_release(&tap_session.is_detached, true);
		wake_up_all(&tap_waiters);
		return 0;
	default:
		return tap_ask_services(request, argument);
	}
}

static bool tap_is_set_up(void)
{
	return smp_load_acquire(&tap_session.phase) != TAP_LOADED;
}

static __cold long tap_channel_ioctl(struct file *file, unsigned request, unsigned long argument)
{
	if (request == TAP_GET_STATUS)
		return tap_get_status((void __user *)argument);
	if (request == TAP_CLAIM)
		return cmpxchg(&tap_owner, NULL, file) ? -EBUSY : 0;
	if (READ_ONCE(tap_owner) != file)
		return -EPERM;
	if (request == TAP_SET_UP)
		return tap_request_set_up((void __user *)argument);
	return tap_is_set_up() ? tap_serve(request, (void __user *)argument) : -EINVAL;
}

static int tap_channel_mmap(struct file *file, struct vm_area_struct *area)
{
	return READ_ONCE(tap_owner) == file && tap_is_set_up() ? tap_rings_map(area) : -EPERM;
}

static __poll_t tap_channel_poll(struct file *file, poll_table *table)
{
	if (!tap_is_set_up())
		return EPOLLERR;
	poll_wait(file, &tap_waiters, table);
	return READ_ONCE(tap_shared->wake_at) == TAP_WOKEN ? EPOLLIN : 0;
}

static int tap_channel_open(struct inode *inode, struct file *file)
{
	if (!capable(CAP_SYS_MODULE))
		return -EPERM;
	return try_module_get(THIS_MODULE) ? 0 : -ENOENT;
}

/* Unloading waits in proc_remove() until this has returned. */
static int tap_channel_release(struct inode *inode, struct file *file)
{
	if (READ_ONCE(tap_owner) == file) {
		tap_gate.loader_pid = -1;
		tap_ask_services(TAP_END_SUPPLY, NULL);
		if (!tap_session.is_detached)
			WRITE_ONCE(tap_session.is_abandoned, true);
		if (!tap_session.is_detached || READ_ONCE(tap_session.is_stopping))
			tap_session_finish_unattended();
		smp_store_release(&tap_owner, NULL);
	}
	module_put(THIS_MODULE);
	return 0;
}

static const struct proc_ops tap_channel_operations = {
	.proc_open = tap_channel_open,
	.proc_release = tap_channel_release,
	.proc_ioctl = tap_channel_ioctl,
#ifdef CONFIG_COMPAT
	.proc_compat_ioctl = tap_channel_ioctl,
#endif
	.proc_mmap = tap_channel_mmap,
	.proc_poll = tap_channel_poll,
	.proc_lseek = noop_llseek,
};

static int __init tap_module_init(void)
{
	char name[sizeof(TAP_CHANNEL_PREFIX) + MODULE_NAME_LEN];

	snprintf(name, sizeof(name), TAP_CHANNEL_PREFIX "%s", THIS_MODULE->name);
	tap_inserter = get_pid(task_tgid(current));
	tap_channel = proc_create(name, 0600, NULL, &tap_channel_operations);
	if (tap_channel)
		return 0;
	put_pid(tap_inserter);
	return -ENOMEM;
}

static void __exit tap_module_exit(void)
{
	proc_remove(tap_channel);
	tap_session_destroy();
	put_pid(tap_inserter);
}

module_init(tap_module_init);
module_exit(tap_module_exit);

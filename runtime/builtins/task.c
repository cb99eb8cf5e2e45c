// SPDX-License-Identifier: GPL-2.0-or-later
/* Any task's identity, state and resources, read through guards. */
#include <linux/cred.h>
#include <linux/fdtable.h>
#include <linux/fs_struct.h>
#include <linux/kthread.h>
#include <linux/pid_namespace.h>
#include <linux/sched/signal.h>
#include <linux/user_namespace.h>

#include "builtins/live_task.h"
#include "compat/task.h"
#include "core/mechanism.h"
#include "core/task_name.h"

#define TASK(address) ((struct task_struct *)tap_pointer(address))

int64_t tap_fn___find_task(struct tap_context *c, int64_t id)
{
	struct task_struct *task;

	rcu_read_lock();
	task = tap_find_task(id);
	rcu_read_unlock();
	return tap_address(task);
}

const char *tap_fn_task_execname(struct tap_context *c, char *out, int64_t task)
{
	const char *name = TASK(task)->comm;

	/* Only a live task can be renamed meanwhile. */
	rcu_read_lock();
	if (tap_is_live_task(TASK(task)))
		name = tap_copy_task_name(c->scratch, TASK(task));
	rcu_read_unlock();
	return tap_fetch_string(c, out, name, TASK_COMM_LEN);
}

int64_t tap_fn___parent_task(struct tap_context *c, int64_t task)
{
	return tap_address(TAP_FETCH(c, TASK(task)->real_parent));
}
int64_t tap_fn_task_pid(struct tap_context *c, int64_t task)
{
	return TAP_FETCH(c, TASK(task)->tgid);
}
int64_t tap_fn_task_tid(struct tap_context *c, int64_t task)
{
	return TAP_FETCH(c, TASK(task)->pid);
}
int64_t tap_fn_task_state(struct tap_context *c, int64_t task)
{
	return TAP_FETCH(c, TAP_TASK_STATE(TASK(task)));
}
int64_t tap_fn_task_prio(struct tap_context *c, int64_t task)
{
	return TAP_FETCH(c, TASK(task)->prio) - MAX_RT_PRIO;
}
int64_t tap_fn_task_nice(struct tap_context *c, int64_t task)
{
	return PRIO_TO_NICE(TAP_FETCH(c, TASK(task)->static_prio));
}
int64_t tap_fn___user_time(struct tap_context *c, int64_t task)
{
	return TAP_FETCH(c, TASK(task)->utime);
}
int64_t tap_fn___system_time(struct tap_context *c, int64_t task)
{
	return TAP_FETCH(c, TASK(task)->stime);
}
int64_t tap_fn___start_time(struct tap_context *c, int64_t task)
{
	return TAP_FETCH(c, TASK(task)->start_boottime);
}

/* What the current task was created with, if it is a kernel thread. */
int64_t tap_fn___kernel_thread_data(struct tap_context *c)
{
	return current->flags & PF_KTHREAD ? tap_address(kthread_data(current)) : 0;
}

int64_t tap_fn_task_cpu(struct tap_context *c, int64_t task)
{
#if !defined(CONFIG_SMP)
	return 0;
#elif defined(CONFIG_THREAD_INFO_IN_TASK)
	return TAP_FETCH(c, TAP_TASK_CPU(TASK(task)));
#else
	struct thread_info *info = TAP_FETCH(c, TASK(task)->stack);

	return TAP_FETCH(c, info->cpu);
#endif
}

int64_t tap_fn___task_rlimit(struct tap_context *c, int64_t task, int64_t resource)
{
	struct signal_struct *signal = TAP_FETCH(c, TASK(task)->signal);
	unsigned long limit;

	if (resource < 0 || resource >= RLIM_NLIMITS) {
		tap_fail(c, "there is no resource limit %lld", resource);
		return 0;
	}
	limit = TAP_FETCH(c, signal->rlim[resource].rlim_cur);
	return limit == RLIM_INFINITY ? -1LL : (int64_t)limit;
}

static const struct cred *tap_cred(struct tap_context *c, int64_t task)
{
	return TAP_FETCH(c, TASK(task)->real_cred);
}

#define TAP_CRED_ID(c, task, member)                         \
	({                                                   \
		const struct cred *cred = tap_cred(c, task); \
		TAP_FETCH(c, cred->member).val;              \
	})

int64_t tap_fn_task_uid(struct tap_context *c, int64_t task)
{
	return TAP_CRED_ID(c, task, uid);
}
int64_t tap_fn_task_euid(struct tap_context *c, int64_t task)
{
	return TAP_CRED_ID(c, task, euid);
}
int64_t tap_fn_task_gid(struct tap_context *c, int64_t task)
{
	return TAP_CRED_ID(c, task, gid);
}
int64_t tap_fn_task_egid(struct tap_context *c, int64_t task)
{
	return TAP_CRED_ID(c, task, egid);
}

/* A user or group id as the target's user namespace sees it. */
int64_t tap_fn___namespace_owner(struct tap_context *c, int64_t id, int64_t is_group)
{
	struct user_namespace *space;
	struct task_struct *target;

	rcu_read_lock();
	target = tap_find_task(tap_namespace_pid());
	space = target ? __task_cred(target)->user_ns : &init_user_ns;
	id = is_group ? from_kgid_munged(space, KGIDT_INIT(id))
		      : from_kuid_munged(space, KUIDT_INIT(id));
	rcu_read_unlock();
	return id;
}

static struct pid_namespace *tap_target_pid_namespace(void)
{
	struct pid_namespace *space;
	struct task_struct *target;

	rcu_read_lock();
	target = tap_find_task(tap_namespace_pid());
	space = target ? task_active_pid_ns(target) : NULL;
	rcu_read_unlock();
	return space ?: &init_pid_ns;
}

/* `kind` counts as enum pid_type does: thread, process, group, session. 0 if it has no such id. */
int64_t tap_fn___task_id(struct tap_context *c, int64_t task, int64_t kind, int64_t in_namespace)
{
	struct pid_namespace *space = in_namespace ? tap_target_pid_namespace() : &init_pid_ns;
	struct signal_struct *signal = TAP_FETCH(c, TASK(task)->signal);
	unsigned level = TAP_FETCH(c, space->level);
	struct upid number;
	struct pid *pid;

	if (kind < 0 || kind >= PIDTYPE_MAX)
		return 0;
	pid = kind == PIDTYPE_PID ? TAP_FETCH(c, TASK(task)->thread_pid)
				  : TAP_FETCH(c, signal->pids[kind]);
	if (!pid || TAP_FETCH(c, pid->level) < level)
		return 0;
	number = TAP_FETCH(c, pid->numbers[level]);
	return number.ns == space ? number.nr : 0;
}

/* A task that is exiting has an empty one. */
static struct fdtable tap_file_table(struct tap_context *c, int64_t task)
{
	struct files_struct *files = TAP_FETCH(c, TASK(task)->files);
	struct fdtable *table = files ? TAP_FETCH(c, files->fdt) : NULL;

	return table ? TAP_FETCH(c, *table) : (struct fdtable){};
}

int64_t tap_fn_task_max_file_handles(struct tap_context *c, int64_t task)
{
	return tap_file_table(c, task).max_fds;
}

int64_t tap_fn_task_open_file_handles(struct tap_context *c, int64_t task)
{
	enum {
		MOST_DESCRIPTORS = 1 << 22,
		STEP = 8 * 4096
	};
	struct fdtable table = tap_file_table(c, task);
	int64_t count = 0;

	if (table.max_fds > MOST_DESCRIPTORS)
		tap_fail(c, "a table of %u descriptors is too large to count", table.max_fds);
	for (unsigned first = 0; first < table.max_fds && !c->error; first += STEP) {
		size_t size = min_t(unsigned, table.max_fds - first, STEP) / 8;

		tap_fetch(c, c->scratch, tap_address(table.open_fds) + first / 8, size);
		count += memweight(c->scratch, size);
		tap_count_work(c, size / sizeof(long));
	}
	return count;
}

int64_t tap_fn___descriptor_file(struct tap_context *c, int64_t task, int64_t fd)
{
	struct fdtable table = tap_file_table(c, task);
	struct file *file = fd >= 0 && fd < table.max_fds ? TAP_FETCH(c, table.fd[fd]) : NULL;

	if (!file)
		tap_fail(c, "the task has no open descriptor %lld", fd);
	return tap_address(file);
}

int64_t tap_fn___executable_file(struct tap_context *c, int64_t task)
{
	struct mm_struct *mm = TAP_FETCH(c, TASK(task)->mm);

	return mm ? tap_address(TAP_FETCH(c, mm->exe_file)) : 0;
}

int64_t tap_fn___working_path(struct tap_context *c, int64_t task)
{
	struct fs_struct *fs = TAP_FETCH(c, TASK(task)->fs);

	return fs ? tap_address(&fs->pwd) : 0;
}

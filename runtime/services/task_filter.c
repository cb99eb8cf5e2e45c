// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Matches tasks against process(...) filters. Programs are compared by inode, so links and mounts
 * do not matter, and by their place, so that a reinstalled one counts. The target's tree is a bit
 * for each process id, inherited at fork, so a daemon that leaves its parent stays in it.
 */
#include "services/task_filter.h"

#include <linux/fs.h>
#include <linux/mm.h>
#include <linux/namei.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "services/kernel_tracepoint.h"

#define DEFAULT_SEARCH_PATH "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

static unsigned long *target_tree;
static struct tracepoint *fork_hook;

static void on_fork(void *unused, struct task_struct *parent, struct task_struct *child)
{
	if (child->tgid == parent->tgid)
		return;
	assign_bit(child->tgid, target_tree, test_bit(parent->tgid, target_tree));
}

TAP_CHECK_HOOK(sched_process_fork, on_fork);

static bool descends_from_target(struct task_struct *task)
{
	for (; task->pid; task = rcu_dereference(task->real_parent))
		if (task->tgid == tap_target_pid())
			return true;
	return false;
}

int tap_follow_target_tree(void)
{
	struct task_struct *task;

	if (fork_hook || !tap_target_pid())
		return 0;
	target_tree = target_tree
			      ?: tap_allocate_table(BITS_TO_LONGS(PID_MAX_LIMIT), sizeof(long),
						    "following the target's children");
	if (!target_tree)
		return -ENOMEM;
	int error = tap_hook_tracepoint("sched_process_fork", on_fork, &fork_hook);

	rcu_read_lock();
	for_each_process(task)
		if (descends_from_target(task))
			set_bit(task->tgid, target_tree);
	rcu_read_unlock();
	return error;
}

static void stop_following(void)
{
	if (fork_hook) {
		tracepoint_probe_unregister(fork_hook, on_fork, NULL);
		tracepoint_synchronize_unregister();
	}
	kvfree(target_tree);
}

TAP_SERVICE(task_filter_service, NULL, stop_following);

bool tap_in_target_tree(int64_t pid)
{
	return target_tree && pid > 0 && pid < PID_MAX_LIMIT && test_bit(pid, target_tree);
}

int tap_next_in_target_tree(int pid)
{
	return target_tree ? find_next_bit(target_tree, PID_MAX_LIMIT, pid + 1) % PID_MAX_LIMIT : 0;
}

/* Arming runs in staprun's context, so this is its $PATH. `buffer` has PATH_MAX bytes. */
static char *read_search_path(char *buffer)
{
	struct mm_struct *mm = current->mm;
	long length;

	for (unsigned long at = mm ? mm->env_start : 0; mm && at < mm->env_end; at += length) {
		length = strnlen_user((const char __user *)at, mm->env_end - at);
		if (length <= 0)
			break;
		if (length <= PATH_MAX && tap_peek_string(TAP_USER, buffer, at, PATH_MAX) > 0 &&
		    str_has_prefix(buffer, "PATH="))
			return buffer + strlen("PATH=");
	}
	strscpy(buffer, DEFAULT_SEARCH_PATH, PATH_MAX);
	return buffer;
}

static int open_file(const char *name, struct path *path)
{
	int error = kern_path(name, LOOKUP_FOLLOW, path);

	if (!error && !d_is_reg(path->dentry)) {
		path_put(path);
		error = -EISDIR;
	}
	if (error)
		*path = (struct path){};
	return error;
}

static int search_program(const char *name, struct path *path)
{
	char *buffer = kmalloc(2 * PATH_MAX, GFP_KERNEL), *directory;
	int error = -ENOENT;

	if (!buffer)
		return -ENOMEM;
	char *directories = read_search_path(buffer), *candidate = buffer + PATH_MAX;

	while (error && (directory = strsep(&directories, ":")))
		if (snprintf(candidate, PATH_MAX, "%s/%s", *directory ? directory : ".", name) <
		    PATH_MAX)
			error = open_file(candidate, path);
	kfree(buffer);
	return error;
}

int tap_find_program(const char *name, struct path *path)
{
	if (!strchr(name, '/') && search_program(name, path) == 0)
		return 0;
	int error = open_file(name, path);

	if (error)
		tap_report(
			TAP_ERROR,
			"process(\"%s\"): %s on the target; give the path that the program has there",
			name,
			error == -EISDIR ? "that is not a regular file"
					 : "there is no such program");
	return error;
}

static int find_process(int pid, int *global_pid)
{
	rcu_read_lock();
	struct task_struct *task = pid_task(find_vpid(pid), PIDTYPE_PID);

	*global_pid = task ? task->tgid : 0;
	rcu_read_unlock();
	if (task)
		return 0;
	tap_report(TAP_ERROR, "process(%d): there is no such process on the target", pid);
	return -ESRCH;
}

int tap_task_match_open(struct tap_task_match *match, const struct tap_task_filter *filter)
{
	*match = (struct tap_task_match){ .in_target_tree = !filter->pid && tap_target_pid() };
	if (filter->pid)
		return find_process(filter->pid, &match->pid);

	int error = tap_follow_target_tree();

	if (error || !filter->path || (error = tap_find_program(filter->path, &match->program)))
		return error;
	match->directory = dget_parent(match->program.dentry);
	match->name_hash = match->program.dentry->d_name.hash_len;
	return 0;
}

void tap_task_match_close(struct tap_task_match *match)
{
	if (match->program.dentry)
		path_put(&match->program);
	dput(match->directory);
	*match = (struct tap_task_match){};
}

static bool runs_program(struct mm_struct *mm, const struct tap_task_match *match)
{
	rcu_read_lock();
	struct file *file = mm ? rcu_dereference(mm->exe_file) : NULL;
	const struct dentry *entry = file ? READ_ONCE(file->f_path.dentry) : NULL;
	bool runs = entry && (file_inode(file) == d_inode(match->program.dentry) ||
			      (entry->d_parent == match->directory &&
			       entry->d_name.hash_len == match->name_hash));

	rcu_read_unlock();
	return runs;
}

bool tap_process_matches(const struct tap_task_match *match, struct task_struct *task,
			 struct mm_struct *mm)
{
	if (task->flags & PF_KTHREAD || (match->pid && task->tgid != match->pid))
		return false;
	if (match->in_target_tree && !tap_in_target_tree(task->tgid))
		return false;
	return !match->program.dentry || runs_program(mm, match);
}

// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Names for code that a process generates, which it lists in /tmp/perf-PID.map as lines of
 * "START SIZE NAME". The file is read as it grows. Each line is entered under every block of
 * addresses that it touches, ahead of older lines, since a compiler reuses its memory.
 */
#include <linux/cred.h>
#include <linux/ctype.h>
#include <linux/file.h>
#include <linux/fs_struct.h>
#include <linux/hash.h>
#include <linux/pid_namespace.h>
#include <linux/sched/task.h>
#include <linux/sizes.h>
#include <linux/timekeeping.h>

#include "compat/file.h"
#include "services/tables/internal.h"

enum {
	BUCKET_BITS = 11,
	BLOCK_SHIFT = 13,
	LARGEST_FUNCTION = SZ_16M,
	LONGEST_LINE = SZ_4K,
	LONGEST_SEARCH = 4096,
};

/* One program that one process has run. */
struct reader {
	struct reader *next;
	int process;
	u64 start_time, exec_count;
	unsigned long inode;
	loff_t position; /* after the last whole line */
};

struct entry {
	struct entry *next;
	const struct reader *reader;
	struct tap_generated_code code;
};

static struct entry *buckets[1 << BUCKET_BITS];
static struct reader *readers;
static DEFINE_MUTEX(lock);

static struct entry **bucket_of(int process, unsigned long address)
{
	return &buckets[hash_long((address >> BLOCK_SHIFT) + process * 1021UL, BUCKET_BITS)];
}

static u64 start_time_of(struct task_struct *task)
{
	rcu_read_lock();
	u64 time = pid_alive(task) ? task->group_leader->start_boottime : 0;

	rcu_read_unlock();
	return time;
}

static bool is_for(const struct reader *reader, struct task_struct *task)
{
	return reader->process == task->tgid && reader->exec_count == task->self_exec_id &&
	       reader->start_time == start_time_of(task);
}

const struct tap_generated_code *tap_generated_code_at(struct tap_context *c, unsigned long address)
{
	const struct entry *entry = smp_load_acquire(bucket_of(c->task->tgid, address));

	for (int i = 0; entry && i < LONGEST_SEARCH; i++, entry = entry->next) {
		tap_count_work(c, 1);
		if (address - entry->code.start < entry->code.size &&
		    is_for(entry->reader, c->task))
			return &entry->code;
	}
	/* Another process may have written the file. */
	tap_examine_later(c);
	return NULL;
}

static bool take_number(char **text, unsigned long *number)
{
	char *start = skip_spaces(*text);

	*number = simple_strtoull(start, text, 16);
	return *text != start && isspace(**text);
}

/* False if there is no memory for it. */
static bool add_line(const struct reader *reader, char *line)
{
	struct tap_generated_code code;

	if (!take_number(&line, &code.start) || !take_number(&line, &code.size) ||
	    code.size - 1 >= LARGEST_FUNCTION || code.start + code.size < code.start ||
	    !*(line = strim(line)))
		return true;

	char *name = tap_table_memory_keep(strlen(line) + 1);

	if (!name)
		return false;
	for (code.name = name; *line; line++)
		*name++ = (unsigned char)*line < ' ' ? '?' : *line;
	for (unsigned long block = code.start >> BLOCK_SHIFT;
	     block <= (code.start + code.size - 1) >> BLOCK_SHIFT; block++) {
		struct entry **bucket = bucket_of(reader->process, block << BLOCK_SHIFT);
		struct entry *entry = tap_table_memory_keep(sizeof(*entry));

		if (!entry)
			return false;
		*entry = (struct entry){ *bucket, reader, code };
		smp_store_release(bucket, entry);
	}
	return true;
}

/* Whether the file is not the one that was read so far, or has been written afresh. */
static bool is_new_file(const struct reader *reader, struct file *file)
{
	loff_t before = reader->position - 1;
	char last;

	return reader->inode != file_inode(file)->i_ino || before < 0 ||
	       kernel_read(file, &last, 1, &before) != 1 || last != '\n';
}

static void read_lines(struct reader *reader, struct file *file, char *text)
{
	loff_t end = i_size_read(file_inode(file));
	bool is_skipping = false; /* the rest of a line that is too long */

	if (is_new_file(reader, file))
		reader->position = 0;
	reader->inode = file_inode(file)->i_ino;
	for (loff_t at = reader->position; at < end && !tap_stopping(); cond_resched()) {
		loff_t position = at;
		ssize_t length = kernel_read(file, text, LONGEST_LINE, &position);
		char *line = text, *newline;

		if (length <= 0)
			return;
		for (; (newline = memchr(line, '\n', text + length - line)); line = newline + 1) {
			*newline = '\0';
			if (!is_skipping && !add_line(reader, line))
				return;
			is_skipping = false;
			reader->position = at + (newline + 1 - text);
		}
		if (line == text && length < LONGEST_LINE)
			return;
		is_skipping = line == text;
		at += is_skipping ? length : line - text;
	}
}

static struct reader *reader_for(struct task_struct *task)
{
	struct reader *reader = readers;

	while (reader && !is_for(reader, task))
		reader = reader->next;
	if (!reader && (reader = tap_table_memory_keep(sizeof(*reader)))) {
		*reader = (struct reader){ readers, task->tgid, start_time_of(task),
					   task->self_exec_id };
		readers = reader;
	}
	return reader;
}

/* Anyone can write to /tmp, and an earlier process with the same id may have left its file. */
static bool belongs_to(const struct inode *inode, struct task_struct *task)
{
	enum {
		SLACK_SECONDS = 2
	};
	time64_t started = ktime_get_real_seconds() -
			   div_u64(ktime_get_boottime_ns() - start_time_of(task), NSEC_PER_SEC);

	return S_ISREG(inode->i_mode) && inode_get_mtime(inode).tv_sec + SLACK_SECONDS >= started &&
	       (uid_eq(inode->i_uid, task_euid(task)) || uid_eq(inode->i_uid, GLOBAL_ROOT_UID));
}

/* In the task's own root, and under the id that it has in its own namespace. */
static struct file *open_map(struct task_struct *task)
{
	char name[sizeof("/tmp/perf-4294967295.map")];
	struct file *file = ERR_PTR(-ENOENT);
	struct path root = {}, path;

	rcu_read_lock();
	struct pid_namespace *namespace = task_active_pid_ns(task);

	sprintf(name, "/tmp/perf-%d.map", namespace ? task_tgid_nr_ns(task, namespace) : 0);
	rcu_read_unlock();
	task_lock(task);
	if (task->fs)
		get_fs_root(task->fs, &root);
	task_unlock(task);
	if (!root.dentry)
		return file;
	if (vfs_path_lookup(root.dentry, root.mnt, name, 0, &path) == 0) {
		if (belongs_to(d_inode(path.dentry), task))
			file = dentry_open(&path, O_RDONLY | O_LARGEFILE | O_NOATIME | O_NONBLOCK,
					   current_cred());
		path_put(&path);
	}
	path_put(&root);
	return file;
}

void tap_read_generated_names(struct task_struct *task)
{
	struct file *file =
		tap_table_needs.kinds & TAP_TABLES_SYMBOLS ? open_map(task) : ERR_PTR(-ENOENT);

	if (IS_ERR(file))
		return;

	char *text = kmalloc(LONGEST_LINE, GFP_KERNEL);

	if (text && mutex_lock_killable(&lock) == 0) {
		struct reader *reader = reader_for(task);

		if (reader)
			read_lines(reader, file, text);
		mutex_unlock(&lock);
	}
	kfree(text);
	fput(file);
}

bool tap_is_map_of_names(int descriptor)
{
	struct file *file = fget(descriptor);
	bool is_map;

	if (!file)
		return false;
	rcu_read_lock();
	is_map = S_ISREG(file_inode(file)->i_mode) &&
		 str_has_prefix(READ_ONCE(file->f_path.dentry->d_name.name), "perf-");
	rcu_read_unlock();
	fput(file);
	return is_map;
}

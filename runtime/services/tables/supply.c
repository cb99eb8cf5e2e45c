// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The queue of files whose tables are wanted. One of staprun's threads takes each in turn as an
 * open file, so that no path matters and nothing here reads ELF, and answers with tables or not.
 */
#include <linux/file.h>
#include <linux/mutex.h>
#include <linux/sched/signal.h>
#include <linux/uaccess.h>
#include <linux/wait.h>

#include "compat/file.h"
#include "services/tables/internal.h"

/* The queue's lock is taken within a process's mappings' lock, so no page may fault under it. */
static DEFINE_MUTEX(lock);
static DEFINE_MUTEX(hand_lock); /* for `in_hand`; taken first */
static DECLARE_WAIT_QUEUE_HEAD(supplier_waiting);
static DECLARE_WAIT_QUEUE_HEAD(tasks_waiting);
static LIST_HEAD(queue);
static struct tap_mapped_file *in_hand; /* staprun's */
static unsigned issued, answered; /* tickets */
static int supplier; /* its process id, or 0 */
static bool is_closed;

void tap_supply_request(struct tap_mapped_file *known, struct file *file)
{
	mutex_lock(&lock);
	if (supplier) {
		known->ticket = ++issued;
		known->file = get_file(file);
		list_add_tail(&known->queue, &queue);
		wake_up(&supplier_waiting);
	}
	mutex_unlock(&lock);
}

bool tap_supply_await(unsigned ticket, unsigned milliseconds)
{
	return wait_event_killable_timeout(tasks_waiting, READ_ONCE(answered) >= ticket,
					   msecs_to_jiffies(milliseconds)) != 0;
}

unsigned tap_supply_backlog(void)
{
	return READ_ONCE(issued) - READ_ONCE(answered);
}

bool tap_supply_is_current(void)
{
	return current->tgid == READ_ONCE(supplier);
}

static void settle(void)
{
	if (!in_hand)
		return;
	smp_store_release(&answered, in_hand->ticket);
	in_hand = NULL;
	wake_up_all(&tasks_waiting);
}

/* Hands the queue's reference over. NULL if it is empty. */
static struct file *take_next(void)
{
	struct file *file = NULL;

	mutex_lock(&hand_lock);
	settle();
	mutex_lock(&lock);
	in_hand = list_first_entry_or_null(&queue, struct tap_mapped_file, queue);
	if (in_hand) {
		list_del(&in_hand->queue);
		file = in_hand->file;
	}
	mutex_unlock(&lock);
	mutex_unlock(&hand_lock);
	return file;
}

static void end_supply(void)
{
	mutex_lock(&lock);
	WRITE_ONCE(supplier, 0);
	mutex_unlock(&lock);
	for (struct file *file; (file = take_next());)
		fput(file);
	wake_up_all(&supplier_waiting);
}

void tap_supply_close(void)
{
	WRITE_ONCE(is_closed, true);
	end_supply();
}

static long offer(void)
{
	mutex_lock(&lock);
	WRITE_ONCE(supplier, is_closed ? 0 : current->tgid);
	mutex_unlock(&lock);
	return tap_table_needs.kinds;
}

static long next_wanted(void)
{
	int descriptor = get_unused_fd_flags(O_CLOEXEC), error = 0;

	if (descriptor < 0)
		return descriptor;
	while (!error) {
		struct file *file = take_next();

		if (file) {
			file = tap_file_for_descriptor(file);
			if (IS_ERR(file))
				continue;
			fd_install(descriptor, file);
			return descriptor;
		}
		error = wait_event_interruptible(supplier_waiting,
						 !list_empty(&queue) || !READ_ONCE(supplier))
				?: READ_ONCE(supplier) ? 0
						       : -ESHUTDOWN;
	}
	put_unused_fd(descriptor);
	return error;
}

static bool are_line_blocks_sound(const struct tap_tables *tables)
{
	const __le32 *position;

	for (unsigned i = 0; (position = TAP_TABLE_ITEM(tables, TAP_PART_LINE_BLOCKS, __le32, i));
	     i++)
		if (le32_to_cpu(*position) >= tables->header.parts[TAP_PART_LINE_ROWS].size)
			return false;
	return true;
}

/* With this, and a check of each index where it is used, no contents can lead a reader astray. */
static bool is_sound(const struct tap_tables *tables, u32 size)
{
	const struct tap_tables_header *header = &tables->header;

	size -= TAP_TABLES_PADDING;
	for (int i = 0; i < TAP_TABLE_PARTS; i++)
		if (header->parts[i].offset % 4 || header->parts[i].offset > size ||
		    header->parts[i].size > size - header->parts[i].offset)
			return false;
	return header->magic == TAP_TABLES_MAGIC &&
	       !memchr_inv((const char *)header + size, 0, TAP_TABLES_PADDING) &&
	       are_line_blocks_sound(tables);
}

static const struct tap_tables *copy_in(const struct tap_tables_gift *gift, bool is_named)
{
	if (!gift->size)
		return ERR_PTR(-ENOENT);
	if (gift->size < sizeof(struct tap_tables_header) + TAP_TABLES_PADDING ||
	    gift->size > INT_MAX)
		return ERR_PTR(-EINVAL);

	struct tap_tables *tables = tap_tables_allocate(gift->size, is_named);

	if (!tables)
		return ERR_PTR(-ENOMEM);
	memcpy(tables->key, gift->key, sizeof(gift->key));
	if (copy_from_user((char *)tables + offsetof(struct tap_tables, header),
			   u64_to_user_ptr(gift->address), gift->size) ||
	    !is_sound(tables, gift->size)) {
		tap_tables_discard(tables, gift->size);
		return ERR_PTR(-EINVAL);
	}
	tap_tables_keep(tables);
	return tables;
}

static long give(const void __user *argument)
{
	const struct tap_tables *tables = ERR_PTR(-ESHUTDOWN);
	struct tap_tables_gift gift;

	if (copy_from_user(&gift, argument, sizeof(gift)))
		return -EFAULT;
	gift.key[sizeof(gift.key) - 1] = '\0';
	mutex_lock(&hand_lock);
	if (in_hand)
		tables = tap_tables_with_key(gift.key) ?: copy_in(&gift, in_hand->is_named);
	if (!IS_ERR(tables))
		smp_store_release(&in_hand->tables, tables);
	mutex_unlock(&hand_lock);
	return PTR_ERR_OR_ZERO(tables);
}

long tap_supply_serve(unsigned request, void __user *argument)
{
	switch (request) {
	case TAP_OFFER_TABLES:
		return offer();
	case TAP_NEXT_WANTED:
		return next_wanted();
	case TAP_GIVE_TABLES:
		return give(argument);
	case TAP_END_SUPPLY:
		end_supply();
		return 0;
	default:
		return -ENOTTY;
	}
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* What the units of this folder offer to each other. Unless it says so, a function may sleep. */
#pragma once

#include <linux/list.h>

#include "core/mechanism.h"
#include "services/tables/tables.h"

/*
 * Tells a file's contents from others' without holding it, so that it can be deleted or unmounted.
 */
struct tap_file_key {
	u64 number, size, modified;
	u32 device, generation;
};

/* A file whose code some process has mapped. */
struct tap_mapped_file {
	struct tap_mapped_file *next; /* in its bucket */
	struct tap_file_key key;
	u64 changed; /* the inode's own time, which no program can set back */
	const char *name;
	const struct tap_tables *tables;

	/* For staprun's answer. */
	bool is_named; /* by the script, so that the limit on tables does not apply */
	unsigned ticket;
	struct file *file;
	struct list_head queue;
};

/* memory.c. All of it is freed together. These return NULL if there is no room. */
void tap_table_memory_open(void);
void tap_table_memory_close(void);
void *tap_table_memory_keep(size_t size); /* for small things */
struct tap_tables *tap_tables_allocate(u64 size, bool is_named);
void tap_tables_discard(struct tap_tables *tables, u64 size);
void tap_tables_keep(struct tap_tables *tables);
const struct tap_tables *tap_tables_with_key(const char *key);

/* files.c. These note the files, and return a ticket to wait for, or 0. */
unsigned tap_examine_named_files(void);
unsigned tap_examine_task(struct task_struct *task, unsigned long start, unsigned long end);

/* supply.c. The request is for a file that is not yet published. */
void tap_supply_request(struct tap_mapped_file *known, struct file *file);
bool tap_supply_await(unsigned ticket, unsigned milliseconds); /* false if the time ran out */
unsigned tap_supply_backlog(void);
bool tap_supply_is_current(void); /* from any context: whether this is the supplying process */
void tap_supply_close(void);
long tap_supply_serve(unsigned request, void __user *argument);

/* generated.c */
void tap_read_generated_names(struct task_struct *task);
bool tap_is_map_of_names(int descriptor); /* of the current task; does not sleep */

/* watch.c. From a handler: has a worker examine the task soon. */
void tap_examine_later(struct tap_context *c);

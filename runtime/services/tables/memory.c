// SPDX-License-Identifier: GPL-2.0-or-later
/* The memory for programs' tables, which has a limit of its own within the run's budget. */
#include <linux/mutex.h>
#include <linux/sizes.h>

#include "services/tables/internal.h"

enum {
	CHUNK_SIZE = SZ_16K,
	LARGEST_DEFAULT_LIMIT = SZ_256M,
};

struct chunk {
	struct chunk *next;
	size_t used;
	u64 room[];
};

static DEFINE_MUTEX(lock);
static struct chunk *chunks;
static struct tap_tables *all_tables;
static u64 used, limit;
static unsigned table_count, refused_count;
static bool lacks_names;

void tap_table_memory_open(void)
{
	limit = (u64)tap_table_needs.max_memory_kb << 10
			?: min_t(u64, tap_memory_left() / 4, LARGEST_DEFAULT_LIMIT);
}

static void *take(u64 size, u64 most)
{
	void *memory = NULL;

	if (size > INT_MAX || used + size > most || !tap_borrow_memory(size))
		return NULL;
	memory = __vmalloc(size, TAP_GFP);
	if (memory)
		used += size;
	else
		tap_return_memory(size);
	return memory;
}

void *tap_table_memory_keep(size_t size)
{
	void *memory = NULL;

	size = ALIGN(size, sizeof(u64));
	mutex_lock(&lock);
	if (!chunks || chunks->used + size > CHUNK_SIZE - sizeof(*chunks)) {
		/* The script's own files need a record whatever the limit is. */
		struct chunk *fresh = take(CHUNK_SIZE, chunks ? limit : U64_MAX);

		lacks_names |= !fresh;
		if (!fresh)
			goto unlock;
		fresh->next = chunks;
		chunks = fresh;
	}
	memory = (char *)chunks->room + chunks->used;
	chunks->used += size;
unlock:
	mutex_unlock(&lock);
	return memory;
}

static u64 memory_for(u64 size)
{
	return PAGE_ALIGN(offsetof(struct tap_tables, header) + size);
}

struct tap_tables *tap_tables_allocate(u64 size, bool is_named)
{
	mutex_lock(&lock);
	struct tap_tables *tables = take(memory_for(size), is_named ? U64_MAX : limit);

	refused_count += !tables;
	mutex_unlock(&lock);
	return tables;
}

void tap_tables_discard(struct tap_tables *tables, u64 size)
{
	mutex_lock(&lock);
	vfree(tables);
	used -= memory_for(size);
	tap_return_memory(memory_for(size));
	mutex_unlock(&lock);
}

/* This and the next are called by one task at a time. */
void tap_tables_keep(struct tap_tables *tables)
{
	tables->next = all_tables;
	all_tables = tables;
	table_count++;
}

const struct tap_tables *tap_tables_with_key(const char *key)
{
	const struct tap_tables *tables = all_tables;

	while (tables && strcmp(tables->key, key) != 0)
		tables = tables->next;
	return tables;
}

void tap_table_memory_close(void)
{
	tap_report(
		TAP_VERBOSE,
		"kernel memory: %llu KiB for the tables of %u programs and libraries, of %llu KiB allowed",
		used >> 10, table_count, limit >> 10);
	if (refused_count || lacks_names)
		tap_report(
			TAP_WARNING,
			"the tables of programs and libraries reached their limit of %llu KiB, so %u files went without%s; raise -DMAXTABLEMEMORY",
			limit >> 10, refused_count, lacks_names ? " and names were left out" : "");
	for (struct tap_tables *next; all_tables; all_tables = next) {
		next = all_tables->next;
		vfree(all_tables);
	}
	for (struct chunk *next; chunks; chunks = next) {
		next = chunks->next;
		vfree(chunks);
	}
}

// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What handlers can learn of an address in the current process, whichever program that runs. The
 * unit is services/tables/files.
 */
#pragma once

#include <linux/mm.h>

#include "tap/context.h"
#include "tap/protocol.h"
#include "tap/user_tables.h"

/* Those of one build, checked, and shared by all its copies. They last until the run ends. */
struct tap_tables {
	struct tap_tables *next;
	char key[TAP_TABLES_KEY_SIZE];
	struct tap_tables_header header; /* and the parts after it */
};

static inline const void *tap_table_part(const struct tap_tables *tables, enum tap_table_part part)
{
	return (const char *)&tables->header + tables->header.parts[part].offset;
}

/* The item with that index, or NULL. */
#define TAP_TABLE_ITEM(tables, part, type, index)                       \
	((index) < (tables)->header.parts[part].size / sizeof(type)     \
		 ? (const type *)tap_table_part(tables, part) + (index) \
		 : NULL)

/* The last item that starts at or before an address, or NULL. */
#define TAP_TABLE_FIND(tables, part, type, address)                                          \
	((const type *)tap_user_table_find(tap_table_part(tables, part),                     \
					   (tables)->header.parts[part].size / sizeof(type), \
					   sizeof(type), address))

static inline const char *tap_table_name(const struct tap_tables *tables, uint32_t offset)
{
	return TAP_TABLE_ITEM(tables, TAP_PART_NAMES, char, offset) ?: "";
}

struct tap_user_place {
	struct vm_area_struct *mapping;
	const char *file; /* its path, or "vdso"; NULL if there is none, or it is not yet known */
	const struct tap_tables *tables; /* or NULL */
	uint32_t offset; /* as those count addresses */
};

/*
 * False if nothing is mapped there, or if the process's mappings are being changed. `place` must be
 * zeroed, or be an earlier answer in this handler.
 */
bool tap_user_locate(struct tap_context *c, unsigned long address, struct tap_user_place *place);

/* One of the TAP_UNWIND_ values, with `rule` set for TAP_UNWIND_FIRST_RULE. */
static inline unsigned tap_user_rule(const struct tap_user_place *place,
				     const struct tap_unwind_rule **rule)
{
	const struct tap_table_row *row =
		place->tables ? TAP_TABLE_FIND(place->tables, TAP_PART_UNWIND_ROWS,
					       struct tap_table_row, place->offset)
			      : NULL;

	if (!row || row->value < TAP_UNWIND_FIRST_RULE)
		return row ? row->value : TAP_UNWIND_UNKNOWN;
	*rule = TAP_TABLE_ITEM(place->tables, TAP_PART_UNWIND_RULES, struct tap_unwind_rule,
			       row->value - TAP_UNWIND_FIRST_RULE);
	return *rule ? TAP_UNWIND_FIRST_RULE : TAP_UNWIND_UNCLEAR;
}

static inline bool tap_is_vdso(struct vm_area_struct *mapping)
{
	return !mapping->vm_file && mapping->vm_ops && mapping->vm_ops->name &&
	       strcmp(mapping->vm_ops->name(mapping) ?: "", "[vdso]") == 0;
}

/* Where a just-in-time compiler may have put code. Some use a file that has no name. */
static inline bool tap_may_be_generated(struct vm_area_struct *mapping)
{
	return (mapping->vm_flags & VM_EXEC) &&
	       (mapping->vm_file ? !file_inode(mapping->vm_file)->i_nlink : !mapping->vm_ops);
}

struct tap_generated_code {
	unsigned long start, size;
	const char *name;
};

/* What the process's /tmp/perf-PID.map last said of an address, or NULL. */
const struct tap_generated_code *tap_generated_code_at(struct tap_context *c,
						       unsigned long address);

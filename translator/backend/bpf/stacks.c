// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Room for what user stacks need: the records of files, their tables, and the nodes of stack_id().
 */
#include "backend/bpf/object.h"
#include "backend/bpf/records.h"
#include "tables/tables.h"
#include "tap/user_tables.h"

enum {
	USUAL_TABLE_ROOM = 16 << 20, /* beside that for the tables which the file carries */
	KNOWN_FUNCTION_BITS = 13,
};

/* A program that only these are about need not have the tables of all others made first. */
static bool may_fire_anywhere(const struct program *program)
{
	VEC_EACH(site, &program->sites) {
		enum site_kind kind = (*site)->kind;

		if (kind != SITE_NONE && kind != SITE_LIFECYCLE && kind != SITE_TIMER &&
		    kind != SITE_USER_CODE && !(kind == SITE_SYSCALL && (*site)->syscall.filter))
			return true;
	}
	return false;
}

static int64_t place(struct object *object, const char *name, uint64_t size)
{
	int64_t address = (int64_t)memory_zeros(&object->memory, size);

	name_define(object, name, address);
	return address;
}

void place_user_tables(struct object *object)
{
	const struct program *program = object->program;
	const struct limits *limits = object->limits;

	if (!table_kinds(program))
		return;

	struct buffer carried = tables_of_named(object->diag, object->options->target, program);
	uint64_t room =
		(uint64_t)limits->max_table_memory_kb << 10 ?: USUAL_TABLE_ROOM + carried.length;
	struct tap_bpf_entry entry = { TAP_BPF_TABLES, .size = carried.length };

	entry.numbers[TAP_BPF_TABLE_KINDS] = table_kinds(program);
	entry.numbers[TAP_BPF_FILE_RECORDS] =
		place(object, "FILES", sizeof(struct tap_bpf_file) << TAP_BPF_FILE_BITS);
	entry.numbers[TAP_BPF_STACK_COUNTS] =
		place(object, "STACK_COUNTS", sizeof(uint64_t) * (TAP_CUT_KINDS + 1));
	entry.numbers[TAP_BPF_TABLE_ROOM] = memory_zeros(&object->memory, room);
	entry.numbers[TAP_BPF_TABLE_ROOM_SIZE] = room;
	entry.numbers[TAP_BPF_TABLE_WAIT_MS] = limits->max_table_wait_ms;
	entry.numbers[TAP_BPF_FIRES_ANYWHERE] = may_fire_anywhere(program);
	entry.numbers[TAP_BPF_MOST_STACK_FRAMES] = limits->max_stack_frames;
	object_add(object, entry, carried.data);
}

void place_stack_nodes(struct object *object)
{
	int64_t frames = object->limits->max_stack_frames;
	int bits = 65 - __builtin_clzll(frames | 1) - !(frames & (frames - 1));

	name_define(object, "MAXSTACKFRAMES", frames);
	name_define(object, "STACK_SLOT_BITS", bits);
	name_define(object, "KNOWN_FUNCTION_BITS", KNOWN_FUNCTION_BITS);
	place(object, "STACK_SLOTS", sizeof(uint64_t) << bits);
	place(object, "STACK_NODES", 3 * sizeof(uint64_t) * (frames + 1));
	place(object, "KNOWN_FUNCTIONS", sizeof(uint64_t) << KNOWN_FUNCTION_BITS);
}

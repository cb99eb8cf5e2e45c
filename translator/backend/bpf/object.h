// SPDX-License-Identifier: GPL-2.0-or-later
/* What the programs of one script share, and what becomes its compiled file. */
#pragma once

#include "backend/backend.h"
#include "backend/bpf/code/code.h"
#include "backend/bpf/code/memory.h"

/* The functions and variables of runtime/bpf/, by name. */
struct runtime {
	struct map functions;
	struct map variables; /* to a struct own_variable */
	unsigned slots_end, buffers_end;
};

/* A variable that each context has. Slots follow the context's start, and buffers precede it. */
struct own_variable {
	unsigned offset;
	bool is_buffer;
};

struct object {
	struct arena *arena;
	struct diag *diag;
	const struct backend_options *options;
	const struct analysis *analysis;
	const struct program *program;
	const struct limits *limits;
	struct runtime runtime;

	struct memory memory;
	uint64_t *globals; /* addresses, by index; of an array, that of its struct map_record */
	uint64_t *shapes; /* likewise, of a statistic's struct shape_record */
	uint64_t *locks;
	uint64_t *sections;
	struct map names; /* what the runtime's capital names stand for, as far as is known */
	struct map used_run_members;
	struct map formats;
	struct map surveys;

	struct buffer entries; /* of the file */
	struct buffer listing;
	unsigned program_count;
	uint64_t instruction_count;
	uint64_t largest_record, context_bytes, buffer_bytes;
};

/* object.c */
void object_add(struct object *object, struct tap_bpf_entry entry, const void *data);
/* The texts end with NULL. */
void object_add_texts(struct object *object, struct tap_bpf_entry entry, const char *const *texts);
#define TEXTS(...) ((const char *const[]){ __VA_ARGS__, NULL })
/* Returns the program's number. `entry` has its numbers. */
unsigned object_add_program(struct object *object, struct tap_bpf_entry entry, const char *title,
			    const struct assembled *program);
/* Adds the memory and the layout. False after an error. */
bool object_finish(struct object *object);
struct buffer object_file(const struct object *object, const char *name);

/* Reports that the script needs a module for this. `what` is a noun, and `why` a clause. */
bool refuse(struct object *object, const struct location *at, const char *what, const char *why);

/* Room for a string, with a word to spare for copies that go a word at a time. */
static inline uint64_t string_room(const struct object *object)
{
	return (object->limits->string_size + 15) / 8 * 8;
}

/* runtime.c */
bool runtime_read(struct object *object);
/* NULL if there is none. */
const struct function *runtime_function(struct object *object, const char *name);
const char *runtime_path(const struct object *object, const char *name);

/* names.c: the constants that the runtime's functions know by names in capitals. */
void name_define(struct object *object, const char *name, int64_t value);
bool name_look_up(struct object *object, const char *name, int64_t *value);
/* The offset of a member of one of tap's own records, or -1. */
int record_member_offset(const char *name);
int context_member_offset(const char *name);
int run_member_offset(const char *name);

/* constants.c. Defines the names of the kernel's constants, and the tables that hold them. */
void define_kernel_constants(struct object *object, bool with_tables);

/* hooks/syscall.c. Defines SYSCALL_NAMES, a table for each ABI. */
void define_syscall_names(struct object *object);

/* stacks.c */
void place_user_tables(struct object *object);
void place_stack_nodes(struct object *object);

/* globals.c */
void place_globals(struct object *object);
/* The address of a list of the locks that a handler takes, or 0. */
uint64_t lock_list(struct object *object, const struct routine *handler);
uint64_t saved_bytes(const struct object *object, const variable_vec *saved, size_t count);
uint64_t place_regex(struct object *object, const struct regex *regex);

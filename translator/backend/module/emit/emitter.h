// SPDX-License-Identifier: GPL-2.0-or-later
/* What the files that write a script's C share. */
#pragma once

#include "backend/module/emit/emit.h"
#include "backend/module/records/records.h"

/* In bytes of the kernel's stack. */
struct stack_need {
	uint64_t frame; /* a routine's own */
	uint64_t unchecked; /* what its callees take before one of them looks at the stack */
	uint64_t chain; /* its own, and as much of all its callees' as a hit is asked to have */
	bool is_checked; /* it looks at the stack when it starts */
};

/* What the C of a routine adds to its analysis. */
struct c_routine {
	const char *name;
	uint64_t frame_bytes; /* its own */
	uint64_t stack_bytes; /* with the frames of what it calls */
	struct stack_need stack;
};

struct emitter {
	struct arena *arena;
	struct diag *diag;
	const struct backend_options *options;
	const struct program *program;
	struct analysis *analysis;
	const struct limits *limits;
	struct records records;
	bool is_compact; /* the C is written to compile quickly, and not to run quickly */

	/* By their indexes. */
	const char **global_names, **lock_names;
	struct c_routine *routines;

	/* The script's C, in the order of its parts. */
	struct map headers;
	struct buffer data, prototypes, code;
	struct buffer cpu_members; /* of the struct that each CPU has a copy of */
	struct buffer embedded; /* the functions of the other C file */

	struct map units;
	struct map names; /* at file scope */
	struct map builtins; /* that have been declared */
	struct map datums; /* to their names */
	struct map handler_texts; /* to their names */
	struct map formats; /* to their numbers, as text */
	struct buffer format_table;
	unsigned embedded_count;
	unsigned most_values; /* that one print, call or set of keys passes through `cpu->values` */
};

static inline struct c_routine *c_routine_of(const struct emitter *emitter,
					     const struct routine *routine)
{
	return &emitter->routines[routine->index];
}

static inline const char *name_of(const struct emitter *emitter, const struct global *global)
{
	return emitter->global_names[global->variable->index];
}

/* limits.c */
void limits_write(struct emitter *emitter, struct buffer *out);

/* text.c */
void need_header(struct emitter *emitter, const char *header);
void need_unit(struct emitter *emitter, const char *unit);
void need_data(struct emitter *emitter, const char *name); /* "map" is tap/map.h and data/map */
const char *unique_name(struct arena *arena, struct map *taken, const char *prefix,
			const char *name);
const char *c_string(struct arena *arena, const char *text); /* NULL gives "NULL" */
const char *c_number(struct arena *arena, int64_t number);
const char *c_type(enum value_type type); /* ends in a space or a star */
const char *value_member(enum value_type type); /* of union tap_value */
const char *string_literal(struct emitter *emitter, const struct node *node);
void write_line_mark(struct buffer *out, const struct location *location);

/* stack.c */
void measure_stacks(struct emitter *emitter);
uint64_t stack_for_hit(const struct emitter *emitter);
uint64_t size_frames(struct emitter *emitter);

/* locks.c */
const char *lock_arguments(const struct emitter *emitter, const struct lock_use *use);
void write_locks(struct emitter *emitter);

/* globals.c */
bool write_globals(struct emitter *emitter);
void write_global_fields(struct emitter *emitter, struct buffer *out);
const char *stat_shape(struct emitter *emitter, const struct global *global);

/* routine.c */
void write_routine(struct emitter *emitter, struct routine *routine);
uint64_t saved_offset(const struct emitter *emitter, const variable_vec *saved, size_t index);

/* conditions.c */
void write_conditions(struct emitter *emitter, struct buffer *fields);

/* tables.c */
const char *datum_reference(struct emitter *emitter, const struct datum *datum);
void write_tables(struct emitter *emitter);
void write_site_fields(struct emitter *emitter, struct buffer *out);

/* embedded.c */
const char *embedded_file(struct emitter *emitter);

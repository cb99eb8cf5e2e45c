// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What the emitter's files share. Emission has three steps: find what each routine (a handler or a
 * function) can do, plan how each global is kept and locked, then write the C.
 */
#pragma once

#include "emit/emit.h"

struct limits {
	int64_t max_action, max_action_interruptible;
	int64_t max_nesting; /* 0 until it is computed, unless -D sets it */
	int64_t string_size;
	int64_t map_entries, hash_bias;
	int64_t max_errors, max_skipped;
	int64_t lock_tries, lock_delay;
	int64_t min_stack_space, max_memory_kb;
	int64_t overload_threshold, overload_interval, no_overload;
};

enum use {
	USE_READ = 1,
	USE_WRITE = 2,
	USE_ADD = 4, /* `<<<`, or a sum whose result is not used: these commute */
};

struct global_use {
	struct global *global;
	unsigned uses;
};

struct lock {
	const char *name;
	bool has_adders;
};

struct lock_use {
	const struct lock *lock;
	const char *mode;
};

struct global {
	const struct variable *variable;
	const char *name; /* in C */
	bool is_per_cpu; /* additions go to per-CPU totals, which other uses first collect */
	bool is_seen_by_c; /* embedded C names it */
	bool has_nested_sort; /* it may be sorted while a loop is going through it */
	const struct lock *lock; /* NULL if no two handlers could tell */
	VEC(struct global_user) users; /* the handlers that run concurrently */
};

/* These hold for a routine if they hold for anything that it calls. */
enum effect {
	EFFECT_FAILS = 1,
	EFFECT_WRITES = 2, /* to globals */
	EFFECT_PRINTS = 4,
	EFFECT_MAY_PRINT = 8, /* calls a built-in that is not pure */
	EFFECT_ITERATES = 16,
	EFFECT_LOCKS = 32, /* uses a global that has a lock */
};

/* In bytes of the kernel's stack. */
struct stack_need {
	uint64_t frame; /* a routine's own */
	uint64_t unchecked; /* what its callees take before one of them looks at the stack */
	uint64_t chain; /* its own, and as much of all its callees' as a hit is asked to have */
	bool is_checked; /* it looks at the stack when it starts */
};

struct routine {
	const struct function *function; /* one of these two is NULL */
	const struct handler *handler;
	const variable_vec *saved; /* for @entry */
	const char *name; /* in C */
	bool is_library;
	bool is_entry_handler;
	bool is_concurrent; /* a handler that may run beside others */

	VEC(struct routine *) callees; /* one for each call */
	VEC(struct global_use) uses; /* its own, one for each mention */
	VEC(struct global *) sorted; /* the arrays that it sorts */
	unsigned effects;
	bool has_next;
	bool is_recursive;
	bool runs_in_foreach;
	unsigned cycle; /* the same for routines that can call each other */
	unsigned height; /* the longest chain of calls below it, cycles aside */
	uint64_t nodes; /* its own */
	uint64_t work; /* the nodes in it and in all that it calls, loops aside */
	VEC(struct lock_use) locks; /* of a handler */

	uint64_t frame_bytes; /* its own */
	uint64_t stack_bytes; /* with the frames of what it calls */
	struct stack_need stack;

	unsigned visit, low_link; /* for walks of the call graph */
};

struct global_user {
	struct routine *handler;
	unsigned uses;
};

struct emitter {
	struct arena *arena;
	struct diag *diag;
	const struct emit_options *options;
	const struct program *program;
	struct limits limits;

	struct global *globals; /* as the program lists them, like the next two */
	struct routine *functions;
	struct routine *handlers;
	VEC(struct routine *) callees_first;
	VEC(struct lock *) locks;
	bool counts_nesting;
	unsigned visits;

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

static inline uint64_t larger(uint64_t a, uint64_t b)
{
	return a > b ? a : b;
}

static inline uint64_t smaller(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

/* limits.c */
bool limits_read(struct diag *diag, const struct emit_options *options, struct limits *limits);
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
bool is_library_code(const struct location *location);

/* effects.c */
void find_effects(struct emitter *emitter);
struct global *global_of(const struct emitter *emitter, const struct node *node); /* or NULL */
struct routine *callee_of(const struct emitter *emitter, const struct node *call); /* or NULL */
const struct builtin *builtin_of(const struct node *node); /* or NULL */
bool is_addition(const struct node *node, bool is_value_used);
const char *format_signature(struct emitter *emitter, const struct node *print);
bool format_reads_memory(struct emitter *emitter, const struct node *print);

/* call_graph.c */
void order_routines(struct emitter *emitter);
void spread_effects(struct emitter *emitter);
uint64_t size_frames(struct emitter *emitter);
bool is_charged_on_entry(const struct routine *routine);
bool counts_as_nesting(const struct emitter *emitter, const struct routine *routine);

/* stack.c */
void measure_stacks(struct emitter *emitter);
uint64_t stack_for_hit(const struct emitter *emitter);

/* locks.c */
void plan_locks(struct emitter *emitter);
void write_locks(struct emitter *emitter);

/* globals.c */
bool write_globals(struct emitter *emitter);
void write_global_fields(struct emitter *emitter, struct buffer *out);
const char *stat_shape(struct emitter *emitter, const struct global *global);
unsigned bucket_count(const struct variable *variable);

/* routine.c */
void write_routine(struct emitter *emitter, struct routine *routine);
uint64_t saved_offset(const struct emitter *emitter, const variable_vec *saved, size_t index);

/* element.c */
bool is_slice(const struct node *node); /* of an array and its keys */

/* tables.c */
const char *datum_reference(struct emitter *emitter, const struct datum *datum);
void write_tables(struct emitter *emitter);
void write_site_fields(struct emitter *emitter, struct buffer *out);

/* embedded.c */
void find_embedded_uses(struct emitter *emitter, struct routine *routine, const struct node *node);
const char *embedded_file(struct emitter *emitter);

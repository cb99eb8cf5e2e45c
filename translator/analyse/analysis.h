// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What a back end must know about a program before it can translate it: what each routine can do,
 * who calls whom, and how handlers are to stay atomic. A routine is a handler or a function.
 */
#pragma once

#include "analyse/limits.h"
#include "ast/program.h"

enum use {
	USE_READ = 1,
	USE_WRITE = 2,
	USE_ADD = 4, /* `<<<`, or a sum whose result is not used: these commute */
};

struct global_use {
	struct global *global;
	unsigned uses;
};

struct global_user {
	struct routine *handler;
	unsigned uses;
};

struct lock {
	unsigned index; /* in the analysis's locks */
	const struct variable *first_global;
	bool has_adders;
};

/* Readers share a lock, and so do adders. A collector is a writer that first sums the totals. */
enum lock_mode {
	LOCK_READ,
	LOCK_ADD,
	LOCK_WRITE,
	LOCK_COLLECT,
};

struct lock_use {
	const struct lock *lock;
	enum lock_mode mode;
};

struct global {
	const struct variable *variable;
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

struct routine {
	const struct function *function; /* one of these two is NULL */
	const struct handler *handler;
	unsigned index; /* among all routines */
	const variable_vec *saved; /* for @entry */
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
	VEC(struct lock_use) locks; /* of a handler, in the order in which to take them */
	bool runs_at_events; /* a handler that is neither a timer's nor a file's, nor runs alone */
	bool sets_conditions; /* it may make one of them true */
	unsigned condition; /* from 1: while that is false, this handler's sites may be disarmed */

	unsigned visit, low_link; /* for walks of the call graph */
};

struct analysis {
	struct arena *arena;
	struct diag *diag;
	const struct program *program;
	struct limits limits;

	struct global *globals; /* as the program lists them, like the next two */
	struct routine *functions;
	struct routine *handlers;
	VEC(struct routine *) callees_first;
	VEC(struct lock *) locks;
	VEC(node_vec) conditions; /* each is false if one of its tests is true */
	bool counts_nesting;
	unsigned visits;
};

/* NULL after an error in `defines`, which are those of -D. Others are only reported. */
struct analysis *analyse(struct diag *diag, const struct target *target, const string_vec *defines,
			 const struct program *program);

/* What end and error probes may do beyond their limit, so that they can print full arrays. */
uint64_t end_actions(const struct analysis *analysis);

/* Questions about nodes. Those that return a pointer may return NULL. */
struct global *global_of(const struct analysis *analysis, const struct node *node);
struct routine *callee_of(const struct analysis *analysis, const struct node *call);
const struct builtin *builtin_of(const struct node *node);
bool changes_variables(const struct analysis *analysis, const struct node *node);
bool is_addition(const struct node *node, bool is_value_used);
bool is_slice(const struct node *node); /* of an array and its keys */
unsigned given_keys(struct node *const *keys, size_t count); /* a bit for each that is no `*` */
bool is_library_code(const struct location *location);
const char *format_signature(const struct analysis *analysis, const struct node *print);
/* Prints with the same key share a number in a back end's map of formats. */
const char *format_key(const struct analysis *analysis, const struct node *print);
/* The names for the formats in that map, as tap/protocol.h has them. NULL if none are wanted. */
const char *format_field_names(const struct analysis *analysis, const struct map *formats);
bool format_reads_memory(const struct analysis *analysis, const struct node *print);

bool needs_locks(const struct analysis *analysis, const struct node *node);
/* A literal's text, cut to MAXSTRINGLEN with a warning. */
const char *fitted_literal(const struct analysis *analysis, const struct node *literal);

unsigned bucket_count(const struct variable *variable); /* of its histogram */
bool is_settable(const struct variable *global); /* by -G */

/*
 * Actions are charged once for each straight run of statements, which ends with the first that may
 * jump. straight_run() returns the length of the first run, and adds its cost to `actions`.
 */
void flatten_block(struct arena *arena, const struct node *node, node_vec *statements);
bool ends_run(const struct node *statement);
size_t straight_run(struct node *const *statements, size_t count, unsigned *actions);

/* The name that follows the next `prefix` in embedded C, or NULL. *text moves past it. */
const char *embedded_next_name(struct arena *arena, const char **text, const char *prefix);

/* Whether a call of it counts towards MAXACTION, and towards MAXNESTING. */
bool is_charged_on_entry(const struct routine *routine);
bool counts_as_nesting(const struct analysis *analysis, const struct routine *routine);

/* Calls `visit` on each cycle, or routine outside any, after those that it calls. */
void each_cycle(struct analysis *analysis,
		void (*visit)(void *data, struct routine **members, size_t count), void *data);

/* Hands effects up to callers. A back end whose own checks can fail adds that, and calls this. */
void spread_effects(struct analysis *analysis);

// SPDX-License-Identifier: GPL-2.0-or-later
/* Declarations: what the parser finds at the top level of a file. */
#pragma once

#include "ast/node.h"
#include "common/map.h"

enum storage {
	STORAGE_LOCAL,
	STORAGE_PARAMETER,
	STORAGE_GLOBAL,
	STORAGE_ENTRY, /* written by an entry handler and read by its return handler: @entry */
};

enum {
	MAX_KEYS = 9
};

struct histogram_shape {
	enum op kind; /* OP_NONE, OP_HIST_LOG or OP_HIST_LINEAR */
	int64_t low, high, step;
};

struct script;

/* Names are not unique across a program: files have private ones, and `$` may occur in them. */
struct variable {
	const char *name;
	const struct location *location;
	enum storage storage;
	enum value_type type; /* of the value, for an array */

	/* Globals, as declared. */
	const struct script *script;
	bool is_private;
	bool wraps;
	int64_t size; /* 0 for MAXMAPENTRIES */
	struct node *initial; /* NUMBER, STRING or NULL */

	/* Found by elaboration. */
	unsigned key_count; /* 0 for a scalar */
	enum value_type key_types[MAX_KEYS];
	struct histogram_shape histogram;
	unsigned extractors; /* bit (op - OP_COUNT) for each one applied to it */
	unsigned index; /* its position in the list that holds it */
	struct variable_facts *facts; /* elaboration's own notes */
};

typedef VEC(struct variable *) variable_vec;

struct function {
	const char *name;
	const struct location *location;
	const struct script *script;
	const char *documentation;
	bool is_private;
	int64_t priority; /* as written, or 0 */
	enum value_type type; /* as written, or TYPE_UNKNOWN; elaboration settles it */
	variable_vec parameters;
	struct node *body; /* BLOCK or EMBEDDED; NULL for a built-in */
	const struct builtin *builtin;

	/* Found by elaboration. */
	variable_vec locals;
	struct function *next_overload; /* where `next` goes, with the original arguments */
	unsigned index; /* in the program's functions */
	struct function_facts *facts; /* elaboration's own notes */
};

typedef VEC(struct function *) function_vec;

struct component {
	const char *name; /* may hold `*` and `**` */
	struct node *argument; /* NUMBER, STRING or NULL */
	const struct location *location;
};

/* Braces are expanded by the parser, so a point is a plain list. */
struct probe_point {
	VEC(struct component) components;
	bool is_optional; /* `?` or `!` */
	bool is_sufficient; /* `!` */
	struct node *condition; /* shared by the points that one pair of braces makes */
	const struct location *location;
};

typedef VEC(struct probe_point *) point_vec;

/* A probe has a body and no names. An alias has names, and a prologue, an epilogue or both. */
struct probe {
	point_vec names;
	point_vec points;
	struct node *body; /* or the prologue */
	struct node *epilogue;
	const struct location *location;
	const struct script *script;
	const char *documentation;
};

typedef VEC(struct probe *) probe_vec;

struct script {
	const struct source *source;
	variable_vec globals;
	function_vec functions;
	struct map globals_by_name;
	struct map functions_by_name; /* to vectors */
	probe_vec probes;
	probe_vec aliases;
	node_vec embedded; /* top-level %{ %} */
};

typedef VEC(struct script *) script_vec;

/* The components alone, as pp() shows them: no `?`, `!` or condition. */
const char *point_text(struct arena *arena, const struct probe_point *point);

/* "syscall.read" for the kernel's event "sys_enter_read", and so on. NULL for any other name. */
const char *syscall_point_for_tracepoint(struct arena *arena, const char *name);

/* The first component with this name, or NULL. */
const struct component *point_find(const struct probe_point *point, const char *name);

void variable_print(struct buffer *out, const struct variable *variable); /* with known types */
void function_print_signature(struct buffer *out, const struct function *function);
void function_print(struct buffer *out, const struct function *function);
void script_print(struct buffer *out, const struct script *script);

/* "long", "string", "stats", ... */
const char *value_type_name(enum value_type type);

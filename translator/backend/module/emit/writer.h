// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The state of writing one routine. An expression becomes C statements for whatever has an effect
 * or can fail, in the script's order, and a C expression for the rest.
 *
 * Numbers and pointers are C variables, up to a bound. Strings' bytes, loop cursors and whatever is
 * over that bound are in the routine's frame, `f`, which is per-CPU memory and not kernel stack.
 */
#pragma once

#include "backend/module/emit/emitter.h"

/* How long the C expression of a value keeps its meaning. */
enum lifetime {
	LIFETIME_CONSTANT,
	LIFETIME_TEMPORARY, /* until the statement ends; a string is in `buffer`, or is constant */
	LIFETIME_LOCAL, /* until a local is assigned */
	LIFETIME_GLOBAL, /* until a local or a global is */
};

struct value {
	const char *text;
	enum value_type type;
	enum lifetime lifetime;
	const char *buffer;
};

/* Temporaries are handed out and taken back as a stack. */
struct temporaries {
	unsigned scalars, buffers, cursors;
};

struct local {
	const char *name; /* a C lvalue */
	const char *buffer; /* for a string that is assigned */
	unsigned assignments; /* one in a loop counts as two */
};

struct label {
	const char *name;
	bool is_used;
};

/* The jumps that leave a statement. */
enum exit {
	EXIT_ERROR,
	EXIT_RETURN,
	EXIT_NEXT,
	EXIT_BREAK,
	EXIT_CONTINUE,
	EXITS
};

struct writer {
	struct emitter *emitter;
	struct arena *arena;
	const struct routine *routine;
	struct c_routine *own;
	struct buffer out;
	unsigned indent;
	const struct location *marked; /* by the last #line */
	const struct location *user_location; /* the latest that is not in a tapset */

	struct local *locals, *parameters;
	struct value *arguments; /* the parameters as they were passed */
	struct temporaries used, most;
	uint32_t number_variables, string_variables; /* a bit for each temporary that is declared */
	uint64_t embedded_bytes; /* what embedded C needs after the frame */

	struct label *exits[EXITS];
	unsigned label_count;
	unsigned loop_depth;
	bool charges_outside_loops;
	bool is_locked; /* on every path to here */
	const char *result; /* the C variable for what a function returns */
	const char *locked; /* and for whether a handler has its locks */
	const char *has_task_name; /* and a copy of execname(), if it keeps one */
	unsigned task_name_uses;

	bool has_parts, is_part;
	struct buffer parts; /* and whatever else must precede the routine */
};

/* Temporaries beyond this many, and parameters beyond this many, do not go on the stack. */
enum {
	STACK_TEMPORARIES = 16,
	STACK_PARAMETERS = 6,
	STACK_LOCALS = 24, /* a routine with more keeps them all in its frame */
};

#define TEXT(writer, ...) arena_printf((writer)->arena, __VA_ARGS__)

/* writer.c */
void line(struct writer *writer, const char *format, ...) PRINTF_LIKE(2);
void open_block(struct writer *writer, const char *format, ...) PRINTF_LIKE(2);
void open_else(struct writer *writer);
void close_block(struct writer *writer);
void mark_line(struct writer *writer, const struct location *location);
struct label new_label(struct writer *writer, const char *purpose);
void place_label(struct writer *writer, const struct label *label);
const char *use_label(struct label *label);
const char *error_exit(struct writer *writer, const struct location *at); /* "place, label" */
void check_error(struct writer *writer, const struct node *node);
void require(struct writer *writer, const struct node *node, const char *condition,
	     const char *message);
const char *new_scalar(struct writer *writer, enum value_type type);
const char *new_buffer(struct writer *writer);
const char *new_cursor(struct writer *writer);
const char *declare_temporaries(const struct writer *writer);
bool returns_string(const struct writer *writer);
void jump(struct writer *writer, enum exit exit);
struct value number_value(const char *text, enum lifetime lifetime);
struct value hold(struct writer *writer, struct temporaries mark, enum value_type type,
		  const char *text);
struct value pin(struct writer *writer, struct value value);
const char *own_string(struct writer *writer, struct value value, const char *buffer);
void pass_values(struct writer *writer, const char *array, const struct value *values,
		 size_t count);

/* expression.c. A string may use `buffer`, if there is one, which the expression must not read. */
struct value write_value(struct writer *writer, const struct node *node, const char *buffer);
struct value *write_operands(struct writer *writer, struct node *const *nodes, size_t count);
const char *write_condition(struct writer *writer, const struct node *node);
void write_effect(struct writer *writer, const struct node *node);
const char *arithmetic(struct writer *writer, enum op op, const char *left, const char *right);
void check_divisor(struct writer *writer, const struct node *node, struct value divisor);

/* call.c */
bool asks_for_task_name(const struct node *node);
struct value write_call(struct writer *writer, const struct node *node, const char *buffer);
const char *call_text(struct writer *writer, const struct function *function, const char *buffer,
		      const struct value *arguments);
struct value finish_call(struct writer *writer, enum value_type type, struct temporaries mark,
			 const char *call, const char *buffer);

/* routine.c */
const char *saved_variable(struct writer *writer, size_t index);
const char *lock_call(struct writer *writer, bool is_taking);

/* variable.c */
struct local *local_of(struct writer *writer, const struct variable *variable); /* or NULL */
struct value read_variable(struct writer *writer, const struct node *name);
void store_variable(struct writer *writer, const struct node *name, struct value value);
struct value write_assignment(struct writer *writer, const struct node *node, bool is_value_used);
void write_delete(struct writer *writer, const struct node *target);
void collect(struct writer *writer, const struct global *global);

/* element.c */
struct keys {
	const char *variant; /* the ending of the runtime function's name */
	const char *argument;
};

struct keys pass_keys(struct writer *writer, const struct value *keys, size_t count);
struct value read_element(struct writer *writer, const struct node *node);
struct value write_in(struct writer *writer, const struct node *node);
void delete_element(struct writer *writer, const struct node *node);
const char *find_stat(struct writer *writer, const struct node *node);
const char *find_filled_stat(struct writer *writer, const struct node *node);
const struct global *stat_global(struct writer *writer, const struct node *node);
struct value write_extract(struct writer *writer, const struct node *node);
const char *extractor_name(enum op op);

/* print.c */
struct value write_print(struct writer *writer, const struct node *node, const char *buffer);

/* part.c */
bool needs_parts(const struct node *body);
size_t statements_for_part(struct node *const *statements, size_t count); /* 0 for no part */
void write_part(struct writer *writer, struct node *const *statements, size_t count);

/* stack.c. Without a place, an error is reported at the call. */
void write_stack_check(struct writer *writer, const struct location *at);

/* statement.c */
void write_statements(struct writer *writer, struct node *const *statements, size_t count,
		      unsigned extra, const struct location *at);
void write_block(struct writer *writer, const struct node *block, unsigned extra,
		 const struct location *at);
void write_loop_body(struct writer *writer, const struct node *loop, const struct node *body,
		     const struct node *step);
void write_result(struct writer *writer, struct value value);
void lock_for(struct writer *writer, const struct node *node);

/* foreach.c */
void write_foreach(struct writer *writer, const struct node *node);

/* embedded.c */
struct value write_embedded_expression(struct writer *writer, const struct node *node);
void write_embedded_body(struct writer *writer, const struct node *node);

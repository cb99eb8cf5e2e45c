// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Writes the code of one BPF program: a function of the runtime, the handlers that it runs, and
 * everything that those call. A script's functions and the runtime's go through the same walk. The
 * runtime's are only parsed, not elaborated, so they have no types and their names are bound here.
 *
 * Nothing is on a stack. Each function that is not inlined has slots of its own in the context, and
 * a recursive one is written again for each depth.
 */
#pragma once

#include "backend/bpf/code/term.h"
#include "backend/bpf/object.h"

/* How long a string stays as it is. */
enum lifetime {
	STRING_IS_CONSTANT,
	STRING_IS_TEMPORARY, /* until the end of the statement */
	STRING_IS_LOCAL,
	STRING_IS_GLOBAL,
};

/* A string's term is its address. */
struct value {
	const struct term *term;
	enum lifetime lifetime;
	const struct term *buffer; /* a temporary string is in this, or else is constant */
};

struct binding {
	const struct term *term; /* a slot, unless nothing assigns the variable again */
	const struct term *buffer; /* for a string that is assigned */
	unsigned assignments;
};

/* One writing of a handler or function, inlined or not. */
struct frame {
	const struct routine *routine; /* NULL in the runtime */
	const struct function *function; /* NULL in a handler */
	const struct frame *caller; /* if it is inlined */
	const struct location *called_at; /* the nearest place in the user's own code */
	struct map bindings;
	const struct term *const *arguments;
	const struct term *out, *result;
	struct label *on_return, *on_error, *on_next, *on_break, *on_continue;
	unsigned depth; /* of recursion */
	unsigned loops, conditions; /* around the code in hand */
	bool has_returned; /* for certain, so that `result` is the value itself */
	bool charges_outside_loops, is_locked;
};

/* A function that is called, not inlined. */
struct instance {
	const struct function *function;
	const struct routine *routine;
	unsigned depth;
	struct label *start;
	const struct location *called_at;
};

typedef VEC(const struct handler *) handler_vec;

struct generator {
	struct writer writer;
	struct object *object;
	struct arena *arena;

	/* What the program is for. */
	const char *mechanism; /* the runtime's name IS_X is true if this is "X" */
	handler_vec handlers;
	uint64_t listener; /* if it has only one, and is always given that */
	bool is_hot; /* it runs at every hit of a probe */

	struct frame *frame;
	const struct location *user_place; /* the latest in the user's own code */
	VEC(struct instance) instances;
	struct map instances_by_key;
	unsigned captured_offset, keys_offset, arguments_offset; /* of slots in the context */
	uint64_t buffers_end, most_buffers_end;

	/* What the code has turned out to need. */
	uint64_t captured; /* a bit for each word of the kernel's argument */
	bool needs_stack;
};

/* Slots and buffers are given back at the end of each statement. */
struct mark {
	unsigned slots_end;
	uint64_t buffers_end;
};

static inline struct mark take_mark(const struct generator *generator)
{
	return (struct mark){ generator->writer.slots_end, generator->buffers_end };
}

static inline const struct term *number(struct generator *generator, int64_t value)
{
	return constant(&generator->writer, value);
}

static inline struct label *new_label(struct generator *generator)
{
	return code_label(&generator->writer.code);
}

static inline void place_label(struct generator *generator, struct label *label)
{
	code_place(&generator->writer.code, label);
}

static inline void go_to(struct generator *generator, struct label *label)
{
	code_goto(&generator->writer.code, label);
}

static inline bool is_unreachable(const struct generator *generator)
{
	return generator->writer.code.is_unreachable;
}

#define TERMS(...) ((const struct term *const[]){ __VA_ARGS__ })
/* RUNTIME(generator, "name", terms...) calls a function of the runtime. */
#define RUNTIME(generator, name, ...) \
	call_runtime(generator, name, TERMS(__VA_ARGS__), ARRAY_LENGTH(TERMS(__VA_ARGS__)))

/* program.c. `entry` is the runtime's function. Leaves the code in the writer. */
struct label *generate_body(struct generator *generator, const char *entry, bool is_metered);

/* frame.c */
void give_back(struct generator *generator, struct mark mark);
const struct term *take_buffer(struct generator *generator, uint64_t bytes);
const struct term *take_string_buffer(struct generator *generator);
/* One of the context's or of the run's variables, by its name in the runtime; or NULL. */
const struct term *runtime_variable(struct generator *generator, const char *name);
void set_variable(struct generator *generator, const char *name, int64_t value);
const struct term *slot_in_row(struct generator *generator, unsigned offset,
			       const struct term *index);
void bind_variables(struct generator *generator, const struct node *body,
		    const variable_vec *locals);
struct binding *binding_of(const struct generator *generator, const struct node *name);
/* Notes the place that an error in the next operation is to name. */
void blame(struct generator *generator, const struct location *at);
void fail_unless(struct generator *generator, const struct node *node, const struct term *condition,
		 const char *message);
void refuse_here(struct generator *generator, const struct location *at, const char *what,
		 const char *why);

/* call.c */
const struct term *call_runtime(struct generator *generator, const char *name,
				const struct term *const *arguments, size_t count);
struct value generate_call(struct generator *generator, const struct node *node,
			   const struct term *buffer);
const struct term *call_function(struct generator *generator, const struct function *function,
				 const struct term *buffer, const struct term *const *arguments,
				 const struct location *at);
void generate_instances(struct generator *generator);

/* function.c. The frame has been set up, and the arguments are in it. */
void generate_function(struct generator *generator);
bool can_fail(struct generator *generator, const struct function *function);
bool is_worth_inlining(struct generator *generator, const struct function *function,
		       const struct routine *routine);

/* handler.c. Runs the handler with that number, and returns whether it went through. */
const struct term *dispatch_handlers(struct generator *generator, const struct term *which);
void take_locks_for(struct generator *generator, const struct node *node);

/* statement.c */
void generate_block(struct generator *generator, const struct node *block, unsigned extra,
		    const struct location *at);
void generate_loop_body(struct generator *generator, const struct node *loop,
			const struct node *body, struct label *on_break);
void set_result(struct generator *generator, const struct term *result);

/* expression.c. A string is made in `buffer` if that is convenient, and it is not NULL. */
struct value evaluate(struct generator *generator, const struct node *node,
		      const struct term *buffer);
const struct term *term_of(struct generator *generator, const struct node *node);
struct value *evaluate_operands(struct generator *generator, struct node *const *nodes,
				size_t count);
const struct term *const *terms_of(struct generator *generator, const struct value *values,
				   size_t count);
void generate_effect(struct generator *generator, const struct node *node);
void branch(struct generator *generator, const struct node *condition, bool truth,
	    struct label *label);
const struct term *apply_operator(struct generator *generator, enum op op, const struct term *left,
				  const struct term *right);
void require_divisor(struct generator *generator, const struct node *node,
		     const struct term *divisor);
struct value string_at(struct generator *generator, const struct term *address,
		       enum lifetime lifetime);
/* The address of the string, which is copied to `buffer` unless it is there or is constant. */
const struct term *secure_string(struct generator *generator, struct value value,
				 const struct term *buffer);
struct value settle_value(struct generator *generator, struct value value, enum value_type type);

/* variable.c */
struct value variable_value(struct generator *generator, const struct node *name);
void assign_variable(struct generator *generator, const struct node *name, struct value value);
struct value generate_assignment(struct generator *generator, const struct node *node,
				 bool is_value_used);
void generate_delete(struct generator *generator, const struct node *target);

/* array.c */
const struct term *address_of_global(struct generator *generator, const struct node *node);
const struct term *shape_of(struct generator *generator, const struct node *node);
void set_keys(struct generator *generator, const struct value *keys, size_t count);
const struct term *look_up(struct generator *generator, const struct node *node,
			   const char *operation);
const struct term *stat_named(struct generator *generator, const struct node *node, bool is_filled);
struct value element_value(struct generator *generator, const struct node *node);
const struct term *generate_in(struct generator *generator, const struct node *node);
const struct term *generate_extract(struct generator *generator, const struct node *node);
void generate_foreach(struct generator *generator, const struct node *loop);

/* print.c */
struct value generate_print(struct generator *generator, const struct node *node,
			    const struct term *buffer);

/* primitive.c. NULL if the call is of no primitive. */
const struct term *generate_primitive(struct generator *generator, const struct node *call);

/* member.c: the runtime's `->`, `[]`, `&` and @defined. A member of tap's own can be assigned. */
const struct term *generate_member(struct generator *generator, const struct node *node);
/* Eight bytes from a member onwards. */
const struct term *current_word(struct generator *generator, const struct node *node);
bool is_in_kernel(const struct node *node);

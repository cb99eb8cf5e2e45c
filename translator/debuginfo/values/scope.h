// SPDX-License-Identifier: GPL-2.0-or-later
/* The variables that are visible at a code point, as expressions that a handler can evaluate. */
#pragma once

#include "ast/node.h"
#include "debuginfo/image.h"

enum place_kind {
	PLACE_MEMORY, /* `node` is the object's address */
	PLACE_VALUE, /* `node` is its bits, not yet cut to the type's size or sign-extended */
	PLACE_PIECES, /* a struct that the compiler has spread out */
};

struct place;

struct place_piece {
	uint64_t bit_offset, bit_size;
	const struct place *place; /* without a type; NULL if optimised out */
};

/* Where a C object is. Whoever uses a node clones it. */
struct place {
	enum place_kind kind;
	const struct ctype *type; /* NULL for a plain 64-bit number */
	struct node *node;
	VEC(struct place_piece) pieces;

	/*
	 * For a value that can be assigned: a call that lacks only its last argument, the new
	 * value.
	 */
	struct node *store;
};

/* A register as it was when the call that is running began. */
struct entry_register {
	const struct symbol *function;
	struct node *value; /* reads it at the entry */
	int number; /* tells it from the function's other registers */
	struct node *frame_address; /* of that call, at the probe */
	int64_t frame_offset; /* the same address less the stack pointer, at the entry */
};

/* How a handler reaches the probed frame. The provider knows; debuginfo only asks. */
struct frame {
	struct node_maker maker;
	struct node *(*read_register)(const struct frame *frame, int dwarf_number);
	struct node *(*write_register)(const struct frame *frame,
				       int dwarf_number); /* see `store` */
	struct node *(*address)(const struct frame *frame, struct image *image,
				struct image_address address);
	void *data;

	/* An offset into an image's thread-local storage. The hook, or its answer, may be NULL. */
	struct node *(*thread_address)(const struct frame *frame, struct image *image,
				       uint64_t offset);

	/* A floating-point register's bits as a number of 4 or 8 bytes. The hook may be NULL. */
	struct node *(*read_float)(const struct frame *frame, int dwarf_number, unsigned size);

	/* The hook, or its answer, may be NULL. */
	struct node *(*entry_value)(const struct frame *frame, const struct entry_register *wanted);
};

/* A guarded read of `size` bytes, at most 8: a call of tap_load(). */
struct node *place_load(struct node_maker maker, bool is_user, struct node *address, unsigned size,
			bool is_signed);

bool ctype_is_scalar(const struct ctype *type);

/*
 * A value of `size` bytes in a register of either kind. One of two words goes on into the register
 * that is paired with it. False if the frame does not have it.
 */
bool place_in_registers(const struct arch *arch, const struct frame *frame, uint64_t number,
			uint64_t size, struct place *place);

/* Makes one value of a scalar in pieces, and fails if any is missing. */
bool place_join_pieces(struct node_maker maker, bool is_big_endian, struct place *place);

struct scope_variable {
	const char *name; /* without `$` */
	const struct ctype *type;
	bool is_parameter;
	bool is_available; /* has a location at this point */
};

typedef VEC(struct scope_variable) scope_variable_vec;

/* Parameters in order, then locals. */
scope_variable_vec scope_variables(const struct code_point *point);

/* Whether the address of a result in memory, which `$return` needs, may be gone by `body`. */
bool prologue_loses_result(const struct code_point *function, const struct code_point *body);

/* These report why not, and what is available instead. A name may be a local or a global. */
bool scope_find(struct diag *diag, const struct code_point *point, const struct frame *frame,
		const char *name, struct place *place);
bool scope_return_value(struct diag *diag, const struct code_point *function,
			const struct frame *frame, struct place *place);

/* As declared, even where the value cannot be vouched for. NULL without types. */
const struct ctype *scope_result_type(const struct code_point *function);

/* @var("name@file", image). `file` may be NULL. */
bool scope_find_global(struct diag *diag, struct image *image, const struct frame *frame,
		       const char *name, const char *file, struct place *place);

/*
 * A tracepoint's named arguments, from the best source at hand. `image` is the one that defines it.
 */
bool scope_tracepoint_arguments(struct diag *diag, struct image *image, const char *tracepoint,
				scope_variable_vec *arguments);

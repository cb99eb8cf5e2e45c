// SPDX-License-Identifier: GPL-2.0-or-later
/* Functions with random signatures, whose every argument, local and result has a known value. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum language {
	C,
	CXX,
	RUST,
	GO
};

enum kind {
	I8,
	U8,
	I16,
	U16,
	I32,
	U32,
	I64,
	U64,
	F32,
	F64,
	STRUCT,
	ARRAY,
	UNION, /* whose first member is the one that is set */
	EMPTY,
	WITH_DESTRUCTOR,
	WITH_COPIER,
	DERIVED, /* whose first member is its base */
	TUPLE,
	TEXT, /* Rust's &str or Go's string, of which the length is compared */
};

enum {
	MOST_MEMBERS = 5,
	MOST_PARAMETERS = 11,
	LOCALS = 2,
	MOST_TYPES = 4096,
	CHANGE = 5, /* what a function adds to a parameter that it changes */
};

struct type {
	enum kind kind;
	int number, count;
	const struct type *members[MOST_MEMBERS];
};

/* A floating-point one is `number` and a half. */
struct value {
	const struct type *type;
	int64_t number;
	struct value *members[MOST_MEMBERS];
};

struct variable {
	struct value *value;
	char name[8];
	bool is_constant; /* the compiler can see its value */
	bool is_used, is_used_late, is_changed;
	bool is_unnamed;
};

struct function {
	int number, parameter_count;
	bool is_static, has_result;
	struct variable parameters[MOST_PARAMETERS], locals[LOCALS], result;
	int statement_line; /* where all of its variables are set */
};

struct program {
	enum language language;
	struct type types[MOST_TYPES];
	int type_count, function_count;
	struct function *functions;
};

static inline bool is_scalar(const struct type *type)
{
	return type->kind <= F64;
}

static inline bool is_float(const struct type *type)
{
	return type->kind == F32 || type->kind == F64;
}

/* How a language, or an observer, reaches a part. */
struct syntax {
	const char *member, *tuple_member, *length;
};

/* Calls `visit` for each number in a value, with the text that leads to it from `path`. */
void each_leaf(const struct value *value, const char *path, const struct syntax *syntax,
	       void (*visit)(const struct value *leaf, const char *path, void *data), void *data);

void invent_program(struct program *program, uint64_t seed);

/* source.c. It sets each function's statement_line. */
void write_source(struct program *program, const char *path);

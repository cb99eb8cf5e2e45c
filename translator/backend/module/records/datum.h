// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Constant data for the runtime, on its way to becoming C. A record is an instance of a struct
 * under runtime/include. It is written with designated initializers, so that the target's compiler
 * lays it out, and members that are left out are zero.
 */
#pragma once

#include "common/vec.h"

enum datum_kind {
	DATUM_NUMBER,
	DATUM_STRING, /* const char *; NULL text is a null pointer */
	DATUM_BYTES, /* const void *, 8-byte aligned; cheap to compile, for large packed tables */
	DATUM_SYMBOL, /* the address of an object or function that the record's header declares */
	DATUM_RECORD, /* as a field, a pointer to one; a datum used twice is emitted once */
	DATUM_ARRAY, /* as a field, a pointer to its items, which are laid out in place */
};

struct datum;

struct datum_field {
	const char *name; /* NULL in an array */
	const struct datum *value;
};

struct datum {
	enum datum_kind kind;
	int64_t number; /* or the count of bytes */
	const char *text; /* a string, the bytes, or a symbol */
	const char *c_type; /* of a record ("struct tap_timer_site") or of an array's items */
	const char *header; /* declares c_type: "tap/timer.h" */
	VEC(struct datum_field) fields;
};

struct datum *datum_number(struct arena *arena, int64_t number);
struct datum *datum_string(struct arena *arena, const char *text);
struct datum *datum_bytes(struct arena *arena, const void *bytes, size_t length);
struct datum *datum_symbol(struct arena *arena, const char *symbol);
struct datum *datum_record(struct arena *arena, const char *header, const char *c_type);
struct datum *datum_array(struct arena *arena, const char *header, const char *c_type);

void datum_set(struct arena *arena, struct datum *record, const char *field,
	       const struct datum *value);
void datum_append(struct arena *arena, struct datum *array, const struct datum *item);

/*
 * RECORD declares a variable whose `datum` is a new record. Its `shape` is never followed: it lets
 * the translator's own compiler check the name and the kind of each member that is set.
 */
#define RECORD_OF(type)              \
	struct {                     \
		struct arena *arena; \
		struct datum *datum; \
		const type *shape;   \
	}
#define NEW_RECORD(arena, header, type)                         \
	{                                                       \
		arena, datum_record(arena, header, #type), NULL \
	}
#define RECORD(name, arena, header, type) RECORD_OF(type) name = NEW_RECORD(arena, header, type)

#define ARRAY_OF(arena, header, type) ((void)sizeof(type), datum_array(arena, header, #type))

/* A number or a string, as the member's type says. */
#define SET(record, member, value) \
	datum_set((record).arena, (record).datum, #member,                                 \
		  _Generic((record).shape->member, const char *: datum_string, default: datum_number)((record).arena, value))

/* A pointer to another datum. */
#define SET_LINK(record, member, target)        \
	((void)sizeof(!(record).shape->member), \
	 datum_set((record).arena, (record).datum, #member, target))

#define SET_BYTES(record, member, bytes, length) \
	SET_LINK(record, member, datum_bytes((record).arena, bytes, length))

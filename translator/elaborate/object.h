// SPDX-License-Identifier: GPL-2.0-or-later
/* C objects in the probed program: reaching their parts, and reading and writing them. */
#pragma once

#include "debuginfo/values/scope.h"

struct object {
	struct place place;
	unsigned bit_offset, bit_size; /* of a bit-field, from the address in `place` */
};

/* Each operation reports its failure to `diag`, at the maker's location. */
struct access {
	struct node_maker maker;
	struct diag *diag;
	bool is_big_endian;
};

static inline bool ctype_is_record(const struct ctype *type)
{
	return type->kind == CTYPE_STRUCT || type->kind == CTYPE_UNION;
}

static inline void node_append(struct arena *arena, struct node *parent, struct node *kid)
{
	node_vec kids = { parent->kids, parent->count, parent->count };

	VEC_PUSH(arena, &kids, kid);
	parent->kids = kids.items;
	parent->count = kids.count;
}

/* These turn `object` into one of its parts. object_member() follows a pointer first. */
bool object_follow(const struct access *access, struct object *object);
bool object_member(const struct access *access, struct object *object, const char *name);
bool object_part(const struct access *access, struct object *object,
		 const struct ctype_member *member);
bool object_element(const struct access *access, struct object *object, struct node *index);

/*
 * As in C, `&` gives a per-CPU variable's own address, to which any CPU's offset can be added. It
 * points at no object, so it carries no type. Other objects stay as they are.
 */
void object_leave_this_cpu(struct object *object);

/* member.c. The base classes that lead to a record's member, and then the member. */
bool member_path(const struct access *access, const struct ctype *record, const char *name,
		 ctype_member_vec *path);

/* NULL after a failure. The result holds the object's nodes themselves, not copies. */
struct node *object_read(const struct access *access, const struct object *object);
struct node *object_address(const struct access *access, const struct object *object);
struct node *object_write(const struct access *access, const struct object *object,
			  struct node *value);

/* The type that the value of object_read() carries; NULL for a plain number. */
const struct ctype *object_value_type(const struct object *object);

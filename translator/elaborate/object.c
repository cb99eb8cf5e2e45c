// SPDX-License-Identifier: GPL-2.0-or-later
/* Turns `->`, `[]`, reads and writes of C objects into arithmetic and guarded loads and stores. */
#include "elaborate/object.h"

#include "tap/terms.h"

#define FAIL(access, ...) diag_error((access)->diag, (access)->maker.location, __VA_ARGS__)

static struct node *with_constant(const struct access *access, enum op op, struct node *left,
				  int64_t right)
{
	if (right == 0 && op != OP_BIT_AND && op != OP_MULTIPLY)
		return left;
	return node_binary(access->maker, op, left, node_number(access->maker, right));
}

static int64_t low_bits(unsigned count)
{
	return count >= 64 ? -1 : (int64_t)((UINT64_C(1) << count) - 1);
}

/* `size` bits of `value`, starting `shift` above its lowest. */
static struct node *extract_bits(const struct access *access, struct node *value, unsigned shift,
				 unsigned size, bool is_signed)
{
	if (size >= 64)
		return value;
	if (is_signed)
		return with_constant(access, OP_SHIFT_RIGHT,
				     with_constant(access, OP_SHIFT_LEFT, value, 64 - shift - size),
				     64 - size);
	return with_constant(access, OP_BIT_AND,
			     with_constant(access, OP_SHIFT_RIGHT, value, shift), low_bits(size));
}

/* How far above the lowest bit of a word a field lies, given its offset in memory order. */
static unsigned shift_within(const struct access *access, uint64_t word_bits, uint64_t offset,
			     uint64_t size)
{
	return access->is_big_endian ? word_bits - offset - size : offset;
}

/* The part of a piece from `skipped` bits on; NULL if it cannot be had alone. */
static const struct place *clip_piece(const struct access *access, const struct place_piece *piece,
				      uint64_t skipped, uint64_t size)
{
	const struct place *whole = piece->place;

	if (!whole || size == piece->bit_size)
		return whole;

	struct place *part = ARENA_NEW(access->maker.arena, struct place);
	struct node *node = node_clone(access->maker.arena, whole->node);

	part->kind = whole->kind;
	if (whole->kind == PLACE_MEMORY && skipped % 8 == 0)
		part->node = with_constant(access, OP_ADD, node, (int64_t)skipped / 8);
	else if (whole->kind == PLACE_VALUE && piece->bit_size <= 64)
		part->node = extract_bits(access, node,
					  shift_within(access, piece->bit_size, skipped, size),
					  size, false);
	return part->node ? part : NULL;
}

static bool narrow_to_piece(const struct access *access, struct place *place, uint64_t *offset,
			    uint64_t size, uint64_t *whole)
{
	struct place rest = { .kind = PLACE_PIECES };
	uint64_t end = *offset + size;

	VEC_EACH(piece, &place->pieces) {
		uint64_t piece_end = piece->bit_offset + piece->bit_size;
		uint64_t from = piece->bit_offset > *offset ? piece->bit_offset : *offset;
		uint64_t to = piece_end < end ? piece_end : end;

		if (piece->place && from == *offset && to == end) {
			*offset -= piece->bit_offset;
			*whole = piece->bit_size;
			*place = *piece->place;
			place->node = node_clone(access->maker.arena, place->node);
			return place->kind != PLACE_PIECES ||
			       narrow_to_piece(access, place, offset, size, whole);
		}

		const struct place *part =
			from < to ? clip_piece(access, piece, from - piece->bit_offset, to - from)
				  : NULL;

		if (part)
			VEC_PUSH(access->maker.arena, &rest.pieces,
				 (struct place_piece){ from - *offset, to - from, part });
	}
	*place = rest;
	*offset = 0;
	return rest.pieces.count ||
	       FAIL(access, "the compiler has optimised this member away at this point");
}

static bool enter_virtual_base(const struct access *access, struct place *place,
			       const struct ctype_member *base)
{
	unsigned word = (unsigned)ctype_pointer_to(base->type)->size;
	struct node_maker maker = access->maker;

	if (place->kind != PLACE_MEMORY)
		return FAIL(
			access,
			"the object is not in memory here, so its virtual base cannot be found");

	struct node *table =
		place_load(maker, true, node_clone(maker.arena, place->node), word, false);
	struct node *slot = with_constant(access, OP_SUBTRACT, table, (int64_t)base->virtual_slot);

	place->node =
		node_binary(maker, OP_ADD, place->node, place_load(maker, true, slot, word, true));
	place->type = base->type;
	return true;
}

bool object_part(const struct access *access, struct object *object,
		 const struct ctype_member *member)
{
	struct place *place = &object->place;
	uint64_t offset = member->bit_offset, whole = place->type->size * 8;
	uint64_t size = member->bit_size ? member->bit_size : member->type->size * 8;

	if (member->virtual_slot)
		return enter_virtual_base(access, place, member);
	if (place->kind == PLACE_PIECES && !narrow_to_piece(access, place, &offset, size, &whole))
		return false;
	if (place->kind == PLACE_VALUE) {
		if (whole > 64 || offset + size > whole)
			return FAIL(access,
				    "this member lies outside the register that holds its struct");
		place->node =
			extract_bits(access, place->node, shift_within(access, whole, offset, size),
				     size, member->type->is_signed);
		place->store = NULL;
	} else if (place->kind == PLACE_MEMORY) {
		/*
		 * A bit-field is read through the aligned word around it, unless packing has moved
		 * it.
		 */
		uint64_t word = member->bit_size && member->type->size ? member->type->size * 8 : 8;

		if (offset % word + member->bit_size > word)
			word = 8;
		object->bit_offset = offset % word;
		object->bit_size = member->bit_size;
		place->node = with_constant(access, OP_ADD, place->node,
					    (int64_t)((offset - object->bit_offset) / 8));
	}
	place->type = member->type;
	return place_join_pieces(access->maker, access->is_big_endian, place) ||
	       FAIL(access, "the compiler has optimised part of this member away at this point");
}

bool object_follow(const struct access *access, struct object *object)
{
	struct node *address = object_read(access, object);

	if (!address)
		return false;
	*object = (struct object){
		{ .kind = PLACE_MEMORY, .type = ctype_target(object->place.type), .node = address },
		0,
		0
	};
	return true;
}

bool object_member(const struct access *access, struct object *object, const char *name)
{
	const struct ctype *written = object->place.type;
	ctype_member_vec path = { 0 };

	if (!written)
		return FAIL(
			access,
			"this value has no C type, so '->%s' means nothing; give it one with @cast(value, \"struct NAME\")",
			name);
	while (ctype_target(object->place.type)) {
		if (!object_follow(access, object))
			return false;
	}
	const struct ctype *record = object->place.type;

	if (!ctype_is_record(record))
		return FAIL(
			access,
			"'%s' has no members; to treat it as a struct, use @cast(value, \"struct NAME\")->%s",
			ctype_spelling(written), name);
	if (!ctype_members(record))
		return FAIL(
			access,
			"'%s' is only declared here; say where it is defined, as in @cast(value, \"%s\", \"MODULE\")",
			ctype_spelling(record), ctype_spelling(record));
	if (!member_path(access, record, name, &path))
		return false;
	VEC_EACH(step, &path)
		if (!object_part(access, object, step))
			return false;
	return true;
}

bool object_element(const struct access *access, struct object *object, struct node *index)
{
	const struct ctype *type = object->place.type;

	if (!type || (type->kind != CTYPE_POINTER && type->kind != CTYPE_ARRAY))
		return FAIL(
			access, "only a pointer or an array takes a subscript, and this is %s%s",
			type ? "of type " : "",
			type ? ctype_spelling(type) : "a plain number; give it a type with @cast");
	const struct ctype *element = ctype_target(type);

	if (!element->size)
		return FAIL(access,
			    "the size of '%s' is unknown, so it cannot be subscripted; use @cast",
			    ctype_spelling(element));
	if (type->kind == CTYPE_ARRAY && object->place.kind != PLACE_MEMORY &&
	    index->kind == NODE_NUMBER)
		return object_part(
			access, object,
			&(struct ctype_member){ .type = element,
						.bit_offset = index->number * element->size * 8 });
	if (!object_follow(access, object))
		return false;
	object->place.node =
		node_binary(access->maker, OP_ADD, object->place.node,
			    with_constant(access, OP_MULTIPLY, index, (int64_t)element->size));
	return true;
}

void object_leave_this_cpu(struct object *object)
{
	struct node **address = &object->place.node;

	if (object->place.kind != PLACE_MEMORY)
		return;
	while ((*address)->kind == NODE_BINARY && (*address)->op == OP_ADD)
		address = &(*address)->kids[0];
	if (node_is_intrinsic(*address, INTRINSIC_THIS_CPU_ADDRESS)) {
		*address = (*address)->kids[0];
		object->place.type = NULL;
	}
}

/* The bytes to load: the object's own, or the word around a bit-field. */
static unsigned word_size_of(const struct object *object)
{
	unsigned size = object->place.type ? object->place.type->size : 8;

	while (size * 8 < object->bit_offset + object->bit_size)
		size *= 2;
	return size;
}

static bool check_scalar(const struct access *access, const struct object *object)
{
	const struct ctype *type = object->place.type;
	unsigned size = word_size_of(object);

	if (type && ctype_is_record(type))
		return FAIL(
			access,
			"'%s' is not a number; choose a member with '->', take its address with '&', or print it with a trailing '$'",
			ctype_spelling(type));
	if (size != 1 && size != 2 && size != 4 && size != 8)
		return FAIL(access,
			    "a value of type '%s' does not fit a long; take its address with '&'",
			    ctype_spelling(type));
	return object->place.kind != PLACE_PIECES ||
	       FAIL(access, "the compiler has optimised part of this value away at this point");
}

static struct node *load_word(const struct access *access, const struct object *object,
			      bool is_signed)
{
	const struct place *place = &object->place;

	return place_load(access->maker, place->type && place->type->is_user, place->node,
			  word_size_of(object), is_signed);
}

static struct node *read_scalar(const struct access *access, const struct object *object)
{
	bool is_signed = object->place.type && object->place.type->is_signed;
	unsigned bits = word_size_of(object) * 8;

	if (object->place.kind == PLACE_VALUE)
		return extract_bits(access, object->place.node, 0, bits, is_signed);
	if (!object->bit_size)
		return load_word(access, object, is_signed);
	return extract_bits(access, load_word(access, object, false),
			    shift_within(access, bits, object->bit_offset, object->bit_size),
			    object->bit_size, is_signed);
}

struct node *object_read(const struct access *access, const struct object *object)
{
	const struct ctype *type = object->place.type;

	if (type && (type->kind == CTYPE_ARRAY || type->kind == CTYPE_FUNCTION))
		return object_address(access, object);
	if (!check_scalar(access, object))
		return NULL;
	struct node *value = read_scalar(access, object);

	/* Scripts hold floating-point numbers as the bits of a double. */
	if (type && type->kind == CTYPE_FLOAT && type->size == 4) {
		value = NODE_MAKE(access->maker, NODE_CALL, value);
		value->text = "fp32_to_fp64";
	}
	return value;
}

struct node *object_address(const struct access *access, const struct object *object)
{
	if (object->bit_size)
		FAIL(access, "a bit-field has no address");
	else if (object->place.kind != PLACE_MEMORY)
		FAIL(access, "this value is not in memory at this point, so it has no address");
	else
		return object->place.node;
	return NULL;
}

static struct node *write_memory(const struct access *access, const struct object *object,
				 struct node *value)
{
	struct node_maker maker = access->maker;
	const struct place *place = &object->place;
	unsigned size = word_size_of(object);
	unsigned shift =
		shift_within(access, (uint64_t)size * 8, object->bit_offset, object->bit_size);

	if (object->bit_size) {
		int64_t mask = (int64_t)((uint64_t)low_bits(object->bit_size) << shift);

		value = node_binary(
			maker, OP_BIT_OR,
			with_constant(access, OP_BIT_AND, load_word(access, object, false), ~mask),
			with_constant(access, OP_BIT_AND,
				      with_constant(access, OP_SHIFT_LEFT, value, shift), mask));
	}
	struct node *space =
		node_number(maker, place->type && place->type->is_user ? TAP_USER : TAP_KERNEL);
	struct node *stored = node_intrinsic(maker, INTRINSIC_STORE,
					     NODE_KIDS(space, node_clone(maker.arena, place->node),
						       node_number(maker, size), value));

	stored->number = TYPE_LONG;
	return object->bit_size ? extract_bits(access, stored, shift, object->bit_size,
					       place->type && place->type->is_signed)
				: stored;
}

struct node *object_write(const struct access *access, const struct object *object,
			  struct node *value)
{
	const struct place *place = &object->place;

	if (place->type && (place->type->kind == CTYPE_ARRAY || place->type->kind == CTYPE_FLOAT)) {
		FAIL(access, "a value of type '%s' cannot be assigned",
		     ctype_spelling(place->type));
		return NULL;
	}
	if (!check_scalar(access, object))
		return NULL;
	if (place->kind == PLACE_MEMORY)
		return write_memory(access, object, value);
	if (!place->store) {
		FAIL(access,
		     "this value cannot be assigned: it is computed or read-only at this point");
		return NULL;
	}
	struct node *store = node_clone(access->maker.arena, place->store);

	node_append(access->maker.arena, store, value);
	store->number =
		place->node->kind == NODE_BUILTIN ? place->node->builtin->result : TYPE_LONG;
	return store;
}

const struct ctype *object_value_type(const struct object *object)
{
	const struct ctype *type = object->place.type;

	return type && type->kind == CTYPE_ARRAY ? ctype_pointer_to(ctype_target(type)) : type;
}

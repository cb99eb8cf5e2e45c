// SPDX-License-Identifier: GPL-2.0-or-later
/* Reading what is in a place. */
#include "debuginfo/values/locations.h"

struct node *place_load(struct node_maker maker, bool is_user, struct node *address, unsigned size,
			bool is_signed)
{
	return node_intrinsic(maker, INTRINSIC_LOAD,
			      NODE_KIDS(node_number(maker, is_user), address,
					node_number(maker, is_signed ? -(int64_t)size : size)));
}

bool ctype_is_scalar(const struct ctype *type)
{
	return (type->kind == CTYPE_INTEGER || type->kind == CTYPE_ENUM ||
		type->kind == CTYPE_POINTER || type->kind == CTYPE_FLOAT) &&
	       type->size <= sizeof(uint64_t);
}

static struct node *piece_bits(struct node_maker maker, const struct place_piece *piece,
			       bool is_user)
{
	const struct place *place = piece->place;
	uint64_t bits = piece->bit_size;

	if (!place || place->kind == PLACE_PIECES)
		return NULL;
	if (place->kind == PLACE_MEMORY)
		return bits == 8 || bits == 16 || bits == 32 || bits == 64
			       ? place_load(maker, is_user, place->node, (unsigned)bits / 8, false)
			       : NULL;
	if (bits >= 64)
		return place->node;
	return node_binary(maker, OP_BIT_AND, place->node,
			   node_number(maker, (int64_t)((UINT64_C(1) << bits) - 1)));
}

bool place_join_pieces(struct node_maker maker, const struct arch *arch, struct place *place)
{
	uint64_t width = place->type->size * 8, covered = 0;
	struct node *whole = NULL;

	if (place->kind != PLACE_PIECES || !ctype_is_scalar(place->type))
		return true;
	VEC_EACH(piece, &place->pieces) {
		struct node *bits = piece_bits(maker, piece, place->type->is_user);

		covered += piece->bit_size;
		if (!bits || covered > width)
			return false;

		uint64_t shift = arch->is_big_endian ? width - covered : piece->bit_offset;

		if (shift)
			bits = node_binary(maker, OP_SHIFT_LEFT, bits,
					   node_number(maker, (int64_t)shift));
		whole = whole ? node_binary(maker, OP_BIT_OR, whole, bits) : bits;
	}
	*place = (struct place){ .kind = PLACE_VALUE, .type = place->type, .node = whole };
	return whole && covered == width;
}

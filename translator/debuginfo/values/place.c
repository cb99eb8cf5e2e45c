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

static bool place_in_register(const struct arch *arch, const struct frame *frame, uint64_t number,
			      uint64_t size, struct place *place)
{
	place->kind = PLACE_VALUE;
	place->node = place->store = NULL;
	if (arch_float_bank(arch, number) && frame->read_float)
		place->node = frame->read_float(frame, (int)number, size == 4 ? 4 : 8);
	if (number < arch->elf.register_count ||
	    (arch->elf.link_register > 0 && (int)number == arch->elf.link_register)) {
		place->node = frame->read_register(frame, (int)number);
		place->store =
			frame->write_register ? frame->write_register(frame, (int)number) : NULL;
	}
	return place->node != NULL;
}

/* For a 64-bit value in two registers. */
static struct node *pair_store(struct node_maker maker, bool is_big_endian,
			       const struct place *place)
{
	const struct place_piece *pieces = place->pieces.items;

	if (place->pieces.count != 2 || pieces[0].bit_size != 32 || pieces[1].bit_size != 32)
		return NULL;
	for (int i = 0; i < 2; i++)
		if (!pieces[i].place->store ||
		    !node_is_intrinsic(pieces[i].place->store, INTRINSIC_WRITE_REGISTER))
			return NULL;
	return node_intrinsic(maker, INTRINSIC_WRITE_REGISTER_PAIR,
			      NODE_KIDS(pieces[is_big_endian].place->store->kids[0],
					pieces[!is_big_endian].place->store->kids[0]));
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

bool place_join_pieces(struct node_maker maker, bool is_big_endian, struct place *place)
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

		uint64_t shift = is_big_endian ? width - covered : piece->bit_offset;

		if (shift)
			bits = node_binary(maker, OP_SHIFT_LEFT, bits,
					   node_number(maker, (int64_t)shift));
		whole = whole ? node_binary(maker, OP_BIT_OR, whole, bits) : bits;
	}
	*place = (struct place){ .kind = PLACE_VALUE,
				 .type = place->type,
				 .node = whole,
				 .store = pair_store(maker, is_big_endian, place) };
	return whole && covered == width;
}

bool place_in_registers(const struct arch *arch, const struct frame *frame, uint64_t number,
			uint64_t size, struct place *place)
{
	struct arena *arena = frame->maker.arena;
	struct place pair = { .kind = PLACE_PIECES };

	if (size <= arch->word_size || arch_float_bank(arch, number))
		return place_in_register(arch, frame, number, size, place);
	if (size != sizeof(uint64_t) || number >= arch->elf.register_count ||
	    !(arch->user_calls->aligns_pairs || arch->elf.second_registers))
		return false;

	uint64_t numbers[] = { number, arch->elf.second_registers
					       ? (uint64_t)arch->elf.second_registers[number]
					       : number + 1 };

	pair.type = ctype_integer(arena, sizeof(uint64_t), false, false);
	for (uint64_t i = 0; i < 2; i++) {
		struct place *half = ARENA_NEW(arena, struct place);

		if (!place_in_register(arch, frame, numbers[i], arch->word_size, half))
			return false;
		VEC_PUSH(arena, &pair.pieces, (struct place_piece){ 32 * i, 32, half });
	}
	place_join_pieces(frame->maker, arch->is_big_endian, &pair);
	place->kind = PLACE_VALUE;
	place->node = pair.node;
	place->store = pair.store;
	return true;
}

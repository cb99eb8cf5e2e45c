// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Runs a DWARF expression on a stack of trees instead of numbers. A branch runs both ways and joins
 * the results with `?:`. Every value is kept cut to its type's width, and extended by its sign if
 * the type has one; the untyped values of DWARF are unsigned words.
 */
#include "debuginfo/values/expression.h"

#include <dwarf.h>

#include "debuginfo/elf/file.h"

enum {
	STACK_DEPTH = 32,
	MOST_STEPS = 1000,
	MOST_BRANCHES = 16,
	HEAVIEST_TREE = 2000, /* DW_OP_dup shares a tree here, but its user will copy it out */
};

struct value {
	struct node *node;
	unsigned size; /* 0 for an untyped word */
	bool is_signed;
	bool is_float; /* its bits can be passed on, but no more */
	unsigned weight;
};

struct evaluator {
	struct expression_context *context;
	struct node_maker maker;
	const Dwarf_Op *ops;
	size_t count;
	struct value stack[STACK_DEPTH];
	unsigned depth, branches;
	unsigned *steps;
};

static const char malformed[] = "its DWARF location is malformed";
static const char too_complex[] = "its DWARF location is too complex";
static const char in_floating_point[] = "it is computed in floating point, or in more than 64 bits";
static const char optimised_out[] = "it has been optimised out";

static bool fail(struct expression_context *context, const char *why)
{
	if (!context->why_not)
		context->why_not = why;
	return false;
}

static struct node *with_number(struct evaluator *e, enum op op, struct node *left, int64_t right)
{
	return node_binary(e->maker, op, left, node_number(e->maker, right));
}

static struct node *cut(struct evaluator *e, struct node *node, unsigned size, bool is_signed)
{
	unsigned spare = 64 - 8 * (size ?: e->context->arch->word_size);

	if (!spare)
		return node;
	if (node->kind == NODE_NUMBER) {
		uint64_t raised = (uint64_t)node->number << spare;

		return node_number(e->maker, is_signed ? (int64_t)raised >> spare
						       : (int64_t)(raised >> spare));
	}
	if (is_signed)
		return with_number(e, OP_SHIFT_RIGHT, with_number(e, OP_SHIFT_LEFT, node, spare),
				   spare);
	return with_number(e, OP_BIT_AND, node, (int64_t)(UINT64_MAX >> spare));
}

static bool push(struct evaluator *e, struct value value)
{
	if (!value.node)
		return fail(e->context, malformed);
	if (e->depth == STACK_DEPTH || ++value.weight > HEAVIEST_TREE)
		return fail(e->context, too_complex);
	e->stack[e->depth++] = value;
	return true;
}

/* Pushes a result that has the type and the weight of `like`. */
static bool push_cut(struct evaluator *e, struct node *node, struct value like)
{
	like.node = node ? cut(e, node, like.size, like.is_signed) : NULL;
	return push(e, like);
}

static bool push_word(struct evaluator *e, struct node *node)
{
	return push(e, (struct value){ .node = node });
}

static bool push_number(struct evaluator *e, uint64_t number)
{
	return push_cut(e, node_number(e->maker, (int64_t)number), (struct value){ 0 });
}

static bool push_sum(struct evaluator *e, struct value base, uint64_t offset)
{
	if (!base.node || !offset)
		return push(e, base);
	return push_cut(e, with_number(e, OP_ADD, base.node, (int64_t)offset), base);
}

static bool pop(struct evaluator *e, struct value *value)
{
	if (!e->depth)
		return fail(e->context, malformed);
	*value = e->stack[--e->depth];
	return true;
}

static bool pick(struct evaluator *e, uint64_t index)
{
	return index < e->depth ? push(e, e->stack[e->depth - 1 - index])
				: fail(e->context, malformed);
}

/* Sinks the top entry below the next `count - 1`. */
static bool rotate(struct evaluator *e, unsigned count)
{
	if (e->depth < count)
		return fail(e->context, malformed);

	struct value *first = &e->stack[e->depth - count], top = e->stack[e->depth - 1];

	memmove(first + 1, first, (count - 1) * sizeof(top));
	*first = top;
	return true;
}

static bool register_place(struct expression_context *context, uint64_t number, uint64_t size,
			   struct place *place)
{
	return place_in_registers(context->arch, context->frame, number, size, place) ||
	       fail(context,
		    number < context->arch->elf.register_count
			    ? "its DWARF names only one of its registers"
			    : "it is in a floating-point or vector register that probes cannot read here");
}

static struct node *read_register(struct expression_context *context, uint64_t number)
{
	struct place place;

	return register_place(context, number, context->arch->word_size, &place) ? place.node
										 : NULL;
}

static bool names_register(const Dwarf_Op *op, uint64_t *number)
{
	*number = op->atom == DW_OP_regx ? op->number : (uint64_t)op->atom - DW_OP_reg0;
	return op->atom == DW_OP_regx || (op->atom >= DW_OP_reg0 && op->atom <= DW_OP_reg31);
}

static bool operand_type(struct evaluator *e, const Dwarf_Op *op, struct value *value)
{
	Dwarf_Attribute attribute;
	Dwarf_Word encoding;
	Dwarf_Die type;

	if (!e->context->attribute ||
	    dwarf_getlocation_die(e->context->attribute, op, &type) != 0 ||
	    dwarf_formudata(dwarf_attr(&type, DW_AT_encoding, &attribute), &encoding) != 0)
		return fail(e->context, malformed);

	int size = dwarf_bytesize(&type);

	if (size < 1 || size > 8)
		return fail(e->context, in_floating_point);
	value->is_float = encoding == DW_ATE_float;
	value->size = (unsigned)size;
	value->is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
	return true;
}

static bool run_typed_constant(struct evaluator *e, const Dwarf_Op *op)
{
	struct value value = { 0 };
	Dwarf_Attribute constant;
	Dwarf_Block block;

	if (!operand_type(e, op, &value) ||
	    dwarf_getlocation_attr(e->context->attribute, op, &constant) != 0 ||
	    dwarf_formblock(&constant, &block) != 0 || block.length > 8)
		return fail(e->context, malformed);
	return push_cut(
		e,
		node_number(e->maker, (int64_t)number_from_bytes(e->context->arch->is_big_endian,
								 block.data, block.length)),
		value);
}

static bool run_convert(struct evaluator *e, const Dwarf_Op *op)
{
	struct value value, result = { 0 };

	if (!pop(e, &value) || (op->number && !operand_type(e, op, &result)))
		return false;
	if ((op->atom == DW_OP_convert || op->atom == DW_OP_GNU_convert) &&
	    (value.is_float || result.is_float) &&
	    (value.is_float != result.is_float || value.size != result.size))
		return fail(e->context, in_floating_point);
	result.weight = value.weight;
	return push_cut(e, value.node, result);
}

static bool run_load(struct evaluator *e, uint64_t size, struct value result)
{
	struct value address;

	if (!pop(e, &address) || (size != 1 && size != 2 && size != 4 && size != 8))
		return fail(e->context, malformed);
	result.node = place_load(e->maker, e->context->is_user, address.node, (unsigned)size,
				 result.is_signed);
	result.weight = address.weight;
	return push(e, result);
}

static bool run_indexed(struct evaluator *e, const Dwarf_Op *op, bool is_address)
{
	Dwarf_Attribute entry;
	Dwarf_Word number;

	if (!e->context->attribute ||
	    dwarf_getlocation_attr(e->context->attribute, op, &entry) != 0 ||
	    (is_address ? dwarf_formaddr(&entry, &number) : dwarf_formudata(&entry, &number)) != 0)
		return fail(e->context, malformed);
	return is_address ? push_word(e, e->context->address(e->context, number))
			  : push_number(e, number);
}

static bool run_entry_value(struct evaluator *e, const Dwarf_Op *op)
{
	Dwarf_Attribute inner;
	Dwarf_Op *ops;
	uint64_t number;
	size_t count;

	if (!e->context->is_at_entry && !e->context->entry_value)
		return fail(e->context,
			    "its register has been reused since the function was entered");
	if (!e->context->attribute ||
	    dwarf_getlocation_attr(e->context->attribute, op, &inner) != 0 ||
	    dwarf_getlocation(&inner, &ops, &count) != 0 || count != 1)
		return fail(e->context, too_complex);

	struct value value = { 0 };
	struct place place;

	if (!names_register(ops, &number)) {
		number = ops->number;
		if ((ops->atom != DW_OP_regval_type && ops->atom != DW_OP_GNU_regval_type) ||
		    !operand_type(e, ops, &value))
			return fail(e->context, too_complex);
	} else if (arch_float_bank(e->context->arch, number)) {
		value = (struct value){ .size = e->context->value_size == 4 ? 4 : 8,
					.is_float = true };
	}
	if (!register_place(e->context, number, value.size ?: e->context->arch->word_size, &place))
		return false;

	/* One register may be read at several sizes. */
	if (!e->context->is_at_entry)
		place.node =
			e->context->entry_value(e->context, number * 16 + value.size, place.node);
	return value.size ? push_cut(e, place.node, value) : push_word(e, place.node);
}

static bool run_thread_address(struct evaluator *e)
{
	struct value offset;

	if (!pop(e, &offset) || offset.node->kind != NODE_NUMBER)
		return fail(e->context, malformed);
	return push_word(e, e->context->thread_address(e->context, (uint64_t)offset.node->number));
}

static struct node *as_signed(struct evaluator *e, struct value value)
{
	return value.size ? value.node : cut(e, value.node, 0, true);
}

static bool run_unary(struct evaluator *e, unsigned atom)
{
	struct value value;

	if (!pop(e, &value))
		return false;
	if (value.is_float)
		return fail(e->context, in_floating_point);
	if (atom != DW_OP_abs)
		return push_cut(e,
				node_unary(e->maker, atom == DW_OP_neg ? OP_NEGATE : OP_COMPLEMENT,
					   value.node),
				value);

	struct node *number = as_signed(e, value);

	value.weight *= 3;
	return push_cut(e,
			NODE_MAKE(e->maker, NODE_TERNARY, with_number(e, OP_LESS, number, 0),
				  node_unary(e->maker, OP_NEGATE, number), number),
			value);
}

static enum op binary_op(unsigned atom)
{
	static const enum op ops[] = {
		[DW_OP_and] = OP_BIT_AND,
		[DW_OP_div] = OP_DIVIDE,
		[DW_OP_minus] = OP_SUBTRACT,
		[DW_OP_mod] = OP_MODULO,
		[DW_OP_mul] = OP_MULTIPLY,
		[DW_OP_or] = OP_BIT_OR,
		[DW_OP_plus] = OP_ADD,
		[DW_OP_shl] = OP_SHIFT_LEFT,
		[DW_OP_shr] = OP_SHIFT_RIGHT_UNSIGNED,
		[DW_OP_shra] = OP_SHIFT_RIGHT,
		[DW_OP_xor] = OP_BIT_XOR,
		[DW_OP_eq] = OP_EQUAL,
		[DW_OP_ge] = OP_GREATER_EQUAL,
		[DW_OP_gt] = OP_GREATER,
		[DW_OP_le] = OP_LESS_EQUAL,
		[DW_OP_lt] = OP_LESS,
		[DW_OP_ne] = OP_NOT_EQUAL,
	};

	return atom < ARRAY_LENGTH(ops) ? ops[atom] : OP_NONE;
}

/* A script's numbers are signed; flipping the top bit makes them compare as unsigned ones do. */
static struct node *comparable(struct evaluator *e, struct value value)
{
	if (value.size == 8 && !value.is_signed)
		return with_number(e, OP_BIT_XOR, value.node, INT64_MIN);
	return as_signed(e, value);
}

static bool run_binary(struct evaluator *e, enum op op)
{
	struct value left, right;

	if (!pop(e, &right) || !pop(e, &left))
		return false;
	if (left.is_float || right.is_float)
		return fail(e->context, in_floating_point);
	left.weight += right.weight;
	if (op_is_comparison(op))
		return push(e,
			    (struct value){ .node = node_binary(e->maker, op, comparable(e, left),
								comparable(e, right)),
					    .weight = left.weight });
	if (op == OP_DIVIDE)
		return push_cut(e,
				node_binary(e->maker, op, as_signed(e, left), as_signed(e, right)),
				left);
	if (op == OP_SHIFT_RIGHT || op == OP_SHIFT_RIGHT_UNSIGNED)
		left.node = cut(e, left.node, left.size, op == OP_SHIFT_RIGHT);
	return push_cut(e, node_binary(e->maker, op, left.node, right.node), left);
}

static bool step_typed(struct evaluator *e, const Dwarf_Op *op)
{
	struct value value = { 0 };
	struct place place;

	switch (op->atom) {
	case DW_OP_const_type:
	case DW_OP_GNU_const_type:
		return run_typed_constant(e, op);
	case DW_OP_regval_type:
	case DW_OP_GNU_regval_type:
		return operand_type(e, op, &value) &&
		       register_place(e->context, op->number, value.size, &place) &&
		       push_cut(e, place.node, value);
	case DW_OP_deref_type:
	case DW_OP_GNU_deref_type:
		return operand_type(e, op, &value) && run_load(e, op->number, value);
	case DW_OP_convert:
	case DW_OP_GNU_convert:
	case DW_OP_reinterpret:
	case DW_OP_GNU_reinterpret:
		return run_convert(e, op);
	case DW_OP_implicit_pointer:
	case DW_OP_GNU_implicit_pointer:
		return fail(e->context,
			    "it points at something that the compiler keeps out of memory");
	case DW_OP_GNU_parameter_ref:
	case DW_OP_GNU_variable_value:
		return fail(e->context, optimised_out);
	}
	return fail(
		e->context,
		arena_printf(e->maker.arena,
			     "its location uses DWARF operation %#x, which tap does not support",
			     op->atom));
}

static bool step_in_frame(struct evaluator *e, const Dwarf_Op *op)
{
	struct expression_context *context = e->context;

	switch (op->atom) {
	case DW_OP_addr:
		return push_word(e, context->address(context, op->number));
	case DW_OP_addrx:
	case DW_OP_GNU_addr_index:
		return run_indexed(e, op, true);
	case DW_OP_constx:
	case DW_OP_GNU_const_index:
		return run_indexed(e, op, false);
	case DW_OP_breg0 ... DW_OP_breg31:
		return push_sum(
			e, (struct value){ .node = read_register(context, op->atom - DW_OP_breg0) },
			op->number);
	case DW_OP_bregx:
		return push_sum(e, (struct value){ .node = read_register(context, op->number) },
				op->number2);
	case DW_OP_fbreg:
		return push_sum(e, (struct value){ .node = context->frame_base(context) },
				op->number);
	case DW_OP_call_frame_cfa:
		return push_word(e, context->frame_address(context));
	case DW_OP_entry_value:
	case DW_OP_GNU_entry_value:
		return run_entry_value(e, op);
	case DW_OP_form_tls_address:
	case DW_OP_GNU_push_tls_address:
		return run_thread_address(e);
	case DW_OP_deref:
		return run_load(e, context->arch->word_size, (struct value){ 0 });
	case DW_OP_deref_size:
		return run_load(e, op->number, (struct value){ 0 });
	}
	return step_typed(e, op);
}

static bool step(struct evaluator *e, const Dwarf_Op *op)
{
	struct value value;

	switch (op->atom) {
	case DW_OP_nop:
	case DW_OP_GNU_uninit:
		return true;
	case DW_OP_lit0 ... DW_OP_lit31:
		return push_number(e, op->atom - DW_OP_lit0);
	case DW_OP_const1u ... DW_OP_consts:
		return push_number(e, op->number);
	case DW_OP_dup:
		return pick(e, 0);
	case DW_OP_over:
		return pick(e, 1);
	case DW_OP_pick:
		return pick(e, op->number);
	case DW_OP_drop:
		return pop(e, &value);
	case DW_OP_swap:
		return rotate(e, 2);
	case DW_OP_rot:
		return rotate(e, 3);
	case DW_OP_abs:
	case DW_OP_neg:
	case DW_OP_not:
		return run_unary(e, op->atom);
	case DW_OP_plus_uconst:
		return pop(e, &value) && push_sum(e, value, op->number);
	}
	return binary_op(op->atom) ? run_binary(e, binary_op(op->atom)) : step_in_frame(e, op);
}

/* Only forwards: a loop cannot become a tree. */
static bool jump(struct evaluator *e, size_t *index)
{
	enum {
		JUMP_LENGTH = 3
	};
	const Dwarf_Op *op = &e->ops[*index];
	int16_t distance = (int16_t)op->number;

	if (distance < 0)
		return fail(e->context, too_complex);
	for (++*index; *index < e->count &&
		       e->ops[*index].offset < op->offset + JUMP_LENGTH + (unsigned)distance;)
		++*index;
	return true;
}

static bool run_from(struct evaluator *e, size_t index, struct value *result);

static bool run_both_ways(struct evaluator *e, size_t index, struct value *result)
{
	struct value condition, if_taken;
	size_t target = index;

	if (++e->branches > MOST_BRANCHES)
		return fail(e->context, too_complex);
	if (!pop(e, &condition) || !jump(e, &target))
		return false;

	struct evaluator taken = *e;

	if (!run_from(&taken, target, &if_taken) || !run_from(e, index + 1, result))
		return false;
	result->node =
		NODE_MAKE(e->maker, NODE_TERNARY, condition.node, if_taken.node, result->node);
	result->weight += condition.weight + if_taken.weight;
	return result->weight <= HEAVIEST_TREE || fail(e->context, too_complex);
}

static bool run_from(struct evaluator *e, size_t index, struct value *result)
{
	while (index < e->count) {
		unsigned atom = e->ops[index].atom;

		if (++*e->steps > MOST_STEPS)
			return fail(e->context, too_complex);
		if (atom == DW_OP_bra)
			return run_both_ways(e, index, result);
		if (!(atom == DW_OP_skip ? jump(e, &index) : step(e, &e->ops[index++])))
			return false;
	}
	return pop(e, result);
}

void expression_constant(const struct expression_context *context, const unsigned char *bytes,
			 size_t size, struct place *place)
{
	struct node_maker maker = context->frame->maker;

	if (size <= sizeof(uint64_t)) {
		place->kind = PLACE_VALUE;
		place->node =
			node_number(maker, (int64_t)number_from_bytes(context->arch->is_big_endian,
								      bytes, size));
		return;
	}
	place->kind = PLACE_PIECES;
	for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
		struct place *part = ARENA_NEW(maker.arena, struct place);
		size_t length = size - at < sizeof(uint64_t) ? size - at : sizeof(uint64_t);

		expression_constant(context, bytes + at, length, part);
		VEC_PUSH(maker.arena, &place->pieces,
			 (struct place_piece){ at * 8, length * 8, part });
	}
}

static bool simple_place(struct expression_context *context, const Dwarf_Op *ops, size_t count,
			 struct place *place)
{
	const struct frame *frame = context->frame;
	uint64_t number;
	Dwarf_Block block;

	count -= count && ops[count - 1].atom == DW_OP_GNU_uninit;
	if (!count)
		return fail(context, optimised_out);
	if (count == 1 && names_register(ops, &number))
		return register_place(context, number, context->value_size, place);

	/* LLVM writes a constant of any width as if it were a word. */
	if (count == 2 && ops->atom >= DW_OP_const1u && ops->atom <= DW_OP_consts &&
	    ops[1].atom == DW_OP_stack_value && context->value_size > context->arch->word_size) {
		*place = (struct place){ .kind = PLACE_VALUE,
					 .node = node_number(frame->maker, (int64_t)ops->number) };
		return true;
	}
	if (count == 1 && ops->atom == DW_OP_implicit_value) {
		if (!context->attribute ||
		    dwarf_getlocation_implicit_value(context->attribute, ops, &block) != 0)
			return fail(context, malformed);
		expression_constant(context, block.data, block.length, place);
		return true;
	}

	bool is_value = ops[count - 1].atom == DW_OP_stack_value;
	unsigned steps = 0;
	struct evaluator evaluator = { .context = context,
				       .maker = frame->maker,
				       .ops = ops,
				       .count = count - is_value,
				       .steps = &steps };
	struct value result;

	if (!run_from(&evaluator, 0, &result))
		return false;
	if (is_value && context->value_size > (result.size ?: context->arch->word_size) &&
	    result.node->kind != NODE_NUMBER)
		return fail(context, "its DWARF describes only a part of it");
	place->kind = is_value ? PLACE_VALUE : PLACE_MEMORY;
	place->node = result.node;
	return true;
}

/* NULL for a piece that cannot be had. */
static struct place *piece_place(struct expression_context *context, const Dwarf_Op *ops,
				 size_t count, uint64_t skipped_bits)
{
	struct node_maker maker = context->frame->maker;
	struct place *place = ARENA_NEW(maker.arena, struct place);

	if (!simple_place(context, ops, count, place))
		return NULL;
	if (!skipped_bits)
		return place;
	if (place->kind != PLACE_VALUE || skipped_bits > 63) {
		fail(context, too_complex);
		return NULL;
	}
	place->node = node_binary(maker, OP_SHIFT_RIGHT_UNSIGNED, place->node,
				  node_number(maker, (int64_t)skipped_bits));
	place->store = NULL;
	return place;
}

bool expression_place(struct expression_context *context, const Dwarf_Op *ops, size_t count,
		      struct place *place)
{
	uint64_t bit_offset = 0;
	bool has_any = false;
	size_t start = 0;

	*place = (struct place){ .kind = PLACE_PIECES };
	for (size_t i = 0; i < count; i++) {
		bool in_bits = ops[i].atom == DW_OP_bit_piece;

		if (!in_bits && ops[i].atom != DW_OP_piece)
			continue;
		if (!ops[i].number || ops[i].number > UINT32_MAX)
			return fail(context, malformed);
		context->value_size =
			in_bits ? (ops[i].number + ops[i].number2 + 7) / 8 : ops[i].number;

		struct place_piece piece = {
			.bit_offset = bit_offset,
			.bit_size = in_bits ? ops[i].number : ops[i].number * 8,
			.place = piece_place(context, ops + start, i - start,
					     in_bits ? ops[i].number2 : 0),
		};

		VEC_PUSH(context->frame->maker.arena, &place->pieces, piece);
		has_any |= piece.place != NULL;
		bit_offset += piece.bit_size;
		start = i + 1;
	}
	return place->pieces.count ? has_any : simple_place(context, ops, count, place);
}

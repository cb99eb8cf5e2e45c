// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * DWARF expressions are translated, evaluated with known registers, and compared with C's answer.
 */
#include <dwarf.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "debuginfo/values/expression.h"
#include "debuginfo/values/locations.h"

#define OPS(...) \
	((const Dwarf_Op[]){ __VA_ARGS__ }), ARRAY_LENGTH(((const Dwarf_Op[]){ __VA_ARGS__ }))
#define OP(name, ...)                             \
	{                                         \
		.atom = DW_OP_##name, __VA_ARGS__ \
	}

static const int64_t registers[] = { 0xfffffff0, 3, 0x89abcdef, 0x01234567 };
static struct frame frame;

static struct node *read_register(const struct frame *from, int number)
{
	return number < (int)ARRAY_LENGTH(registers)
		       ? node_unary(from->maker, OP_PLUS,
				    node_number(from->maker, registers[number]))
		       : NULL;
}

static int64_t evaluate(const struct node *node)
{
	if (node->kind == NODE_NUMBER)
		return node->number;
	if (node->kind == NODE_TERNARY)
		return evaluate(node->kids[evaluate(node->kids[0]) ? 1 : 2]);

	int64_t left = evaluate(node->kids[0]),
		right = node->count > 1 ? evaluate(node->kids[1]) : 0;

	switch (node->op) {
	case OP_PLUS:
		return left;
	case OP_NEGATE:
		return -left;
	case OP_ADD:
		return left + right;
	case OP_SUBTRACT:
		return left - right;
	case OP_DIVIDE:
		return left / right;
	case OP_SHIFT_LEFT:
		return (int64_t)((uint64_t)left << right);
	case OP_SHIFT_RIGHT:
		return left >> right;
	case OP_SHIFT_RIGHT_UNSIGNED:
		return (int64_t)((uint64_t)left >> right);
	case OP_BIT_AND:
		return left & right;
	case OP_BIT_OR:
		return left | right;
	case OP_LESS:
		return left < right;
	default:
		fail_msg("unexpected operator %s", op_spelling(node->op));
		return 0;
	}
}

static struct place place_of(unsigned word_size, const Dwarf_Op *ops, size_t count)
{
	struct expression_context context = { .frame = &frame,
					      .arch = arch_find(word_size == 4 ? "arm" : "arm64") };
	struct place place;

	assert_true(expression_place(&context, ops, count, &place));
	return place;
}

static int64_t value_of(unsigned word_size, const Dwarf_Op *ops, size_t count)
{
	return evaluate(place_of(word_size, ops, count).node);
}

static const char *why_not(const Dwarf_Op *ops, size_t count)
{
	struct expression_context context = { .frame = &frame, .arch = arch_find("arm64") };
	struct place place;

	assert_false(expression_place(&context, ops, count, &place));
	return context.why_not;
}

static void words_wrap_and_have_signs_at_the_targets_width(UNUSED void **state)
{
	assert_int_equal(value_of(4, OPS(OP(breg0, .number = 0x20))), 0x10);
	assert_int_equal(value_of(8, OPS(OP(breg0, .number = 0x20))), 0x100000010);
	assert_int_equal(value_of(4, OPS(OP(breg0), OP(lit2), OP(shra))), 0xfffffffc);
	assert_int_equal(value_of(4, OPS(OP(breg0), OP(lit2), OP(shr))), 0x3ffffffc);
	assert_int_equal(value_of(4, OPS(OP(breg0), OP(lit4), OP(div))), 0xfffffffc);
	assert_int_equal(value_of(4, OPS(OP(breg0), OP(abs))), 16);
	assert_int_equal(value_of(4, OPS(OP(breg0), OP(lit0), OP(lt))), 1);
	assert_int_equal(value_of(8, OPS(OP(breg0), OP(lit0), OP(lt))), 0);
}

static void the_stack_is_shuffled(UNUSED void **state)
{
	assert_int_equal(
		value_of(8, OPS(OP(lit1), OP(lit2), OP(lit7), OP(rot), OP(drop), OP(minus))), 6);
	assert_int_equal(value_of(8, OPS(OP(lit1), OP(lit9), OP(swap), OP(over), OP(minus))), -8);
}

/* How GCC writes the smaller of two values. */
static void branches_are_joined(UNUSED void **state)
{
	for (uint64_t other = 2; other <= 4; other += 2)
		assert_int_equal(
			value_of(8, OPS(OP(breg1), OP(const1u, .number = other), OP(over), OP(over),
					OP(lt), OP(bra, .number = 1, .offset = 7),
					OP(swap, .offset = 10), OP(drop, .offset = 11),
					OP(stack_value, .offset = 12))),
			other < 3 ? other : 3);
}

static void pieces_follow_the_targets_byte_order(UNUSED void **state)
{
	for (int is_big_endian = 0; is_big_endian <= 1; is_big_endian++) {
		struct place place = place_of(
			4, OPS(OP(reg2), OP(piece, .number = 4), OP(reg3), OP(piece, .number = 4)));

		place.type = ctype_integer(frame.maker.arena, 8, false, false);
		assert_true(place_join_pieces(frame.maker, is_big_endian, &place));
		assert_int_equal(evaluate(place.node),
				 is_big_endian ? 0x89abcdef01234567 : 0x0123456789abcdef);
	}

	struct place half =
		place_of(4, OPS(OP(reg2), OP(piece, .number = 4), OP(piece, .number = 4)));

	half.type = ctype_integer(frame.maker.arena, 8, false, false);
	assert_false(place_join_pieces(frame.maker, false, &half));
}

static void failures_have_reasons(UNUSED void **state)
{
	assert_non_null(strstr(why_not(NULL, 0), "optimised out"));
	assert_non_null(strstr(why_not(OPS(OP(regx, .number = 64))), "floating-point"));
	assert_non_null(strstr(why_not(OPS(OP(lit1), OP(plus))), "malformed"));
	assert_non_null(strstr(why_not(OPS(OP(skip, .number = (uint64_t)-3))), "too complex"));
	assert_non_null(strstr(why_not(OPS(OP(entry_value), OP(stack_value))), "reused"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(words_wrap_and_have_signs_at_the_targets_width),
		cmocka_unit_test(the_stack_is_shuffled),
		cmocka_unit_test(branches_are_joined),
		cmocka_unit_test(pieces_follow_the_targets_byte_order),
		cmocka_unit_test(failures_have_reasons),
	};

	frame = (struct frame){ .maker.arena = arena_new(), .read_register = read_register };

	int failures = cmocka_run_group_tests(tests, NULL, NULL);

	arena_free(frame.maker.arena);
	return failures;
}

// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * An ARM or Thumb instruction as the translator has decoded it. The runtime carries it out for the
 * program, in place of the breakpoint that covers it. Nothing here depends on its address.
 */
#pragma once

#include "tap/types.h"

/* The older ones move a register to itself. */
#define TAP_A32_ARM_NOP 0xe320f000
#define TAP_A32_OLD_ARM_NOP 0xe1a00000
#define TAP_A32_THUMB_NOP 0xbf00
#define TAP_A32_OLD_THUMB_NOP 0x46c0

enum {
	TAP_A32_SP = 13,
	TAP_A32_LR,
	TAP_A32_PC,
	TAP_A32_NONE, /* in place of a register */
	TAP_A32_ALWAYS = 14, /* the condition */
};

/* "Operand" is the immediate if `second` is TAP_A32_NONE, and otherwise that register, shifted. */
enum tap_a32_operation {
	TAP_A32_NOTHING,

	/* target = first OP operand; a comparison has no target */
	TAP_A32_AND,
	TAP_A32_EOR,
	TAP_A32_ORR,
	TAP_A32_ORN,
	TAP_A32_BIC,
	TAP_A32_MOV,
	TAP_A32_MVN,
	TAP_A32_ADD,
	TAP_A32_ADC,
	TAP_A32_SUB,
	TAP_A32_SBC,
	TAP_A32_RSB,
	TAP_A32_RSC,

	TAP_A32_MULTIPLY, /* target = third + first * second, or less that */
	TAP_A32_MULTIPLY_HALVES, /* bits 0 and 1 of `amount` choose the upper halves */
	TAP_A32_MULTIPLY_LONG, /* third:target = first * second, or plus that */
	TAP_A32_DIVIDE,
	TAP_A32_EXTRACT, /* target = first + `width` bits of (second rotated by `amount`) */
	TAP_A32_INSERT, /* the operand's low `width` bits go to bit `amount` of target */
	TAP_A32_COUNT_ZEROS,
	TAP_A32_REVERSE_BITS,
	TAP_A32_REVERSE_BYTES, /* within each `width` bits */

	/* `width` bytes at first + operand; the second of two words goes with `third` */
	TAP_A32_LOAD,
	TAP_A32_STORE,
	/* `immediate` is the set of registers */
	TAP_A32_LOAD_MANY,
	TAP_A32_STORE_MANY,

	TAP_A32_BRANCH, /* by `immediate` from pc; only if `first` is 0, if there is one */
	TAP_A32_BRANCH_TO_REGISTER,
	TAP_A32_BRANCH_BY_TABLE, /* of entries of `width` bytes */
	TAP_A32_IF_THEN, /* `immediate` is the new state */
	TAP_A32_BARRIER,
	TAP_A32_READ_THREAD_POINTER,

	/*
	 * Floating-point registers are numbered in words, so d1 is 2. `width` is the number of
	 * words that are moved, or that each operand has.
	 */
	TAP_A32_FLOAT_LOAD, /* at first + immediate */
	TAP_A32_FLOAT_STORE,
	TAP_A32_FLOAT_FROM_CORE, /* target = first, and then second */
	TAP_A32_FLOAT_TO_CORE, /* first, and then second = target */
	TAP_A32_FLOAT_READ_STATUS, /* into target, or into the flags */
	TAP_A32_FLOAT_CONSTANT, /* `immediate` is the top word, and the others' if it repeats */
	TAP_A32_FLOAT_COPY,
	TAP_A32_FLOAT_ABSOLUTE,
	TAP_A32_FLOAT_NEGATE,
	TAP_A32_FLOAT_ARITHMETIC, /* `immediate` is an enum tap_a32_arithmetic */
};

/* What the runtime has the processor work out, since only that rounds as the program expects. */
enum tap_a32_arithmetic {
	TAP_A32_SUM,
	TAP_A32_DIFFERENCE,
	TAP_A32_PRODUCT,
	TAP_A32_QUOTIENT,
	TAP_A32_ROOT,
	TAP_A32_COMPARISON, /* with 0, if there is no second */
	TAP_A32_SIGNALLING_COMPARISON,
	TAP_A32_TO_OTHER_WIDTH,
	TAP_A32_FROM_SIGNED,
	TAP_A32_FROM_UNSIGNED,
	TAP_A32_TO_SIGNED,
	TAP_A32_TO_UNSIGNED,
};

#define TAP_A32_NO_FLOAT 0xff /* in place of a floating-point register */

enum tap_a32_shift {
	TAP_A32_LSL,
	TAP_A32_LSR,
	TAP_A32_ASR,
	TAP_A32_ROR,
	TAP_A32_RRX,
};

enum tap_a32_flag {
	TAP_A32_THUMB = 1 << 0,
	TAP_A32_SETS_FLAGS = 1 << 1,
	TAP_A32_QUIET_IN_IT = 1 << 2, /* it sets them only outside an IT block */
	TAP_A32_IMMEDIATE_CARRIES = 1 << 3, /* its top bit becomes the carry */
	TAP_A32_SHIFTS_BY_THIRD = 1 << 4, /* instead of by `amount` */
	TAP_A32_SIGNED = 1 << 5,
	TAP_A32_SUBTRACTS = 1 << 6, /* an offset or a product; a block lies below its base */
	TAP_A32_ACCUMULATES = 1 << 7,
	TAP_A32_MOVES_FIRST = 1 << 8, /* the address moves before each access, and not after */
	TAP_A32_WRITES_BACK = 1 << 9,
	TAP_A32_LINKS = 1 << 10,
	TAP_A32_EXCHANGES = 1 << 11, /* a branch from Thumb to ARM, or back */
	TAP_A32_NEGATES = 1 << 12, /* the test of a branch, or what a product is added to */
	TAP_A32_REPEATS = 1 << 13,
};

struct tap_a32_instruction {
	uint32_t encoding; /* as a little-endian load gives it */
	uint32_t immediate;
	uint16_t flags;
	uint8_t operation, size, condition;
	uint8_t target, first, second, third;
	uint8_t shift, amount, width;
};

/* An instruction that follows a call. As in a return address, bit 0 stands for Thumb. */
struct tap_a32_return_place {
	uint32_t address;
	uint32_t instruction; /* an index */
};

static inline bool tap_a32_is_float(const struct tap_a32_instruction *instruction)
{
	return instruction->operation >= TAP_A32_FLOAT_LOAD;
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* The integer instructions. Memory is accessed before any register is written. */
#include "probes/user/aarch32/emulate.h"

#include <linux/bitrev.h>
#include <linux/swab.h>

#include "compat/uninitialized.h"
#include "tap/user.h"

#define NEGATIVE (1U << 31)
#define ZERO (1U << 30)
#define CARRY (1U << 29)
#define OVERFLOW (1U << 28)
#define SATURATED (1U << 27)

static __always_inline bool has(const struct tap_a32_step *step, enum tap_a32_flag flag)
{
	return step->instruction->flags & flag;
}

static unsigned it_state(struct pt_regs *regs)
{
	return (tap_a32_status(regs) >> 25 & 3) | (tap_a32_status(regs) >> 8 & 0xfc);
}

static void set_status(struct pt_regs *regs, u32 mask, u32 bits)
{
	tap_a32_status(regs) = (tap_a32_status(regs) & ~(unsigned long)mask) | (bits & mask);
}

static void set_it_state(struct pt_regs *regs, unsigned state)
{
	set_status(regs, TAP_A32_IT_STATE, (state & 3) << 25 | (state & 0xfc) << 8);
}

bool tap_a32_condition_holds(const struct tap_a32_instruction *instruction, struct pt_regs *regs)
{
	/* For each pair of opposite conditions, a bit for each value of the four flags. */
	static const u16 holds[] = {
		0xf0f0, 0xcccc, 0xff00, 0xaaaa, 0x0c0c, 0xaa55, 0x0a05, 0xffff
	};
	unsigned condition = instruction->condition;

	if (tap_a32_status(regs) & TAP_A32_IT_STATE)
		condition = it_state(regs) >> 4;
	return (holds[condition / 2] >> (tap_a32_status(regs) >> 28 & 15) ^ condition) & 1;
}

/* Bit 0 of the address chooses between Thumb and ARM. */
static void jump(struct tap_a32_step *step, u32 address)
{
	set_status(step->regs, TAP_A32_THUMB_STATE, address & 1 ? TAP_A32_THUMB_STATE : 0);
	instruction_pointer_set(step->regs, address & ~1U);
	step->outcome = TAP_A32_JUMPED;
}

static void set(struct tap_a32_step *step, unsigned number, u32 value)
{
	if (likely(number < TAP_A32_PC))
		tap_a32_core_registers(step->regs)[number] = value;
	else if (number == TAP_A32_PC)
		jump(step, value);
}

/* The operand, and in `carry` the last bit that is shifted out of it, if there is one. */
static u32 operand(const struct tap_a32_step *step, bool *carry)
{
	const struct tap_a32_instruction *instruction = step->instruction;
	u32 value = tap_a32_get(step, instruction->second);
	unsigned amount = has(step, TAP_A32_SHIFTS_BY_THIRD)
				  ? tap_a32_get(step, instruction->third) & 0xff
				  : instruction->amount;

	if (instruction->second == TAP_A32_NONE) {
		if (has(step, TAP_A32_IMMEDIATE_CARRIES))
			*carry = instruction->immediate >> 31;
		return instruction->immediate;
	}
	if (instruction->shift == TAP_A32_RRX) {
		u32 top = (u32)*carry << 31;

		*carry = value & 1;
		return top | value >> 1;
	}
	if (!amount)
		return value;

	unsigned less = min(amount, 33U) - 1;

	switch (instruction->shift) {
	case TAP_A32_LSL:
		*carry = (u64)value << less >> 31 & 1;
		return (u64)value << less << 1;
	case TAP_A32_LSR:
		*carry = (u64)value >> less & 1;
		return (u64)value >> less >> 1;
	case TAP_A32_ASR:
		*carry = (s64)(s32)value >> less & 1;
		return (s64)(s32)value >> less >> 1;
	}
	value = ror32(value, amount % 32);
	*carry = value >> 31;
	return value;
}

static void set_flags(struct tap_a32_step *step, u32 result, u32 other_mask, u32 others)
{
	if (has(step, TAP_A32_SETS_FLAGS) &&
	    !(has(step, TAP_A32_QUIET_IN_IT) && (tap_a32_status(step->regs) & TAP_A32_IT_STATE)))
		set_status(step->regs, NEGATIVE | ZERO | other_mask,
			   (result & NEGATIVE) | (result ? 0 : ZERO) | others);
}

static u32 add(struct tap_a32_step *step, u32 left, u32 right, bool carry)
{
	u64 sum = (u64)left + right + carry;
	u32 overflow = (~(left ^ right) & (left ^ (u32)sum)) >> 31;

	set_flags(step, sum, CARRY | OVERFLOW, (sum >> 32 ? CARRY : 0) | (overflow ? OVERFLOW : 0));
	return sum;
}

static u32 combine_bits(enum tap_a32_operation operation, u32 left, u32 right)
{
	switch (operation) {
	case TAP_A32_AND:
		return left & right;
	case TAP_A32_BIC:
		return left & ~right;
	case TAP_A32_EOR:
		return left ^ right;
	case TAP_A32_ORN:
	case TAP_A32_MVN:
		return left | ~right;
	default:
		return left | right;
	}
}

static void calculate(struct tap_a32_step *step)
{
	enum tap_a32_operation operation = step->instruction->operation;
	bool carry_in = tap_a32_status(step->regs) & CARRY, carry = carry_in;
	u32 left = tap_a32_base(step), right = operand(step, &carry), result;

	if (operation < TAP_A32_ADD) {
		result = combine_bits(operation, left, right);
		set_flags(step, result, CARRY, carry ? CARRY : 0);
	} else if (operation <= TAP_A32_ADC) {
		result = add(step, left, right, operation == TAP_A32_ADC && carry_in);
	} else if (operation <= TAP_A32_SBC) {
		result = add(step, left, ~right, operation == TAP_A32_SUB || carry_in);
	} else {
		result = add(step, ~left, right, operation == TAP_A32_RSB || carry_in);
	}

	/* Thumb code stays Thumb when it works out an address to go to. */
	if (step->instruction->target == TAP_A32_PC)
		result |= has(step, TAP_A32_THUMB);
	set(step, step->instruction->target, result);
}

static void multiply(struct tap_a32_step *step)
{
	const struct tap_a32_instruction *instruction = step->instruction;
	u32 left = tap_a32_get(step, instruction->first),
	    right = tap_a32_get(step, instruction->second),
	    result = tap_a32_get(step, instruction->third);
	u64 product = has(step, TAP_A32_SIGNED) ? (s64)(s32)left * (s32)right : (u64)left * right;
	s32 sum;

	if (instruction->operation == TAP_A32_MULTIPLY_LONG) {
		if (has(step, TAP_A32_ACCUMULATES))
			product += (u64)result << 32 | tap_a32_get(step, instruction->target);
		set(step, instruction->third, product >> 32);
		result = product;
	} else if (instruction->operation == TAP_A32_MULTIPLY_HALVES) {
		left >>= instruction->amount & 1 ? 16 : 0;
		right >>= instruction->amount & 2 ? 16 : 0;
		if (__builtin_add_overflow((s16)left * (s16)right, (s32)result, &sum))
			set_status(step->regs, SATURATED, SATURATED);
		result = sum;
	} else {
		result += has(step, TAP_A32_SUBTRACTS) ? -(u32)product : (u32)product;
		set_flags(step, result, 0, 0);
	}
	set(step, instruction->target, result);
}

static u32 divide(u32 left, u32 right, bool is_signed)
{
	if (!right)
		return 0;
	if (!is_signed)
		return left / right;
	return right == -1U ? -left : (s32)left / (s32)right;
}

static u32 rearrange(const struct tap_a32_step *step)
{
	const struct tap_a32_instruction *instruction = step->instruction;
	u32 first = tap_a32_get(step, instruction->first),
	    value = instruction->second == TAP_A32_NONE ? instruction->immediate
							: tap_a32_get(step, instruction->second);
	u32 field = (1ULL << instruction->width) - 1;

	switch (instruction->operation) {
	case TAP_A32_DIVIDE:
		return divide(first, value, has(step, TAP_A32_SIGNED));
	case TAP_A32_INSERT:
		return (tap_a32_get(step, instruction->target) & ~(field << instruction->amount)) |
		       (value & field) << instruction->amount;
	case TAP_A32_COUNT_ZEROS:
		return 32 - fls(value);
	case TAP_A32_REVERSE_BITS:
		return __constant_bitrev32(value);
	case TAP_A32_REVERSE_BYTES:
		value = instruction->width == 32 ? swab32(value) : swahb32(value);
		break;
	default:
		value = ror32(value, instruction->amount) & field;
	}
	return first +
	       (has(step, TAP_A32_SIGNED) ? sign_extend32(value, instruction->width - 1) : value);
}

static bool fault(struct tap_a32_step *step, enum tap_a32_outcome outcome, u32 address)
{
	step->outcome = outcome;
	step->fault_address = address;
	return false;
}

/* The first address that fails, if a block lies across two pages. */
static noinline u32 failing_address(u32 address, unsigned size, bool is_write)
{
	u8 __user *first = (u8 __user *)(unsigned long)address;
	u8 byte;

	if (offset_in_page(address) + size <= PAGE_SIZE || get_user(byte, first) ||
	    (is_write && put_user(byte, first)))
		return address;
	return PAGE_ALIGN(address + 1);
}

/* Other threads expect each aligned word to be read and written whole. */
bool tap_a32_load(struct tap_a32_step *step, u32 address, void *to, unsigned size)
{
	const void __user *from = (const void __user *)(unsigned long)address;
	unsigned long error = 0;

	if (!access_ok(from, size))
		error = -EFAULT;
	else if ((address | size) % 4 == 0)
		for (unsigned at = 0; at < size && !error; at += 4)
			error = __get_user(*(u32 *)(to + at), (const u32 __user *)(from + at));
	else if (size == 2 && address % 2 == 0)
		error = get_user(*(u16 *)to, (const u16 __user *)from);
	else
		error = copy_from_user(to, from, size);
	return !error || fault(step, TAP_A32_READ_FAULT, failing_address(address, size, false));
}

bool tap_a32_store(struct tap_a32_step *step, u32 address, const void *from, unsigned size)
{
	void __user *to = (void __user *)(unsigned long)address;
	unsigned long error = 0;

	if (!access_ok(to, size))
		error = -EFAULT;
	else if ((address | size) % 4 == 0)
		for (unsigned at = 0; at < size && !error; at += 4)
			error = __put_user(*(const u32 *)(from + at), (u32 __user *)(to + at));
	else if (size == 2 && address % 2 == 0)
		error = put_user(*(const u16 *)from, (u16 __user *)to);
	else
		error = copy_to_user(to, from, size);
	return !error || fault(step, TAP_A32_WRITE_FAULT, failing_address(address, size, true));
}

static void transfer(struct tap_a32_step *step)
{
	const struct tap_a32_instruction *instruction = step->instruction;
	bool carry = tap_a32_status(step->regs) & CARRY;
	u32 base = tap_a32_base(step), offset = operand(step, &carry);
	u32 moved = has(step, TAP_A32_SUBTRACTS) ? base - offset : base + offset;
	u32 address = has(step, TAP_A32_MOVES_FIRST) ? moved : base, words[2] = { 0 };

	if (instruction->operation == TAP_A32_STORE) {
		words[0] = tap_a32_get(step, instruction->target);
		words[1] = tap_a32_get(step, instruction->third);
		if (!tap_a32_store(step, address, words, instruction->width))
			return;
	} else {
		if (!tap_a32_load(step, address, words, instruction->width))
			return;
		if (has(step, TAP_A32_SIGNED))
			words[0] = sign_extend32(words[0], 8 * instruction->width - 1);
		set(step, instruction->target, words[0]);
		set(step, instruction->third, words[1]);
	}
	if (has(step, TAP_A32_WRITES_BACK))
		set(step, instruction->first, moved);
}

static void transfer_many(struct tap_a32_step *step)
{
	const struct tap_a32_instruction *instruction = step->instruction;
	bool is_store = instruction->operation == TAP_A32_STORE_MANY,
	     goes_down = has(step, TAP_A32_SUBTRACTS);
	u32 base = tap_a32_get(step, instruction->first), words[16] TAP_UNINITIALIZED,
	    *word = words;

	for (u32 left = instruction->immediate; left; left &= left - 1)
		*word++ = tap_a32_get(step, __ffs(left));

	unsigned size = (word - words) * sizeof(*word);
	u32 address = (goes_down ? base - size : base) +
		      (goes_down != has(step, TAP_A32_MOVES_FIRST) ? 4 : 0);

	if (!(is_store ? tap_a32_store(step, address, words, size)
		       : tap_a32_load(step, address, words, size)))
		return;
	if (has(step, TAP_A32_WRITES_BACK))
		set(step, instruction->first, goes_down ? base - size : base + size);
	word = words;
	for (u32 left = is_store ? 0 : instruction->immediate; left; left &= left - 1)
		set(step, __ffs(left), *word++);
}

static void branch(struct tap_a32_step *step)
{
	const struct tap_a32_instruction *instruction = step->instruction;
	bool is_thumb = has(step, TAP_A32_THUMB);
	u32 value = tap_a32_get(step, instruction->first), target = value, entry = 0;

	if (instruction->operation == TAP_A32_BRANCH_BY_TABLE) {
		value += tap_a32_get(step, instruction->second) * instruction->width;
		if (!tap_a32_load(step, value, &entry, instruction->width))
			return;
		target = (step->pc + 2 * entry) | 1;
	} else if (instruction->operation == TAP_A32_BRANCH) {
		if (!value == has(step, TAP_A32_NEGATES))
			return;
		target = has(step, TAP_A32_EXCHANGES)
				 ? ((step->pc & ~3U) + instruction->immediate) | !is_thumb
				 : (step->pc + instruction->immediate) | is_thumb;
	}
	if (has(step, TAP_A32_LINKS))
		set(step, TAP_A32_LR,
		    (instruction_pointer(step->regs) + instruction->size) | is_thumb);
	jump(step, target);
}

static void run(struct tap_a32_step *step)
{
	const struct tap_a32_instruction *instruction = step->instruction;

	switch (instruction->operation) {
	case TAP_A32_NOTHING:
	case TAP_A32_IF_THEN:
		break;
	case TAP_A32_AND ... TAP_A32_RSC:
		calculate(step);
		break;
	case TAP_A32_MULTIPLY ... TAP_A32_MULTIPLY_LONG:
		multiply(step);
		break;
	case TAP_A32_DIVIDE ... TAP_A32_REVERSE_BYTES:
		set(step, instruction->target, rearrange(step));
		break;
	case TAP_A32_LOAD ... TAP_A32_STORE:
		transfer(step);
		break;
	case TAP_A32_LOAD_MANY ... TAP_A32_STORE_MANY:
		transfer_many(step);
		break;
	case TAP_A32_BRANCH ... TAP_A32_BRANCH_BY_TABLE:
		branch(step);
		break;
	case TAP_A32_BARRIER:
		mb();
		break;
	case TAP_A32_READ_THREAD_POINTER:
		set(step, instruction->target, tap_arch_thread_pointer(current));
		break;
	default:
		tap_user_images.float_unit->run(step);
	}
}

void tap_a32_emulate(struct tap_a32_step *step)
{
	const struct tap_a32_instruction *instruction = step->instruction;
	struct pt_regs *regs = step->regs;
	u32 address = instruction_pointer(regs);

	step->pc = address + (has(step, TAP_A32_THUMB) ? 4 : 8);
	step->outcome = TAP_A32_WENT_ON;
	if (tap_a32_will_run(instruction, regs))
		run(step);
	if (step->outcome > TAP_A32_JUMPED)
		return;
	if (step->outcome == TAP_A32_WENT_ON)
		instruction_pointer_set(regs, address + instruction->size);
	if (instruction->operation == TAP_A32_IF_THEN) {
		set_it_state(regs, instruction->immediate);
	} else if (tap_a32_status(regs) & TAP_A32_IT_STATE) {
		unsigned state = it_state(regs);

		set_it_state(regs, state & 7 ? (state & 0xe0) | (state << 1 & 0x1f) : 0);
	}
}

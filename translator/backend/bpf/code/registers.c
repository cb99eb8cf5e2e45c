// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Turns terms into instructions. An address that is not constant is masked before it is used, so
 * the verifier can see that every access is within the memory without knowing any value.
 */
#include "backend/bpf/code/term.h"

/* A term is computed in the first register of what it is given of this list. */
static const unsigned spare_registers[] = { BPF_REG_0, BPF_REG_1, BPF_REG_2, BPF_REG_3,
					    BPF_REG_4, BPF_REG_5, BPF_REG_8, BPF_REG_9 };

struct reference {
	unsigned base;
	int offset;
};

static void compute(struct code *code, const struct term *term, const unsigned *spare);

static bool is_offset(const struct term *term)
{
	return is_constant(term) && term->number >= 0 && term->number <= INT16_MAX;
}

/* A small constant that is added to an address goes into the instruction, beyond the mask. */
static struct reference refer(struct code *code, const struct term *address, const unsigned *spare,
			      enum tap_bpf_patch mask)
{
	int offset = 0;

	if (is_offset(address))
		return (struct reference){ REGISTER_MEMORY, (int)address->number };
	if (address->kind == TERM_OPERATION && address->number == BPF_ADD &&
	    is_offset(address->right) &&
	    (mask == TAP_BPF_PATCH_MASK || address->right->number % 8 == 0)) {
		offset = (int)address->right->number;
		address = address->left;
	}
	compute(code, address, spare);
	code_pointer(code, *spare, mask);
	return (struct reference){ *spare, offset };
}

static struct reference place_of(struct code *code, const struct term *place, const unsigned *spare)
{
	return place->kind == TERM_SLOT ? (struct reference){ REGISTER_CONTEXT, (int)place->number }
					: refer(code, place->left, spare, TAP_BPF_PATCH_MASK);
}

static unsigned size_of(const struct term *place)
{
	int64_t size = place->kind == TERM_SLOT ? 8 : place->number;

	return size == 1 ? BPF_B : size == 2 ? BPF_H : size == 4 ? BPF_W : BPF_DW;
}

/* Computes both sides, and returns the instruction that joins them. */
static struct bpf_insn compute_sides(struct code *code, const struct term *term, unsigned class,
				     const unsigned *spare)
{
	compute(code, term->left, spare);
	if (is_constant(term->right) && fits_instruction(term->right->number))
		return (struct bpf_insn){ class | term->number | BPF_K, *spare,
					  .imm = (int32_t)term->right->number };
	compute(code, term->right, spare + 1);
	return (struct bpf_insn){ class | term->number | BPF_X, *spare, .src_reg = spare[1] };
}

static void compute(struct code *code, const struct term *term, const unsigned *spare)
{
	struct item item = { .kind = ITEM_PLAIN };
	struct reference from;

	switch (term->kind) {
	case TERM_CONSTANT:
		code_constant(code, *spare, term->number);
		break;
	case TERM_SLOT:
	case TERM_LOAD:
		from = place_of(code, term, spare);
		code_plain(code, BPF_LDX | BPF_MEM | size_of(term), *spare, from.base, from.offset,
			   0);
		break;
	case TERM_OPERATION:
		item.instruction = compute_sides(code, term, BPF_ALU64, spare);
		code_add(code, item);
		break;
	case TERM_TEST:
		item.instruction = compute_sides(code, term, BPF_JMP, spare);
		item.instruction.off = 2;
		code_add(code, item);
		code_constant(code, *spare, 0);
		code_plain(code, BPF_JMP | BPF_JA, 0, 0, 1, 0);
		code_constant(code, *spare, 1);
		break;
	case TERM_POINTER:
		compute(code, term->left, spare);
		code_pointer(code, *spare, TAP_BPF_PATCH_MASK);
		break;
	case TERM_MAP:
		code_map(code, *spare, term->number);
	}
}

void compute_result(struct writer *writer, const struct term *term)
{
	compute(&writer->code, term, spare_registers);
}

void assign(struct writer *writer, const struct term *place, const struct term *value)
{
	struct code *code = &writer->code;

	if (code->is_unreachable)
		return;

	struct reference to = place_of(code, place, spare_registers + 1);

	if (is_constant(value) && fits_instruction(value->number)) {
		code_plain(code, BPF_ST | BPF_MEM | size_of(place), to.base, 0, to.offset,
			   (int32_t)value->number);
	} else {
		compute(code, value, spare_registers + 2);
		code_plain(code, BPF_STX | BPF_MEM | size_of(place), to.base, spare_registers[2],
			   to.offset, 0);
	}
	/* A page may end here. */
	code_place(code, code_label(code));
}

void jump_if(struct writer *writer, const struct term *condition, bool truth, struct label *label)
{
	const struct term *test =
		compare(writer, truth ? BPF_JNE : BPF_JEQ, condition, constant(writer, 0));

	if (!is_constant(test))
		code_add(&writer->code, (struct item){ ITEM_JUMP,
						       compute_sides(&writer->code, test, BPF_JMP,
								     spare_registers),
						       .label = label });
	else if (test->number)
		code_goto(&writer->code, label);
}

const struct term *atomic(struct writer *writer, int32_t operation, const struct term *address,
			  const struct term *value, const struct term *expected)
{
	struct code *code = &writer->code;
	const unsigned *spare = spare_registers + 1;

	if (code->is_unreachable)
		return constant(writer, 0);
	if (expected)
		compute_result(writer, expected);

	struct reference at = refer(code, address, spare, TAP_BPF_PATCH_WORD_MASK);

	compute(code, value, spare + 1);
	code_plain(code, BPF_STX | BPF_ATOMIC | BPF_DW, at.base, spare[1], at.offset, operation);
	if (!(operation & BPF_FETCH))
		return constant(writer, 0);
	if (!expected)
		code_combine(code, BPF_MOV, BPF_REG_0, spare[1]);
	return keep_result(writer);
}

const struct term *call_helper(struct writer *writer, int32_t helper,
			       const struct term *const *arguments, size_t count)
{
	for (size_t i = 0; i < count; i++)
		compute(&writer->code, arguments[i], spare_registers + 1 + i);
	code_helper(&writer->code, helper);
	return keep_result(writer);
}

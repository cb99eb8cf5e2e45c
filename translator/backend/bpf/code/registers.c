// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Turns terms into instructions. An address that is not constant is masked before it is used, so
 * the verifier can see that every access is within the memory without knowing any value.
 *
 * A slot's value, and the pointer made from it, are used again while a register still has them.
 * `taken` is a set of registers whose values are waiting to be used.
 */
#include "backend/bpf/code/term.h"

enum {
	ANY_REGISTER = -1
};

struct reference {
	unsigned base;
	int offset;
};

static unsigned bit(unsigned number)
{
	return 1u << number;
}

static int holder_of(struct code *code, struct content wanted)
{
	for (unsigned i = 0; i < SCRATCH_REGISTERS; i++) {
		for (unsigned k = 0; k < CONTENTS_KNOWN; k++) {
			const struct content *content = &code->known.contents[i][k];

			if (content->kind == wanted.kind && content->slot == wanted.slot) {
				code->known.used_at[i] = code->items.count;
				return (int)i;
			}
		}
	}
	return -1;
}

static void note_content(struct code *code, unsigned holder, struct content content)
{
	if (holder >= SCRATCH_REGISTERS)
		return;

	struct content *contents = code->known.contents[holder];

	memmove(contents + 1, contents, (CONTENTS_KNOWN - 1) * sizeof(*contents));
	contents[0] = content;
	code->known.used_at[holder] = code->items.count;
}

static void forget_slots(struct code *code, int64_t first, int64_t end)
{
	for (unsigned i = 0; i < SCRATCH_REGISTERS; i++)
		for (struct content *each = code->known.contents[i];
		     each < code->known.contents[i] + CONTENTS_KNOWN; each++)
			if (each->slot >= first && each->slot < end)
				each->kind = HOLDS_NOTHING;
}

static unsigned overwrite(struct code *code, unsigned chosen)
{
	if (chosen < SCRATCH_REGISTERS) {
		memset(code->known.contents[chosen], 0, sizeof(code->known.contents[chosen]));
		code->known.used_at[chosen] = 0;
	}
	return chosen;
}

/* The one that was used longest ago. Only a helper's last argument can need the two others. */
static unsigned free_register(struct code *code, unsigned taken, int wanted)
{
	unsigned best = taken & bit(BPF_REG_8) ? BPF_REG_9 : BPF_REG_8;

	if (wanted != ANY_REGISTER && !(taken & bit(wanted)))
		return overwrite(code, wanted);
	for (unsigned i = 0; i < SCRATCH_REGISTERS; i++)
		if (!(taken & bit(i)) && (best >= SCRATCH_REGISTERS ||
					  code->known.used_at[i] < code->known.used_at[best]))
			best = i;
	return overwrite(code, best);
}

static unsigned compute(struct code *code, const struct term *term, unsigned taken, int wanted);

/* The same in a register that may be changed. */
static unsigned compute_copy(struct code *code, const struct term *term, unsigned taken, int wanted)
{
	unsigned source = compute(code, term, taken, wanted);

	if (!(taken & bit(source)) &&
	    (wanted == ANY_REGISTER || (unsigned)wanted == source || (taken & bit(wanted))))
		return overwrite(code, source);

	unsigned copy = free_register(code, taken | bit(source), wanted);

	code_combine(code, BPF_MOV, copy, source);
	return copy;
}

static bool is_offset(const struct term *term)
{
	return is_constant(term) && term->number >= 0 && term->number <= INT16_MAX;
}

/* A small constant that is added to an address goes into the instruction, beyond the mask. */
static struct reference refer(struct code *code, const struct term *address, unsigned taken,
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

	const struct content pointer = { mask == TAP_BPF_PATCH_MASK ? HOLDS_POINTER
								    : HOLDS_WORD_POINTER,
					 (int16_t)address->number };
	int holder = address->kind == TERM_SLOT ? holder_of(code, pointer) : -1;

	if (holder < 0) {
		holder = (int)compute_copy(code, address, taken, ANY_REGISTER);
		code_pointer(code, holder, mask);
		if (address->kind == TERM_SLOT)
			note_content(code, holder, pointer);
	}
	return (struct reference){ holder, offset };
}

static struct reference place_of(struct code *code, const struct term *place, unsigned taken)
{
	return place->kind == TERM_SLOT ? (struct reference){ REGISTER_CONTEXT, (int)place->number }
					: refer(code, place->left, taken, TAP_BPF_PATCH_MASK);
}

static unsigned size_of(const struct term *place)
{
	int64_t size = place->kind == TERM_SLOT ? 8 : place->number;

	return size == 1 ? BPF_B : size == 2 ? BPF_H : size == 4 ? BPF_W : BPF_DW;
}

/* Computes the right side, and returns the instruction that joins it to the left. */
static struct bpf_insn join_sides(struct code *code, const struct term *term, unsigned class,
				  unsigned left, unsigned taken)
{
	if (is_constant(term->right) && fits_instruction(term->right->number))
		return (struct bpf_insn){ class | term->number | BPF_K, left,
					  .imm = (int32_t)term->right->number };
	return (struct bpf_insn){ class | term->number | BPF_X, left,
				  .src_reg = compute(code, term->right, taken | bit(left),
						     ANY_REGISTER) };
}

static struct bpf_insn compute_test(struct code *code, const struct term *test, unsigned taken)
{
	return join_sides(code, test, BPF_JMP, compute(code, test->left, taken, ANY_REGISTER),
			  taken);
}

static unsigned compute_load(struct code *code, const struct term *place, unsigned taken,
			     int wanted)
{
	const struct content value = { HOLDS_VALUE, (int16_t)place->number };
	int holder = place->kind == TERM_SLOT ? holder_of(code, value) : -1;

	if (holder >= 0)
		return holder;

	struct reference from = place_of(code, place, taken);
	unsigned result = free_register(code, taken, wanted);

	code_plain(code, BPF_LDX | BPF_MEM | size_of(place), result, from.base, from.offset, 0);
	if (place->kind == TERM_SLOT)
		note_content(code, result, value);
	return result;
}

/* Returns a register that has the value, which is `wanted` if that comes at no cost. */
static unsigned compute(struct code *code, const struct term *term, unsigned taken, int wanted)
{
	struct item item = { .kind = ITEM_PLAIN };
	unsigned result;

	switch (term->kind) {
	case TERM_SLOT:
	case TERM_LOAD:
		return compute_load(code, term, taken, wanted);
	case TERM_OPERATION:
		result = compute_copy(code, term->left, taken, wanted);
		item.instruction = join_sides(code, term, BPF_ALU64, result, taken);
		code_add(code, item);
		return result;
	case TERM_TEST:
		item.instruction = compute_test(code, term, taken);
		item.instruction.off = 2;
		code_add(code, item);
		result = free_register(code, taken, wanted);
		code_constant(code, result, 0);
		code_plain(code, BPF_JMP | BPF_JA, 0, 0, 1, 0);
		code_constant(code, result, 1);
		return result;
	case TERM_POINTER:
		result = compute_copy(code, term->left, taken, wanted);
		code_pointer(code, result, TAP_BPF_PATCH_MASK);
		return result;
	default:
		result = free_register(code, taken, wanted);
		if (term->kind == TERM_MAP)
			code_map(code, result, term->number);
		else
			code_constant(code, result, term->number);
		return result;
	}
}

void compute_result(struct writer *writer, const struct term *term)
{
	compute_copy(&writer->code, term, 0, BPF_REG_0);
}

/* An address may be that of any slot but a temporary one. */
static void forget_place(struct writer *writer, const struct term *place)
{
	if (place && place->kind == TERM_SLOT)
		forget_slots(&writer->code, place->number, place->number + 1);
	else
		forget_slots(&writer->code, 0, writer->first_temporary);
}

static void store_register(struct writer *writer, const struct term *place, struct reference to,
			   unsigned source)
{
	code_plain(&writer->code, BPF_STX | BPF_MEM | size_of(place), to.base, source, to.offset,
		   0);
	forget_place(writer, place);
	if (place->kind == TERM_SLOT)
		note_content(&writer->code, source,
			     (struct content){ HOLDS_VALUE, (int16_t)place->number });
}

void assign(struct writer *writer, const struct term *place, const struct term *value)
{
	struct code *code = &writer->code;

	if (code->is_unreachable)
		return;
	if (is_constant(value) && fits_instruction(value->number)) {
		struct reference to = place_of(code, place, 0);

		code_plain(code, BPF_ST | BPF_MEM | size_of(place), to.base, 0, to.offset,
			   (int32_t)value->number);
		forget_place(writer, place);
	} else {
		unsigned source = compute(code, value, 0, ANY_REGISTER);

		store_register(writer, place, place_of(code, place, bit(source)), source);
	}
	/* A page may end here. */
	code_place(code, code_label(code));
}

static const struct term *keep_register(struct writer *writer, unsigned source)
{
	const struct term *slot = new_slot(writer, CHANGED_BY_NOTHING);

	store_register(writer, slot, place_of(&writer->code, slot, 0), source);
	code_place(&writer->code, code_label(&writer->code));
	return slot;
}

const struct term *keep_result(struct writer *writer, bool may_be_pointer)
{
	const struct term *slot = keep_register(writer, BPF_REG_0);

	if (may_be_pointer)
		overwrite(&writer->code, BPF_REG_0);
	return slot;
}

void jump_if(struct writer *writer, const struct term *condition, bool truth, struct label *label)
{
	const struct term *test =
		compare(writer, truth ? BPF_JNE : BPF_JEQ, condition, constant(writer, 0));

	if (!is_constant(test))
		code_add(&writer->code,
			 (struct item){ ITEM_JUMP, compute_test(&writer->code, test, 0),
					.label = label });
	else if (test->number)
		code_goto(&writer->code, label);
}

const struct term *atomic(struct writer *writer, int32_t operation, const struct term *address,
			  const struct term *value, const struct term *expected)
{
	struct code *code = &writer->code;

	if (code->is_unreachable)
		return constant(writer, 0);

	unsigned taken = expected ? bit(compute_copy(code, expected, 0, BPF_REG_0)) : 0;
	unsigned source = operation & BPF_FETCH && !expected
				  ? compute_copy(code, value, taken, ANY_REGISTER)
				  : compute(code, value, taken, ANY_REGISTER);
	struct reference at = refer(code, address, taken | bit(source), TAP_BPF_PATCH_WORD_MASK);

	code_plain(code, BPF_STX | BPF_ATOMIC | BPF_DW, at.base, source, at.offset, operation);
	forget_place(writer, NULL);
	return operation & BPF_FETCH ? keep_register(writer, expected ? BPF_REG_0 : source)
				     : constant(writer, 0);
}

const struct term *call_helper(struct writer *writer, int32_t helper,
			       const struct term *const *arguments, size_t count)
{
	for (unsigned i = 0, taken = 0; i < count; i++)
		taken |= bit(compute_copy(&writer->code, arguments[i], taken, BPF_REG_1 + (int)i));
	code_helper(&writer->code, helper, count);
	return keep_result(writer, false);
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* Adds single instructions and labels to code. What cannot be reached is left out. */
#include "backend/bpf/code/code.h"

enum {
	/* The verifier keeps at most 8,192 branches pending, and a jump reaches 32,767 far. */
	PAGE_ITEMS = 6000
};

struct label *code_label(struct code *code)
{
	return ARENA_NEW(code->arena, struct label);
}

struct label *code_loop_head(struct code *code)
{
	struct label *label = code_label(code);

	label->is_loop_head = true;
	return label;
}

void code_place(struct code *code, struct label *label)
{
	label->position = code->items.count;
	label->starts_page |= label->position - code->page_start > PAGE_ITEMS;
	if (label->starts_page)
		code->page_start = label->position;
	if (label->known && code->is_unreachable && label->jumped_from > code->page_start &&
	    !label->is_loop_head)
		code->known = *label->known;
	else if (label->is_used || label->is_loop_head || label->starts_page ||
		 code->is_unreachable)
		code->known = (struct known){ 0 };
	code->is_unreachable &= !label->is_used;
	VEC_PUSH(code->arena, &code->items, (struct item){ ITEM_LABEL, .label = label });
}

void code_add(struct code *code, struct item item)
{
	if (code->is_unreachable)
		return;
	VEC_PUSH(code->arena, &code->items, item);
	if (item.label) {
		item.label->known =
			!item.label->is_used && item.kind == ITEM_JUMP && !item.service
				? arena_copy(code->arena, &code->known, sizeof(code->known))
				: NULL;
		item.label->jumped_from = code->items.count - 1;
		item.label->is_used = true;
	}
	code->is_unreachable = item.kind == ITEM_CALL || item.kind >= ITEM_RETURN ||
			       (item.kind == ITEM_JUMP && BPF_OP(item.instruction.code) == BPF_JA);
}

void code_note(struct code *code, const char *note)
{
	code_add(code, (struct item){ ITEM_NOTE, .note = note });
}

void code_goto(struct code *code, struct label *label)
{
	code_jump_if(code, BPF_JA, 0, 0, label);
}

void code_jump_if(struct code *code, unsigned test, unsigned target, int32_t constant,
		  struct label *label)
{
	code_add(code, (struct item){ ITEM_JUMP,
				      { BPF_JMP | test | BPF_K, target, .imm = constant },
				      .label = label });
}

void code_plain(struct code *code, unsigned opcode, unsigned target, unsigned source, int offset,
		int32_t constant)
{
	code_add(code, (struct item){ ITEM_PLAIN, .instruction = { opcode, target, source,
								   (int16_t)offset, constant } });
}

static void load_wide(struct code *code, unsigned target, unsigned meaning, uint64_t number)
{
	code_plain(code, BPF_LD | BPF_DW, target, meaning, 0, (int32_t)number);
	code_plain(code, 0, 0, 0, 0, (int32_t)(number >> 32));
}

void code_constant(struct code *code, unsigned target, int64_t number)
{
	if (fits_instruction(number))
		code_operate(code, BPF_MOV, target, (int32_t)number);
	else
		load_wide(code, target, 0, number);
}

void code_map(struct code *code, unsigned target, enum tap_bpf_map map)
{
	load_wide(code, target, map == TAP_BPF_WAKER ? BPF_PSEUDO_MAP_FD : BPF_PSEUDO_MAP_VALUE,
		  map);
}

void code_operate(struct code *code, unsigned operation, unsigned target, int32_t constant)
{
	code_plain(code, BPF_ALU64 | operation | BPF_K, target, 0, 0, constant);
}

void code_combine(struct code *code, unsigned operation, unsigned target, unsigned source)
{
	code_plain(code, BPF_ALU64 | operation | BPF_X, target, source, 0, 0);
}

void code_patched(struct code *code, unsigned operation, unsigned target, enum tap_bpf_patch patch)
{
	code_plain(code, BPF_ALU64 | operation | BPF_K, target, patch, 0, 0);
}

void code_load(struct code *code, unsigned target, unsigned base, int offset)
{
	code_plain(code, BPF_LDX | BPF_MEM | BPF_DW, target, base, offset, 0);
}

void code_store(struct code *code, unsigned base, int offset, unsigned source)
{
	code_plain(code, BPF_STX | BPF_MEM | BPF_DW, base, source, offset, 0);
}

void code_helper(struct code *code, int32_t helper, unsigned argument_count)
{
	code_add(code, (struct item){ ITEM_PLAIN,
				      { BPF_JMP | BPF_CALL, .imm = helper },
				      .argument_count = argument_count });
	code->known = (struct known){ 0 };
}

void code_pointer(struct code *code, unsigned target, enum tap_bpf_patch mask)
{
	code_patched(code, BPF_AND, target, mask);
	code_combine(code, BPF_ADD, target, REGISTER_MEMORY);
}

unsigned opposite_test(unsigned test)
{
	static const unsigned pairs[] = { BPF_JEQ, BPF_JNE,  BPF_JGT,  BPF_JLE,	 BPF_JGE,
					  BPF_JLT, BPF_JSGT, BPF_JSLE, BPF_JSGE, BPF_JSLT };
	size_t i = 0;

	while (i + 1 < ARRAY_LENGTH(pairs) && pairs[i] != test)
		i++;
	return pairs[i ^ 1];
}

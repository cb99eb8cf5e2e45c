// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Takes out the stores to temporary slots that nothing reads, and then what computed their values.
 * A function has slots of its own, so a call reads none of its caller's, and none outlives a
 * return.
 */
#include "backend/bpf/code/code.h"

/* A set has a bit for each register, and then one for each temporary slot. */
enum {
	FIRST_SLOT_BIT = 16
};

struct sweep {
	struct code *code;
	int first_temporary;
	size_t words;
	uint64_t *live;
	bool removes, has_grown;
};

static bool is_live(const struct sweep *sweep, unsigned number)
{
	return sweep->live[number / 64] >> number % 64 & 1;
}

static void set_live(struct sweep *sweep, unsigned number, bool truth)
{
	sweep->live[number / 64] &= ~(UINT64_C(1) << number % 64);
	sweep->live[number / 64] |= (uint64_t)truth << number % 64;
}

/* 0 unless the place is a temporary slot. */
static unsigned slot_bit(const struct sweep *sweep, unsigned base, int offset)
{
	return base == REGISTER_CONTEXT && offset >= sweep->first_temporary
		       ? FIRST_SLOT_BIT + (offset - sweep->first_temporary) / 8
		       : 0;
}

static void pass_label(struct sweep *sweep, struct label *label)
{
	if (!label->is_used)
		return;
	label->live = label->live ?: ARENA_ARRAY(sweep->code->arena, uint64_t, sweep->words);
	sweep->has_grown |= label->is_loop_head &&
			    memcmp(label->live, sweep->live, sweep->words * sizeof(uint64_t)) != 0;
	memcpy(label->live, sweep->live, sweep->words * sizeof(uint64_t));
}

static void pass_jump(struct sweep *sweep, const struct item *item)
{
	const struct bpf_insn *test = &item->instruction;
	bool is_conditional = BPF_OP(test->code) != BPF_JA;

	for (size_t i = 0; item->label && i < sweep->words; i++)
		sweep->live[i] = (is_conditional ? sweep->live[i] : 0) |
				 (item->label->live ? item->label->live[i] : 0);
	if (is_conditional)
		set_live(sweep, test->dst_reg, true);
	if (is_conditional && BPF_SRC(test->code) == BPF_X)
		set_live(sweep, test->src_reg, true);
}

/* These return whether the instruction is needed. */

static bool pass_store(struct sweep *sweep, const struct bpf_insn *store)
{
	unsigned slot = slot_bit(sweep, store->dst_reg, store->off);

	if (slot && !is_live(sweep, slot))
		return false;
	if (slot)
		set_live(sweep, slot, false);
	set_live(sweep, store->dst_reg, true);
	if (BPF_CLASS(store->code) == BPF_STX)
		set_live(sweep, store->src_reg, true);
	if (BPF_MODE(store->code) == BPF_ATOMIC && store->imm == BPF_CMPXCHG)
		set_live(sweep, BPF_REG_0, true);
	return true;
}

static bool pass_computation(struct sweep *sweep, const struct bpf_insn *instruction)
{
	bool is_load = BPF_CLASS(instruction->code) == BPF_LDX;
	unsigned slot = is_load ? slot_bit(sweep, instruction->src_reg, instruction->off) : 0;

	if (!is_live(sweep, instruction->dst_reg))
		return false;
	set_live(sweep, instruction->dst_reg, !is_load && BPF_OP(instruction->code) != BPF_MOV);
	if (is_load || BPF_SRC(instruction->code) == BPF_X)
		set_live(sweep, instruction->src_reg, true);
	if (slot)
		set_live(sweep, slot, true);
	return true;
}

/* A truth value is made by four instructions, which count as one: a test, 0, a jump and 1. */
static size_t length_ending_at(const struct item *item, const struct item *first)
{
	if (item > first && item[-1].kind == ITEM_PLAIN &&
	    item[-1].instruction.code == (BPF_JMP | BPF_JA))
		return 4;
	return item->instruction.code ? 1 : 2;
}

static bool pass_plain(struct sweep *sweep, const struct item *item, size_t length)
{
	const struct bpf_insn *instruction = &item->instruction;
	unsigned result = item[length == 4].instruction.dst_reg;

	if (length > 1) {
		if (!is_live(sweep, result))
			return false;
		set_live(sweep, result, false);
		if (length == 4)
			pass_jump(sweep, item);
		return true;
	}
	if (BPF_CLASS(instruction->code) == BPF_ST || BPF_CLASS(instruction->code) == BPF_STX)
		return pass_store(sweep, instruction);
	if (BPF_CLASS(instruction->code) != BPF_JMP)
		return pass_computation(sweep, instruction);
	for (unsigned i = 0; i < SCRATCH_REGISTERS; i++)
		set_live(sweep, i, i && i <= item->argument_count);
	return true;
}

static void sweep_backwards(struct sweep *sweep)
{
	struct item *items = sweep->code->items.items;

	for (size_t end = sweep->code->items.count, length; end; end -= length) {
		struct item *item = &items[end - 1];

		length = item->kind == ITEM_PLAIN ? length_ending_at(item, items) : 1;
		if (item->kind == ITEM_LABEL) {
			pass_label(sweep, item->label);
		} else if (item->kind == ITEM_JUMP) {
			pass_jump(sweep, item);
		} else if (item->kind >= ITEM_RETURN) {
			memset(sweep->live, 0, sweep->words * sizeof(uint64_t));
			set_live(sweep, BPF_REG_0, item->kind == ITEM_RETURN);
		} else if (item->kind == ITEM_PLAIN &&
			   !pass_plain(sweep, item + 1 - length, length)) {
			for (size_t i = 0; sweep->removes && i < length; i++)
				item[-i].kind = ITEM_REMOVED;
		}
	}
}

void remove_dead_code(struct code *code, unsigned first_temporary, unsigned slots_end)
{
	struct sweep sweep = { code, (int)first_temporary,
			       .words = (FIRST_SLOT_BIT + (slots_end - first_temporary) / 8) / 64 +
					1 };

	sweep.live = ARENA_ARRAY(code->arena, uint64_t, sweep.words);
	do {
		sweep.has_grown = false;
		sweep_backwards(&sweep);
	} while (sweep.has_grown);
	sweep.removes = true;
	sweep_backwards(&sweep);
}

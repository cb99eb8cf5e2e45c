// SPDX-License-Identifier: GPL-2.0-or-later
/* Instructions as text, for -p3. */
#include <inttypes.h>

#include "backend/bpf/code/code.h"

static const char *size_name(unsigned opcode)
{
	static const char *const names[] = { "u32", "u16", "u8", "u64" };

	return names[BPF_SIZE(opcode) >> 3];
}

static void add_place(struct buffer *out, unsigned opcode, unsigned base, int offset)
{
	const char *name = base == REGISTER_CONTEXT  ? "context"
			   : base == REGISTER_MEMORY ? "memory"
						     : NULL;

	if (name)
		buffer_printf(out, "%s[%d]", name, offset);
	else
		buffer_printf(out, "r%u[%d]", base, offset);
	if (BPF_SIZE(opcode) != BPF_DW)
		buffer_printf(out, ":%s", size_name(opcode));
}

static void add_operand(struct buffer *out, const struct bpf_insn *instruction)
{
	static const char *const patches[TAP_BPF_PATCHES] = {
		NULL, "MASK", "WORD_MASK", "CONTEXTS", "STRIDE", "CPU_STRIDE", "LONE_CONTEXT",
	};

	if (BPF_SRC(instruction->code) == BPF_X)
		buffer_printf(out, "r%u", instruction->src_reg);
	else if (instruction->src_reg)
		buffer_add_text(out, patches[instruction->src_reg]);
	else
		buffer_printf(out, "%d", instruction->imm);
}

static void add_arithmetic(struct buffer *out, const struct bpf_insn *instruction)
{
	static const char *const operators[16] = { "+",	  "-",	"*",  "u/", "|", "&", "<<",
						   ">>>", NULL, "u%", "^",  "",	 ">>" };

	buffer_printf(out, "r%u %s= ", instruction->dst_reg,
		      operators[BPF_OP(instruction->code) >> 4]);
	add_operand(out, instruction);
}

static void add_helper(struct buffer *out, int32_t number)
{
#define NAME(name) #name
	static const char *const names[] = { __BPF_FUNC_MAPPER(NAME) };
#undef NAME

	buffer_printf(out, "r0 = %s()", names[number]);
}

static void add_jump(struct buffer *out, const struct bpf_insn *instruction, size_t next)
{
	static const char *const tests[16] = { NULL, "==", "u>", "u>=", NULL,  "!=", ">",
					       ">=", NULL, NULL, "u<",	"u<=", "<",  "<=" };
	const char *test = tests[BPF_OP(instruction->code) >> 4];

	if (BPF_OP(instruction->code) == BPF_EXIT) {
		buffer_add_text(out, "return r0");
	} else if (BPF_OP(instruction->code) == BPF_CALL && instruction->src_reg) {
		buffer_printf(out, "r0 = call %zu", next + instruction->imm);
	} else if (BPF_OP(instruction->code) == BPF_CALL) {
		add_helper(out, instruction->imm);
	} else {
		if (test) {
			buffer_printf(out, "if r%u %s ", instruction->dst_reg, test);
			add_operand(out, instruction);
		}
		buffer_printf(out, "%sgoto %zu", test ? " " : "", next + instruction->off);
	}
}

static void add_wide_load(struct buffer *out, const struct bpf_insn *instruction, size_t next)
{
	static const char *const maps[TAP_BPF_MAPS] = { "memory", "waker", "symbol_format" };

	buffer_printf(out, "r%u = ", instruction->dst_reg);
	if (instruction->src_reg == BPF_PSEUDO_FUNC)
		buffer_printf(out, "function %zu", next + instruction->imm);
	else if (instruction->src_reg)
		buffer_add_text(out, maps[instruction->imm]);
	else
		buffer_printf(out, "%#" PRIx64,
			      (uint64_t)instruction[1].imm << 32 | (uint32_t)instruction->imm);
}

static void add_atomic(struct buffer *out, const struct bpf_insn *instruction)
{
	int32_t operation = instruction->imm;

	if (operation & BPF_FETCH)
		buffer_printf(out, "r%u = ", operation == BPF_CMPXCHG ? 0 : instruction->src_reg);
	buffer_add_text(out, operation == BPF_CMPXCHG ? "exchange_if_r0("
			     : operation == BPF_XCHG  ? "exchange("
			     : operation == BPF_OR    ? "atomic_or("
			     : operation == BPF_AND   ? "atomic_and("
						      : "atomic_add(");
	add_place(out, instruction->code, instruction->dst_reg, instruction->off);
	buffer_printf(out, ", r%u)", instruction->src_reg);
}

static void add_instruction(struct buffer *out, const struct bpf_insn *instruction, size_t next)
{
	unsigned opcode = instruction->code;

	if (BPF_CLASS(opcode) == BPF_ALU64) {
		add_arithmetic(out, instruction);
	} else if (BPF_CLASS(opcode) == BPF_JMP) {
		add_jump(out, instruction, next);
	} else if (BPF_CLASS(opcode) == BPF_LD) {
		add_wide_load(out, instruction, next);
	} else if (BPF_CLASS(opcode) == BPF_LDX) {
		buffer_printf(out, "r%u = ", instruction->dst_reg);
		add_place(out, opcode, instruction->src_reg, instruction->off);
	} else if (BPF_MODE(opcode) == BPF_ATOMIC) {
		add_atomic(out, instruction);
	} else {
		add_place(out, opcode, instruction->dst_reg, instruction->off);
		if (BPF_CLASS(opcode) == BPF_ST)
			buffer_printf(out, " = %d", instruction->imm);
		else
			buffer_printf(out, " = r%u", instruction->src_reg);
	}
}

void list_instructions(struct buffer *out, const struct assembled *program)
{
	for (size_t i = 0; i < program->instructions.count; i++) {
		if (program->notes.items[i])
			buffer_printf(out, "        # %s\n", program->notes.items[i]);
		if (!program->instructions.items[i].code)
			continue;
		buffer_printf(out, "%6zu  ", i);
		add_instruction(out, &program->instructions.items[i], i + 1);
		buffer_add_char(out, '\n');
	}
}

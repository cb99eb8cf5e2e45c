// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * BPF code as a flat list with labels, in which any jump may go anywhere. pages.c turns it into
 * functions that the verifier accepts.
 *
 * Two registers hold their values throughout: one points at the script's memory, and one at the
 * handler's context in it. No other holds anything where two ways meet, so the verifier
 * need check what follows only once.
 */
#pragma once

#include <linux/bpf.h>

#include "common/buffer.h"
#include "common/vec.h"
#include "tap/bpf.h"

enum {
	REGISTER_CONTEXT = BPF_REG_6,
	REGISTER_MEMORY = BPF_REG_7,
	REGISTER_FRAME = BPF_REG_10,
	/* On the main function's stack, where the callback of its loop finds them. */
	FRAME_CONTEXT = -16,
	FRAME_ARGUMENT = -8,
};

#define CONTEXT_OFFSET(member) ((int)offsetof(struct tap_bpf_context, member))
#define RUN_ADDRESS(member) (TAP_BPF_RUN_ADDRESS + (int)offsetof(struct tap_bpf_run, member))

enum {
	SCRATCH_REGISTERS = BPF_REG_5 + 1,
	CONTENTS_KNOWN = 3,
};

struct content {
	enum __attribute__((packed)) {
		HOLDS_NOTHING,
		HOLDS_VALUE,
		HOLDS_POINTER,
		HOLDS_WORD_POINTER
	} kind;
	int16_t slot;
};

/* What the registers are known to hold. One value may be that of several slots. */
struct known {
	struct content contents[SCRATCH_REGISTERS][CONTENTS_KNOWN];
	unsigned used_at[SCRATCH_REGISTERS];
};

struct label {
	size_t position; /* among the items */
	bool is_used, starts_page;
	bool is_loop_head; /* later code will jump back to it */
	const struct known *known; /* at the jump to it, if there is just one */
	size_t jumped_from;
	uint64_t *live; /* liveness.c's own */

	/* The layout's own. */
	unsigned resume; /* the number by which the loop comes here, or 0 */
	unsigned reached_in; /* the latest function in which a jump leads here */
	size_t address; /* in that function's program */
};

/* What only the loop can do for code, on its way to a label. */
enum service {
	SERVICE_NONE,
	SERVICE_STACK = 1 << 29, /* copies the kernel's stack to the address in my_answer */
	SERVICE_YIELD = 1 << 30, /* returns to staprun, which runs the program again */
};

enum item_kind {
	ITEM_PLAIN,
	ITEM_REMOVED,
	ITEM_NOTE,
	ITEM_LABEL,
	ITEM_JUMP,
	ITEM_CALL, /* a jump to a function's start */
	ITEM_RESUME_NUMBER, /* an instruction whose constant is a label's number */
	ITEM_RETURN, /* goes to the label whose number is in r0 */
	ITEM_FINISH,
};

struct item {
	enum item_kind kind;
	struct bpf_insn instruction;
	struct label *label;
	enum service service;
	unsigned argument_count; /* of a helper */
	const char *note;
};

struct code {
	struct arena *arena;
	VEC(struct item) items;
	size_t page_start;
	/* At its end. */
	bool is_unreachable;
	struct known known;
};

enum {
	KERNEL_STACK_FRAMES = 127
};

struct label *code_label(struct code *code);
struct label *code_loop_head(struct code *code);
void code_place(struct code *code, struct label *label);
void code_add(struct code *code, struct item item);
void code_note(struct code *code, const char *note);
void code_goto(struct code *code, struct label *label);

void code_plain(struct code *code, unsigned opcode, unsigned target, unsigned source, int offset,
		int32_t constant);
void code_constant(struct code *code, unsigned target, int64_t number);
void code_operate(struct code *code, unsigned operation, unsigned target, int32_t constant);
void code_combine(struct code *code, unsigned operation, unsigned target, unsigned source);
void code_patched(struct code *code, unsigned operation, unsigned target, enum tap_bpf_patch patch);
void code_load(struct code *code, unsigned target, unsigned base, int offset);
void code_store(struct code *code, unsigned base, int offset, unsigned source);
void code_helper(struct code *code, int32_t helper, unsigned argument_count);
/* Loads a map's descriptor, or if it is an array, a pointer to its value. */
void code_map(struct code *code, unsigned target, enum tap_bpf_map map);
/* Turns the address in a register into a pointer that the verifier knows to be safe. */
void code_pointer(struct code *code, unsigned target, enum tap_bpf_patch mask);
void code_jump_if(struct code *code, unsigned test, unsigned target, int32_t constant,
		  struct label *label);

/* The jump that is taken exactly when this one is not. */
unsigned opposite_test(unsigned test);

static inline bool fits_instruction(int64_t number)
{
	return number == (int32_t)number;
}

/* A program as the kernel takes it. */
struct assembled {
	VEC(struct bpf_insn) instructions;
	string_vec notes; /* one for each instruction; mostly NULL */
};

struct outline {
	/* Finds a context, and goes on to `body` or to `refusal`. It has only forward jumps. */
	const struct code *entry;
	struct label *refusal; /* where there is no context to give back */
	struct label *resumption; /* or NULL: leads to the loop, which goes on from my_resume */
	const struct code *body;
	struct label
		*meter; /* or NULL: code without loops or calls that the loop runs now and then */
	int32_t most_steps;
};

enum {
	STEPS_PER_METERING = 256
};

/* liveness.c */
void remove_dead_code(struct code *code, unsigned first_temporary, unsigned slots_end);
/* pages.c. False if the code is too large. */
bool assemble(const struct outline *outline, struct assembled *program);

/* listing.c */
void list_instructions(struct buffer *out, const struct assembled *program);

// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Works out the frames of ARM and Thumb code that has no tables, as C in Debian's armhf has none.
 *
 * From a function's first instruction, every path is followed up to its next call. What comes
 * after a call may be data or the next function, since some calls never return. So it is tried
 * later and by itself, and is taken back if it leads to nonsense: a return with the stack out of
 * balance, a constant, or code that is known to have another frame. A stripped file does not say
 * where functions begin. Calls show most of them, and each gap that remains is tried likewise.
 */
#include <stdlib.h>

#include "common/text.h"
#include "debuginfo/elf/program.h"
#include "debuginfo/machine/arm.h"
#include "debuginfo/machine/arm_frame.h"
#include "debuginfo/machine/flow.h"
#include "debuginfo/machine/state.h"

enum {
	MOST_CASES = 4096,
	TRIES_PER_HALFWORD = 16,
	NO_CONDITION = 0xff,
	MOST_BEFORE_PROLOGUE = 6, /* halfwords in Thumb, and else words */
};

/* One for each halfword of code. */
struct cell {
	uint32_t frame; /* from 1; 0 where no instruction is known */
	bool is_tail : 1, is_thumb : 1, is_call : 1, is_unclear : 1, is_data : 1;
};

enum belief {
	CERTAIN, /* a symbol says so */
	CALLED,
	LIKELY,
	GUESSED,
};

struct lead {
	uint64_t address;
	bool is_thumb;
	struct arm_frame frame;
};

typedef VEC(struct lead) lead_vec;

struct span {
	uint64_t start, size;
};

struct survey {
	struct image *program;
	struct arena *arena;
	uint64_t start, end;
	struct cell *cells;
	VEC(struct arm_frame) frames;
	lead_vec callees, resumptions;
	size_t next_callee, next_resumption;
	int64_t patience;

	/* Of the attempt in progress. */
	enum belief belief;
	bool heeds_constants;
	lead_vec branches;
	VEC(uint64_t) marked;
	VEC(struct span) constants;
};

/* A run of instructions without a jump. */
struct path {
	struct lead at;
	unsigned it_state;
	/*
	 * After a conditional change, as in `addeq sp, #8; popeq {pc}`: the frame if it was made.
	 */
	unsigned other_condition;
	struct arm_frame other;
	const struct tap_a32_instruction *before[2];
	uint64_t table; /* the last address that it has taken in the code */
};

static struct cell *cell_at(const struct survey *survey, uint64_t address)
{
	return address >= survey->start && address < survey->end
		       ? &survey->cells[(address - survey->start) / 2]
		       : NULL;
}

static const struct arm_frame *frame_of(const struct survey *survey, const struct cell *cell)
{
	return &survey->frames.items[cell->frame - 1];
}

static bool same_stack(const struct arm_frame *left, const struct arm_frame *right)
{
	return left->depths[0] == right->depths[0] &&
	       memcmp(left->saved, right->saved, sizeof(left->saved)) == 0;
}

static bool same_frame(const struct arm_frame *left, const struct arm_frame *right)
{
	return same_stack(left, right) &&
	       memcmp(left->depths, right->depths, sizeof(left->depths)) == 0 &&
	       left->lost == right->lost && left->has_trapped == right->has_trapped &&
	       left->is_outermost == right->is_outermost && left->function == right->function;
}

/* False if another instruction or a constant is in the way. */
static bool mark(struct survey *survey, const struct path *path, const struct flow *flow)
{
	const struct lead *at = &path->at;

	if (!survey->frames.count ||
	    !same_frame(&survey->frames.items[survey->frames.count - 1], &at->frame))
		VEC_PUSH(survey->arena, &survey->frames, at->frame);
	for (unsigned i = 0; i < flow->size; i += 2) {
		struct cell *cell = cell_at(survey, at->address + i);

		if (!cell || cell->frame || (cell->is_data && survey->heeds_constants))
			return false;
		*cell = (struct cell){ .frame = (uint32_t)survey->frames.count,
				       .is_data = cell->is_data,
				       .is_tail = i > 0,
				       .is_thumb = at->is_thumb,
				       .is_call = flow->kind == FLOW_CALL,
				       .is_unclear = path->other_condition != NO_CONDITION };
		VEC_PUSH(survey->arena, &survey->marked, at->address + i);
	}
	return true;
}

static void add_branch(struct survey *survey, uint64_t address, bool is_thumb,
		       const struct arm_frame *frame)
{
	VEC_PUSH(survey->arena, &survey->branches, (struct lead){ address, is_thumb, *frame });
}

/* A switch's table. Bytes and halfwords count halfwords, and words have a Thumb bit. */
struct cases {
	uint64_t table;
	uint64_t origin; /* that its entries count from */
	unsigned width, count; /* the count is 0 if it is not known */
};

/* Unless the check of the index tells its length, it ends where the first case begins. */
static void follow_table(struct survey *survey, struct cases cases, bool is_thumb,
			 const struct arm_frame *frame)
{
	uint64_t end = cases.table + (uint64_t)cases.width * (cases.count ?: MOST_CASES);
	uint64_t at = cases.table, entry;

	for (; at < end && program_read(survey->program, at, cases.width, &entry);
	     at += cases.width) {
		uint64_t target = (uint32_t)(cases.origin +
					     (cases.width == 4 ? entry - is_thumb : 2 * entry));

		if (target % 2 || !cell_at(survey, target) ||
		    (target >= cases.table && target <= at))
			break;
		if (target > cases.table && target < end)
			end = target;
		add_branch(survey, target, is_thumb, frame);
	}
	VEC_PUSH(survey->arena, &survey->constants, (struct span){ cases.table, at - cases.table });
}

static bool has_table_after(const struct path *path, const struct flow *flow)
{
	return path->at.is_thumb && path->table - (path->at.address + flow->size) < 4;
}

/* A table of addresses is loaded from, and one of distances is added to its own address. */
static void note_unknown_jump(struct survey *survey, const struct path *path,
			      const struct flow *flow, const struct arm_frame *frame)
{
	const struct tap_a32_instruction *instruction = flow->emulation;
	const struct lead *at = &path->at;
	bool loads = instruction && instruction->operation == TAP_A32_LOAD;

	if (has_table_after(path, flow)) {
		follow_table(survey, (struct cases){ path->table, loads ? 0 : path->table, 4, 0 },
			     true, frame);
	} else if (!at->is_thumb && loads && instruction->first == TAP_A32_PC &&
		   instruction->second != TAP_A32_NONE) {
		follow_table(survey, (struct cases){ at->address + 8, 0, 4, 0 }, false, frame);
	} else if (frame->function && frame->depths[0] != 0) {
		frame->function->has_unknown_jumps = true;
		frame->function->at_jump = *frame;
	}
}

/* Notes where control goes, other than onwards. False for nonsense. */
static bool follow_flow(struct survey *survey, const struct path *path, const struct flow *flow,
			const struct arm_frame *frame)
{
	const struct tap_a32_instruction *instruction = flow->emulation;
	const struct lead *at = &path->at;

	switch (flow->kind) {
	case FLOW_CALL:
		if (flow->target)
			VEC_PUSH(survey->arena, &survey->callees,
				 (struct lead){ flow->target,
						at->is_thumb !=
							!!(instruction->flags & TAP_A32_EXCHANGES),
						arm_frame_at_entry() });
		VEC_PUSH(survey->arena, &survey->resumptions,
			 (struct lead){ at->address + flow->size, at->is_thumb, *frame });
		return true;
	case FLOW_JUMP:
		add_branch(survey, flow->target, at->is_thumb, frame);
		return true;
	case FLOW_TABLE:
		follow_table(survey,
			     (struct cases){ at->address + 4, at->address + 4, instruction->width,
					     arm_case_count(path->before[1], path->before[0],
							    instruction->second) },
			     true, frame);
		return true;
	case FLOW_RETURN:
		/* Once it is saved, lr is a register like any other. */
		if (has_table_after(path, flow) && frame->kept >> TAP_A32_LR) {
			note_unknown_jump(survey, path, flow, frame);
			return true;
		}
		return frame->depths[0] == 0 || frame->depths[0] == ARM_FRAME_UNKNOWN;
	case FLOW_UNKNOWN:
		/* The linker's stubs go from Thumb to ARM by `bx pc`. */
		if (instruction && instruction->operation == TAP_A32_BRANCH_TO_REGISTER &&
		    instruction->first == TAP_A32_PC && at->is_thumb)
			add_branch(survey, at->address + 4, false, frame);
		else
			note_unknown_jump(survey, path, flow, frame);
		return true;
	default:
		return true;
	}
}

static unsigned take_condition(struct path *path, const struct tap_a32_instruction *instruction)
{
	unsigned state = path->it_state;

	path->it_state = state & 7 ? (state & 0xe0) | (state << 1 & 0x1f) : 0;
	if (instruction && instruction->operation == TAP_A32_IF_THEN)
		path->it_state = instruction->immediate;
	return state ? state >> 4 : instruction ? instruction->condition : TAP_A32_ALWAYS;
}

static void note_constant(struct survey *survey, struct path *path,
			  const struct tap_a32_instruction *instruction)
{
	uint64_t constant;
	unsigned size;

	if (!arm_constant_of(instruction, path->at.address, &constant, &size))
		return;
	if (size)
		VEC_PUSH(survey->arena, &survey->constants, (struct span){ constant, size });
	else
		path->table = constant;
}

/*
 * A guessed function must also keep its caller's registers, which the middle of one does not. One
 * that never returns saves only lr.
 */
static bool is_sensible(const struct survey *survey, const struct arm_frame *frame)
{
	if (survey->belief == CERTAIN || frame->is_outermost || frame->has_trapped)
		return true;
	return !frame->saves_link_twice &&
	       (frame->depths[0] >= 0 || frame->depths[0] == ARM_FRAME_UNKNOWN) &&
	       (survey->belief != GUESSED || frame->function || !frame->lost);
}

enum outcome {
	GOES_ON,
	ENDS,
	NONSENSE
};

static enum outcome step(struct survey *survey, struct path *path)
{
	struct lead *at = &path->at;
	const struct cell *known = cell_at(survey, at->address);
	struct assembly assembly;

	if (known && known->frame)
		return !known->is_tail && known->is_thumb == at->is_thumb &&
				       (arm_frames_join(frame_of(survey, known), &at->frame) ||
					at->frame.has_trapped)
			       ? ENDS
			       : NONSENSE;
	if (survey->patience-- < 0 ||
	    !disassemble(survey->program, (struct image_address){ .offset = at->address },
			 at->is_thumb, &assembly))
		return NONSENSE;

	struct flow flow = flow_of(survey->program, &assembly);
	unsigned condition = take_condition(path, flow.emulation);
	bool is_other = condition == path->other_condition;
	struct arm_frame frame = is_other ? path->other : at->frame;
	bool transfers = flow.kind > FLOW_CALL;

	if (!mark(survey, path, &flow))
		return NONSENSE;
	frame.has_trapped |= text_starts_with(assembly.mnemonic, "svc");
	if (flow.emulation) {
		arm_frame_apply(survey->arena, &frame, flow.emulation);
		note_constant(survey, path, flow.emulation);
	}
	if (!is_sensible(survey, &frame) || !follow_flow(survey, path, &flow, &frame))
		return NONSENSE;
	if (condition == TAP_A32_ALWAYS && (flow.kind == FLOW_CALL || !flow.may_go_on))
		return ENDS;
	if (is_other || (condition == TAP_A32_ALWAYS && !same_stack(&frame, &at->frame)))
		path->other_condition = NO_CONDITION;
	if (!transfers && (condition == TAP_A32_ALWAYS || same_stack(&frame, &at->frame))) {
		at->frame = frame;
	} else if (!transfers) {
		path->other_condition = condition;
		path->other = frame;
	}
	path->before[1] = path->before[0];
	path->before[0] = flow.emulation;
	at->address += flow.size;
	return GOES_ON;
}

static void mark_constants(struct survey *survey)
{
	VEC_EACH(constant, &survey->constants)
		for (uint64_t at = constant->start; at < constant->start + constant->size; at++)
			if (cell_at(survey, at))
				cell_at(survey, at)->is_data = true;
}

/* Follows all paths from there up to their next calls; or if that gives nonsense, none. */
static bool attempt(struct survey *survey, struct lead lead, enum belief belief)
{
	size_t callees = survey->callees.count, resumptions = survey->resumptions.count;
	size_t frames = survey->frames.count;
	bool holds = true;

	survey->belief = belief;
	/*
	 * Constants that passed for code may have marked true code, which a call then vouches for.
	 */
	survey->heeds_constants = belief != CERTAIN && belief != CALLED;
	survey->branches.count = survey->marked.count = survey->constants.count = 0;
	VEC_PUSH(survey->arena, &survey->branches, lead);
	while (survey->branches.count && holds) {
		struct path path = { .at = survey->branches.items[--survey->branches.count],
				     .other_condition = NO_CONDITION };
		enum outcome outcome;

		while ((outcome = step(survey, &path)) == GOES_ON)
			;
		holds = outcome == ENDS || belief == CERTAIN;
	}
	if (holds) {
		mark_constants(survey);
		return true;
	}
	VEC_EACH(address, &survey->marked)
		cell_at(survey, *address)->frame = 0;
	survey->callees.count = callees;
	survey->resumptions.count = resumptions;
	survey->frames.count = frames;
	return false;
}

/* Functions come first, so that a call which never returns is seen to run into the next. */
static void follow_leads(struct survey *survey)
{
	for (;;) {
		if (survey->next_callee < survey->callees.count)
			attempt(survey, survey->callees.items[survey->next_callee++], CALLED);
		else if (survey->next_resumption < survey->resumptions.count)
			attempt(survey, survey->resumptions.items[survey->next_resumption++],
				LIKELY);
		else
			break;
	}
	survey->callees.count = survey->next_callee = 0;
	survey->resumptions.count = survey->next_resumption = 0;
}

static void follow_symbols(struct survey *survey)
{
	symbol_vec symbols = image_symbols(survey->program, "*");
	uint64_t entry = program_entry(survey->program);
	struct lead first = { entry & ~UINT64_C(1), entry & 1, arm_frame_at_entry() };

	first.frame.is_outermost = true;
	if (entry)
		attempt(survey, first, CERTAIN);
	VEC_EACH(symbol, &symbols)
		if (symbol->is_function)
			attempt(survey,
				(struct lead){ symbol->address.offset, symbol->is_thumb,
					       arm_frame_at_entry() },
				CERTAIN);
	follow_leads(survey);
}

/* Nearly every ARM instruction has the condition "always" in its top bits. */
static bool looks_like_arm(const struct survey *survey, uint64_t address)
{
	uint64_t word;

	for (int i = 0; i < 2; i++)
		if (!program_read(survey->program, address + 4 * i, 4, &word) ||
		    word >> 28 != TAP_A32_ALWAYS)
			return false;
	return address % 4 == 0;
}

static bool is_padding(const struct survey *survey, uint64_t address)
{
	uint64_t half;

	return !program_read(survey->program, address, 2, &half) || half == TAP_A32_THUMB_NOP ||
	       half == TAP_A32_OLD_THUMB_NOP || (!half && !looks_like_arm(survey, address));
}

/* A gap is a function that only pointers lead to, or a part of the one before it. */
static void try_gap(struct survey *survey, uint64_t address, bool was_thumb,
		    const struct arm_function *previous)
{
	bool is_arm = looks_like_arm(survey, address) || (!was_thumb && address % 4 == 0);
	struct lead part = { address, was_thumb,
			     previous ? previous->at_jump : arm_frame_at_entry() };

	if ((is_arm &&
	     attempt(survey, (struct lead){ address, false, arm_frame_at_entry() }, GUESSED)) ||
	    ((was_thumb || !previous || !previous->has_unknown_jumps) &&
	     attempt(survey, (struct lead){ address, true, arm_frame_at_entry() }, GUESSED)) ||
	    (previous && previous->has_unknown_jumps && (was_thumb || address % 4 == 0) &&
	     attempt(survey, part, LIKELY)))
		follow_leads(survey);
}

/* push {..., lr}, which Thumb has in two sizes */
static bool saves_link(const struct survey *survey, uint64_t address, bool is_thumb)
{
	uint64_t word;

	if (!program_read(survey->program, address, 4, &word))
		return false;
	return is_thumb ? (word & 0xff00) == 0xb500 || (word & 0xe000ffff) == 0x4000e92d
			: (word & 0xffffe000) == 0xe92d4000 && address % 4 == 0;
}

/*
 * A function with variable arguments, or with a struct that is partly in registers, first pushes
 * those up to r3, or makes room for them. Its true prologue follows within a few instructions.
 */
static bool spills_arguments(const struct survey *survey, uint64_t address, bool is_thumb)
{
	unsigned size = is_thumb ? 2 : 4;
	uint64_t word;

	if (address % size || !program_read(survey->program, address, size, &word))
		return false;

	bool spills = is_thumb ? (word & ~7) == 0xb408 || word - 0xb081 < 4
			       : (word & ~7) == 0xe92d0008 || word == 0xe52d3004 ||
					 word - 0xe24dd004 <= 12;

	for (unsigned i = 1; spills && i <= MOST_BEFORE_PROLOGUE; i++)
		if (saves_link(survey, address + (uint64_t)i * size, is_thumb))
			return true;
	return false;
}

static bool begins_function(const struct survey *survey, uint64_t address, bool is_thumb)
{
	return saves_link(survey, address, is_thumb) || spills_arguments(survey, address, is_thumb);
}

/* Constants can pass for short functions, so those that plainly begin one are taken first. */
static void find_prologues(struct survey *survey)
{
	for (uint64_t address = survey->start; address < survey->end; address += 2) {
		const struct cell *cell = cell_at(survey, address);

		if (cell->frame || cell->is_data)
			continue;

		bool is_arm = begins_function(survey, address, false);

		if ((is_arm || begins_function(survey, address, true)) &&
		    attempt(survey, (struct lead){ address, !is_arm, arm_frame_at_entry() },
			    GUESSED))
			follow_leads(survey);
	}
}

static void fill_gaps(struct survey *survey)
{
	const struct arm_function *previous = NULL;
	bool was_thumb = true;

	for (uint64_t address = survey->start; address < survey->end; address += 2) {
		const struct cell *cell = cell_at(survey, address);

		if (!cell->frame && !cell->is_data && !is_padding(survey, address))
			try_gap(survey, address, was_thumb, previous);
		if (cell->frame) {
			previous = frame_of(survey, cell)->function ?: previous;
			was_thumb = cell->is_thumb;
		}
	}
}

static unwind_range_vec list_ranges(const struct survey *survey)
{
	unwind_range_vec ranges = { 0 };

	for (uint64_t address = survey->start; address < survey->end; address += 2) {
		const struct cell *cell = cell_at(survey, address);
		struct unwind_range range = { .start = address,
					      .end = address + 2,
					      .is_call = cell->is_call };

		if (!cell->frame)
			continue;

		struct arm_frame frame = *frame_of(survey, cell);

		/* A call is looked up when it is in progress. */
		if (cell->is_call)
			frame.lost |= ~frame.kept & 1u << TAP_A32_LR;
		if (cell->is_unclear)
			range.kind = UNWIND_UNCLEAR;
		else
			arm_frame_describe(&frame, cell->is_thumb, &range);
		unwind_range_add(image_state(survey->program)->arena, &ranges, &range);
	}
	return ranges;
}

unwind_range_vec arm_prologue_ranges(struct image *program)
{
	struct survey survey = { .program = program, .start = UINT32_MAX };
	unwind_range_vec ranges = { 0 };

	VEC_EACH(section, &machine_code_of(program)->sections) {
		survey.start = smaller(survey.start, section->start.offset & ~UINT64_C(1));
		survey.end = larger(survey.end, section->start.offset + section->size);
	}
	if (survey.start >= survey.end ||
	    survey.end - survey.start > image_state(program)->file->size)
		return ranges;
	survey.arena = arena_new();
	survey.cells = ARENA_ARRAY(survey.arena, struct cell, (survey.end - survey.start + 1) / 2);
	survey.patience = (int64_t)(survey.end - survey.start) / 2 * TRIES_PER_HALFWORD;
	follow_symbols(&survey);
	find_prologues(&survey);
	fill_gaps(&survey);
	ranges = list_ranges(&survey);
	arena_free(survey.arena);
	return ranges;
}

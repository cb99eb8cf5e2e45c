// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Follows every branch from a function's first instruction. A breakpoint in data would corrupt the
 * program and a missed return would falsify the output, so at the first doubt the walk gives up,
 * and the return is caught at the place that it goes to instead.
 *
 * No branch leads to the code that catches an exception. In a program that can catch one, what is
 * left of the function once all branches have been followed is taken to be such code.
 */
#include "debuginfo/machine/exits.h"

#include "common/text.h"
#include "debuginfo/elf/program.h"
#include "debuginfo/machine/arm.h"
#include "debuginfo/machine/flow.h"
#include "debuginfo/machine/state.h"

enum {
	LONGEST_FUNCTION = 1 << 20,
	LONGEST_UNNAMED = 1 << 13,
	MOST_PIECES = 32,
	NEIGHBOURHOOD = 2048,
};

/* What is known of each byte of a piece. */
enum mark {
	UNSEEN,
	FIRST_BYTE,
	LATER_BYTE,
	CONSTANT,
	POINTED_AT, /* data whose length is not known */
};

/* A function, or code without a symbol that is reached by a jump. */
struct piece {
	uint64_t start, size;
	bool is_named, is_thumb;
	bool is_cold; /* the rarely run parts of a function, each entered by a jump of its own */
	bool is_in_doubt;
	VEC(struct function_exit) exits;
	VEC(uint64_t) jumps_out;
	jump_vec jumps_within;
};

struct walk {
	struct image *program;
	struct arena *arena;
	struct piece *piece;
	bool is_go;
	unsigned char *marks;
	VEC(uint64_t) waiting;
	bool has_misread; /* a constant as an instruction, and so must start again */
};

static bool catches_exceptions(struct image *program)
{
	struct machine_code *code = machine_code_of(program);

	if (!code->catches)
		code->catches =
			program_names_function(program, "__cxa_begin_catch") ||
					program_names_function(program, "rust_eh_personality")
				? 1
				: -1;
	return code->catches > 0;
}

static bool is_inside(const struct piece *piece, uint64_t address)
{
	return address - piece->start < piece->size;
}

static void go_to(struct walk *walk, uint64_t address)
{
	if (is_inside(walk->piece, address))
		VEC_PUSH(walk->arena, &walk->waiting, address);
	else
		VEC_PUSH(walk->arena, &walk->piece->jumps_out, address);
}

static void mark_data(struct walk *walk, uint64_t address, unsigned size, enum mark kind)
{
	for (; size-- && is_inside(walk->piece, address); address++) {
		unsigned char *mark = &walk->marks[address - walk->piece->start];

		walk->has_misread |= *mark == FIRST_BYTE || *mark == LATER_BYTE;
		if (*mark != CONSTANT)
			*mark = kind;
	}
}

static void follow_table(struct walk *walk, uint64_t address, const struct flow *flow,
			 const struct tap_a32_instruction *const before[2])
{
	uint64_t table = address + flow->size, entry;
	unsigned width = flow->emulation->width,
		 count = arm_case_count(before[0], before[1], flow->emulation->second);

	walk->piece->is_in_doubt |= !count;
	mark_data(walk, table, (count * width + 1) & ~1U, CONSTANT);
	for (uint64_t i = 0; i < count; i++)
		if (program_read(walk->program, table + i * width, width, &entry))
			go_to(walk, table + 2 * entry);
}

static void follow(struct walk *walk, uint64_t address, const struct flow *flow)
{
	struct piece *piece = walk->piece;
	uint64_t constant;
	unsigned size;

	if (flow->emulation && arm_constant_of(flow->emulation, address, &constant, &size))
		mark_data(walk, constant, size ?: 4, size ? CONSTANT : POINTED_AT);
	if (flow->kind == FLOW_JUMP)
		go_to(walk, flow->target);
	if (flow->kind == FLOW_RETURN)
		VEC_PUSH(walk->arena, &piece->exits,
			 (struct function_exit){ address, flow->popped, flow->emulation });

	/* Go works out the target of a jump only for a switch. */
	if (flow->kind == FLOW_UNKNOWN)
		piece->is_in_doubt |= !walk->is_go || !flow->size;

	/* A call into the middle of its own function, as in a retpoline, makes a return a jump. */
	if (flow->kind == FLOW_CALL && piece->is_named && flow->target != address + flow->size &&
	    flow->target > piece->start + 8 && is_inside(piece, flow->target))
		piece->is_in_doubt = true;
}

static void walk_from(struct walk *walk, uint64_t address)
{
	const struct tap_a32_instruction *before[2] = { 0 };
	struct piece *piece = walk->piece;
	unsigned conditional = 0;
	bool is_after_call = false;

	while (is_inside(piece, address) && walk->marks[address - piece->start] == UNSEEN) {
		struct flow flow = flow_at(walk->program, address, piece->is_thumb);
		unsigned char *marks = walk->marks + (address - piece->start);

		for (unsigned i = 0; i < flow.size && is_inside(piece, address + i); i++) {
			piece->is_in_doubt |= marks[i] != UNSEEN;
			marks[i] = i ? LATER_BYTE : FIRST_BYTE;
		}
		follow(walk, address, &flow);
		if (flow.kind == FLOW_JUMP && is_inside(piece, flow.target))
			VEC_PUSH(walk->arena, &piece->jumps_within,
				 (struct jump){ address, flow.target,
						flow.may_go_on || conditional ? address + flow.size
									      : 0 });
		if (flow.kind == FLOW_TABLE)
			follow_table(walk, address, &flow, before);
		if (!flow.size || (!flow.may_go_on && !conditional))
			return;
		conditional = conditional ? conditional - 1 : flow.makes_conditional;
		is_after_call =
			flow.kind == FLOW_CALL || (is_after_call && flow.kind == FLOW_PADDING);
		before[0] = before[1];
		before[1] = flow.emulation;
		address += flow.size;
	}

	/* Only after a call that never returns may the code just end. */
	if (!is_inside(piece, address) && !(is_after_call && piece->is_named))
		go_to(walk, address);
	else if (is_inside(piece, address) && walk->marks[address - piece->start] != FIRST_BYTE)
		piece->is_in_doubt |=
			!is_after_call || walk->marks[address - piece->start] == LATER_BYTE;
}

/* Moves `at` to the next byte that is not accounted for. False if there is none. */
static bool find_gap(struct walk *walk, uint64_t *at)
{
	const struct piece *piece = walk->piece;

	while (*at < piece->size) {
		if (walk->marks[*at] != UNSEEN) {
			++*at;
			continue;
		}

		struct flow flow = flow_at(walk->program, piece->start + *at, piece->is_thumb);
		uint64_t word;

		if (walk->program->arch->flow.ends_with_table &&
		    program_read(walk->program, piece->start + *at, 4, &word) && !word)
			return false;
		if (flow.kind != FLOW_PADDING && flow.kind != FLOW_STOP)
			return true;
		*at += flow.size;
	}
	return false;
}

static void walk_piece(struct walk *walk)
{
	struct piece *piece = walk->piece;
	uint64_t gap = 0;

	walk->has_misread = piece->is_in_doubt = false;
	piece->exits.count = piece->jumps_out.count = piece->jumps_within.count = 0;
	for (uint64_t at = 0; at < piece->size; at++)
		if (walk->marks[at] < CONSTANT)
			walk->marks[at] = UNSEEN;
	go_to(walk, piece->start);
	for (;;) {
		while (walk->waiting.count)
			walk_from(walk, walk->waiting.items[--walk->waiting.count]);
		if (piece->is_in_doubt || !piece->is_named || !find_gap(walk, &gap))
			return;
		piece->is_in_doubt =
			walk->marks[gap - 1] == POINTED_AT ||
			!(piece->is_cold || walk->is_go || catches_exceptions(walk->program));
		if (!piece->is_in_doubt)
			go_to(walk, piece->start + gap);
	}
}

/* Where there is no symbol, the extent is not known, nor can the gaps in it be found. */
static void describe_extent(struct image *program, uint64_t address, struct piece *piece)
{
	const struct symbol *symbol =
		image_symbol_at(program, (struct image_address){ .offset = address });

	piece->start = address;
	piece->size = LONGEST_UNNAMED;
	if (symbol && symbol->size) {
		piece->start = symbol->address.offset;
		piece->size = symbol->size;
		piece->is_named = true;
		piece->is_cold = strstr(symbol->name, ".cold");
	}
	piece->is_thumb = symbol ? symbol->is_thumb : piece->is_thumb;
	piece->is_in_doubt =
		piece->is_named ? piece->size > LONGEST_FUNCTION : catches_exceptions(program);
}

static const struct piece *piece_at(struct image *program, uint64_t address, bool is_thumb)
{
	struct arena *arena = image_state(program)->arena;
	struct map *known = &machine_code_of(program)->walks;
	struct piece extent = { .is_thumb = is_thumb };

	describe_extent(program, address, &extent);

	struct piece *piece = number_map_get(known, extent.start);

	if (piece)
		return piece;
	piece = arena_copy(arena, &extent, sizeof(extent));
	number_map_put(arena, known, piece->start, piece);
	if (piece->is_in_doubt)
		return piece;

	struct walk walk = { .program = program,
			     .arena = arena,
			     .piece = piece,
			     .is_go = program_is_go(program),
			     .marks = arena_alloc(arena, piece->size) };

	do
		walk_piece(&walk);
	while (walk.has_misread);

	/* Code that was not reached may have constants among that which was. */
	VEC_EACH(exit, &piece->exits)
		piece->is_in_doubt |= !piece->is_named && exit->emulation &&
				      arm_may_be_constant(program, exit->address, piece->is_thumb);
	return piece;
}

jump_vec program_function_jumps(struct image *program, const struct symbol *function)
{
	return piece_at(program, function->address.offset, function->is_thumb)->jumps_within;
}

static bool enters(const struct piece *from, const struct piece *to)
{
	VEC_EACH(target, &from->jumps_out)
		if (*target != to->start && is_inside(to, *target))
			return true;
	return false;
}

/* Functions that were written in assembler often share their ends with a neighbour. */
static bool is_entered_by_neighbour(struct image *program, const struct piece *piece)
{
	uint64_t at = piece->start > NEIGHBOURHOOD ? piece->start - NEIGHBOURHOOD : 0;

	for (; at < piece->start + piece->size + NEIGHBOURHOOD; at += 2) {
		const struct symbol *symbol =
			image_symbol_at(program, (struct image_address){ .offset = at });

		if (!symbol || !symbol->size)
			continue;
		if (enters(piece_at(program, at, false), piece))
			return true;
		at = (symbol->address.offset + symbol->size - 1) & ~UINT64_C(1);
	}
	return false;
}

static void add_exits(struct arena *arena, struct function_exits *exits, struct map *seen,
		      const struct piece *piece)
{
	VEC_EACH(exit, &piece->exits) {
		if (number_map_get(seen, exit->address))
			continue;
		number_map_put(arena, seen, exit->address, exit);
		VEC_PUSH(arena, &exits->list, *exit);
	}
}

struct function_exits program_function_exits(struct image *program, const struct symbol *function)
{
	struct arena *arena = image_state(program)->arena;
	const struct piece *pieces[MOST_PIECES];
	struct function_exits exits = { 0 };
	struct map seen = { 0 };
	size_t count = 1;

	pieces[0] = piece_at(program, function->address.offset, function->is_thumb);
	for (size_t i = 0; i < count; i++) {
		if (pieces[i]->is_in_doubt)
			return exits;
		add_exits(arena, &exits, &seen, pieces[i]);
		exits.are_shared |= i > 0 && pieces[i]->exits.count;
		VEC_EACH(target, &pieces[i]->jumps_out) {
			const struct piece *next = piece_at(program, *target, pieces[i]->is_thumb);
			size_t known = 0;

			while (known < count && pieces[known] != next)
				known++;
			if (known == MOST_PIECES)
				return exits;
			pieces[known] = next;
			count += known == count;
		}
	}
	exits.are_all_known = true;
	exits.are_shared = exits.are_shared || !pieces[0]->is_named ||
			   pieces[0]->start != function->address.offset ||
			   is_entered_by_neighbour(program, pieces[0]);
	return exits;
}

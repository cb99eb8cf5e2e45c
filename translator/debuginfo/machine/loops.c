// SPDX-License-Identifier: GPL-2.0-or-later
/* Most functions make a frame first of all, and those need no closer look. */
#include "debuginfo/machine/loops.h"

#include "common/text.h"
#include "debuginfo/dwarf/file.h"
#include "debuginfo/elf/program.h"
#include "debuginfo/image_state.h"
#include "debuginfo/machine/flow.h"

enum {
	LONGEST_INSTRUCTION = 6 /* of those that read_branch() sees */
};

static bool may_head_loop(struct image *image, const struct symbol *function)
{
	struct image_address at = function->address;
	struct assembly assembly;

	for (; disassemble(image, at, function->is_thumb, &assembly); at.offset += assembly.size) {
		enum flow_kind kind = flow_of(image, &assembly).kind;

		/* A kernel's functions begin with room for ftrace. */
		if (text_matches_any(image->arch->flow.makes_frame, assembly.text) ||
		    (image->kind != IMAGE_USER && at.offset == function->address.offset &&
		     (kind == FLOW_CALL || kind == FLOW_PADDING)))
			return false;
		if (kind > FLOW_CALL)
			return kind == FLOW_JUMP;
	}
	return image->arch->flow.read_branch != NULL;
}

/* Its size, or 0 if it is not known. The target is set only for a branch. */
static unsigned read_jump(struct image *image, struct image_address at, bool is_thumb,
			  struct jump *jump)
{
	unsigned (*read_branch)(const unsigned char *, int64_t *) = image->arch->flow.read_branch;
	struct assembly assembly;
	int64_t distance = 0;
	unsigned size = 0;
	size_t length;

	if (read_branch) {
		const unsigned char *code = code_bytes(image, at, &length);

		size = code && length >= LONGEST_INSTRUCTION ? read_branch(code, &distance) : 0;
	} else if (disassemble(image, at, is_thumb, &assembly)) {
		struct flow flow = flow_of(image, &assembly);

		size = assembly.size;
		distance = flow.kind == FLOW_JUMP ? (int64_t)(flow.target - at.offset) : 0;
	}
	*jump = (struct jump){ at.offset, distance ? at.offset + distance : UINT64_MAX,
			       at.offset + size };
	return size;
}

/* For code that cannot be followed branch by branch. */
static jump_vec jumps_in_order(struct image *image, struct image_address at, uint64_t length,
			       bool is_thumb)
{
	uint64_t end = at.offset + length;
	jump_vec jumps = { 0 };
	struct jump jump;

	for (unsigned size; at.offset < end && (size = read_jump(image, at, is_thumb, &jump));
	     at.offset += size) {
		jump.otherwise = jump.otherwise < end ? jump.otherwise : 0;
		if (jump.target != UINT64_MAX)
			VEC_PUSH(image_state(image)->arena, &jumps, jump);
	}
	return jumps;
}

static bool leads_back(const struct jump *jump, const struct code_point *point)
{
	return jump->target == point->address.offset && jump->address >= jump->target;
}

jump_vec jumps_back_to(const struct code_point *point)
{
	struct image *image = point->image;
	const struct symbol *function = point->symbol;
	jump_vec found = { 0 };

	if (!function || point->is_inlined || !image->path)
		return found;

	bool is_user = image->kind == IMAGE_USER;

	if (point->is_entry && !(is_user && program_is_go(image)) &&
	    !may_head_loop(image, function))
		return found;

	jump_vec all = is_user && !image->arch->flow.read_branch
			       ? program_function_jumps(image, function)
			       : jumps_in_order(image, function->address, function->size,
						function->is_thumb);

	VEC_EACH(jump, &all)
		if (leads_back(jump, point))
			VEC_PUSH(image_state(image)->arena, &found, *jump);
	return found;
}

/* Only the first stretch counts: a piece that lies apart may jump here without being a loop. */
bool inlined_copy_loops(const struct code_point *copy)
{
	Dwarf_Addr base, start, end;

	if (!copy->is_inlined || !copy->is_start || !copy->symbol)
		return false;

	Dwarf_Addr pc = copy->scope->pc;

	for (ptrdiff_t next = 0;
	     (next = dwarf_ranges(&copy->scope->function, next, &base, &start, &end)) > 0;) {
		if (pc < start || pc >= end)
			continue;

		jump_vec jumps = jumps_in_order(copy->image, copy->address, end - pc,
						copy->symbol->is_thumb);

		VEC_EACH(jump, &jumps)
			if (leads_back(jump, copy))
				return true;
	}
	return false;
}

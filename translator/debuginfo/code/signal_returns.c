// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Finds the code that signal handlers return to by its instructions, since some C libraries and
 * vDSOs have no tables for it and the rest use rules that nothing else needs.
 */
#include <stdlib.h>

#include "debuginfo/code/unwind.h"
#include "debuginfo/machine/state.h"

static struct unwind_range range_of(const struct arch *arch, const struct signal_return *form,
				    uint64_t address)
{
	/* A return address is looked up by the byte before it. */
	struct unwind_range range = { .start = address - 1,
				      .end = address + (form->holds_for ?: form->length) };

	range.rule = (struct tap_unwind_rule){
		.base = arch->user_calls->stack_pointer,
		.offset = form->sp,
		.saved = { form->pc, form->frame, form->other_frame ?: TAP_UNWIND_UNCHANGED },
		.flags = TAP_UNWIND_SIGNAL | ((TAP_UNWIND_FROM_BASE << TAP_FOLLOWED) - 1),
		.extra = form->link,
	};
	return range;
}

/* Two bytes could be a part of any instruction. */
static bool may_be_at(struct image *program, const struct signal_return *form, uint64_t address)
{
	if (form->length > 2)
		return program->arch->elf.link_register < 0 || address % 2 == 0;

	const struct symbol *symbol =
		image_symbol_at(program, (struct image_address){ .offset = address });

	return symbol && symbol->address.offset == address;
}

static int by_start(const void *left, const void *right)
{
	uint64_t a = ((const struct unwind_range *)left)->start;
	uint64_t b = ((const struct unwind_range *)right)->start;

	return (a > b) - (a < b);
}

unwind_range_vec signal_return_ranges(struct image *program)
{
	unwind_range_vec ranges = { 0 };

	VEC_EACH(section, &machine_code_of(program)->sections) {
		const unsigned char *end = section->bytes + section->size;

		for (const struct signal_return *form = program->arch->elf.signal_returns;
		     form->code; form++) {
			for (const unsigned char *at = section->bytes;
			     (at = memmem(at, (size_t)(end - at), form->code, form->length));
			     at += form->length) {
				uint64_t address =
					section->start.offset + (uint64_t)(at - section->bytes);

				if (address && may_be_at(program, form, address))
					VEC_PUSH(image_state(program)->arena, &ranges,
						 range_of(program->arch, form, address));
			}
		}
	}
	if (ranges.count)
		qsort(ranges.items, ranges.count, sizeof(*ranges.items), by_start);
	/* One may follow another at once. */
	for (size_t i = 1; i < ranges.count; i++)
		ranges.items[i - 1].end = smaller(ranges.items[i - 1].end, ranges.items[i].start);
	return ranges;
}

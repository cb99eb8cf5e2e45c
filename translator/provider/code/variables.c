// SPDX-License-Identifier: GPL-2.0-or-later
/* Chooses between a function's scope and its result, by whether the probe is a return probe. */
#include "provider/code/variables.h"

#include "common/text.h"
#include "provider/code/entry_value.h"

struct calling_frame {
	struct frame frame;
	const struct lookup *lookup;
};

static struct node *read_entry_value(const struct frame *frame, const struct entry_register *wanted)
{
	return entry_value_node(((const struct calling_frame *)frame)->lookup, wanted);
}

static bool variable_in_call(const struct lookup *lookup, const struct frame *frame,
			     const char *name, struct place *place)
{
	struct calling_frame calling = { *frame, lookup };

	calling.frame.entry_value = read_entry_value;
	return scope_find(lookup->diag, lookup->match->code, &calling.frame, name, place);
}

bool function_variable(const struct lookup *lookup, const struct frame *frame, const char *name,
		       struct place *place)
{
	const struct match *match = lookup->match;

	if (text_equal(name, "return"))
		return match->entry ? scope_return_value(lookup->diag, match->code, frame, place)
				    : diag_error(lookup->diag, lookup->maker.location,
						 "$return exists only in .return probes");
	if (!match->entry)
		return variable_in_call(lookup, frame, name, place);

	/* The frame is gone: its variables are looked for at the entry, and only globals here. */
	scope_variable_vec own = scope_variables(match->code);

	VEC_EACH(candidate, &own)
		if (text_equal(candidate->name, name))
			return diag_error(lookup->diag, lookup->maker.location,
					  "$%s is gone when the function returns; use @entry($%s)",
					  name, name);
	return scope_find(lookup->diag, match->code, frame, name, place);
}

scope_variable_vec function_variables(const struct lookup *lookup, const struct frame *frame)
{
	struct diag ignored = { .arena = lookup->maker.arena };
	scope_variable_vec found = { 0 };
	struct place place;

	if (!lookup->match->entry)
		return scope_variables(lookup->match->code);
	if (scope_return_value(&ignored, lookup->match->code, frame, &place))
		VEC_PUSH(lookup->maker.arena, &found,
			 (struct scope_variable){
				 .name = "return", .type = place.type, .is_available = true });
	return found;
}

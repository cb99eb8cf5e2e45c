// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Names whose type follows their use. An alias that sets both `x` and `__x_as_string` offers `x` as
 * a number and as a string. Until types are known, each read of such a name carries the string as
 * its kid, which keeps both values alive. A read that nothing makes a string is the number.
 */
#include "elaborate/designate.h"

struct offer {
	struct elaboration *work;
	struct draft *draft;
};

static bool writes_in_script(const struct node *node, const void *variable)
{
	return !is_library_place(node->location) && node_assigns(node, variable);
}

static bool offer_string(struct node **slot, void *data)
{
	const struct offer *offer = data;
	struct node *node = *slot;

	/* What these begin with is a number, or is only asked about. */
	if (node->kind == NODE_MEMBER || node->kind == NODE_PRETTY || node->kind == NODE_AT)
		return false;
	if (node->kind != NODE_NAME || node->variable->storage != STORAGE_LOCAL ||
	    !node->variable->facts->is_from_alias || is_library_place(node->location))
		return true;

	struct arena *arena = offer->work->arena;
	struct variable *string =
		map_get(&offer->draft->names, arena_printf(arena, "__%s_as_string", node->text));

	if (string && !node_contains(offer->draft->body, writes_in_script, node->variable))
		node_append(arena, node, variable_reference(maker_at(offer->work, node), string));
	return false;
}

void offer_strings(struct elaboration *work, struct draft *draft)
{
	node_walk(&draft->body, offer_string, &(struct offer){ work, draft });
}

bool is_null_constant(const struct variable *variable)
{
	return variable->storage == STORAGE_LOCAL && !variable->facts->writes &&
	       text_equal(variable->name, "NULL");
}

void choose_open_types(struct elaboration *work)
{
	VEC_EACH(read, &work->open_reads) {
		if (slot_settle(read->slot, TYPE_LONG) == TYPE_STRING)
			*read->name = *read->name->kids[0];
		read->name->count = 0;
	}
	VEC_EACH(draft, &work->drafts) {
		VEC_EACH(local, &(*draft)->locals)
			if (is_null_constant(*local))
				slot_settle(&(*local)->facts->slot, TYPE_LONG);
	}
	if (work->open_reads.count)
		prune(work, PRUNE_LIBRARY_CODE);
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* Settles @defined and @probewrite for each match, and drops the code that they rule out. */
#include "elaborate/designate.h"

struct folder {
	struct elaboration *work;
	struct draft *draft;
};

static bool fold(const struct folder *folder, struct node *node);

static bool is_defined(const struct folder *folder, struct node *node)
{
	struct diag ignored = { .arena = folder->work->arena };
	struct asker asker = { folder->work, folder->draft, &ignored };
	const struct variable *variable = variable_of(node);
	struct object object;

	if (variable && variable->storage == STORAGE_ENTRY) {
		const struct flow *source = variable->facts->carried.sources.items;
		struct folder on_entry = { folder->work, source->draft };

		fold(&on_entry, source->value);
		return is_defined(&on_entry, source->value);
	}
	if (variable)
		return variable->facts->writes || variable->initial ||
		       variable->storage == STORAGE_PARAMETER;
	if (node->kind == NODE_CALL && !node->function)
		return false;
	if (is_designation(node)) {
		/* A struct is there even though it is no number. */
		if (!designate(&asker, node, &object))
			return false;
		node = designation_root(node);
		return is_designation(node) || is_defined(folder, node);
	}
	if (node->kind == NODE_ADDRESS)
		return is_defined(folder, node->kids[0]) && context_value(&asker, node);
	if (depends_on_context(node))
		return context_value(&asker, node) != NULL;
	NODE_EACH_KID(kid, node) {
		if (!is_defined(folder, *kid))
			return false;
	}
	return true;
}

static bool writes_name(const struct node *node, const void *name)
{
	struct node *target = written_by(node);

	if (!target)
		return false;
	target = target->kind == NODE_ELEMENT ? target->kids[0] : target;
	target = designation_root(target);
	return (target->kind == NODE_NAME || target->kind == NODE_CONTEXT) &&
	       text_equal(target->text, name);
}

static bool is_written_by_probe(const struct folder *folder, const struct node *operand)
{
	const struct step *step = folder->draft->context ? folder->draft->context->step : NULL;

	if (!step || !step->outer)
		return diag_error(
			folder->work->diag, operand->location,
			"@probewrite is for an alias to ask what the probe that uses it writes");
	while (step->outer)
		step = step->outer;
	return operand->text && node_contains(step->probe->body, writes_name, operand->text);
}

static bool become_number(const struct folder *folder, struct node *node, int64_t number)
{
	*node = *node_number(maker_at(folder->work, node), number);
	return true;
}

/* On another kernel these reads would stay, so the script is not at fault for their loss. */
static bool mark_asked_about(struct node **slot, UNUSED void *data)
{
	if ((*slot)->kind == NODE_NAME)
		(*slot)->variable->facts->is_asked_about = true;
	return true;
}

static bool fold_choice(const struct folder *folder, struct node *node)
{
	if (!fold(folder, node->kids[0])) {
		fold(folder, node->kids[1]);
		fold(folder, node->kids[2]);
		return false;
	}
	struct node *chosen = node->kids[node->kids[0]->number ? 1 : 2];
	struct node **dropped = &node->kids[node->kids[0]->number ? 2 : 1];

	if (*dropped)
		node_walk(dropped, mark_asked_about, NULL);
	*node = chosen ? *chosen : *node_new(maker_at(folder->work, node), NODE_BLOCK, 0, NULL);
	return fold(folder, node);
}

static bool fold_logic(const struct folder *folder, struct node *node)
{
	bool decisive = node->op == OP_OR;
	struct node *left = node->kids[0], *right = node->kids[1];
	bool left_known = fold(folder, left);

	if (left_known && !!left->number == decisive)
		return become_number(folder, node, decisive);
	if (!fold(folder, right))
		return false;
	if (left_known || (!!right->number == decisive && !node_has_effects(folder->work, left)))
		return become_number(folder, node, !!right->number);
	return false;
}

static bool fold_equality(const struct folder *folder, struct node *node)
{
	bool decided = fold(folder, node->kids[0]);

	decided |= fold(folder, node->kids[1]);
	if (!decided || node->kids[0]->kind != NODE_NUMBER || node->kids[1]->kind != NODE_NUMBER)
		return false;
	return become_number(folder, node,
			     (node->kids[0]->number == node->kids[1]->number) ==
				     (node->op == OP_EQUAL));
}

/*
 * True if a test has made the node a number. Literals alone rule nothing out: `if (0)` is checked.
 */
static bool fold(const struct folder *folder, struct node *node)
{
	if (!node)
		return false;
	if (node_is_at(node, OP_AT_DEFINED)) {
		node_walk(&node->kids[0], mark_asked_about, NULL);
		fold(folder, node->kids[0]);
		return become_number(folder, node, is_defined(folder, node->kids[0]));
	}
	if (node_is_at(node, OP_AT_PROBEWRITE))
		return become_number(folder, node, is_written_by_probe(folder, node->kids[0]));
	if (node->kind == NODE_IF || node->kind == NODE_TERNARY)
		return fold_choice(folder, node);
	if (node->kind == NODE_BINARY && (node->op == OP_AND || node->op == OP_OR))
		return fold_logic(folder, node);
	if (node->kind == NODE_BINARY && (node->op == OP_EQUAL || node->op == OP_NOT_EQUAL))
		return fold_equality(folder, node);
	if (node->kind == NODE_UNARY && node->op == OP_NOT)
		return fold(folder, node->kids[0]) &&
		       become_number(folder, node, !node->kids[0]->number);
	NODE_EACH_KID(kid, node)
		fold(folder, *kid);
	return false;
}

static void forget_carried_types(struct elaboration *work)
{
	VEC_EACH(draft, &work->drafts) {
		(*draft)->result = (struct carried_type){ 0 };
		VEC_EACH(local, &(*draft)->locals)
			(*local)->facts->carried = (struct carried_type){ 0 };
	}
	VEC_EACH(global, &work->globals)
		(*global)->facts->carried = (struct carried_type){ 0 };
}

void fold_defined(struct elaboration *work)
{
	count_usage(work);
	/* Callees first, so that the type a function returns is that of its surviving branch. */
	for (size_t i = work->drafts.count; i-- > 0;)
		fold(&(struct folder){ work, work->drafts.items[i] }, work->drafts.items[i]->body);
	forget_carried_types(work);
}

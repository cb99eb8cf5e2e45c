// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Nodes for loops and returns. A `foreach` may carry its one sort mark on a key, the value or the
 * array.
 */
#include "ast/operator.h"
#include "parse/grammar.h"

/* Newlines mean nothing, so a bare `return` takes the next statement for its value. */
struct node *make_return(struct parser *p, const struct token *keyword, struct node *value)
{
	const struct location *here = keyword->location, *next = keyword[1].location;

	if (!here->source->is_library && !here->macro && !next->macro && next->line > here->line &&
	    next->column < here->column && keyword[-1].location->line < here->line)
		diag_warning(
			p->diag, here,
			"this 'return' takes the next line as its value; to return nothing, write 'return;'");
	return NODE_MAKE(maker_at(p, keyword), NODE_RETURN, value);
}

struct node *make_for(struct parser *p, const struct token *keyword, struct node *start,
		      struct node *condition, struct node *step, struct node *body)
{
	struct node *node = NODE_MAKE(maker_at(p, keyword), NODE_FOR, start, condition, step, body);

	node->op = keyword->kind == T_WHILE ? OP_WHILE : OP_NONE;
	return node;
}

static void sort_by(struct parser *p, struct loop_head *head, const struct token *mark,
		    unsigned column)
{
	if (!mark)
		return;
	if (head->mark) {
		diag_error(p->diag, mark->location, "a foreach can be sorted in only one way");
		diag_note(p->diag, head->mark->location, "the other sort mark is here");
	}
	head->mark = mark;
	head->column = column;
}

struct loop_head loop_add_key(struct parser *p, struct loop_head head, struct marked_name key)
{
	VEC_PUSH(p->arena, &head.keys, make_name(p, key.name));
	sort_by(p, &head, key.mark, head.keys.count);
	return head;
}

struct loop_head loop_set_value(struct parser *p, struct loop_head head, struct marked_name value)
{
	head.value = make_name(p, value.name);
	sort_by(p, &head, value.mark, 0);
	return head;
}

struct node *make_foreach(struct parser *p, const struct token *keyword, struct loop_head head,
			  struct node *base, struct marked_name order)
{
	struct node_maker maker = maker_at(p, keyword);
	struct node *node = node_new(maker, NODE_FOREACH, FOREACH_PARTS, NULL);

	node->kids[FOREACH_KEYS] = node_new(maker, NODE_LIST, head.keys.count, head.keys.items);
	node->kids[FOREACH_VALUE] = head.value;
	node->kids[FOREACH_BASE] = base;
	if (order.name && !(node->op = op_find(order.name->text, OP_COUNT, OP_VARIANCE)))
		token_unexpected(p->diag, order.name,
				 "@count, @sum, @min, @max or @avg to sort by");
	sort_by(p, &head, order.mark, 0);
	if (head.mark) {
		node->sort.direction = head.mark->kind == '+' ? 1 : -1;
		node->sort.column = head.column;
	}
	return node;
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* Nodes for operators and operands. After an error they still return a node, so parsing goes on. */
#include "ast/operator.h"
#include "parse/grammar.h"

node_vec list_add(struct parser *p, node_vec list, struct node *item)
{
	VEC_PUSH(p->arena, &list, item);
	return list;
}

struct node *make_number(struct parser *p, const struct token *minus, const struct token *digits)
{
	int64_t value;

	if (token_number(p->diag, digits, &value) && minus && (uint64_t)value > 1ULL << 63)
		diag_error(p->diag, digits->location, "this number does not fit in 64 bits");
	return node_number(maker_at(p, digits), minus ? -(uint64_t)value : (uint64_t)value);
}

struct node *make_name(struct parser *p, const struct token *name)
{
	return node_name(maker_at(p, name), name->text);
}

static struct node *wrap_pretty(struct parser *p, struct node *base, size_t dollars)
{
	if (!dollars)
		return base;

	struct node *node =
		NODE_MAKE(((struct node_maker){ p->arena, base->location }), NODE_PRETTY, base);

	node->number = dollars;
	return node;
}

static size_t trailing_dollars(const struct token *word)
{
	size_t count = 0;

	while (count < word->length && word->text[word->length - 1 - count] == '$')
		count++;
	return count;
}

struct node *make_context(struct parser *p, const struct token *name)
{
	struct node *node = node_new(maker_at(p, name), NODE_CONTEXT, 0, NULL);
	size_t dollars = name->kind == T_DOLLARS ? 0 : trailing_dollars(name);

	node->text = arena_strndup(p->arena, name->text, name->length - dollars);
	return wrap_pretty(p, node, dollars);
}

static void check_not_pretty(struct parser *p, const struct node *base, const struct token *at)
{
	if (base->kind == NODE_PRETTY)
		diag_error(p->diag, at->location,
			   "nothing can follow a pretty-printing '$'; move it to the end");
}

struct node *make_pretty(struct parser *p, struct node *base, const struct token *dollars)
{
	check_not_pretty(p, base, dollars);
	return wrap_pretty(p, base, dollars->length);
}

struct node *make_member(struct parser *p, struct node *base, const struct token *name)
{
	size_t dollars = trailing_dollars(name);

	check_not_pretty(p, base, name);
	if (dollars < name->length) {
		base = NODE_MAKE(maker_at(p, name), NODE_MEMBER, base);
		base->text = arena_strndup(p->arena, name->text, name->length - dollars);
	}
	return wrap_pretty(p, base, dollars);
}

static struct node *with_keys(struct node_maker maker, enum node_kind kind, struct node *base,
			      node_vec keys)
{
	struct node *node = node_new(maker, kind, keys.count + 1, NULL);

	node->kids[0] = base;
	memcpy(node->kids + 1, keys.items, keys.count * sizeof(struct node *));
	return node;
}

struct node *make_element(struct parser *p, struct node *base, const struct token *bracket,
			  node_vec keys)
{
	bool is_array = base->kind == NODE_NAME && bracket[-1].kind != ')';
	struct node_maker maker = { p->arena, is_array ? base->location : bracket->location };
	struct node *node = with_keys(maker, NODE_ELEMENT, base, keys);

	check_not_pretty(p, base, bracket);
	node->number = base->kind == NODE_NAME && !is_array;
	if (!is_array && base->kind != NODE_HISTOGRAM &&
	    (keys.count > 1 || keys.items[0]->kind == NODE_WILDCARD))
		diag_error(
			p->diag, bracket->location,
			"a pointer takes one index; only a global array has several keys or '*'");
	return node;
}

struct node *make_in(struct parser *p, node_vec keys, const struct token *in, struct node *array)
{
	return with_keys(maker_at(p, in), NODE_IN, array, keys);
}

struct node *make_bracketed(struct parser *p, const struct token *bracket, node_vec keys)
{
	if (keys.count > 1)
		diag_error(p->diag, bracket->location,
			   "expected 'in' and an array after this list of keys");
	return keys.items[0];
}

struct node *make_unary(struct parser *p, const struct token *op, struct node *operand)
{
	return node_unary(maker_at(p, op), op_find(op->text, OP_PLUS, OP_COMPLEMENT), operand);
}

struct node *make_binary(struct parser *p, struct node *left, const struct token *op,
			 struct node *right)
{
	return node_binary(maker_at(p, op), op_find(op->text, OP_ADD, OP_OR), left, right);
}

struct node *make_match(struct parser *p, struct node *subject, const struct token *op,
			const struct token *pattern)
{
	struct node *node = NODE_MAKE(maker_at(p, pattern), NODE_MATCH, subject);

	node->op = op_find(op->text, OP_MATCH, OP_NOT_MATCH);
	node->text = pattern->text;
	return node;
}

struct node *make_assign(struct parser *p, struct node *target, const struct token *op,
			 struct node *value)
{
	struct node *whole = target, **slot = &whole;

	/* `a ? b : c = d` used to assign to c. */
	while ((*slot)->kind == NODE_TERNARY && parser_is_older_than(p, "4.0"))
		slot = &(*slot)->kids[2];
	*slot = node_assign(maker_at(p, op), *slot, value);
	if (op->text[op->length - 1] != '=')
		(*slot)->op = OP_SAMPLE;
	else if (op->length > 1)
		(*slot)->op = op_find(arena_strndup(p->arena, op->text, op->length - 1), OP_ADD,
				      OP_CONCATENATE);
	return whole;
}

struct node *make_increment(struct parser *p, const struct token *op, struct node *target,
			    bool is_prefix)
{
	struct node *node = NODE_MAKE(maker_at(p, op), NODE_INCREMENT, target);

	node->op = op_find(op->text, is_prefix ? OP_PRE_INCREMENT : OP_POST_INCREMENT,
			   OP_POST_DECREMENT);
	return node;
}

struct node *make_embedded(struct parser *p, const struct token *code)
{
	struct node *node = node_new(maker_at(p, code), NODE_EMBEDDED, 0, NULL);

	parser_require_guru(p, code, "embedded C");
	node->text = code->text;
	return node;
}

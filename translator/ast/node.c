// SPDX-License-Identifier: GPL-2.0-or-later
/* Making, copying and walking nodes. */
#include "ast/node.h"

struct node *node_new(struct node_maker maker, enum node_kind kind, size_t count,
		      struct node *const *kids)
{
	struct node *node = ARENA_NEW(maker.arena, struct node);

	node->kind = kind;
	node->location = maker.location;
	node->count = count;
	if (count)
		node->kids = ARENA_ARRAY(maker.arena, struct node *, count);
	if (count && kids)
		memcpy(node->kids, kids, count * sizeof(struct node *));
	return node;
}

struct node *node_number(struct node_maker maker, int64_t number)
{
	struct node *node = node_new(maker, NODE_NUMBER, 0, NULL);

	node->number = number;
	node->type = TYPE_LONG;
	return node;
}

struct node *node_string(struct node_maker maker, const char *text)
{
	struct node *node = node_new(maker, NODE_STRING, 0, NULL);

	node->text = text;
	node->type = TYPE_STRING;
	return node;
}

struct node *node_name(struct node_maker maker, const char *name)
{
	struct node *node = node_new(maker, NODE_NAME, 0, NULL);

	node->text = name;
	return node;
}

struct node *node_unary(struct node_maker maker, enum op op, struct node *operand)
{
	struct node *node = NODE_MAKE(maker, NODE_UNARY, operand);

	node->op = op;
	return node;
}

struct node *node_binary(struct node_maker maker, enum op op, struct node *left, struct node *right)
{
	struct node *node = NODE_MAKE(maker, NODE_BINARY, left, right);

	node->op = op;
	return node;
}

struct node *node_assign(struct node_maker maker, struct node *target, struct node *value)
{
	return NODE_MAKE(maker, NODE_ASSIGN, target, value);
}

struct node *node_intrinsic(struct node_maker maker, enum intrinsic which, size_t count,
			    struct node *const *operands)
{
	struct node *node = node_new(maker, NODE_BUILTIN, count, operands);

	node->builtin = &intrinsics[which];
	node->type = node->builtin->result;
	return node;
}

struct node *node_clone(struct arena *arena, const struct node *node)
{
	if (!node)
		return NULL;

	struct node *copy = arena_copy(arena, node, sizeof(*node));

	copy->kids = node->count ? ARENA_ARRAY(arena, struct node *, node->count) : NULL;
	for (unsigned i = 0; i < node->count; i++)
		copy->kids[i] = node_clone(arena, node->kids[i]);
	return copy;
}

void node_walk(struct node **slot, bool (*visit)(struct node **slot, void *data), void *data)
{
	if (!*slot || !visit(slot, data) || !*slot)
		return;
	NODE_EACH_KID(kid, *slot)
		node_walk(kid, visit, data);
}

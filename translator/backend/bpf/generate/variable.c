// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Reading, assigning and deleting. A local string is the address of a constant or of its own
 * buffer, and every other string is a buffer. Handlers that only add to a global share its lock, so
 * their additions are atomic.
 */
#include <ctype.h>

#include "backend/bpf/generate/generator.h"
#include "common/text.h"

/* Where an assignment stores. */
struct place {
	struct value value;
	enum value_type type;
	struct binding *binding; /* or NULL */
};

static struct place place_at(struct generator *generator, const struct term *address,
			     enum value_type type)
{
	bool is_number = type != TYPE_STRING && type != TYPE_STATS;

	return (struct place){ { is_number ? load(&generator->writer, address, 8) : address,
				 .lifetime = type == TYPE_STRING ? STRING_IS_GLOBAL : 0 },
			       .type = type };
}

static const struct term *runtime_name(struct generator *generator, const struct node *name)
{
	const struct term *variable = runtime_variable(generator, name->text);
	int64_t value = 0;

	if (variable)
		return variable;
	if (text_starts_with(name->text, "IS_"))
		value = text_equal(name->text + strlen("IS_"), generator->mechanism);
	else if (!isupper((unsigned char)*name->text) ||
		 !name_look_up(generator->object, name->text, &value))
		diag_error(generator->object->diag, name->location,
			   "the BPF runtime has nothing of this name");
	return number(generator, value);
}

static struct place variable_place(struct generator *generator, const struct node *name)
{
	const struct routine *routine = generator->frame->routine;
	struct binding *binding = binding_of(generator, name);

	if (!routine)
		return (struct place){ { .term = binding ? binding->term
							 : runtime_name(generator, name) },
				       TYPE_LONG,
				       binding };

	const struct variable *variable = name->variable;

	if (binding)
		return (struct place){ variable->type == TYPE_STRING
					       ? string_at(generator, binding->term,
							   STRING_IS_LOCAL)
					       : (struct value){ .term = binding->term },
				       variable->type, binding };
	if (variable->storage == STORAGE_GLOBAL)
		return place_at(generator, address_of_global(generator, name), variable->type);
	return place_at(
		generator,
		plus(&generator->writer, runtime_variable(generator, "my_saved"),
		     (int64_t)saved_bytes(generator->object, routine->saved, variable->index)),
		variable->type);
}

struct value variable_value(struct generator *generator, const struct node *name)
{
	return variable_place(generator, name).value;
}

static void store(struct generator *generator, struct place place, struct value value)
{
	if (place.type != TYPE_STRING)
		assign(&generator->writer, place.value.term, value.term);
	else if (place.binding)
		assign(&generator->writer, place.value.term,
		       secure_string(generator, value, place.binding->buffer));
	else
		RUNTIME(generator, "string_copy", place.value.term, value.term);
}

void assign_variable(struct generator *generator, const struct node *name, struct value value)
{
	store(generator, variable_place(generator, name), value);
}

static void append(struct generator *generator, struct place place, struct value value)
{
	const struct term *buffer = place.binding ? place.binding->buffer : place.value.term;

	RUNTIME(generator, "string_join", buffer, place.value.term, value.term);
	if (place.binding)
		assign(&generator->writer, place.value.term, buffer);
}

static struct place target_place(struct generator *generator, const struct node *target,
				 const struct value *keys)
{
	if (target->kind == NODE_NAME)
		return variable_place(generator, target);
	if (!generator->frame->routine)
		return (struct place){ { .term = generate_member(generator, target) },
				       .type = TYPE_LONG };
	set_keys(generator, keys, target->count - 1);
	blame(generator, target->location);
	return place_at(generator,
			settle(&generator->writer, RUNTIME(generator, "map_slot",
							   address_of_global(generator, target))),
			target->kids[0]->variable->type);
}

/* The target's keys, then the right side. */
static struct value *assignment_operands(struct generator *generator, const struct node *node,
					 size_t key_count)
{
	const struct node *target = node->kids[0];
	struct node one = { .kind = NODE_NUMBER, .type = TYPE_LONG, .number = 1 };
	struct node *nodes[MAX_KEYS + 1];

	memcpy(nodes, target->kids + 1, key_count * sizeof(struct node *));
	nodes[key_count] = node->kind == NODE_ASSIGN ? node->kids[1] : &one;

	struct value *values = evaluate_operands(generator, nodes, key_count + 1);

	/* To make room, a wrapping array reuses an element that one of these may lie in. */
	for (size_t i = 0; key_count && target->kids[0]->variable->wraps && i <= key_count; i++)
		values[i] = settle_value(generator, values[i], nodes[i]->type);
	return values;
}

/*
 * A string that is assigned just once has an idle buffer until then, and can be made right there.
 * In the runtime, such a variable that is given a constant becomes that constant.
 */
static bool assign_once(struct generator *generator, const struct node *node)
{
	struct binding *binding = binding_of(generator, node->kids[0]);

	if (!binding || binding->assignments != 1)
		return false;

	struct value value = evaluate(generator, node->kids[1], binding->buffer);

	if (!generator->frame->routine && is_constant(value.term))
		binding->term = value.term;
	else
		assign_variable(generator, node->kids[0], value);
	return true;
}

static enum op operator_of(const struct node *node)
{
	if (node->kind == NODE_ASSIGN)
		return node->op;
	return node->op == OP_PRE_INCREMENT || node->op == OP_POST_INCREMENT ? OP_ADD : OP_SUBTRACT;
}

static struct value update(struct generator *generator, const struct node *node, struct place place,
			   struct value operand, bool is_value_used)
{
	struct value result = place.value;
	enum op op = operator_of(node);

	if (is_value_used && (node->op == OP_POST_INCREMENT || node->op == OP_POST_DECREMENT))
		result = settle_value(generator, result, place.type);
	if (op == OP_NONE)
		store(generator, place, operand);
	else if (op == OP_CONCATENATE)
		append(generator, place, operand);
	else
		assign(&generator->writer, place.value.term,
		       apply_operator(generator, op, place.value.term, operand.term));
	return result;
}

struct value generate_assignment(struct generator *generator, const struct node *node,
				 bool is_value_used)
{
	struct writer *writer = &generator->writer;
	const struct node *target = node->kids[0];
	bool is_script = generator->frame->routine;
	size_t key_count = is_script && target->kind == NODE_ELEMENT ? target->count - 1 : 0;

	if (assign_once(generator, node))
		return variable_value(generator, target);

	const struct global *global =
		is_script ? global_of(generator->object->analysis, target) : NULL;
	struct value *values = assignment_operands(generator, node, key_count);
	struct value operand = values[key_count];

	if (node->kind == NODE_ASSIGN)
		require_divisor(generator, node, operand.term);
	if (node->op == OP_SAMPLE)
		operand.term = settle(writer, operand.term);

	struct place place = target_place(generator, target, values);

	if (node->op == OP_SAMPLE)
		RUNTIME(generator, "stat_add", place.value.term, shape_of(generator, target),
			operand.term);
	else if (global && global->is_per_cpu && is_addition(node, is_value_used))
		atomic(writer, BPF_ADD, place.value.term->left,
		       apply_operator(generator, operator_of(node), number(generator, 0),
				      operand.term),
		       NULL);
	else
		return update(generator, node, place, operand, is_value_used);
	return operand;
}

void generate_delete(struct generator *generator, const struct node *target)
{
	if (target->kind == NODE_ELEMENT)
		look_up(generator, target, "delete");
	else if (target->variable->key_count)
		RUNTIME(generator, "map_clear", address_of_global(generator, target));
	else if (target->variable->type == TYPE_STATS)
		RUNTIME(generator, "stat_clear", address_of_global(generator, target),
			shape_of(generator, target));
	else
		assign_variable(generator, target, (struct value){ .term = number(generator, 0) });
}

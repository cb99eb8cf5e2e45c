// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Reading, assigning and deleting. A local string is a pointer, to a constant or to its own buffer,
 * so most assignments copy nothing. Every other string is a buffer.
 */
#include "backend/module/emit/writer.h"

struct local *local_of(struct writer *writer, const struct variable *variable)
{
	if (variable->storage == STORAGE_LOCAL)
		return &writer->locals[variable->index];
	return variable->storage == STORAGE_PARAMETER ? &writer->parameters[variable->index] : NULL;
}

void collect(struct writer *writer, const struct global *global)
{
	const char *name = name_of(writer->emitter, global);

	if (!global->is_per_cpu)
		return;
	if (global->variable->key_count) {
		line(writer, "if (%s.has_partials) tap_map_collect(&%s);", name, name);
		return;
	}

	const char *call =
		global->variable->type == TYPE_STATS
			? TEXT(writer, "tap_collect_stat(&%s.stat, %s, CPU_OFFSET(%s))", name,
			       stat_shape(writer->emitter, global), name)
			: TEXT(writer, "tap_collect_long(&%s, CPU_OFFSET(%s))", name, name);

	if (global->lock)
		line(writer, "if (pending_%s) pending_%s = false, %s;", name, name, call);
	else
		line(writer, "%s;", call);
}

struct value read_variable(struct writer *writer, const struct node *name)
{
	const struct variable *variable = name->variable;
	const struct global *global = global_of(writer->emitter->analysis, name);
	struct value value = { .type = variable->type, .lifetime = LIFETIME_LOCAL };

	if (global) {
		collect(writer, global);
		value.text = name_of(writer->emitter, global);
		value.lifetime = LIFETIME_GLOBAL;
	} else if (variable->storage == STORAGE_ENTRY) {
		value.text = saved_variable(writer, variable->index);
	} else {
		value.text = local_of(writer, variable)->name;
	}
	return value;
}

/* Where an assignment stores. */
struct place {
	struct value value;
	const struct local *local; /* or NULL */
};

static struct place variable_place(struct writer *writer, const struct node *name)
{
	return (struct place){ read_variable(writer, name), local_of(writer, name->variable) };
}

static void store(struct writer *writer, struct place place, struct value value)
{
	if (place.value.type != TYPE_STRING) {
		line(writer, "%s = %s;", place.value.text, value.text);
	} else if (place.local) {
		line(writer, "%s = %s;", place.value.text,
		     own_string(writer, value, place.local->buffer));
	} else {
		need_data(writer->emitter, "string");
		line(writer, "tap_string_copy(c, %s, %s);", place.value.text, value.text);
	}
}

void store_variable(struct writer *writer, const struct node *name, struct value value)
{
	store(writer, variable_place(writer, name), value);
}

static void append(struct writer *writer, struct place place, struct value value)
{
	const char *target = place.value.text;

	need_data(writer->emitter, "string");
	if (place.local)
		line(writer, "%s = tap_string_join(c, %s, %s, %s);", target, place.local->buffer,
		     target, value.text);
	else
		line(writer, "tap_string_append(c, %s, %s);", target, value.text);
}

static const char *create_element(struct writer *writer, const struct node *target,
				  const struct value *key_values)
{
	const struct global *array = global_of(writer->emitter->analysis, target);
	struct keys keys = pass_keys(writer, key_values, target->count - 1);

	collect(writer, array);
	line(writer, "element = tap_map_slot%s(c, &%s, %s);", keys.variant,
	     name_of(writer->emitter, array), keys.argument);
	line(writer, "TAP_CHECK_RESULT(element, %s);", error_exit(writer, target->location));
	return "element";
}

static struct place target_place(struct writer *writer, const struct node *target,
				 const struct value *keys)
{
	if (target->kind == NODE_NAME)
		return variable_place(writer, target);

	enum value_type type = target->kids[0]->variable->type;
	const char *element = create_element(writer, target, keys);

	return (struct place){ .value = {
				       .text = TEXT(writer,
						    type == TYPE_STRING ? "(char *)%s"
									: "(*(int64_t *)%s)",
						    element),
				       .type = type,
				       .lifetime = LIFETIME_GLOBAL,
			       } };
}

static void add_per_cpu(struct writer *writer, const struct node *target, const struct value *keys,
			const char *amount)
{
	const struct global *global = global_of(writer->emitter->analysis, target);

	if (target->kind == NODE_ELEMENT) {
		struct keys passed = pass_keys(writer, keys, target->count - 1);

		line(writer, "TAP_CHECK_RESULT(tap_map_add%s(c, &%s, %s, %s), %s);", passed.variant,
		     name_of(writer->emitter, global), passed.argument, amount,
		     error_exit(writer, target->location));
		return;
	}
	if (global->variable->type == TYPE_STATS)
		line(writer, "tap_stat_add(&CPU->%s.stat, %s, %s);",
		     name_of(writer->emitter, global), stat_shape(writer->emitter, global), amount);
	else
		line(writer, "CPU->%s += %s;", name_of(writer->emitter, global), amount);
	if (global->lock)
		line(writer, "tap_note_pending(&pending_%s);", name_of(writer->emitter, global));
}

static void add_sample(struct writer *writer, const struct node *target, const struct value *keys,
		       const char *sample)
{
	const struct global *global = global_of(writer->emitter->analysis, target);
	const char *stat = target->kind == NODE_ELEMENT
				   ? create_element(writer, target, keys)
				   : TEXT(writer, "&%s.stat", name_of(writer->emitter, global));

	line(writer, "tap_stat_add(%s, %s, %s);", stat, stat_shape(writer->emitter, global),
	     sample);
}

/* The operator that an assignment or increment applies, if any. */
static enum op operator_of(const struct node *node)
{
	if (node->kind == NODE_ASSIGN)
		return node->op;
	return node->op == OP_PRE_INCREMENT || node->op == OP_POST_INCREMENT ? OP_ADD : OP_SUBTRACT;
}

/* The target's keys, then the right side. */
static struct value *write_assignment_operands(struct writer *writer, const struct node *node,
					       size_t key_count)
{
	const struct node *target = node->kids[0];
	struct node one = { .kind = NODE_NUMBER, .type = TYPE_LONG, .number = 1 };
	struct node *nodes[MAX_KEYS + 1];

	for (size_t i = 0; i < key_count; i++)
		nodes[i] = target->kids[i + 1];
	nodes[key_count] = node->kind == NODE_ASSIGN ? node->kids[1] : &one;

	struct value *values = write_operands(writer, nodes, key_count + 1);

	/* To make room, a wrapping array reuses an element that one of these may lie in. */
	for (size_t i = 0; key_count && target->kids[0]->variable->wraps && i <= key_count; i++)
		if (values[i].lifetime == LIFETIME_GLOBAL)
			values[i] = pin(writer, values[i]);
	return values;
}

/*
 * A string that is assigned just once has an idle buffer until then, and can be made right there.
 */
static bool assign_in_place(struct writer *writer, const struct node *node)
{
	const struct node *target = node->kids[0];
	const struct local *local =
		target->kind == NODE_NAME ? local_of(writer, target->variable) : NULL;

	if (!local || !local->buffer || local->assignments != 1 || node->op != OP_NONE)
		return false;
	store_variable(writer, target, write_value(writer, node->kids[1], local->buffer));
	return true;
}

static struct value update(struct writer *writer, const struct node *node, struct place place,
			   struct value operand, bool is_value_used)
{
	enum op op = operator_of(node);
	struct value result = place.value;

	if (is_value_used && (node->op == OP_POST_INCREMENT || node->op == OP_POST_DECREMENT))
		result = pin(writer, result);
	if (op == OP_NONE)
		store(writer, place, operand);
	else if (op == OP_CONCATENATE)
		append(writer, place, operand);
	else
		line(writer, "%s = %s;", place.value.text,
		     arithmetic(writer, op, place.value.text, operand.text));
	/* `element` lasts only until the next one is looked up. */
	return is_value_used && node->kids[0]->kind == NODE_ELEMENT ? pin(writer, result) : result;
}

struct value write_assignment(struct writer *writer, const struct node *node, bool is_value_used)
{
	const struct node *target = node->kids[0];
	const struct global *global = global_of(writer->emitter->analysis, target);
	size_t key_count = target->kind == NODE_ELEMENT ? target->count - 1 : 0;

	if (assign_in_place(writer, node))
		return read_variable(writer, target);

	struct value *values = write_assignment_operands(writer, node, key_count);
	struct value operand = values[key_count];

	if (global && global->is_per_cpu && is_addition(node, is_value_used)) {
		add_per_cpu(writer, target, values,
			    operator_of(node) == OP_SUBTRACT ? TEXT(writer, "-%s", operand.text)
							     : operand.text);
		return operand;
	}
	if (node->op == OP_SAMPLE) {
		add_sample(writer, target, values, operand.text);
		return operand;
	}
	if (node->kind == NODE_ASSIGN)
		check_divisor(writer, node, operand);
	return update(writer, node, target_place(writer, target, values), operand, is_value_used);
}

void write_delete(struct writer *writer, const struct node *target)
{
	if (target->kind == NODE_ELEMENT) {
		delete_element(writer, target);
		return;
	}

	const struct variable *variable = target->variable;
	struct place place = variable_place(writer, target);

	if (variable->key_count)
		line(writer, "tap_map_clear(&%s);", place.value.text);
	else if (variable->type == TYPE_STATS)
		line(writer, "tap_stat_clear(&%s.stat, %s);", place.value.text,
		     stat_shape(writer->emitter, global_of(writer->emitter->analysis, target)));
	else
		store(writer, place,
		      (struct value){ .text = variable->type == TYPE_STRING ? "\"\"" : "0" });
}

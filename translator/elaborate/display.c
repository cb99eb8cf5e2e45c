// SPDX-License-Identifier: GPL-2.0-or-later
/* Prints at exit the user's globals that are written but never read. */
#include "ast/format.h"
#include "elaborate/designate.h"

void choose_displayed_globals(struct elaboration *work)
{
	VEC_EACH(global, &work->globals) {
		struct variable_facts *facts = (*global)->facts;

		facts->is_displayed = facts->writes && !facts->uses &&
				      !(*global)->script->source->is_library &&
				      !work->request->hide_unread_globals;
	}
}

static struct node *print_node(struct node_maker maker, const char *format, const node_vec *values)
{
	struct node *print = node_new(maker, NODE_PRINT, values->count, values->items);

	print->op = OP_PRINTF;
	print->text = format;
	return print;
}

static struct node *extractor(struct node_maker maker, enum op op, const struct node *aggregate)
{
	struct node *node = NODE_MAKE(maker, NODE_EXTRACT, node_clone(maker.arena, aggregate));

	node->op = op;
	node->number = -1;
	return node;
}

static const char *directive_for(enum value_type type)
{
	return type == TYPE_STRING ? "\"%s\"" : "%d";
}

/* Prints `value` after the name and keys that are already in `format` and `values`. */
static struct node *print_value(struct elaboration *work, struct variable *global,
				struct node *value, struct buffer *format, node_vec *values)
{
	static const enum op shown[] = { OP_COUNT, OP_MIN, OP_MAX, OP_SUM, OP_AVG };
	struct node_maker maker = maker_at(work, value);
	enum value_type type = slot_type(&global->facts->slot);

	if (type != TYPE_STATS) {
		const struct ctype *carried =
			type == TYPE_LONG ? variable_carried_type(work, global) : NULL;

		buffer_printf(format, "=%s\n",
			      carried && carried->kind == CTYPE_POINTER ? "%#x"
									: directive_for(type));
		VEC_PUSH(work->arena, values, value);
		return print_node(maker, buffer_text(format), values);
	}
	struct node *empty = print_node(
		maker, arena_printf(work->arena, "%s @count=0x0\n", buffer_text(format)), values);

	for (size_t i = 0; i < ARRAY_LENGTH(shown); i++) {
		buffer_printf(format, " %s=%%d", op_spelling(shown[i]));
		VEC_PUSH(work->arena, values, extractor(maker, shown[i], value));
	}
	buffer_add_char(format, '\n');
	struct node *full = print_node(maker, buffer_text(format), values);

	return global->key_count
		       ? full
		       : NODE_MAKE(maker, NODE_IF, extractor(maker, OP_COUNT, value), full, empty);
}

static struct node *display_global(struct elaboration *work, struct variable *global)
{
	struct node_maker maker = { work->arena, global->location };
	struct buffer format = { .arena = work->arena };
	node_vec values = { 0 };

	format_add_literal(&format, global->name);
	if (!global->key_count)
		return print_value(work, global, variable_reference(maker, global), &format,
				   &values);
	struct node *element = node_new(maker, NODE_ELEMENT, global->key_count + 1, NULL);
	struct node *loop = node_new(maker, NODE_FOREACH, FOREACH_PARTS, NULL);

	element->kids[0] = variable_reference(maker, global);
	loop->kids[FOREACH_BASE] = variable_reference(maker, global);
	loop->kids[FOREACH_KEYS] = node_new(maker, NODE_LIST, global->key_count, NULL);
	loop->sort.direction = -1;
	for (unsigned i = 0; i < global->key_count; i++) {
		struct variable *key = variable_new(work, "key", global->location, STORAGE_LOCAL);

		key->facts->slot.type = slot_type(&global->facts->key_slots[i]);
		buffer_printf(&format, "%c%s", i ? ',' : '[', directive_for(key->facts->slot.type));
		loop->kids[FOREACH_KEYS]->kids[i] = variable_reference(maker, key);
		element->kids[i + 1] = variable_reference(maker, key);
		VEC_PUSH(work->arena, &values, variable_reference(maker, key));
	}
	buffer_add_char(&format, ']');
	loop->kids[FOREACH_BODY] = print_value(work, global, element, &format, &values);
	return loop;
}

/* A probe for each, so that each has a whole budget of actions. */
void add_display_probe(struct elaboration *work)
{
	VEC_EACH(script, &work->request->scripts) {
		VEC_EACH(global, &(*script)->globals) {
			const struct variable_facts *facts = (*global)->facts;

			if (facts->is_displayed && facts->round == work->round && facts->shaped_at)
				match_end_probe(work, display_global(work, *global));
		}
	}
	build_handlers(work);
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* Strings that describe C objects: `$x$`, `$x$$`, `$$vars` and its kin, and @enumname. */
#include "ast/format.h"
#include "elaborate/designate.h"

/*
 * More than these cannot fit a string of the usual size, and only slow the compiler. Parts are
 * members, elements and variables, with or without a value.
 */
enum {
	MAX_VALUES = 128,
	MAX_PARTS = 4096,
	MAX_NESTING = 200,
	VALUES_PER_FORMAT = 16,
	ELEMENTS_SHOWN = 5
};

/* A string under construction, as a run of sprintf() calls. */
struct description {
	struct elaboration *work;
	struct access access;
	struct buffer format;
	node_vec values;
	struct node *so_far;
	unsigned value_count, part_count, nesting;
};

static void describe(struct description *out, struct object object, bool is_deep, bool is_top);

static struct node *finish(struct description *out)
{
	struct node *piece =
		node_new(out->access.maker, NODE_PRINT, out->values.count, out->values.items);

	piece->op = OP_PRINTF;
	piece->number = PRINT_TO_STRING;
	piece->text = buffer_text(&out->format);
	out->format = (struct buffer){ .arena = out->access.maker.arena };
	out->values = (node_vec){ 0 };
	out->so_far = out->so_far
			      ? node_binary(out->access.maker, OP_CONCATENATE, out->so_far, piece)
			      : piece;
	return out->so_far;
}

static void add_value(struct description *out, const char *directive, struct node *value)
{
	if (!value) {
		buffer_add_char(&out->format, '?');
		return;
	}
	if (out->values.count == VALUES_PER_FORMAT)
		finish(out);
	buffer_add_text(&out->format, directive);
	VEC_PUSH(out->access.maker.arena, &out->values, node_clone(out->access.maker.arena, value));
	out->value_count++;
}

static bool is_char_pointer(const struct ctype *type)
{
	return (type->kind == CTYPE_POINTER || type->kind == CTYPE_ARRAY) &&
	       ctype_target(type)->is_char;
}

static struct node *call_of(struct node_maker maker, const char *name, size_t count,
			    struct node *const *arguments)
{
	struct node *call = node_new(maker, NODE_CALL, count, arguments);

	call->text = name;
	return arguments[0] ? call : NULL;
}

/* An array that is full has no NUL. One of no stated length runs up to its NUL. */
static void describe_string(struct description *out, const struct object *object)
{
	const struct ctype *type = object->place.type;
	struct node_maker maker = out->access.maker;

	add_value(
		out, "%s",
		call_of(maker, "__quote_text",
			NODE_KIDS(object_read(&out->access, object),
				  node_number(maker, type->is_user),
				  node_number(maker, type->length ? (int64_t)type->length : -1))));
}

static void describe_float(struct description *out, struct node *value)
{
	enum {
		DIGITS = 6
	};

	add_value(out, "%s",
		  call_of(out->access.maker, "fp_to_string",
			  NODE_KIDS(value, node_number(out->access.maker, DIGITS))));
}

/* A call that gives the enumerator's name, or the number if there is none. */
static struct node *call_enumerator_name(struct elaboration *work, struct node_maker maker,
					 const struct ctype *type, struct node *value)
{
	const char *key = arena_printf(work->arena, "%p", (const void *)ctype_enumerators(type));
	struct node *call = map_get(&work->enumerator_names, key);
	node_vec tests = { 0 };

	if (!call) {
		struct description number = { .access.maker = maker, .format.arena = maker.arena };

		VEC_EACH(enumerator, ctype_enumerators(type)) {
			struct node *equal = node_binary(maker, OP_EQUAL, node_name(maker, "value"),
							 node_number(maker, enumerator->value));

			VEC_PUSH(maker.arena, &tests,
				 NODE_MAKE(maker, NODE_IF, equal,
					   NODE_MAKE(maker, NODE_RETURN,
						     node_string(maker, enumerator->name)),
					   NULL));
		}
		add_value(&number, "%d", node_name(maker, "value"));
		VEC_PUSH(maker.arena, &tests, NODE_MAKE(maker, NODE_RETURN, finish(&number)));
		call = call_new_function(work, "enumerator_name", "value",
					 node_new(maker, NODE_BLOCK, tests.count, tests.items),
					 NULL);
		map_put(work->arena, &work->enumerator_names, key, call);
	}
	call = node_clone(work->arena, call);
	call->location = maker.location;
	call->kids[0] = value;
	return value ? call : NULL;
}

static bool has_room_for_part(struct description *out)
{
	return out->nesting <= MAX_NESTING && ++out->part_count <= MAX_PARTS;
}

static void describe_record(struct description *out, const struct object *object, bool is_deep)
{
	const ctype_member_vec *members = ctype_members(object->place.type);

	buffer_add_char(&out->format, '{');
	for (size_t i = 0; i < members->count; i++) {
		const struct ctype_member *member = &members->items[i];
		struct object part = *object;

		if (i)
			buffer_add_text(&out->format, ", ");
		if (out->value_count >= MAX_VALUES || !has_room_for_part(out)) {
			buffer_add_text(&out->format, "...");
			break;
		}
		if (member->name)
			buffer_add_char(&out->format, '.');
		format_add_literal(&out->format, member->name			     ? member->name
						 : member->type->kind == CTYPE_UNION ? "<union>"
										     : "<class>");
		buffer_add_char(&out->format, '=');
		if (object_part(&out->access, &part, member))
			describe(out, part, is_deep, false);
		else
			buffer_add_char(&out->format, '?');
	}
	buffer_add_char(&out->format, '}');
}

static void describe_array(struct description *out, const struct object *object, bool is_deep,
			   bool is_top)
{
	uint64_t length = object->place.type->length;
	uint64_t shown = is_top || is_deep ? 1 : 0;

	if (is_deep && length)
		shown = length < ELEMENTS_SHOWN ? length : ELEMENTS_SHOWN;
	buffer_add_char(&out->format, '[');
	for (uint64_t i = 0; i < shown; i++) {
		struct object element = *object;

		if (!has_room_for_part(out)) {
			shown = i;
			break;
		}
		if (i)
			buffer_add_text(&out->format, ", ");
		if (object_element(&out->access, &element,
				   node_number(out->access.maker, (int64_t)i)))
			describe(out, element, is_deep, false);
		else
			buffer_add_char(&out->format, '?');
	}
	if (shown != length || !length)
		buffer_add_text(&out->format, shown ? ", ..." : "...");
	buffer_add_char(&out->format, ']');
}

static void describe(struct description *out, struct object object, bool is_deep, bool is_top)
{
	const struct ctype *type = object.place.type;

	out->nesting++;
	if (type && is_char_pointer(type))
		describe_string(out, &object);
	else if (type && ctype_is_record(type) && (is_top || is_deep) && ctype_members(type))
		describe_record(out, &object, is_deep);
	else if (type && ctype_is_record(type))
		buffer_add_text(&out->format, "{...}");
	else if (type && type->kind == CTYPE_ARRAY)
		describe_array(out, &object, is_deep, is_top);
	else if (type && type->kind == CTYPE_FLOAT)
		describe_float(out, object_read(&out->access, &object));
	else if (type && ctype_enumerators(type))
		add_value(out, "%s",
			  call_enumerator_name(out->work, out->access.maker, type,
					       object_read(&out->access, &object)));
	else if (type && (type->kind == CTYPE_POINTER || type->kind == CTYPE_FUNCTION))
		add_value(out, "%p", object_read(&out->access, &object));
	else if (type && type->is_char && !object.bit_size)
		add_value(out, "'%#c'", object_read(&out->access, &object));
	else
		add_value(out, !type || type->is_signed ? "%i" : "%u",
			  object_read(&out->access, &object));
	out->nesting--;
}

static struct description description_for(const struct asker *asker, const struct node *node)
{
	struct description out = { .work = asker->work,
				   .access = access_for(asker, node),
				   .format = { .arena = asker->work->arena } };

	/* A part that cannot be read shows as "?", and is no error. */
	out.access.diag = ARENA_NEW(asker->work->arena, struct diag);
	out.access.diag->arena = asker->work->arena;
	return out;
}

static bool is_worth_following(const struct ctype *type)
{
	if (!type || type->kind != CTYPE_POINTER || is_char_pointer(type))
		return false;
	type = ctype_target(type);
	return type->kind != CTYPE_VOID && type->kind != CTYPE_FUNCTION &&
	       (!ctype_is_record(type) || ctype_members(type));
}

static struct node *describe_object(const struct asker *asker, const struct node *pretty,
				    struct object object)
{
	struct description out = description_for(asker, pretty);
	struct node_maker maker = out.access.maker;
	struct access reporting = access_for(asker, pretty);

	if (is_worth_following(object.place.type) && !object_follow(&reporting, &object))
		return NULL;
	struct node *address = object.place.node;

	if (object.place.kind != PLACE_MEMORY) {
		describe(&out, object, pretty->number > 1, true);
		return finish(&out);
	}
	/* A function evaluates the address once, and turns a bad one into text. */
	object.place.node = node_name(maker, "address");
	describe(&out, object, pretty->number > 1, true);
	struct node *attempt =
		NODE_MAKE(maker, NODE_TRY, NODE_MAKE(maker, NODE_RETURN, finish(&out)), NULL,
			  NODE_MAKE(maker, NODE_RETURN, node_string(maker, "ERROR")));

	return call_new_function(asker->work, "pretty_print", "address",
				 NODE_MAKE(maker, NODE_BLOCK, attempt), address);
}

static scope_variable_vec visible_variables(struct lookup lookup)
{
	scope_variable_vec variables = { 0 }, named = { 0 };

	if (lookup.match->provider->variables)
		variables = lookup.match->provider->variables(&lookup);
	VEC_EACH(variable, &variables) {
		if (!text_equal(variable->name, "return"))
			VEC_PUSH(lookup.maker.arena, &named, *variable);
	}
	if (named.count || !lookup.match->entry)
		return named;
	lookup.match = lookup.match->entry;
	return visible_variables(lookup);
}

static void describe_variable(const struct asker *asker, struct description *out, const char *name,
			      int64_t depth)
{
	struct node *value = node_new(out->access.maker, NODE_CONTEXT, 0, NULL);
	struct object object;

	value->text = arena_printf(asker->work->arena, "$%s", name);
	value->number = 1; /* nobody wrote it, so nobody is warned about it */
	bool found = designate(&(struct asker){ asker->work, asker->draft, out->access.diag },
			       value, &object);
	const struct ctype *type = object.place.type;

	if (!found && text_equal(name, "return"))
		return;
	if (out->format.length || out->so_far)
		buffer_add_char(&out->format, ' ');
	format_add_literal(&out->format, name);
	buffer_add_char(&out->format, '=');
	if (found && depth) {
		value = NODE_MAKE(out->access.maker, NODE_PRETTY, value);
		value->number = depth;
		add_value(out, "%s", value);
	} else if (found && type && (ctype_is_record(type) || type->kind == CTYPE_ARRAY)) {
		buffer_add_text(&out->format, type->kind == CTYPE_ARRAY ? "[...]" : "{...}");
	} else if (!found || !object_read(&out->access, &object)) {
		buffer_add_char(&out->format, '?');
	} else if (type && type->kind == CTYPE_FLOAT) {
		describe_float(out, value);
	} else {
		/* In hexadecimal, a negative number is as wide as its type. */
		if (type && type->is_signed && type->size < sizeof(int64_t))
			value = node_binary(
				out->access.maker, OP_BIT_AND, value,
				node_number(out->access.maker, (INT64_C(1) << 8 * type->size) - 1));
		add_value(out, "%#x", value);
	}
}

static struct node *describe_variables(const struct asker *asker, const struct node *node,
				       int64_t depth)
{
	struct description out = description_for(asker, node);
	struct lookup lookup = lookup_for(asker, node);
	const struct provider *provider = lookup.match ? lookup.match->provider : NULL;
	const char *name = node->text + 2;
	bool parameters = text_equal(name, "vars") || text_equal(name, "parms");
	bool locals = text_equal(name, "vars") || text_equal(name, "locals");
	struct node *own =
		provider && provider->text_variable ? provider->text_variable(&lookup, name) : NULL;

	if (own)
		return own;
	if (provider && provider->variable && lookup.match->entry && text_equal(name, "return")) {
		describe_variable(asker, &out, "return", depth);
		return finish(&out);
	}
	if (!provider || !provider->variable || !(parameters || locals)) {
		diag_error(asker->diag, node->location,
			   "'%s' is not available in this kind of probe", node->text);
		return NULL;
	}
	scope_variable_vec variables = visible_variables(lookup);

	VEC_EACH(variable, &variables) {
		if (!(variable->is_parameter ? parameters : locals))
			continue;
		if (!has_room_for_part(&out)) {
			buffer_add_text(&out.format, " ...");
			break;
		}
		describe_variable(asker, &out, variable->name, depth);
	}
	return finish(&out);
}

struct node *pretty_print(const struct asker *asker, struct node *node)
{
	struct object object;

	if (node->kind == NODE_CONTEXT)
		return describe_variables(asker, node, 0);
	struct node *operand = node->kids[0];

	if (operand->kind == NODE_CONTEXT && !is_designation(operand))
		return describe_variables(asker, operand, node->number);
	if (!designate(asker, operand, &object))
		return NULL;
	if (!object.place.type && !is_designation(operand)) {
		diag_error(asker->diag, node->location,
			   "this value has no C type to print it by; give it one with @cast");
		return NULL;
	}
	return describe_object(asker, node, object);
}

struct node *enumerator_name(const struct asker *asker, struct node *at)
{
	struct lookup lookup = lookup_for(asker, at);
	const struct ctype *type = carried_type(asker, at->kids[0]);

	if (at_literal(at, 1))
		type = debuginfo_type(lookup.environment->debuginfo, asker->diag, at_literal(at, 1),
				      at_literal(at, 2), lookup.match ? lookup.match->code : NULL);
	if (!type || type->kind != CTYPE_ENUM || !ctype_enumerators(type)) {
		diag_error(
			asker->diag, at->location,
			"@enumname needs a value of an enum type, or the type's name: @enumname(value, \"enum NAME\")");
		return NULL;
	}
	return call_enumerator_name(asker->work, lookup.maker, type, at->kids[0]);
}

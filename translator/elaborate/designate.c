// SPDX-License-Identifier: GPL-2.0-or-later
/* Follows designations to C objects, and C types through assignments and returns, on demand. */
#include "elaborate/designate.h"

enum {
	MAX_POINTER_LEVELS = 100000,
	MAX_NESTED_LOADS = 2, /* for one `->`, which follows a pointer to a pointer as well */
};

static const struct match *match_of(const struct asker *asker)
{
	return asker->draft->context ? asker->draft->context->match : NULL;
}

struct access access_for(const struct asker *asker, const struct node *node)
{
	return (struct access){ maker_at(asker->work, node), asker->diag,
				asker->work->environment->target->arch->is_big_endian };
}

struct lookup lookup_for(const struct asker *asker, const struct node *node)
{
	return (struct lookup){ asker->work->environment, match_of(asker),
				maker_at(asker->work, node), asker->diag };
}

const char *at_literal(const struct node *at, unsigned index)
{
	return index < at->count && at->kids[index]->kind == NODE_STRING && *at->kids[index]->text
		       ? at->kids[index]->text
		       : NULL;
}

bool is_designation(const struct node *node)
{
	if (node->kind == NODE_CONTEXT)
		return !text_starts_with(node->text, "$$");
	return node->kind == NODE_MEMBER ||
	       (node->kind == NODE_ELEMENT && !node_is_array_element(node)) ||
	       node_is_at(node, OP_AT_VAR) || node_is_at(node, OP_AT_CAST);
}

struct node *designation_root(struct node *node)
{
	while (node->kind == NODE_MEMBER || node->kind == NODE_ADDRESS ||
	       node->kind == NODE_PRETTY ||
	       (node->kind == NODE_ELEMENT && !node_is_array_element(node)))
		node = node->kids[0];
	return node;
}

static bool ask_match(const struct lookup *lookup, const char *name, struct place *place)
{
	const struct match *match = lookup->match;

	if (!match || !match->provider->variable)
		return diag_error(lookup->diag, lookup->maker.location,
				  "'$%s' is not available: %s has no context variables", name,
				  match ? match->site.point : "this place");
	return match->provider->variable(lookup, name, place);
}

bool is_entry_value(const struct asker *asker, const struct node *node)
{
	struct diag ignored = { .arena = asker->work->arena };
	struct lookup lookup = lookup_for(asker, node);
	struct place place = { 0 };

	lookup.diag = &ignored;
	return node->kind == NODE_CONTEXT && is_designation(node) && lookup.match &&
	       lookup.match->entry && !text_equal(node->text, "$return") &&
	       !ask_match(&lookup, node->text + 1, &place);
}

static bool designate_variable(const struct asker *asker, const struct node *node,
			       struct place *place)
{
	struct lookup lookup = lookup_for(asker, node);

	if (is_entry_value(asker, node))
		lookup.match = lookup.match->entry;
	return ask_match(&lookup, node->text + 1, place);
}

static bool designate_at_var(const struct asker *asker, const struct node *node,
			     struct place *place)
{
	const char *name = node->kids[0]->text, *where = at_literal(node, 1);
	struct diag as_local = { .arena = asker->work->arena }, as_global = as_local;
	struct lookup lookup = lookup_for(asker, node);

	lookup.diag = &as_local;
	if (!where && !strchr(name, '@') && lookup.match && lookup.match->code &&
	    ask_match(&lookup, name, place))
		return true;
	lookup.diag = &as_global;
	for (size_t i = 0; i < provider_count && !as_global.error_count; i++) {
		if (providers[i]->global && providers[i]->global(&lookup, name, where, place))
			return true;
	}
	if (!as_local.error_count && !as_global.error_count)
		return diag_error(
			asker->diag, node->location,
			"no variable '%s' was found; name its module or program, as in @var(\"%s\", \"kernel\")",
			name, name);
	diag_replay(asker->diag, as_local.error_count ? &as_local : &as_global, node->location);
	return false;
}

static bool designate_cast(const struct asker *asker, const struct node *node, struct place *place)
{
	struct diag said = { .arena = asker->work->arena };
	const struct match *match = match_of(asker);

	place->kind = PLACE_MEMORY;
	/* The plus has the operand checked as a number, even where no offset is added to it. */
	place->node = node_unary(maker_at(asker->work, node), OP_PLUS, node->kids[0]);
	place->type =
		debuginfo_type(asker->work->environment->debuginfo, &said, node->kids[1]->text,
			       at_literal(node, 2), match ? match->code : NULL);
	diag_replay(asker->diag, &said, node->location);
	return place->type != NULL;
}

static bool designate_element(const struct asker *asker, struct node *node, struct object *object)
{
	struct access access = access_for(asker, node);

	if (node->count != 2 || node->kids[1]->kind == NODE_WILDCARD)
		return diag_error(asker->diag, node->location,
				  "a C array takes one subscript at a time, as in a[i][j]");
	if (!designate(asker, node->kids[0], object))
		return false;
	/* @cast(p, "t")[i] counts in steps of t. */
	if (node_is_at(node->kids[0], OP_AT_CAST) && object->place.type->kind != CTYPE_ARRAY) {
		object->place.kind = PLACE_VALUE;
		object->place.type = ctype_pointer_to(object->place.type);
	}
	return object_element(&access, object, node->kids[1]);
}

/* A call that loads `count` pointers, each through the last, starting at `address`. */
static struct node *load_repeatedly(struct elaboration *work, const struct ctype *pointer,
				    unsigned count, struct node *address)
{
	/* With no place, it counts as a tapset's function would. */
	struct node_maker maker = { work->arena, NULL };
	const char *key = arena_printf(work->arena, "%p %u", (const void *)pointer, count);
	struct node *call = map_get(&work->repeated_loads, key);

	if (!call) {
		struct node *body = node_new(maker, NODE_BLOCK, count + 1, NULL);

		for (unsigned i = 0; i < count; i++) {
			struct node *load = NODE_MAKE(maker, NODE_AT,
						      node_number(maker, (int64_t)pointer->size),
						      node_name(maker, "address"));

			load->op = pointer->is_user ? OP_AT_UDEREF : OP_AT_KDEREF;
			body->kids[i] = node_assign(maker, node_name(maker, "address"), load);
		}
		body->kids[count] = NODE_MAKE(maker, NODE_RETURN, node_name(maker, "address"));
		call = call_new_function(work, "follow_pointers", "address", body, NULL);
		map_put(work->arena, &work->repeated_loads, key, call);
	}
	call = node_clone(work->arena, call);
	call->location = address->location;
	call->kids[0] = address;
	return call;
}

/* Later passes recurse over the tree, so a type's depth must not multiply the script's. */
static bool designate_member(const struct asker *asker, struct node *node, struct object *object)
{
	struct access access = access_for(asker, node);
	const struct ctype *innermost_pointer = NULL;
	unsigned loads = 0;

	if (!designate(asker, node->kids[0], object))
		return false;
	const struct ctype *outermost = object->place.type, *type = outermost;

	for (unsigned level = 0; type && ctype_target(type); level++, type = ctype_target(type)) {
		if (level == MAX_POINTER_LEVELS)
			return diag_error(
				asker->diag, node->location,
				"this pointer's type leads back to itself, or through more than %d others; name the struct with @cast",
				MAX_POINTER_LEVELS);
		if (level && type->kind == CTYPE_POINTER) {
			innermost_pointer = type;
			loads++;
		}
	}
	if (loads > MAX_NESTED_LOADS && ctype_is_record(type)) {
		if (!object_follow(&access, object))
			return false;
		object->place.type = type;
		object->place.node =
			load_repeatedly(asker->work, innermost_pointer, loads, object->place.node);
	}
	return object_member(&access, object, node->text);
}

bool designate(const struct asker *asker, struct node *node, struct object *object)
{
	bool found;

	*object = (struct object){ 0 };
	if (!is_designation(node)) {
		object->place = (struct place){ .kind = PLACE_VALUE,
						.type = carried_type(asker, node),
						.node = node };
		return true;
	}
	if (node->kind == NODE_MEMBER)
		return designate_member(asker, node, object);
	if (node->kind == NODE_ELEMENT)
		return designate_element(asker, node, object);
	if (node_is_at(node, OP_AT_CAST))
		return designate_cast(asker, node, &object->place);
	if (node->kind == NODE_CONTEXT)
		found = designate_variable(asker, node, &object->place);
	else
		found = designate_at_var(asker, node, &object->place);
	object->place.node = node_clone(asker->work->arena, object->place.node);
	return found;
}

static const char *first_member_name(const struct ctype *type)
{
	const ctype_member_vec *members = ctype_is_record(type) ? ctype_members(type) : NULL;

	return members && members->count && members->items[0].name ? members->items[0].name : "";
}

/* By shape, since one type has many spellings and a copy in every compilation unit. */
static bool point_at_same(const struct ctype *left, const struct ctype *right)
{
	left = ctype_target(left);
	right = ctype_target(right);
	return left->kind == right->kind && left->size == right->size &&
	       text_equal(first_member_name(left), first_member_name(right));
}

/* False if they conflict. A plain number, such as 0, goes with any pointer. */
static bool join_types(const struct ctype **joined, const struct ctype *other)
{
	if (!other)
		return true;
	if (!*joined || ((*joined)->kind != CTYPE_POINTER && other->kind == CTYPE_POINTER))
		*joined = other;
	else if (other->kind == CTYPE_POINTER && !point_at_same(*joined, other))
		*joined = NULL;
	return *joined != NULL;
}

/* The variable or result that `node` reads, if that is where its type comes from. */
static struct carried_type *carrier_of(const struct node *node)
{
	if (variable_of(node))
		return &variable_of(node)->facts->carried;
	if (node->kind == NODE_CALL && node->function)
		return &node->function->facts->draft->result;
	return NULL;
}

/* A variable or result whose sources are being joined. */
struct settling {
	struct carried_type *carried;
	bool has_begun;
	size_t next_source;
	bool is_source_ready;
};

typedef VEC(struct settling) settling_vec;

/* Pushes what carried_type() will ask about for `node`, so that the first is on top. */
static void push_carriers(struct arena *arena, const struct node *node, settling_vec *stack)
{
	if (node->resolution)
		return;
	while (is_designation(node) && (node->kind == NODE_MEMBER || node->kind == NODE_ELEMENT))
		node = node->kids[0];
	if (node->resolution)
		return;
	if (carrier_of(node)) {
		VEC_PUSH(arena, stack, (struct settling){ .carried = carrier_of(node) });
	} else if (node->kind == NODE_ADDRESS && is_designation(node->kids[0])) {
		push_carriers(arena, node->kids[0], stack);
	} else if (node->kind == NODE_ASSIGN && node->op == OP_NONE) {
		push_carriers(arena, node->kids[1], stack);
	} else if (node->kind == NODE_TERNARY) {
		push_carriers(arena, node->kids[2], stack);
		push_carriers(arena, node->kids[1], stack);
	}
}

/*
 * A type may pass through any number of variables and functions. Those that a source reads are
 * settled before it is looked at, from a stack, so that carried_type() finds their answers ready.
 */
static const struct ctype *settle(struct elaboration *work, struct carried_type *wanted)
{
	settling_vec stack = { 0 };

	if (!wanted->is_settled)
		VEC_PUSH(work->arena, &stack, (struct settling){ .carried = wanted });
	while (stack.count) {
		struct settling *top = &stack.items[stack.count - 1];
		struct carried_type *carried = top->carried;

		if (carried->is_settled && !top->has_begun) {
			stack.count--;
			continue;
		}
		/* Set first: in `t = t->parent`, the second t has the earlier sources' type. */
		carried->is_settled = top->has_begun = true;
		if (top->next_source == carried->sources.count) {
			stack.count--;
			continue;
		}
		struct flow source = carried->sources.items[top->next_source];
		struct asker asker = { work, source.draft, work->diag };

		top->is_source_ready = !top->is_source_ready;
		if (top->is_source_ready)
			push_carriers(work->arena, source.value, &stack);
		else if (join_types(&carried->type, carried_type(&asker, source.value)))
			top->next_source++;
		else
			stack.count--;
	}
	return wanted->type;
}

const struct ctype *variable_carried_type(struct elaboration *work, struct variable *variable)
{
	return settle(work, &variable->facts->carried);
}

static const struct ctype *designated_type(const struct asker *asker, struct node *node,
					   bool of_address)
{
	struct diag ignored = { .arena = asker->work->arena };
	struct object object;

	if (!designate(&(struct asker){ asker->work, asker->draft, &ignored }, node, &object))
		return NULL;
	if (of_address)
		object_leave_this_cpu(&object);
	if (!object.place.type)
		return NULL;
	return of_address ? ctype_pointer_to(object.place.type) : object_value_type(&object);
}

const struct ctype *carried_type(const struct asker *asker, struct node *node)
{
	const struct resolution *resolution = node->resolution;
	const struct ctype *type = NULL;

	if (resolution && resolution->cast.value)
		return designated_type(
			&(struct asker){ asker->work, resolution->cast.draft, asker->diag },
			resolution->cast.value, true);
	if (resolution)
		return resolution->type;
	if (is_designation(node))
		return designated_type(asker, node, false);
	if (carrier_of(node))
		return settle(asker->work, carrier_of(node));
	switch (node->kind) {
	case NODE_ADDRESS:
		return is_designation(node->kids[0]) ? designated_type(asker, node->kids[0], true)
						     : NULL;
	case NODE_ASSIGN:
		return node->op == OP_NONE ? carried_type(asker, node->kids[1]) : NULL;
	case NODE_TERNARY:
		type = carried_type(asker, node->kids[1]);
		join_types(&type, carried_type(asker, node->kids[2]));
		return type;
	default:
		return NULL;
	}
}

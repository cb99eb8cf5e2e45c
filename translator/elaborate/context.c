// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Replaces `$variables`, members and the @operators with arithmetic over the runtime's built-ins.
 */
#include "elaborate/designate.h"

bool depends_on_context(const struct node *node)
{
	const struct node *target = written_by(node);

	return is_designation(node) || (target && is_designation(target)) ||
	       node->kind == NODE_CONTEXT || node->kind == NODE_ADDRESS ||
	       node->kind == NODE_PRETTY || node->kind == NODE_AT;
}

static bool require_guru(const struct asker *asker, const struct node *node, const char *what)
{
	return asker->work->environment->guru || is_library_place(node->location) ||
	       diag_error(asker->diag, node->location, "%s needs guru mode; add -g", what);
}

static struct node *carrying(const struct asker *asker, struct node *value,
			     struct resolution resolution)
{
	if (!value)
		return NULL;
	value = arena_copy(asker->work->arena, value, sizeof(*value));
	value->resolution = arena_copy(asker->work->arena, &resolution, sizeof(resolution));
	return value;
}

/* Such a text may grow longer than a string, so it cannot be read, and its store can append. */
static bool is_text_sink(const struct place *place)
{
	return place->store && place->store->builtin->result == TYPE_STRING;
}

static struct node *read_designation(const struct asker *asker, struct node *node)
{
	struct access access = access_for(asker, node);
	struct object object;

	if (!designate(asker, node, &object))
		return NULL;
	if (is_text_sink(&object.place)) {
		diag_error(
			asker->diag, node->location,
			"'%s' can only be assigned or appended to here; build the text in a local",
			node->text);
		return NULL;
	}
	return carrying(asker, object_read(&access, &object),
			(struct resolution){ .type = object_value_type(&object) });
}

static struct node *take_address(const struct asker *asker, struct node *node)
{
	struct access access = access_for(asker, node);
	struct node *operand = node->kids[0];
	struct object object;

	/* This is how tapsets type their results; most callers never need the type itself. */
	if (node_is_at(operand, OP_AT_CAST) && is_library_place(node->location))
		return carrying(asker, node_unary(access.maker, OP_PLUS, operand->kids[0]),
				(struct resolution){ .cast = { operand, asker->draft } });
	if (!is_designation(operand)) {
		diag_error(
			asker->diag, node->location,
			"'&' applies only to a $variable, @var, @cast or a member; a script's own variables have no address");
		return NULL;
	}
	if (!designate(asker, operand, &object))
		return NULL;
	object_leave_this_cpu(&object);
	return carrying(asker, object_address(&access, &object),
			(struct resolution){ .type = object.place.type
							     ? ctype_pointer_to(object.place.type)
							     : NULL });
}

static struct node *write_designation(const struct asker *asker, struct node *node)
{
	struct access access = access_for(asker, node);
	struct node *target = node->kids[0], *one = node_number(access.maker, 1);
	struct node *value = node->kind == NODE_ASSIGN ? node->kids[1] : one;
	bool rises = node->op == OP_PRE_INCREMENT || node->op == OP_POST_INCREMENT;
	enum op op = node->kind == NODE_ASSIGN ? node->op : rises ? OP_ADD : OP_SUBTRACT;
	struct object object;

	if (is_entry_value(asker, designation_root(target)) && designation_root(target) == target) {
		diag_error(
			asker->diag, target->location,
			"'%s' cannot be written in a return probe: the function has finished with it",
			target->text);
		return NULL;
	}
	if (!designate(asker, target, &object))
		return NULL;
	const struct place *place = &object.place;
	bool is_providers_own = !place->type && place->kind == PLACE_VALUE && place->store &&
				!(place->store->builtin->traits & BUILTIN_GURU);

	if (!is_providers_own && !require_guru(asker, node, "writing to the probed program"))
		return NULL;
	bool appends = op == OP_CONCATENATE && is_text_sink(place);

	if (op != OP_NONE && !appends)
		value = node_binary(access.maker, op, node_clone(access.maker.arena, target),
				    value);
	struct node *written = object_write(&access, &object, value);

	if (written && appends)
		written->kids[0] = one;

	if (written && (node->op == OP_POST_INCREMENT || node->op == OP_POST_DECREMENT))
		return node_binary(access.maker, rises ? OP_SUBTRACT : OP_ADD, written,
				   node_number(access.maker, 1));
	return written;
}

static struct node *dereference(const struct asker *asker, struct node *at)
{
	int64_t size = at->kids[0]->number;

	if (at->kids[0]->kind == NODE_NUMBER && (size == 1 || size == 2 || size == 4 || size == 8))
		return place_load(maker_at(asker->work, at), at->op == OP_AT_UDEREF,
				  node_unary(maker_at(asker->work, at), OP_PLUS, at->kids[1]), size,
				  false);
	diag_error(asker->diag, at->location, "the size given to %s must be 1, 2, 4 or 8",
		   op_spelling(at->op));
	return NULL;
}

static struct node *enumerator_value(const struct asker *asker, const struct node *at)
{
	struct lookup lookup = lookup_for(asker, at);
	int64_t value;

	if (!debuginfo_enumerator(lookup.environment->debuginfo, asker->diag, at->kids[0]->text,
				  at_literal(at, 1), lookup.match ? lookup.match->code : NULL,
				  &value))
		return NULL;
	return node_number(lookup.maker, value);
}

static struct node *ask_providers(const struct asker *asker, const struct node *at)
{
	struct lookup lookup = lookup_for(asker, at);

	if (at->op == OP_AT_KREGISTER && !require_guru(asker, at, "@kregister"))
		return NULL;
	for (size_t i = 0; i < provider_count && !asker->diag->error_count; i++) {
		struct node *value =
			providers[i]->at_operator ? providers[i]->at_operator(&lookup, at) : NULL;

		if (value)
			return value;
	}
	if (!asker->diag->error_count)
		diag_error(asker->diag, at->location, "%s is not available in this kind of probe",
			   op_spelling(at->op));
	return NULL;
}

static struct node *at_value(const struct asker *asker, struct node *at)
{
	struct node *code;

	switch (at->op) {
	case OP_AT_CONST:
		code = node_new(maker_at(asker->work, at), NODE_EMBEDDED, 0, NULL);
		code->text = arena_printf(asker->work->arena, "/* pure */ %s", at->kids[0]->text);
		return code;
	case OP_AT_KDEREF:
	case OP_AT_UDEREF:
		return dereference(asker, at);
	case OP_AT_ENUM:
		return enumerator_value(asker, at);
	case OP_AT_ENUMNAME:
		return enumerator_name(asker, at);
	case OP_AT_ENTRY:
		diag_error(asker->diag, at->location,
			   "@entry is for .return probes only, and cannot be nested");
		return NULL;
	default:
		return ask_providers(asker, at);
	}
}

struct node *context_value(const struct asker *asker, struct node *node)
{
	if (is_designation(node))
		return read_designation(asker, node);
	if (written_by(node))
		return write_designation(asker, node);
	if (node->kind == NODE_ADDRESS)
		return take_address(asker, node);
	return node->kind == NODE_AT ? at_value(asker, node) : pretty_print(asker, node);
}

static bool is_script_value(const struct node *node, UNUSED const void *data)
{
	return node->kind == NODE_NAME || node->kind == NODE_CALL;
}

/*
 * In a return probe, `$parameter->member` is read on entry, as far as no script value takes part.
 */
static void move_to_entry(const struct asker *asker, struct node *node)
{
	struct elaboration *work = asker->work;
	struct node *target = written_by(node), *root = designation_root(target ? target : node);

	if (root == target || !is_entry_value(asker, root))
		return;
	if (target || node_contains(node, is_script_value, NULL))
		node = root;
	if (!is_library_place(root->location) && !root->number)
		diag_warning(
			work->diag, root->location,
			"in a return probe '%s' is the value on entry; write @entry(%s) to say so",
			root->text, root->text);
	struct resolution resolution = { .type = carried_type(asker, node) };

	*node = *carrying(asker,
			  save_on_entry(work, asker->draft->context,
					arena_copy(work->arena, node, sizeof(*node))),
			  resolution);
}

/* The nodes above the one in hand. */
struct ancestry {
	const struct ancestry *outer;
	const struct node *node;
	unsigned index; /* of the kid that leads down */
};

static bool is_never_needed(const struct ancestry *above)
{
	for (; above; above = above->outer) {
		if (operand_is_irrelevant(above->node, above->index))
			return true;
	}
	return false;
}

static void mark_unavailable(const struct ancestry *above)
{
	for (; above; above = above->outer) {
		if (above->node->kind == NODE_ASSIGN && variable_of(above->node->kids[0]))
			variable_of(above->node->kids[0])->facts->is_unavailable = true;
	}
}

/* What stands in for a node that failed, so that one run can go on to find other errors. */
static struct node *give_up(const struct asker *asker, const struct node *node,
			    const struct diag *failure, const struct ancestry *above)
{
	struct elaboration *work = asker->work;
	bool is_text = node->kind == NODE_PRETTY ||
		       (node->kind == NODE_CONTEXT && !is_designation(node)) ||
		       node_is_at(node, OP_AT_ENUMNAME);
	struct node *stand_in = is_text ? node_string(maker_at(work, node), "")
					: node_number(maker_at(work, node), 0);

	if (!work->request->unoptimized && is_never_needed(above))
		return stand_in;
	mark_unavailable(above);
	if (work->request->skip_bad_variables) {
		if (!is_library_place(node->location))
			diag_warning(work->diag, node->location,
				     "this is not available, and --skip-badvars makes it %s",
				     is_text ? "empty" : "0");
	} else if (is_first_failure(work, designation_root((struct node *)node)->location)) {
		diag_replay(work->diag, failure, node->location);
		if (!failure->error_count)
			diag_error(work->diag, node->location, "this is not available here");
		explain_draft(work, asker->draft, node->location);
	}
	return stand_in;
}

/* Nodes are changed in place, because the flows of carried types point at them. */
static void resolve_node(struct elaboration *work, struct draft *draft, struct node *node,
			 const struct ancestry *above)
{
	while (depends_on_context(node)) {
		struct diag failure = { .arena = work->arena };
		struct asker asker = { work, draft, &failure };
		struct resolution *outer = node->resolution;

		move_to_entry(&asker, node);
		if (!depends_on_context(node))
			break;
		struct node *value = context_value(&asker, node);

		if (value) {
			diag_replay(work->diag, &failure, node->location);
			bind_names(work, draft, NULL, &value);
		} else {
			value = give_up(&asker, node, &failure, above);
		}
		*node = *value;
		if (outer)
			node->resolution = outer;
	}
	if (work->request->skip_bad_variables && node_is_intrinsic(node, INTRINSIC_LOAD))
		node->builtin = &intrinsics[INTRINSIC_LOAD_OR_ZERO];
	NODE_EACH_KID(kid, node)
		resolve_node(work, draft, *kid,
			     &(struct ancestry){ above, node, kid - node->kids });
}

static bool is_unresolved(const struct node *node, UNUSED const void *data)
{
	return depends_on_context(node);
}

void resolve_context(struct elaboration *work)
{
	/* Resolving may add entry handlers and functions, which need the same in their turn. */
	for (bool found = true; found;) {
		found = false;
		count_usage(work);
		VEC_EACH(draft, &work->drafts) {
			if (node_contains((*draft)->body, is_unresolved, NULL)) {
				resolve_node(work, *draft, (*draft)->body, NULL);
				found = true;
			}
		}
		bind_functions(work);
	}
}

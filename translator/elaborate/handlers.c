// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Puts a handler together for each match: conditions, the provider's ready locals, the aliases'
 * prologues, the body and the epilogues. Matches share a handler that does not look at its context.
 */
#include "elaborate/elaboration.h"
#include "elaborate/object.h"

static struct draft *handler_new(struct elaboration *work, const struct step *step,
				 const struct match *match)
{
	struct draft *draft = ARENA_NEW(work->arena, struct draft);
	const struct step *outermost = step;

	while (outermost->outer)
		outermost = outermost->outer;
	draft->handler = ARENA_NEW(work->arena, struct handler);
	draft->handler->location = outermost->probe->location;
	draft->called_at = outermost->point->location;
	draft->body = node_new((struct node_maker){ work->arena, draft->handler->location },
			       NODE_BLOCK, 0, NULL);
	draft->context = ARENA_NEW(work->arena, struct context);
	*draft->context = (struct context){ .match = match, .step = step, .handler = draft };
	VEC_PUSH(work->arena, &work->handlers, draft);
	return draft;
}

struct draft *entry_draft(struct elaboration *work, struct context *context)
{
	if (!context->entry)
		context->entry = handler_new(work, context->step, context->match->entry)->context;
	return context->entry->handler;
}

struct node *save_on_entry(struct elaboration *work, struct context *context, struct node *value)
{
	struct node_maker maker = maker_at(work, value);
	struct draft *entry = entry_draft(work, context);
	struct variable *saved = variable_new(work, "at_entry", value->location, STORAGE_ENTRY);

	node_append(work->arena, entry->body,
		    node_assign(maker, variable_reference(maker, saved), value));
	return variable_reference(maker, saved);
}

static struct node *bound_copy(struct elaboration *work, struct draft *draft,
			       const struct step *step, const struct node *code)
{
	struct node *copy = node_clone(work->arena, code);

	bind_names(work, draft, step->probe->script, &copy);
	return copy;
}

static struct node *add_guard(struct elaboration *work, struct node *condition,
			      node_vec *statements)
{
	struct node_maker maker = maker_at(work, condition);
	struct node *guard = NODE_MAKE(maker, NODE_IF, node_unary(maker, OP_NOT, condition),
				       node_new(maker, NODE_NEXT, 0, NULL), NULL);

	VEC_PUSH(work->arena, statements, guard);
	return guard;
}

/* Timers and packets belong to no task, and a tapset's own probes may have to see every task. */
static void confine_to_cgroup(struct elaboration *work, struct draft *draft, node_vec *statements)
{
	const struct location *location = draft->handler->location;
	struct node_maker maker = { work->arena, location };

	if (!work->request->cgroup || is_library_place(location))
		return;
	switch (draft->context->match->site.kind) {
	case SITE_NONE:
	case SITE_LIFECYCLE:
	case SITE_TIMER:
	case SITE_PROCFS:
	case SITE_NETFILTER:
		return;
	default:
		break;
	}

	struct node *test = NODE_MAKE(maker, NODE_CALL, node_string(maker, work->request->cgroup));

	test->text = "__is_in_cgroup";
	bind_names(work, draft, NULL, &test);
	add_guard(work, test, statements);
}

static void add_conditions(struct elaboration *work, struct draft *draft, const struct step *step,
			   node_vec *statements)
{
	if (step->outer)
		add_conditions(work, draft, step->outer, statements);
	if (!step->point->condition)
		return;
	struct node *condition = bound_copy(work, draft, step, step->point->condition);

	check_condition(work, condition);
	add_guard(work, condition, statements)->number = IF_IS_PROBE_CONDITION;
}

/* The innermost alias wraps all the others. Binding starts with the user's own body. */
static void add_bodies(struct elaboration *work, struct draft *draft, const struct step *step,
		       node_vec *statements)
{
	size_t prologue = statements->count;

	VEC_PUSH(work->arena, statements, NULL);
	if (step->outer)
		add_bodies(work, draft, step->outer, statements);
	if (step->probe->body)
		statements->items[prologue] = bound_copy(work, draft, step, step->probe->body);
	else
		statements->items[prologue] =
			node_new(maker_at(work, draft->body), NODE_BLOCK, 0, NULL);
	if (step->probe->epilogue)
		VEC_PUSH(work->arena, statements,
			 bound_copy(work, draft, step, step->probe->epilogue));
}

static bool mark_alias_variable(struct node **slot, UNUSED void *data)
{
	if ((*slot)->kind == NODE_NAME)
		(*slot)->variable->facts->is_from_alias = true;
	return true;
}

bool node_assigns(const struct node *node, const void *variable)
{
	const struct node *target = written_by(node);

	if (node->kind == NODE_FOREACH) {
		NODE_EACH_KID(key, node->kids[FOREACH_KEYS]) {
			if (variable_of(*key) == variable)
				return true;
		}
		target = node->kids[FOREACH_VALUE];
	} else if (node->kind == NODE_TRY) {
		target = node->kids[1];
	} else if (node->kind == NODE_ELEMENT && variable_of(node) == variable) {
		return true;
	}
	return target && variable_of(target) == variable;
}

/* A write to one of the probed program's own variables may change any ready local. */
static bool changes_value_of(const struct node *node, const void *variable)
{
	return node_assigns(node, variable) || (written_by(node) && !variable_of(written_by(node)));
}

struct substitution {
	struct arena *arena;
	const struct variable *variable;
	const struct node *value;
};

static bool substitute(struct node **slot, void *data)
{
	const struct substitution *substitution = data;
	const struct location *location = (*slot)->location;

	if (node_is_at(*slot, OP_AT_PROBEWRITE) || node_is_at(*slot, OP_AT_DEFINED))
		return false;
	if ((*slot)->kind != NODE_NAME || (*slot)->variable != substitution->variable)
		return true;
	*slot = node_clone(substitution->arena, substitution->value);
	(*slot)->location = location;
	return false;
}

static void add_write_back(const struct lookup *lookup, struct draft *draft,
			   struct variable *variable)
{
	const struct provider *provider = lookup->match->provider;
	bool is_assigned =
		provider->local_store && node_contains(draft->body, node_assigns, variable);
	struct node *store = is_assigned ? provider->local_store(lookup, variable->name) : NULL;

	if (!store)
		return;
	node_append(lookup->maker.arena, store, variable_reference(lookup->maker, variable));
	draft->body = NODE_MAKE(lookup->maker, NODE_BLOCK, draft->body, store);
}

static void add_ready_local(struct elaboration *work, struct draft *draft,
			    struct variable *variable)
{
	const struct match *match = draft->context->match;
	struct diag failure = { .arena = work->arena };
	struct lookup lookup = { work->environment, match, { work->arena, NULL }, &failure };
	struct node *value = match->provider->local(&lookup, variable->name);

	if (!value) {
		diag_replay(work->diag, &failure, variable->location);
		return;
	}
	bind_names(work, draft, NULL, &value);
	add_write_back(&lookup, draft, variable);
	variable->facts->is_from_alias = true;
	/*
	 * Computing it where it is read spares the hits that a test such as pid() == target()
	 * rejects.
	 */
	if (variable->storage == STORAGE_LOCAL &&
	    !node_contains(draft->body, changes_value_of, variable))
		node_walk(&draft->body, substitute,
			  &(struct substitution){ work->arena, variable, value });
	draft->body = NODE_MAKE(
		maker_at(work, draft->body), NODE_BLOCK,
		node_assign(lookup.maker, variable_reference(lookup.maker, variable), value),
		draft->body);
}

static void add_ready_locals(struct elaboration *work, struct draft *draft)
{
	const struct match *match = draft->context->match;

	if (!match->provider->locals || !draft->names.entries.count)
		return;
	struct lookup lookup = { work->environment, match, { work->arena, NULL }, work->diag };
	ready_local_vec ready = match->provider->locals(&lookup);

	draft->context->is_used = true;
	/* By index: one's value may mention another. */
	for (size_t i = 0; i < draft->names.entries.count; i++) {
		struct variable *variable = draft->names.entries.items[i].value;

		VEC_EACH(local, &ready) {
			if (!text_equal(local->name, variable->name) ||
			    variable->facts->is_aggregate)
				continue;
			if (!local->yields || (variable->storage == STORAGE_LOCAL &&
					       !node_contains(draft->body, node_assigns, variable)))
				add_ready_local(work, draft, variable);
		}
	}
}

static struct draft *build_handler(struct elaboration *work, struct derivation derivation)
{
	struct draft *draft = handler_new(work, derivation.step, derivation.match);
	node_vec statements = { 0 };
	struct node *counting = count_confined_hit(work, draft->context);

	if (counting)
		VEC_PUSH(work->arena, &statements, counting);
	confine_to_cgroup(work, draft, &statements);
	add_conditions(work, draft, derivation.step, &statements);
	size_t first_alias = statements.count, alias_count = 0;

	add_bodies(work, draft, derivation.step, &statements);
	for (const struct step *step = derivation.step; step->outer; step = step->outer)
		alias_count++;
	for (size_t i = first_alias; i < statements.count; i++) {
		if (i != first_alias + alias_count)
			node_walk(&statements.items[i], mark_alias_variable, NULL);
	}
	draft->body = node_new(maker_at(work, draft->body), NODE_BLOCK, statements.count,
			       statements.items);
	if (alias_count)
		offer_strings(work, draft);
	add_ready_locals(work, draft);
	bind_functions(work);
	if (draft->context->entry)
		add_ready_locals(work, draft->context->entry->handler);
	bind_functions(work);
	return draft;
}

void build_handlers(struct elaboration *work)
{
	for (; work->derivations_built < work->derivations.count; work->derivations_built++) {
		struct derivation *derivation = &work->derivations.items[work->derivations_built];
		const struct derivation *previous = work->derivations_built ? derivation - 1 : NULL;
		struct draft *handler;

		if (previous && previous->step == derivation->step &&
		    previous->match->provider == derivation->match->provider &&
		    !previous->handler->context->is_used)
			handler = previous->handler;
		else
			handler = build_handler(work, *derivation);
		/* Building may have added derivations, and so moved them. */
		work->derivations.items[work->derivations_built].handler = handler;
	}
}

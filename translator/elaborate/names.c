// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Binds names to variables and calls to functions. A function is copied from its declaration when
 * first called: once for all probes, or once for each match if it looks at the probe's context.
 */
#include "elaborate/elaboration.h"

struct binder {
	struct elaboration *work;
	struct draft *draft;
	const struct script *from;
};

struct variable *variable_new(struct elaboration *work, const char *name,
			      const struct location *location, enum storage storage)
{
	struct variable *variable = ARENA_NEW(work->arena, struct variable);

	variable->name = name;
	variable->location = location;
	variable->storage = storage;
	variable->facts = ARENA_NEW(work->arena, struct variable_facts);
	return variable;
}

struct node *variable_reference(struct node_maker maker, struct variable *variable)
{
	struct node *name = node_name(maker, variable->name);

	name->variable = variable;
	return name;
}

static struct function_facts *facts_of(struct elaboration *work, struct function *function)
{
	if (!function->facts)
		function->facts = ARENA_NEW(work->arena, struct function_facts);
	return function->facts;
}

static bool node_needs_match(const struct node *node, bool is_bundled_code)
{
	if (node->kind != NODE_AT)
		return node->kind == NODE_CONTEXT;
	/* Without a module, these look in the probe's own; the bundled tapsets mean the kernel. */
	if (node->op == OP_AT_CAST)
		return node->count < 3 && !is_bundled_code;
	if (node->op == OP_AT_VAR || node->op == OP_AT_ENUM)
		return node->count < 2 && !is_bundled_code;
	return node->op == OP_AT_ENTRY || node->op == OP_AT_PERF || node->op == OP_AT_KREGISTER ||
	       node->op == OP_AT_UREGISTER;
}

struct context_search {
	struct elaboration *work;
	const struct script *from;
	struct reach_search *calls;
};

static bool leads_to_context(const struct node *node, const void *data)
{
	const struct context_search *search = data;

	if (node->kind != NODE_CALL)
		return node_needs_match(node, is_bundled(search->work, search->from));
	struct overloads *callee = find_overloads(search->work, search->from, node);

	reach_add_callee(search->calls, callee, &callee->uses_context);
	return false;
}

static bool examine_for_context(struct reach_search *calls, void *overloads, const void *work)
{
	VEC_EACH(function, &((struct overloads *)overloads)->chain) {
		struct context_search search = { (struct elaboration *)work, (*function)->script,
						 calls };

		if ((*function)->body &&
		    node_contains((*function)->body, leads_to_context, &search))
			return true;
	}
	return false;
}

static bool uses_context(struct elaboration *work, struct overloads *overloads)
{
	/* Declarations never change, so there is only one round. */
	return reach_holds(&(struct reach_question){ work->arena, 1, examine_for_context, work },
			   overloads, &overloads->uses_context);
}

static struct node *forward_to_builtin(struct elaboration *work, const struct function *function)
{
	struct node_maker maker = { work->arena, function->location };
	struct node *call = node_new(maker, NODE_BUILTIN, function->parameters.count, NULL);

	call->builtin = function->builtin;
	for (unsigned i = 0; i < call->count; i++)
		call->kids[i] = node_name(maker, function->parameters.items[i]->name);
	return NODE_MAKE(maker, NODE_BLOCK,
			 function->builtin->result == TYPE_VOID
				 ? call
				 : NODE_MAKE(maker, NODE_RETURN, call));
}

static struct draft *copy_function(struct elaboration *work, const struct function *declared)
{
	struct draft *draft = ARENA_NEW(work->arena, struct draft);
	struct function *copy = arena_copy(work->arena, declared, sizeof(*declared));

	copy->parameters = (variable_vec){ 0 };
	VEC_EACH(parameter, &declared->parameters) {
		struct variable *own = variable_new(work, (*parameter)->name,
						    (*parameter)->location, STORAGE_PARAMETER);

		own->type = (*parameter)->type;
		VEC_PUSH(work->arena, &copy->parameters, own);
		map_put(work->arena, &draft->names, own->name, own);
	}
	copy->facts = ARENA_NEW(work->arena, struct function_facts);
	copy->facts->draft = draft;
	draft->function = copy;
	draft->body = declared->body ? node_clone(work->arena, declared->body)
				     : forward_to_builtin(work, declared);
	VEC_PUSH(work->arena, &work->unbound, draft);
	return draft;
}

static bool passes_on(const struct node *node, UNUSED const void *data)
{
	return node->kind == NODE_NEXT ||
	       (node->kind == NODE_EMBEDDED && strstr(node->text, "STAP_NEXT"));
}

static struct draft *copy_chain(const struct binder *binder, const function_vec *chain,
				struct context *context, const struct location *called_at)
{
	struct draft *first = NULL, *previous = NULL;

	VEC_EACH(declared, chain) {
		/*
		 * A user's function that never passes on replaces a tapset's, whatever their types.
		 */
		if (previous && (*declared)->script->source->is_library &&
		    !node_contains(previous->body, passes_on, NULL))
			break;
		struct draft *draft = copy_function(binder->work, *declared);

		draft->context = context;
		draft->called_at =
			is_library_place(called_at) ? binder->draft->called_at : called_at;
		if (previous)
			previous->function->next_overload = draft->function;
		else
			first = draft;
		previous = draft;
	}
	return first;
}

static void bind_call(const struct binder *binder, struct node *call)
{
	struct elaboration *work = binder->work;
	struct context *context = binder->draft->context;
	struct overloads *overloads = find_overloads(work, binder->from, call);
	function_vec chain = overloads->chain;

	/* An unknown function is reported later, unless @defined removes the call. */
	if (!chain.count)
		return;
	struct function *head = chain.items[0];
	struct draft *draft;

	if (context && uses_context(work, overloads)) {
		const char *key = arena_printf(work->arena, "%p", (void *)head);

		context->is_used = true;
		draft = map_get(&context->functions, key);
		if (!draft) {
			draft = copy_chain(binder, &chain, context, call->location);
			map_put(work->arena, &context->functions, key, draft);
		}
	} else {
		if (!facts_of(work, head)->draft)
			head->facts->draft = copy_chain(binder, &chain, NULL, call->location);
		draft = head->facts->draft;
	}
	call->function = draft->function;
}

/* A macro's local that starts with three underscores is its own in each invocation. */
static const char *key_of(struct arena *arena, const struct node *name)
{
	if (!text_starts_with(name->text, "___") || !name->location || !name->location->macro)
		return name->text;
	return arena_printf(arena, "%s at %s", name->text,
			    location_text(arena, location_outermost(name->location)));
}

static struct variable *bind_variable(const struct binder *binder, const struct node *name)
{
	struct elaboration *work = binder->work;
	const char *key = key_of(work->arena, name);
	struct variable *variable = map_get(&binder->draft->names, key);

	if (variable && variable->storage != STORAGE_GLOBAL)
		return variable;
	struct variable *global = find_global(work, binder->from, name->text);

	/* A bundled alias sets a user's global only if the probe itself mentions it as a scalar. */
	if (!global && variable && !variable->is_private && !variable->facts->is_aggregate)
		return variable;
	variable = global ? global : variable_new(work, name->text, name->location, STORAGE_LOCAL);
	map_put(work->arena, &binder->draft->names, key, variable);
	return variable;
}

static void bind_pragmas(const struct binder *binder, const struct node *code, const char *pragma)
{
	struct elaboration *work = binder->work;

	for (const char *at = code->text; (at = strstr(at, pragma));) {
		at += strlen(pragma);
		const char *name = arena_strndup(work->arena, at, strcspn(at, " \t\n*"));
		struct variable *global = find_global(work, binder->from, name);

		if (global)
			VEC_PUSH(work->arena, &binder->draft->embedded_globals, global);
		else
			diag_error(
				work->diag, code->location,
				"a pragma names '%s', which is not a global; declare it with 'global %s'",
				name, name);
	}
}

static bool bind_node(struct node **slot, void *data)
{
	const struct binder *binder = data;
	struct context *context = binder->draft->context;
	struct node *node = *slot;

	if (context && node_needs_match(node, false))
		context->is_used = true;
	if (node->kind == NODE_NAME && !node->variable) {
		node->variable = bind_variable(binder, node);
	} else if (node->kind == NODE_CALL && !node->function) {
		bind_call(binder, node);
	} else if (node->kind == NODE_PRINT && binder->work->request->names_fields) {
		node->field_names = field_names_of(binder->work->arena, node);
	} else if (node->kind == NODE_EMBEDDED) {
		bind_pragmas(binder, node, "/* pragma:read:");
		bind_pragmas(binder, node, "/* pragma:write:");
	} else if (node_is_at(node, OP_AT_ENTRY) && context && context->match->entry) {
		bind_names(binder->work, entry_draft(binder->work, context), binder->from,
			   &node->kids[0]);
		*slot = save_on_entry(binder->work, context, node->kids[0]);
		return false;
	}
	return true;
}

void bind_names(struct elaboration *work, struct draft *draft, const struct script *from,
		struct node **slot)
{
	node_walk(slot, bind_node, &(struct binder){ work, draft, from });
}

void bind_functions(struct elaboration *work)
{
	while (work->unbound.count) {
		struct draft *draft = work->unbound.items[--work->unbound.count];

		bind_names(work, draft, draft->function->script, &draft->body);
	}
}

struct node *call_new_function(struct elaboration *work, const char *name, const char *parameter,
			       struct node *body, struct node *argument)
{
	struct function declared = { .name = name, .location = body->location, .body = body };
	struct node *call = NODE_MAKE(maker_at(work, body), NODE_CALL, argument);

	VEC_PUSH(work->arena, &declared.parameters,
		 variable_new(work, parameter, body->location, STORAGE_PARAMETER));
	call->text = name;
	call->function = copy_function(work, &declared)->function;
	return call;
}

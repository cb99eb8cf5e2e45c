// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Type inference by unification. Every variable, array key and function result has a slot; uses
 * join slots or fix their type, and each slot remembers where, so a conflict can show both sides.
 */
#include "ast/format.h"
#include "elaborate/elaboration.h"

struct inference {
	struct elaboration *work;
	struct draft *draft;
};

static void expect(const struct inference *inference, struct node *node, struct type_slot *wanted);

static struct type_slot *slot_root(struct type_slot *slot)
{
	while (slot->same_as) {
		if (slot->same_as->same_as)
			slot->same_as = slot->same_as->same_as;
		slot = slot->same_as;
	}
	return slot;
}

enum value_type slot_type(struct type_slot *slot)
{
	return slot_root(slot)->type;
}

enum value_type slot_settle(struct type_slot *slot, enum value_type type)
{
	slot = slot_root(slot);
	slot->type = slot->type ?: type;
	return slot->type;
}

static const char *type_phrase(enum value_type type)
{
	switch (type) {
	case TYPE_LONG:
		return "a number";
	case TYPE_STRING:
		return "a string";
	case TYPE_STATS:
		return "an aggregate";
	default:
		return "no value";
	}
}

static const char *subject_of(struct arena *arena, const struct node *node)
{
	if (node->kind == NODE_CALL)
		return arena_printf(arena, "'%s' returns", node->text);
	if (variable_of(node))
		return arena_printf(arena, "'%s' holds", variable_of(node)->name);
	return "this is";
}

static void report_conflict(const struct inference *inference, const struct node *node,
			    const struct type_slot *found, const struct type_slot *wanted)
{
	struct elaboration *work = inference->work;
	const char *subject = subject_of(work->arena, node);

	if (!is_first_failure(work, node->location))
		return;
	diag_error(work->diag, node->location, "type mismatch: %s %s, but %s is needed here",
		   subject, type_phrase(found->type), type_phrase(wanted->type));
	if (found->origin && found->origin != node->location)
		diag_note(work->diag, found->origin, "%s %s because of this", subject,
			  type_phrase(found->type));
	if (wanted->origin && wanted->origin != node->location)
		diag_note(work->diag, wanted->origin, "%s is needed because of this",
			  type_phrase(wanted->type));
	if (found->type == TYPE_STATS)
		diag_note(
			work->diag, NULL,
			"add to an aggregate with '<<<', and read it with @count, @sum, @min, @max or @avg");
	else if (found->type != TYPE_VOID && wanted->type != TYPE_STATS &&
		 wanted->type != TYPE_VOID)
		diag_note(
			work->diag, NULL, "convert it with %s",
			found->type == TYPE_LONG
				? "sprint(), or read a C string with kernel_string() or user_string()"
				: "strtol(string, 10)");
	if (is_library_place(node->location))
		explain_draft(work, inference->draft, node->location);
}

/* `wanted` may be NULL, where any type will do. */
static void unify(const struct inference *inference, const struct node *node,
		  struct type_slot *found, struct type_slot *wanted)
{
	if (!wanted)
		return;
	found = slot_root(found);
	wanted = slot_root(wanted);
	if (found == wanted || (found->type && found->type == wanted->type))
		return;
	if (found->type && wanted->type) {
		report_conflict(inference, node, found, wanted);
	} else if (found->type) {
		/* Copied and not linked: a slot with a type may be on the stack. */
		*wanted = *found;
	} else if (wanted->type) {
		*found = (struct type_slot){ NULL, wanted->type, node->location };
	} else {
		found->same_as = wanted;
	}
}

static void yields(const struct inference *inference, const struct node *node, enum value_type type,
		   struct type_slot *wanted)
{
	unify(inference, node, &(struct type_slot){ NULL, type, node->location }, wanted);
}

static void expect_type(const struct inference *inference, struct node *node, enum value_type type,
			const struct location *because)
{
	expect(inference, node, &(struct type_slot){ NULL, type, because });
}

static struct type_slot *open_slot(const struct inference *inference)
{
	return ARENA_NEW(inference->work->arena, struct type_slot);
}

static bool settle_key_count(const struct inference *inference, const struct node *name,
			     unsigned key_count)
{
	struct elaboration *work = inference->work;
	struct variable *variable = name->variable;
	struct variable_facts *facts = variable->facts;

	if (!facts->shaped_at || (variable->storage != STORAGE_GLOBAL && !key_count)) {
		facts->shaped_at = name->location;
		variable->key_count = key_count;
		facts->key_slots =
			key_count ? ARENA_ARRAY(work->arena, struct type_slot, key_count) : NULL;
	}
	if (variable->key_count == key_count)
		return true;
	if (variable->storage != STORAGE_GLOBAL)
		return false;
	diag_error(work->diag, name->location,
		   "'%s' is used with %u key%s here, but with %u elsewhere", variable->name,
		   key_count, key_count == 1 ? "" : "s", variable->key_count);
	diag_note(work->diag, facts->shaped_at, "the other use");
	return false;
}

/* The slot of the value that `base[keys]` holds. */
static struct type_slot *expect_keys(const struct inference *inference, struct node *base,
				     struct node **keys, unsigned count)
{
	if (base->kind == NODE_HISTOGRAM) {
		struct type_slot *number = open_slot(inference);

		*number = (struct type_slot){ NULL, TYPE_LONG, base->location };
		if (count != 1)
			diag_error(inference->work->diag, base->location,
				   "a histogram has one key, the bucket");
		expect(inference, base, NULL);
		for (unsigned i = 0; i < count; i++)
			expect(inference, keys[i], number);
		return number;
	}
	bool fits = base->kind == NODE_NAME && settle_key_count(inference, base, count);

	for (unsigned i = 0; i < count; i++)
		expect(inference, keys[i], fits ? &base->variable->facts->key_slots[i] : NULL);
	return fits ? &base->variable->facts->slot : open_slot(inference);
}

static struct type_slot *slot_of_name(const struct inference *inference, struct node *name)
{
	struct type_slot *own = expect_keys(inference, name, NULL, 0);

	if (!name->count)
		return own;

	struct open_read read = { name, open_slot(inference) };

	VEC_PUSH(inference->work->arena, &inference->work->open_reads, read);
	return read.slot;
}

static void expect_foreach(const struct inference *inference, struct node *loop)
{
	struct node *keys = loop->kids[FOREACH_KEYS], *slice = loop->kids[FOREACH_SLICE],
		    *base = loop->kids[FOREACH_BASE];
	struct type_slot *value = expect_keys(inference, base, keys->kids, keys->count);

	if (slice)
		expect_keys(inference, base, slice->kids, slice->count);
	if (loop->op != OP_NONE)
		unify(inference, base, value,
		      &(struct type_slot){ NULL, TYPE_STATS, loop->location });
	expect(inference, loop->kids[FOREACH_VALUE], value);
	expect_type(inference, loop->kids[FOREACH_LIMIT], TYPE_LONG, NULL);
	expect(inference, loop->kids[FOREACH_BODY], NULL);
}

static void expect_kids(const struct inference *inference, struct node *node, enum value_type type)
{
	NODE_EACH_KID(kid, node)
		expect_type(inference, *kid, type, NULL);
}

static void expect_binary(const struct inference *inference, struct node *node,
			  struct type_slot *wanted)
{
	enum value_type type = node->op == OP_CONCATENATE ? TYPE_STRING : TYPE_LONG;

	if (op_is_comparison(node->op)) {
		struct type_slot *both = open_slot(inference);

		expect(inference, node->kids[0], both);
		expect(inference, node->kids[1], both);
	} else {
		expect_kids(inference, node, type);
	}
	yields(inference, node, type, wanted);
}

static void expect_assignment(const struct inference *inference, struct node *node,
			      struct type_slot *wanted)
{
	if (node->op == OP_SAMPLE) {
		expect_type(inference, node->kids[0], TYPE_STATS, NULL);
		expect_type(inference, node->kids[1], TYPE_LONG, NULL);
		yields(inference, node, TYPE_LONG, wanted);
	} else if (node->op != OP_NONE) {
		expect_binary(inference, node, wanted);
	} else {
		struct type_slot *both = open_slot(inference);

		expect(inference, node->kids[0], both);
		expect(inference, node->kids[1], both);
		unify(inference, node, both, wanted);
	}
}

static bool gives_nothing(const struct function *function)
{
	const struct draft *draft = function->facts->draft;

	if (function->builtin)
		return function->builtin->result == TYPE_VOID;
	return !function->type && !draft->result.sources.count &&
	       draft->body->kind != NODE_EMBEDDED && !function->next_overload;
}

static void expect_call(const struct inference *inference, struct node *call,
			struct type_slot *wanted)
{
	const struct function *function = call->function;

	for (unsigned i = 0; i < call->count; i++)
		expect(inference, call->kids[i],
		       function ? &function->parameters.items[i]->facts->slot : NULL);
	if (!function)
		return;
	struct type_slot *result = &function->facts->draft->result_slot;

	if (wanted && slot_type(result) == TYPE_VOID) {
		if (is_first_failure(inference->work, call->location))
			diag_error(inference->work->diag, call->location,
				   "'%s' returns no value, but one is needed here", call->text);
		return;
	}
	if (wanted && gives_nothing(function))
		diag_warning(inference->work->diag, call->location,
			     "'%s' returns no value, but one is needed here", call->text);
	unify(inference, call, result, wanted);
}

/* A call that stores into the probed program has the type of the new value in `number`. */
static void expect_builtin(const struct inference *inference, struct node *call,
			   struct type_slot *wanted)
{
	for (unsigned i = 0; i < call->count; i++) {
		bool is_new_value = call->number && i + 1 == call->count;

		if (is_new_value)
			expect_type(inference, call->kids[i], (enum value_type)call->number, NULL);
		else
			expect(inference, call->kids[i], NULL);
	}
	yields(inference, call, call->builtin->result, wanted);
}

static void expect_print(const struct inference *inference, struct node *print,
			 struct type_slot *wanted)
{
	struct diag *diag = inference->work->diag;
	format_value_vec values = { 0 };

	if (print->op == OP_PRINT_CHAR) {
		expect_kids(inference, print, TYPE_LONG);
	} else if (print->op != OP_PRINTF) {
		NODE_EACH_KID(kid, print)
			expect(inference, *kid, open_slot(inference));
	} else if (format_parse(diag, print->location, print->text, &values)) {
		if (values.count != print->count)
			diag_error(diag, print->location,
				   "the format takes %zu value%s, but %u %s given", values.count,
				   values.count == 1 ? "" : "s", print->count,
				   print->count == 1 ? "is" : "are");
		for (unsigned i = 0; i < print->count && i < values.count; i++)
			expect_type(inference, print->kids[i], values.items[i].type, NULL);
	}
	yields(inference, print, print->number & PRINT_TO_STRING ? TYPE_STRING : TYPE_LONG, wanted);
}

/* `return f()` where neither function has a value. */
static bool passes_on_nothing(const struct draft *draft, const struct node *node)
{
	const struct node *value = node->count ? node->kids[0] : NULL;

	return value && value->kind == NODE_CALL && value->function && !draft->function->type &&
	       draft->result.sources.count == 1 && gives_nothing(value->function);
}

static void expect_return(const struct inference *inference, struct node *node)
{
	struct draft *draft = inference->draft;

	if (passes_on_nothing(draft, node)) {
		struct node_maker maker = maker_at(inference->work, node);

		expect(inference, node->kids[0], NULL);
		draft->result.sources.count = 0;
		*node = *NODE_MAKE(maker, NODE_BLOCK, node->kids[0],
				   NODE_MAKE(maker, NODE_RETURN, NULL));
		return;
	}
	if (node->count && node->kids[0])
		expect(inference, node->kids[0], &draft->result_slot);
	else if (draft->result.sources.count ||
		 (draft->function->type && draft->function->type != TYPE_VOID))
		diag_error(inference->work->diag, node->location,
			   "'%s' returns a value, so this 'return' needs one too",
			   draft->function->name);
}

static void expect_statement(const struct inference *inference, struct node *node)
{
	switch (node->kind) {
	case NODE_FOREACH:
		expect_foreach(inference, node);
		return;
	case NODE_RETURN:
		expect_return(inference, node);
		return;
	case NODE_DELETE:
		/* A bare name may be a whole array. */
		if (node->kids[0]->kind != NODE_NAME)
			expect(inference, node->kids[0], NULL);
		return;
	default:
		break;
	}
	for (unsigned i = 0; i < node->count; i++) {
		if ((node->kind == NODE_IF && i == 0) || (node->kind == NODE_FOR && i == 1))
			expect_type(inference, node->kids[i], TYPE_LONG, NULL);
		else if (node->kind == NODE_TRY && i == 1)
			expect_type(inference, node->kids[i], TYPE_STRING, NULL);
		else
			expect(inference, node->kids[i], NULL);
	}
}

static void expect(const struct inference *inference, struct node *node, struct type_slot *wanted)
{
	if (!node)
		return;
	switch (node->kind) {
	case NODE_WILDCARD:
		break;
	case NODE_STRING:
		yields(inference, node, TYPE_STRING, wanted);
		break;
	case NODE_NAME:
		unify(inference, node, slot_of_name(inference, node), wanted);
		break;
	case NODE_ELEMENT:
		unify(inference, node,
		      expect_keys(inference, node->kids[0], node->kids + 1, node->count - 1),
		      wanted);
		break;
	case NODE_IN:
		expect_keys(inference, node->kids[0], node->kids + 1, node->count - 1);
		yields(inference, node, TYPE_LONG, wanted);
		break;
	case NODE_NUMBER:
	case NODE_UNARY:
	case NODE_INCREMENT:
	case NODE_MATCH:
		expect_kids(inference, node, node->kind == NODE_MATCH ? TYPE_STRING : TYPE_LONG);
		yields(inference, node, TYPE_LONG, wanted);
		break;
	case NODE_BINARY:
		expect_binary(inference, node, wanted);
		break;
	case NODE_TERNARY:
		wanted = wanted ? wanted : open_slot(inference);
		expect_type(inference, node->kids[0], TYPE_LONG, NULL);
		expect(inference, node->kids[1], wanted);
		expect(inference, node->kids[2], wanted);
		break;
	case NODE_ASSIGN:
		expect_assignment(inference, node, wanted);
		break;
	case NODE_CALL:
		expect_call(inference, node, wanted);
		break;
	case NODE_BUILTIN:
		expect_builtin(inference, node, wanted);
		break;
	case NODE_PRINT:
		expect_print(inference, node, wanted);
		break;
	case NODE_EXTRACT:
	case NODE_HISTOGRAM:
		expect_type(inference, node->kids[0], TYPE_STATS, NULL);
		yields(inference, node, TYPE_LONG, wanted);
		break;
	case NODE_EMBEDDED:
		if (node != inference->draft->body)
			yields(inference, node,
			       strstr(node->text, "/* string */") ? TYPE_STRING : TYPE_LONG,
			       wanted);
		break;
	default:
		expect_statement(inference, node);
	}
}

static void declare_function(struct draft *draft)
{
	const struct function *function = draft->function;
	enum value_type result = function->builtin ? function->builtin->result : function->type;

	/* One with no `return` may still be given a type by its callers, and then gives 0 or "". */
	draft->result_slot = (struct type_slot){ NULL, result, function->location };
	VEC_EACH(parameter, &function->parameters)
		(*parameter)->facts->slot =
			(struct type_slot){ NULL, (*parameter)->type, (*parameter)->location };
}

static void declare_global(struct variable *global)
{
	if (!global->initial)
		return;
	global->facts->slot =
		(struct type_slot){ NULL,
				    global->initial->kind == NODE_STRING ? TYPE_STRING : TYPE_LONG,
				    global->location };
	global->facts->shaped_at = global->location;
}

static void join_overloads(const struct inference *inference)
{
	const struct function *function = inference->draft->function,
			      *next = function->next_overload;
	struct node call = { .kind = NODE_CALL, .text = next->name, .location = next->location };

	if (slot_type(&next->facts->draft->result_slot) != TYPE_VOID)
		unify(inference, &call, &next->facts->draft->result_slot,
		      &inference->draft->result_slot);
	for (size_t i = 0; i < function->parameters.count; i++) {
		struct variable *parameter = next->parameters.items[i];
		struct node name = { .kind = NODE_NAME,
				     .variable = parameter,
				     .location = parameter->location };

		unify(inference, &name, &parameter->facts->slot,
		      &function->parameters.items[i]->facts->slot);
	}
}

static void infer_draft(struct elaboration *work, struct draft *draft)
{
	struct inference inference = { work, draft };

	expect(&inference, draft->body, NULL);
	if (draft->function && draft->function->next_overload)
		join_overloads(&inference);
}

void infer_types(struct elaboration *work)
{
	count_usage(work);
	VEC_EACH(global, &work->globals)
		declare_global(*global);
	VEC_EACH(draft, &work->drafts) {
		if ((*draft)->function)
			declare_function(*draft);
	}
	/*
	 * Callees before handlers, so that a conflict is laid at the call and not inside a tapset.
	 */
	for (size_t i = work->drafts.count; i-- > work->handlers.count;)
		infer_draft(work, work->drafts.items[i]);
	VEC_EACH(handler, &work->handlers)
		infer_draft(work, *handler);
}

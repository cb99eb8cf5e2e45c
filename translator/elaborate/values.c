// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * With types inferred, writes them into the tree, checks that aggregates and histograms stand only
 * where they may, and reduces the print family and built-in calls to what the emitter knows.
 */
#include "ast/format.h"
#include "elaborate/elaboration.h"
#include "regex/regex.h"
#include "tap/format.h"

/* What a node's parent accepts beside a number or a string. */
enum allowance {
	PLAIN_VALUE,
	ANY_VARIABLE,
	HISTOGRAM_TOO
};

static void settle_node(struct elaboration *work, struct node *node, enum allowance allowance);

static void settle_variable(struct elaboration *work, struct variable *variable)
{
	struct variable_facts *facts = variable->facts;
	bool is_known = true;

	variable->type = slot_type(&facts->slot);
	for (unsigned i = 0; i < variable->key_count; i++) {
		variable->key_types[i] = slot_type(&facts->key_slots[i]);
		is_known &= variable->key_types[i] == TYPE_LONG ||
			    variable->key_types[i] == TYPE_STRING;
	}
	/* A bundled array that only other scripts fill is empty here, whatever it would hold. */
	if (variable->storage == STORAGE_GLOBAL && is_bundled(work, variable->script)) {
		variable->type = variable->type ? variable->type : TYPE_LONG;
		for (unsigned i = 0; i < variable->key_count; i++)
			variable->key_types[i] =
				variable->key_types[i] ? variable->key_types[i] : TYPE_LONG;
		return;
	}
	if (!variable->type || !is_known) {
		if (is_first_failure(work, variable->location))
			diag_error(
				work->diag, variable->location,
				"nothing shows whether %s'%s' is a number or a string; assign it a value",
				variable->type ? "each key of " : "", variable->name);
	} else if (variable->type == TYPE_VOID) {
		diag_error(work->diag, variable->location,
			   "'%s' is given the result of a function that returns no value",
			   variable->name);
	} else if (variable->type == TYPE_STATS && variable->storage != STORAGE_GLOBAL) {
		diag_error(
			work->diag, variable->location,
			"'%s' would hold an aggregate, which only a global can; extract a number with @count, @sum or the like",
			variable->name);
	} else if ((variable->size || variable->wraps) && !variable->key_count &&
		   facts->shaped_at) {
		diag_error(work->diag, facts->shaped_at,
			   "'%s' is declared as an array, so it needs a key", variable->name);
	}
}

static void settle_function(struct elaboration *work, struct draft *draft)
{
	struct function *function = draft->function;

	function->type = slot_type(&draft->result_slot);
	if (function->type == TYPE_STATS)
		diag_error(
			work->diag, function->location,
			"'%s' cannot return an aggregate; extract a number with @count, @sum or the like",
			function->name);
	if (!function->type && draft->result.sources.count)
		diag_error(work->diag, function->location,
			   "nothing shows what '%s' returns; declare it, as in 'function %s:long'",
			   function->name, function->name);
	if (!function->type)
		function->type = TYPE_VOID;
	VEC_EACH(parameter, &function->parameters)
		settle_variable(work, *parameter);
}

static void settle_histogram(struct elaboration *work, const struct node *node)
{
	struct variable *variable = variable_of(node->kids[0]);
	struct histogram_shape shape = { .kind = node->op }, *earlier = &variable->histogram;

	if (node->op == OP_HIST_LINEAR) {
		shape = (struct histogram_shape){ node->op, node->kids[1]->number,
						  node->kids[2]->number, node->kids[3]->number };
		if (shape.step <= 0 || shape.high < shape.low) {
			diag_error(
				work->diag, node->location,
				"@hist_linear takes a low bound, a high bound no less than it, and a positive step");
			return;
		}
		if (((uint64_t)shape.high - (uint64_t)shape.low) / shape.step >
		    TAP_HISTOGRAM_MAX_BUCKETS - 3)
			diag_error(work->diag, node->location,
				   "a histogram has at most %d buckets; use a larger step",
				   TAP_HISTOGRAM_MAX_BUCKETS);
	}
	if (earlier->kind && (earlier->kind != shape.kind || earlier->low != shape.low ||
			      earlier->high != shape.high || earlier->step != shape.step))
		diag_error(
			work->diag, node->location,
			"'%s' already has a histogram of another shape; feed a second global for this one",
			variable->name);
	*earlier = shape;
}

static void settle_extractor(struct elaboration *work, const struct node *node)
{
	struct variable *variable = variable_of(node->kids[0]);

	variable->extractors |= 1U << (node->op - OP_COUNT);

	/* The shift once gave precision; the figure is exact without it. */
	if (node->op == OP_VARIANCE && node->number > 62)
		diag_error(work->diag, node->location, "@variance's shift must be from 0 to 62");
}

static void settle_print(struct elaboration *work, struct node *print)
{
	bool is_histogram = print->op == OP_PRINT && print->count == 1 &&
			    print->kids[0]->kind == NODE_HISTOGRAM;
	struct buffer format = { .arena = work->arena };

	print->type = print->number & PRINT_TO_STRING ? TYPE_STRING : TYPE_LONG;
	NODE_EACH_KID(kid, print)
		settle_node(work, *kid, is_histogram ? HISTOGRAM_TOO : PLAIN_VALUE);
	if (is_histogram)
		return;
	if (print->op == OP_PRINTF)
		buffer_add_text(&format, print->text);
	for (unsigned i = 0; print->op != OP_PRINTF && i < print->count; i++) {
		if (i && print->op == OP_PRINTD)
			format_add_literal(&format, print->text);
		buffer_add_text(&format, print->op == OP_PRINT_CHAR	       ? "%c"
					 : print->kids[i]->type == TYPE_STRING ? "%s"
									       : "%d");
	}
	if (print->number & PRINT_NEWLINE)
		buffer_add_char(&format, '\n');
	print->op = OP_PRINTF;
	print->number &= PRINT_TO_STRING;
	print->text = buffer_text(&format);
}

static enum allowance allowance_of_kid(const struct node *node, unsigned index)
{
	switch (node->kind) {
	case NODE_ELEMENT:
	case NODE_IN:
		return index == 0 ? HISTOGRAM_TOO : PLAIN_VALUE;
	case NODE_FOREACH:
		return index == FOREACH_BASE ? HISTOGRAM_TOO : PLAIN_VALUE;
	case NODE_ASSIGN:
		return index == 0 && node->op == OP_SAMPLE ? ANY_VARIABLE : PLAIN_VALUE;
	case NODE_DELETE:
	case NODE_EXTRACT:
	case NODE_HISTOGRAM:
		return ANY_VARIABLE;
	default:
		return PLAIN_VALUE;
	}
}

static enum value_type type_of(const struct node *node)
{
	if (variable_of(node))
		return variable_of(node)->type;
	switch (node->kind) {
	case NODE_STRING:
		return TYPE_STRING;
	case NODE_BINARY:
		return node->op == OP_CONCATENATE ? TYPE_STRING : TYPE_LONG;
	case NODE_TERNARY:
	case NODE_ASSIGN:
		return node->kids[1]->type;
	case NODE_CALL:
		return node->function->type;
	case NODE_BUILTIN:
		return node->builtin->result;
	case NODE_EMBEDDED:
		return strstr(node->text, "/* string */") ? TYPE_STRING : TYPE_LONG;
	default:
		return node_is_statement(node) ? TYPE_VOID : TYPE_LONG;
	}
}

static bool is_statement_position(const struct node *node, unsigned index)
{
	return node->kind == NODE_BLOCK || (node->kind == NODE_IF && index) ||
	       (node->kind == NODE_FOR && index != 1) ||
	       (node->kind == NODE_FOREACH && index == FOREACH_BODY) || node->kind == NODE_TRY;
}

static void settle_kids(struct elaboration *work, struct node *node)
{
	for (unsigned i = 0; i < node->count; i++) {
		struct node *kid = node->kids[i];

		if (!kid)
			continue;
		settle_node(work, kid, allowance_of_kid(node, i));
		if (kid->type == TYPE_VOID && !node_is_statement(kid) &&
		    !is_statement_position(node, i))
			diag_error(work->diag, kid->location,
				   "this gives no value, but one is needed here");
	}
}

static void settle_node(struct elaboration *work, struct node *node, enum allowance allowance)
{
	if (node->kind == NODE_CALL && !node->function) {
		report_unknown_function(work, node);
		return;
	}
	if (node->kind == NODE_PRINT) {
		settle_print(work, node);
		NODE_EACH_KID(kid, node) {
			if ((*kid)->type == TYPE_VOID)
				diag_error(
					work->diag, (*kid)->location,
					"this gives no value to print; have the function return one");
		}
		return;
	}
	settle_kids(work, node);
	node->type = type_of(node);
	if (node->type == TYPE_STATS && allowance == PLAIN_VALUE && variable_of(node))
		diag_error(
			work->diag, node->location,
			"the aggregate '%s' is not a value; read it with @count, @sum, @min, @max, @avg or a histogram",
			variable_of(node)->name);
	if (node->kind == NODE_HISTOGRAM && allowance != HISTOGRAM_TOO)
		diag_error(
			work->diag, node->location,
			"a histogram is not a value; print it alone, subscript it, or go over it with foreach");
	else if (node->kind == NODE_HISTOGRAM)
		settle_histogram(work, node);
	else if (node->kind == NODE_EXTRACT)
		settle_extractor(work, node);
	else if (node->kind == NODE_FOREACH && node->op != OP_NONE &&
		 variable_of(node->kids[FOREACH_BASE]))
		variable_of(node->kids[FOREACH_BASE])->extractors |= 1U << (node->op - OP_COUNT);
	else if (node->kind == NODE_MATCH)
		node->regex = regex_compile(work->diag, node->location, node->text);
	else if (node->kind == NODE_CALL && node->function->builtin) {
		node->kind = NODE_BUILTIN;
		node->builtin = node->function->builtin;
	}
}

void settle_values(struct elaboration *work)
{
	count_usage(work);
	VEC_EACH(global, &work->globals)
		settle_variable(work, *global);
	VEC_EACH(draft, &work->drafts) {
		if ((*draft)->function)
			settle_function(work, *draft);
		VEC_EACH(local, &(*draft)->locals)
			settle_variable(work, *local);
	}
	VEC_EACH(draft, &work->drafts)
		settle_node(work, (*draft)->body, PLAIN_VALUE);
}

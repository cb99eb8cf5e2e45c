// SPDX-License-Identifier: GPL-2.0-or-later
/* The body of a function, and what must be known of one before it is called. */
#include "backend/bpf/generate/generator.h"
#include "common/text.h"

enum {
	/* In nodes. A call and its return cost as much as some 150 instructions. */
	SMALL_FUNCTION = 30,
	SMALL_WHEN_HOT = 200,
	DEEPEST_INLINING = 12,
	HOT_ITEMS = 5000, /* a program that has grown past this is kept small instead */
};

static bool calls(const struct node *node, const char *name)
{
	return node->kind == NODE_CALL && text_equal(node->text, name);
}

static bool may_raise(struct generator *generator, const struct node *node)
{
	const struct function *callee =
		node->kind == NODE_CALL ? runtime_function(generator->object, node->text) : NULL;

	if (node->kind == NODE_TRY)
		return may_raise(generator, node->kids[2]);
	if (calls(node, "raise") || (callee && can_fail(generator, callee)))
		return true;
	if (node->kind == NODE_MEMBER && is_in_kernel(node) && !calls(node->kids[0], "current"))
		return true;
	NODE_EACH_KID(kid, node)
		if (may_raise(generator, *kid))
			return true;
	return false;
}

/* For the runtime's functions, none of which is recursive. */
bool can_fail(struct generator *generator, const struct function *function)
{
	struct map *surveys = &generator->object->surveys;
	const char *answer = map_get(surveys, function->name);

	if (!answer) {
		answer = may_raise(generator, function->body) ? "yes" : "";
		map_put(generator->arena, surveys, function->name, answer);
	}
	return *answer;
}

/* One of the runtime's says so in its first statement, or else has no other than a return. */
static bool asks_for_inlining(const struct function *function, bool is_hot)
{
	const struct node *first = function->body->count ? function->body->kids[0] : NULL;

	return !first || first->kind == NODE_RETURN || calls(first, "inline") ||
	       (is_hot && calls(first, "inline_when_hot"));
}

bool is_worth_inlining(struct generator *generator, const struct function *function,
		       const struct routine *routine)
{
	const struct frame *outermost = generator->frame;
	unsigned depth = 0;

	for (; outermost->caller; outermost = outermost->caller)
		depth += outermost->routine != NULL;

	bool is_hot = generator->is_hot && generator->writer.code.items.count < HOT_ITEMS &&
		      (outermost->routine || !outermost->function);

	if (!routine)
		return asks_for_inlining(function, is_hot);
	return depth < DEEPEST_INLINING && !routine->is_recursive &&
	       !counts_as_nesting(generator->object->analysis, routine) &&
	       routine->work <= (is_hot ? SMALL_WHEN_HOT : SMALL_FUNCTION);
}

static void call_next_overload(struct generator *generator)
{
	const struct frame *frame = generator->frame;
	const struct function *next = frame->function->next_overload;

	if (!next) {
		call_runtime(generator, "fail_exhausted", NULL, 0);
		return;
	}

	const struct term *result = call_function(
		generator, next,
		next->type != TYPE_STRING ? NULL : frame->out ?: take_string_buffer(generator),
		frame->arguments, NULL);

	assign(&generator->writer, frame->result,
	       next->type == frame->function->type ? result : number(generator, 0));
}

void generate_function(struct generator *generator)
{
	struct frame *frame = generator->frame;
	const struct function *function = frame->function;
	const struct analysis *analysis = generator->object->analysis;

	frame->on_return = new_label(generator);
	frame->on_next = new_label(generator);
	frame->conditions = frame->routine && frame->routine->has_next;
	if (frame->routine) {
		frame->charges_outside_loops = is_charged_on_entry(frame->routine);
		if (counts_as_nesting(analysis, frame->routine))
			RUNTIME(generator, "enter_nesting",
				number(generator, analysis->limits.max_nesting));
	}
	bind_variables(generator, function->body, &function->locals);
	generate_block(generator, function->body, 1, function->location);
	if (!frame->has_returned)
		set_result(generator, number(generator, 0));
	place_label(generator, frame->on_next);
	if (frame->on_next->is_used)
		call_next_overload(generator);
	place_label(generator, frame->on_return);
}

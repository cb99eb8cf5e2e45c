// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Statements. Actions are charged and locks are taken at the same places as in a module. Where a
 * condition is constant, only the side that it chooses is written.
 */
#include "backend/bpf/generate/generator.h"

static void generate_statement(struct generator *generator, const struct node *node);

static void charge(struct generator *generator, unsigned actions, const struct location *at)
{
	const struct frame *frame = generator->frame;

	if (!frame->routine || !actions || generator->object->options->suppress_time_limits ||
	    !(frame->loops || frame->charges_outside_loops))
		return;

	struct writer *writer = &generator->writer;
	const struct term *left = runtime_variable(generator, "my_actions");
	struct label *enough = new_label(generator);

	assign(writer, left, plus(writer, left, -(int64_t)actions));
	jump_if(writer, compare(writer, BPF_JSGE, left, number(generator, 0)), true, enough);
	blame(generator, at);
	call_runtime(generator, "fail_for_actions", NULL, 0);
	place_label(generator, enough);
}

static bool is_over(const struct generator *generator)
{
	return is_unreachable(generator) || generator->frame->has_returned;
}

void generate_block(struct generator *generator, const struct node *block, unsigned extra,
		    const struct location *at)
{
	node_vec statements = { 0 };
	size_t next = 0;

	flatten_block(generator->arena, block, &statements);
	do {
		unsigned actions = extra;
		size_t end = next + straight_run(statements.items + next, statements.count - next,
						 &actions);

		charge(generator, actions,
		       extra || next == end ? at : statements.items[next]->location);
		for (extra = 0; next < end && !is_over(generator); next++)
			generate_statement(generator, statements.items[next]);
	} while (next < statements.count && !is_over(generator));
}

/* Code that may be skipped leaves the locks as uncertain as it found them. */
static void generate_side(struct generator *generator, const struct node *block, bool is_optional)
{
	struct frame *frame = generator->frame;
	bool was_locked = frame->is_locked;

	if (!block || is_unreachable(generator))
		return;
	frame->conditions += is_optional;
	generate_block(generator, block, 0, block->location);
	frame->conditions -= is_optional;
	frame->is_locked = was_locked;
}

/* Only the part of `a && b` that needs the locks takes them. Returns whether it has split. */
static bool test_in_parts(struct generator *generator, const struct node *condition,
			  struct label *otherwise)
{
	if (!generator->frame->is_locked && condition->kind == NODE_BINARY &&
	    condition->op == OP_AND) {
		test_in_parts(generator, condition->kids[0], otherwise);
		test_in_parts(generator, condition->kids[1], otherwise);
		return true;
	}
	take_locks_for(generator, condition);
	branch(generator, condition, false, otherwise);
	return false;
}

static void generate_if(struct generator *generator, const struct node *node)
{
	struct frame *frame = generator->frame;
	struct label *otherwise = new_label(generator), *end = new_label(generator);
	struct mark mark = take_mark(generator);
	bool was_locked = frame->is_locked;

	if (node->kids[2])
		take_locks_for(generator, node->kids[0]);

	bool has_split = test_in_parts(generator, node->kids[0], otherwise);
	bool is_optional = otherwise->is_used && !is_unreachable(generator);

	give_back(generator, mark);
	generate_side(generator, node->kids[1], is_optional);
	if (node->kids[2] && otherwise->is_used)
		go_to(generator, end);
	place_label(generator, otherwise);
	if (otherwise->is_used) {
		bool is_locked = frame->is_locked;

		frame->is_locked = has_split ? was_locked : is_locked;
		generate_side(generator, node->kids[2], is_optional);
	}
	place_label(generator, end);
}

/* Every turn costs an action, whoever wrote it. */
void generate_loop_body(struct generator *generator, const struct node *loop,
			const struct node *body, struct label *on_break)
{
	struct frame *frame = generator->frame;
	struct label *outer_break = frame->on_break, *outer_continue = frame->on_continue;
	bool was_locked = frame->is_locked;

	frame->on_break = on_break;
	frame->on_continue = new_label(generator);
	frame->loops++;
	frame->conditions++;
	generate_block(generator, body, 1, loop->location);
	frame->loops--;
	frame->conditions--;
	place_label(generator, frame->on_continue);
	frame->on_break = outer_break;
	frame->on_continue = outer_continue;
	frame->is_locked = was_locked;
}

/* The condition is written twice, so that the last turn takes no step. */
static void generate_for(struct generator *generator, const struct node *node)
{
	const struct node *start = node->kids[0], *condition = node->kids[1], *step = node->kids[2];
	struct label *again = code_loop_head(&generator->writer.code), *end = new_label(generator);

	if (start)
		generate_statement(generator, start);
	take_locks_for(generator, condition);
	if (condition)
		branch(generator, condition, false, end);
	place_label(generator, again);

	bool was_locked = generator->frame->is_locked;

	generate_loop_body(generator, node, node->kids[3], end);
	if (step)
		generate_statement(generator, step);
	generator->frame->is_locked = was_locked;
	if (condition)
		branch(generator, condition, true, again);
	else
		go_to(generator, again);
	place_label(generator, end);
}

static void generate_try(struct generator *generator, const struct node *node)
{
	struct frame *frame = generator->frame;
	struct label *outer = frame->on_error, *caught = new_label(generator);
	struct label *end = new_label(generator);
	const struct node *message = node->kids[1];

	take_locks_for(generator, message);
	frame->on_error = caught;
	generate_side(generator, node->kids[0], true);
	frame->on_error = outer;
	go_to(generator, end);
	place_label(generator, caught);
	if (frame->routine)
		jump_if(&generator->writer, runtime_variable(generator, "my_is_fatal"), true,
			outer);
	if (message) {
		const struct term *buffer = take_string_buffer(generator);

		assign_variable(generator, message,
				(struct value){ RUNTIME(generator, "catch_as_text", buffer),
						STRING_IS_TEMPORARY, buffer });
	}
	set_variable(generator, "my_error", 0);
	generate_side(generator, node->kids[2], true);
	place_label(generator, end);
}

void set_result(struct generator *generator, const struct term *result)
{
	struct frame *frame = generator->frame;

	if (is_unreachable(generator))
		return;
	if (!frame->conditions && !frame->on_return->is_used) {
		frame->result = result;
		frame->has_returned = true;
		return;
	}
	if (frame->result)
		assign(&generator->writer, frame->result, result);
	go_to(generator, frame->on_return);
}

static void generate_return(struct generator *generator, const struct node *node)
{
	const struct node *result = node->count ? node->kids[0] : NULL;
	const struct frame *frame = generator->frame;
	struct value value = result ? evaluate(generator, result, frame->out)
				    : (struct value){ .term = number(generator, 0) };

	set_result(generator,
		   frame->out ? secure_string(generator, value, frame->out) : value.term);
}

static void generate_statement(struct generator *generator, const struct node *node)
{
	struct frame *frame = generator->frame;
	struct mark mark = take_mark(generator);

	if (!is_library_code(node->location)) {
		generator->user_place = node->location;
		code_note(&generator->writer.code, location_text(generator->arena, node->location));
	}
	if (!ends_run(node))
		take_locks_for(generator, node);
	switch (node->kind) {
	case NODE_BLOCK:
		generate_block(generator, node, 0, node->location);
		break;
	case NODE_IF:
		generate_if(generator, node);
		break;
	case NODE_FOR:
		generate_for(generator, node);
		break;
	case NODE_FOREACH:
		generate_foreach(generator, node);
		break;
	case NODE_TRY:
		generate_try(generator, node);
		break;
	case NODE_RETURN:
		generate_return(generator, node);
		break;
	case NODE_DELETE:
		generate_delete(generator, node->kids[0]);
		break;
	case NODE_BREAK:
		go_to(generator, frame->on_break);
		break;
	case NODE_CONTINUE:
		go_to(generator, frame->on_continue);
		break;
	case NODE_NEXT:
		go_to(generator, frame->function ? frame->on_next : frame->on_return);
		break;
	default:
		generate_effect(generator, node);
	}
	give_back(generator, mark);
}

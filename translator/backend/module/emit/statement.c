// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Statements. Actions are charged once for each straight run of the script's own statements. A
 * handler takes its locks just before the first statement that needs them, so that a hit which is
 * filtered out takes none.
 */
#include "backend/module/emit/writer.h"

void lock_for(struct writer *writer, const struct node *node)
{
	if (writer->is_locked || !writer->routine->locks.count || !node ||
	    !needs_locks(writer->emitter->analysis, node))
		return;
	line(writer, "TAP_LOCK_ONCE(%s, %s, %s);", writer->locked, lock_call(writer, true),
	     use_label(writer->exits[EXIT_RETURN]));
	writer->is_locked = true;
}

static void charge(struct writer *writer, unsigned actions, const struct location *at)
{
	if (actions && !writer->emitter->options->suppress_time_limits &&
	    (writer->loop_depth || writer->charges_outside_loops))
		line(writer, "TAP_CHARGE(%u, %s);", actions, error_exit(writer, at));
}

static void write_statement(struct writer *writer, const struct node *node);

/* `extra` actions are charged with the first run, at `at`. */
void write_statements(struct writer *writer, struct node *const *statements, size_t count,
		      unsigned extra, const struct location *at)
{
	size_t next = 0;

	do {
		unsigned actions = extra;
		size_t end = next + straight_run(statements + next, count - next, &actions);

		charge(writer, actions, extra || next == end ? at : statements[next]->location);
		for (extra = 0; next < end; next++)
			write_statement(writer, statements[next]);
	} while (next < count);
}

void write_block(struct writer *writer, const struct node *block, unsigned extra,
		 const struct location *at)
{
	node_vec statements = { 0 };

	flatten_block(writer->arena, block, &statements);
	if (!writer->has_parts || writer->is_part) {
		write_statements(writer, statements.items, statements.count, extra, at);
		return;
	}
	charge(writer, extra, at);
	for (size_t next = 0, count; next < statements.count; next += count ? count : 1) {
		count = statements_for_part(statements.items + next, statements.count - next);
		if (count)
			write_part(writer, statements.items + next, count);
		else
			write_statements(writer, statements.items + next, 1, 0, NULL);
	}
}

/* Code that may be skipped leaves the locks as uncertain as it found them. */
static void write_optional(struct writer *writer, const struct node *block)
{
	bool was_locked = writer->is_locked;

	write_block(writer, block, 0, block->location);
	writer->is_locked = was_locked;
}

/* Opens an `if` for each part of `a && b`, where only a later part needs the locks. */
static unsigned open_conditions(struct writer *writer, const struct node *condition, bool may_split)
{
	struct temporaries mark = writer->used;

	if (may_split && !writer->is_locked && writer->routine->locks.count &&
	    condition->kind == NODE_BINARY && condition->op == OP_AND) {
		unsigned opened = open_conditions(writer, condition->kids[0], true);

		return opened + open_conditions(writer, condition->kids[1], true);
	}
	lock_for(writer, condition);
	open_block(writer, "if (%s)", write_condition(writer, condition));
	writer->used = mark;
	return 1;
}

static void write_if(struct writer *writer, const struct node *node)
{
	const struct node *otherwise = node->kids[2];
	bool was_locked = writer->is_locked;
	unsigned opened = open_conditions(writer, node->kids[0], !otherwise);

	write_optional(writer, node->kids[1]);
	if (otherwise) {
		open_else(writer);
		write_optional(writer, otherwise);
	}
	if (opened > 1)
		writer->is_locked = was_locked;
	while (opened--)
		close_block(writer);
}

/* Closes the C loop that the caller has opened. Every turn costs an action, whoever wrote it. */
void write_loop_body(struct writer *writer, const struct node *loop, const struct node *body,
		     const struct node *step)
{
	struct label on_break = new_label(writer, "break"),
		     on_continue = new_label(writer, "continue");
	struct label *outer_break = writer->exits[EXIT_BREAK];
	struct label *outer_continue = writer->exits[EXIT_CONTINUE];
	bool was_locked = writer->is_locked;

	writer->exits[EXIT_BREAK] = &on_break;
	writer->exits[EXIT_CONTINUE] = &on_continue;
	writer->loop_depth++;
	write_block(writer, body, 1, loop->location);
	writer->loop_depth--;
	writer->exits[EXIT_BREAK] = outer_break;
	writer->exits[EXIT_CONTINUE] = outer_continue;
	place_label(writer, &on_continue);
	writer->is_locked = was_locked;
	if (step)
		write_statement(writer, step);
	writer->is_locked = was_locked;
	close_block(writer);
	place_label(writer, &on_break);
}

static void write_for(struct writer *writer, const struct node *node)
{
	const struct node *start = node->kids[0], *condition = node->kids[1], *step = node->kids[2];
	struct temporaries mark = writer->used;

	if (start)
		write_statement(writer, start);
	lock_for(writer, condition);
	open_block(writer, "for (;;)");
	if (condition)
		line(writer, "if (!%s) break;", write_condition(writer, condition));
	writer->used = mark;
	write_loop_body(writer, node, node->kids[3], step);
}

static void write_try(struct writer *writer, const struct node *node)
{
	struct label on_error = new_label(writer, "catch"), done = new_label(writer, "tried");
	struct label *outer = writer->exits[EXIT_ERROR];
	const struct node *message = node->kids[1];

	lock_for(writer, message);
	writer->exits[EXIT_ERROR] = &on_error;
	write_optional(writer, node->kids[0]);
	writer->exits[EXIT_ERROR] = outer;
	if (!on_error.is_used)
		return;
	line(writer, "goto %s;", use_label(&done));
	place_label(writer, &on_error);
	line(writer, "if (c->error_is_fatal) goto %s;", use_label(outer));
	if (message)
		store_variable(writer, message,
			       (struct value){ .text = "c->error",
					       .type = TYPE_STRING,
					       .lifetime = LIFETIME_GLOBAL });
	line(writer, "tap_catch(c);");
	write_optional(writer, node->kids[2]);
	place_label(writer, &done);
}

void write_result(struct writer *writer, struct value value)
{
	if (value.type == TYPE_STRING)
		line(writer, "%s = %s;", writer->result, own_string(writer, value, "out"));
	else if (value.type == TYPE_LONG)
		line(writer, "%s = %s;", writer->result, value.text);
}

static void write_return(struct writer *writer, const struct node *node)
{
	const struct node *value = node->count ? node->kids[0] : NULL;
	const struct function *function = writer->routine->function;

	if (value && function && (function->type == TYPE_LONG || function->type == TYPE_STRING))
		write_result(writer,
			     write_value(writer, value, returns_string(writer) ? "out" : NULL));
	else if (value)
		write_effect(writer, value);
	jump(writer, EXIT_RETURN);
}

static void write_statement(struct writer *writer, const struct node *node)
{
	struct temporaries mark = writer->used;

	mark_line(writer, node->location);
	if (!ends_run(node))
		lock_for(writer, node);
	switch (node->kind) {
	case NODE_BLOCK:
		write_block(writer, node, 0, node->location);
		break;
	case NODE_IF:
		write_if(writer, node);
		break;
	case NODE_FOR:
		write_for(writer, node);
		break;
	case NODE_FOREACH:
		write_foreach(writer, node);
		break;
	case NODE_TRY:
		write_try(writer, node);
		break;
	case NODE_RETURN:
		write_return(writer, node);
		break;
	case NODE_DELETE:
		write_delete(writer, node->kids[0]);
		break;
	case NODE_BREAK:
		jump(writer, EXIT_BREAK);
		break;
	case NODE_CONTINUE:
		jump(writer, EXIT_CONTINUE);
		break;
	case NODE_NEXT:
		jump(writer, writer->routine->function ? EXIT_NEXT : EXIT_RETURN);
		break;
	default:
		write_effect(writer, node);
	}
	writer->used = mark;
}

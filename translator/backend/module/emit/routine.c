// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Whole handlers and functions. The body is written first, since it decides what the frame holds.
 * Every routine leaves through the label `out`.
 */
#include "backend/module/emit/writer.h"

#include "tap/layout.h"

/* Stands for a handler's name until its text is complete. Literals have this character escaped. */
#define UNNAMED "\1"

struct frame {
	struct buffer members;
	struct buffer variables; /* the declarations and first values */
	struct map names;
	uint64_t bytes;
	bool holds_locals;
};

uint64_t saved_offset(const struct emitter *emitter, const variable_vec *saved, size_t index)
{
	uint64_t offset = 0;

	for (size_t i = 0; i < index; i++)
		offset += saved->items[i]->type == TYPE_STRING
				  ? TAP_STRING_BYTES(emitter->limits->string_size)
				  : 8;
	return offset;
}

const char *saved_variable(struct writer *writer, size_t index)
{
	const variable_vec *saved = writer->routine->saved;

	return TEXT(writer, "TAP_SAVED_%s(%llu)",
		    saved->items[index]->type == TYPE_STRING ? "STRING" : "LONG",
		    (unsigned long long)saved_offset(writer->emitter, saved, index));
}

const char *lock_call(struct writer *writer, bool is_taking)
{
	const struct routine *handler = writer->routine;
	const char *function = is_taking ? "tap_lock" : "tap_unlock";

	if (handler->locks.count == 1)
		return TEXT(writer, "%s(c, %s)", function,
			    lock_arguments(writer->emitter, handler->locks.items));
	return TEXT(writer, "%s_all(c, %s_locks, %zu)", function, writer->own->name,
		    handler->locks.count);
}

static void count_assignment(struct writer *writer, const struct node *target, unsigned weight)
{
	struct local *local =
		target && target->kind == NODE_NAME ? local_of(writer, target->variable) : NULL;

	if (local)
		local->assignments += weight;
}

/* Counts each local's assignments, and returns the script's own statements outside loops. */
static unsigned survey(struct writer *writer, const struct node *node, bool is_statement,
		       bool in_loop)
{
	unsigned statements = is_statement && !in_loop && !is_library_code(node->location);

	if (node->kind == NODE_ASSIGN || node->kind == NODE_DELETE)
		count_assignment(writer, node->kids[0], in_loop ? 2 : 1);
	if (asks_for_task_name(node))
		writer->task_name_uses += in_loop ? 2 : 1;
	if (node->kind == NODE_TRY)
		count_assignment(writer, node->kids[1], 2);
	if (node->kind == NODE_FOREACH) {
		NODE_EACH_KID(key, node->kids[FOREACH_KEYS])
			count_assignment(writer, *key, 2);
		count_assignment(writer, node->kids[FOREACH_VALUE], 2);
	}
	in_loop |= node->kind == NODE_FOR || node->kind == NODE_FOREACH;
	NODE_EACH_KID(kid, node)
		statements += survey(writer, *kid, node_is_statement(node), in_loop);
	return statements;
}

static void add_member(struct frame *frame, uint64_t bytes, const char *declaration)
{
	if (!bytes)
		return;
	buffer_printf(&frame->members, "\t%s;\n", declaration);
	frame->bytes += bytes;
}

static uint64_t string_bytes(const struct writer *writer)
{
	return TAP_STRING_BYTES(writer->emitter->limits->string_size);
}

static const char *add_variable(struct writer *writer, struct frame *frame, const char *prefix,
				const char *script_name, enum value_type value_type,
				const char *first_value)
{
	const char *name = unique_name(writer->arena, &frame->names, prefix, script_name);
	const char *type = c_type(value_type == TYPE_STRING ? TYPE_STRING : TYPE_LONG);

	if (frame->holds_locals) {
		add_member(frame, 8, TEXT(writer, "%s%s", type, name));
		name = TEXT(writer, "f->%s", name);
		type = "";
	}
	buffer_printf(&frame->variables, "\t%s%s = %s;\n", type, name, first_value);
	return name;
}

static void add_local(struct writer *writer, struct frame *frame, const struct variable *variable,
		      const char *first_value)
{
	struct local *local = local_of(writer, variable);

	local->name =
		add_variable(writer, frame, "l_", variable->name, variable->type, first_value);
	if (variable->type != TYPE_STRING || !local->assignments)
		return;

	const char *member = unique_name(writer->arena, &frame->names, "text_", variable->name);

	add_member(frame, string_bytes(writer),
		   TEXT(writer, "char %s[%llu]", member, (unsigned long long)string_bytes(writer)));
	local->buffer = TEXT(writer, "f->%s", member);
}

static void add_parameters(struct writer *writer, struct frame *frame, struct buffer *signature)
{
	const variable_vec *parameters = &writer->routine->function->parameters;

	writer->arguments = ARENA_ARRAY(writer->arena, struct value, parameters->count);
	for (size_t i = 0; i < parameters->count; i++) {
		const struct variable *parameter = parameters->items[i];
		enum value_type type = parameter->type == TYPE_STRING ? TYPE_STRING : TYPE_LONG;
		const char *argument;

		if (parameters->count <= STACK_PARAMETERS) {
			argument = unique_name(writer->arena, &frame->names, "a_", parameter->name);
			buffer_printf(signature, ", %s%s", c_type(type), argument);
		} else {
			argument = TEXT(writer, "CPU->values[%zu].%s", i, value_member(type));
			if (writer->routine->has_next)
				argument = add_variable(writer, frame, "a_", parameter->name, type,
							argument);
		}
		writer->arguments[i] = (struct value){ .text = argument, .type = type };
		add_local(writer, frame, parameter, argument);
	}
}

static void add_locals(struct writer *writer, struct frame *frame, const variable_vec *locals)
{
	VEC_EACH(local, locals)
		add_local(writer, frame, *local, (*local)->type == TYPE_STRING ? "\"\"" : "0");
}

static void add_temporaries(struct writer *writer, struct frame *frame)
{
	struct temporaries most = writer->most;
	unsigned spilled = most.scalars > STACK_TEMPORARIES ? most.scalars - STACK_TEMPORARIES : 0;

	buffer_add_text(&frame->variables, declare_temporaries(writer));
	add_member(frame, 8ull * spilled, TEXT(writer, "union tap_value spilled[%u]", spilled));
	add_member(frame, most.cursors * TAP_CURSOR_BYTES,
		   TEXT(writer, "struct tap_cursor cursors[%u]", most.cursors));
	add_member(frame, most.buffers * string_bytes(writer),
		   TEXT(writer, "char text[%u][%llu]", most.buffers,
			(unsigned long long)string_bytes(writer)));
}

/* The whole routine, now that its body is written. Its frame lies at `place`. */
static const char *finish(struct writer *writer, struct frame *frame, const char *signature,
			  const char *place, const struct location *location)
{
	struct buffer out = { .arena = writer->arena };
	const char *name = writer->own->name;

	add_temporaries(writer, frame);
	writer->own->frame_bytes = frame->bytes + writer->embedded_bytes;
	buffer_printf(&out, "struct TAP_FRAME frame_%s {\n%s};\n\n%s", name,
		      buffer_text(&frame->members), buffer_text(&writer->parts));
	write_line_mark(&out, location);
	buffer_printf(&out, "%s\n{\n\tstruct frame_%s *f = %s;\n%s\n%s}\n\n", signature, name,
		      place, buffer_text(&frame->variables), buffer_text(&writer->out));
	return buffer_text(&out);
}

static void write_next_overload(struct writer *writer, const struct function *function)
{
	const struct function *next = function->next_overload;
	bool has_result = function->type == TYPE_LONG || function->type == TYPE_STRING;

	line(writer, "goto out;");
	buffer_add_text(&writer->out, "next_overload:\n");
	if (!next)
		line(writer, "tap_raise(c, NULL, \"all functions exhausted\");");
	else
		line(writer, "%s%s;",
		     has_result && next->type == function->type
			     ? TEXT(writer, "%s = ", writer->result)
			     : "",
		     call_text(writer, next,
			       next->type != TYPE_STRING ? NULL
			       : has_result		 ? "out"
							 : new_buffer(writer),
			       writer->arguments));
}

static void write_function_body(struct writer *writer, const struct function *function)
{
	const struct routine *routine = writer->routine;
	bool nests = counts_as_nesting(writer->emitter->analysis, routine);

	/* These are reported at the call. */
	if (nests)
		line(writer, "TAP_NEST(CPU->depth, MAXNESTING, NULL, out);");
	write_stack_check(writer, NULL);
	writer->charges_outside_loops = is_charged_on_entry(routine);
	if (function->body->kind == NODE_EMBEDDED)
		write_embedded_body(writer, function->body);
	else
		write_block(writer, function->body, 1, function->location);
	if (routine->has_next)
		write_next_overload(writer, function);
	buffer_add_text(&writer->out, "out:\n");
	if (nests)
		line(writer, "CPU->depth--;");
	line(writer, "return %s;", writer->result ? writer->result : "");
}

static void write_function(struct writer *writer, struct frame *frame)
{
	const struct function *function = writer->routine->function;
	struct emitter *emitter = writer->emitter;
	struct buffer signature = { .arena = writer->arena };

	writer->locals = ARENA_ARRAY(writer->arena, struct local, function->locals.count);
	writer->parameters = ARENA_ARRAY(writer->arena, struct local, function->parameters.count);
	writer->has_parts = needs_parts(function->body);
	frame->holds_locals = writer->has_parts || writer->routine->is_recursive ||
			      function->locals.count + function->parameters.count > STACK_LOCALS;
	survey(writer, function->body, true, false);
	/* Inlined, a function that looks at the stack would have its frame before it looks. */
	buffer_printf(&signature, "static %s%s%s(struct tap_context *c, void *frame%s",
		      writer->own->stack.is_checked ? "TAP_PART " : "", c_type(function->type),
		      writer->own->name, function->type == TYPE_STRING ? ", char *out" : "");
	add_parameters(writer, frame, &signature);
	add_locals(writer, frame, &function->locals);
	if (function->type == TYPE_LONG || function->type == TYPE_STRING)
		writer->result = add_variable(writer, frame, "", "result", function->type,
					      function->type == TYPE_STRING ? "\"\"" : "0");
	write_function_body(writer, function);
	buffer_add_char(&signature, ')');
	if (writer->routine->is_recursive)
		buffer_printf(&emitter->prototypes, "%s;\n", buffer_text(&signature));
	buffer_add_text(&emitter->code, finish(writer, frame, buffer_text(&signature), "frame",
					       function->location));
}

static void declare_locks(struct writer *writer, struct frame *frame)
{
	const struct routine *handler = writer->routine;

	if (handler->locks.count > 1) {
		buffer_printf(&writer->parts, "static const struct tap_lock_use %s_locks[] = {\n",
			      writer->own->name);
		VEC_EACH(use, &handler->locks)
			buffer_printf(&writer->parts, "\t{ %s },\n",
				      lock_arguments(writer->emitter, use));
		buffer_add_text(&writer->parts, "};\n\n");
	}
	if (handler->locks.count)
		writer->locked = add_variable(writer, frame, "", "locked", TYPE_LONG, "false");
}

/* Output takes its place in the order before another handler can see what this one changed. */
static void write_unlock(struct writer *writer)
{
	if (!writer->routine->locks.count)
		return;
	open_block(writer, "if (%s)", writer->locked);
	if (writer->routine->effects & (EFFECT_PRINTS | EFFECT_MAY_PRINT))
		line(writer, "tap_commit_output(c);");
	line(writer, "%s;", lock_call(writer, false));
	close_block(writer);
}

/* Adds a handler's text to the file, unless another handler had the same. */
static const char *name_handler(struct emitter *emitter, const char *text)
{
	const char *name = map_get(&emitter->handler_texts, text);

	if (name)
		return name;
	name = arena_printf(emitter->arena, "probe_%zu", emitter->handler_texts.entries.count);
	map_put(emitter->arena, &emitter->handler_texts, text, name);
	for (const char *mark; (mark = strstr(text, UNNAMED)); text = mark + strlen(UNNAMED))
		buffer_printf(&emitter->code, "%.*s%s", (int)(mark - text), text, name);
	buffer_add_text(&emitter->code, text);
	return name;
}

static void write_handler(struct writer *writer, struct frame *frame)
{
	const struct routine *routine = writer->routine;
	const struct handler *handler = routine->handler;
	struct emitter *emitter = writer->emitter;

	writer->locals = ARENA_ARRAY(writer->arena, struct local, handler->locals.count);
	writer->user_location = is_library_code(handler->location) ? NULL : handler->location;
	writer->own->name = UNNAMED;
	writer->has_parts = needs_parts(handler->body);
	frame->holds_locals = writer->has_parts || handler->locals.count > STACK_LOCALS;
	/* Statements that run at most once need no counting if they are too few to matter. */
	writer->charges_outside_loops =
		survey(writer, handler->body, true, false) > emitter->limits->max_action / 4;
	add_locals(writer, frame, &handler->locals);
	declare_locks(writer, frame);
	if (writer->task_name_uses > 1) {
		add_member(frame, TAP_SHORT_STRING,
			   TEXT(writer, "char task_name[%d]", TAP_SHORT_STRING));
		writer->has_task_name =
			add_variable(writer, frame, "", "has_task_name", TYPE_LONG, "false");
	}
	write_stack_check(writer, handler->location);
	for (size_t i = 0; routine->is_entry_handler && i < routine->saved->count; i++)
		line(writer, "%s%s = 0;", routine->saved->items[i]->type == TYPE_STRING ? "*" : "",
		     saved_variable(writer, i));
	write_block(writer, handler->body, 0, handler->location);
	buffer_add_text(&writer->out, "out:\n");
	write_unlock(writer);
	if (routine->sets_conditions)
		line(writer, "tap_review_conditions();");
	line(writer, "return;");
	writer->own->name = name_handler(
		emitter, finish(writer, frame, "static void " UNNAMED "(struct tap_context *c)",
				"(void *)CPU->frames", handler->location));
}

void write_routine(struct emitter *emitter, struct routine *routine)
{
	struct buffer empty = { .arena = emitter->arena };
	struct frame frame = { .members = empty, .variables = empty };
	struct label out = { .name = "out" }, next = { .name = "next_overload" };
	struct writer writer = {
		.emitter = emitter,
		.arena = emitter->arena,
		.routine = routine,
		.own = c_routine_of(emitter, routine),
		.out = empty,
		.indent = 1,
		.exits = { [EXIT_ERROR] = &out, [EXIT_RETURN] = &out, [EXIT_NEXT] = &next },
		.parts = empty,
	};

	if (routine->function)
		write_function(&writer, &frame);
	else
		write_handler(&writer, &frame);
}

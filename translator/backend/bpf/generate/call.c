// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Calls. An inlined function is written in place, with constant arguments worked into it. Any other
 * gets its arguments and the place to return to in slots that all functions share, and copies them
 * to its own at once. A function that returns a string is lent a buffer for it.
 */
#include "backend/bpf/generate/generator.h"
#include "common/text.h"

enum {
	DEEPEST_RECURSION = 64
};

/* The slots that all functions share. */
enum {
	RETURN_SLOT,
	RESULT_SLOT, /* holds the lent buffer on the way in */
	FIRST_ARGUMENT_SLOT,
};

static const struct term *shared_slot(struct generator *generator, size_t index)
{
	return slot_in_row(generator, generator->arguments_offset,
			   number(generator, (int64_t)index));
}

static const struct term *inline_call(struct generator *generator, struct frame frame)
{
	struct writer *writer = &generator->writer;
	struct frame *caller = generator->frame;
	size_t count = frame.function->parameters.count;
	const struct term **arguments = ARENA_ARRAY(generator->arena, const struct term *, count);

	/* The callee cannot change its caller's variables. */
	for (size_t i = 0; i < count; i++)
		arguments[i] = frame.arguments[i]->volatility <= CHANGED_BY_OWN_CODE &&
					       frame.arguments[i]->size <= 2
				       ? frame.arguments[i]
				       : settle(writer, frame.arguments[i]);
	frame.arguments = arguments;
	frame.caller = caller;
	frame.on_error = caller->on_error;
	frame.result = new_slot(writer, CHANGED_BY_NOTHING);

	struct mark mark = take_mark(generator);

	generator->frame = &frame;
	generate_function(generator);
	give_back(generator, mark);
	generator->frame = caller;
	return frame.result;
}

static struct label *start_of(struct generator *generator, const struct frame *frame)
{
	const char *key = arena_printf(generator->arena, "%p %u", (const void *)frame->function,
				       frame->depth);
	struct label *start = map_get(&generator->instances_by_key, key);

	if (!start) {
		start = new_label(generator);
		map_put(generator->arena, &generator->instances_by_key, key, start);
		VEC_PUSH(generator->arena, &generator->instances,
			 (struct instance){ frame->function, frame->routine, frame->depth, start,
					    generator->user_place });
	}
	return start;
}

static const struct term *jump_to_function(struct generator *generator, const struct frame *frame)
{
	struct writer *writer = &generator->writer;
	struct label *back = new_label(generator);

	for (size_t i = 0; i < frame->function->parameters.count; i++)
		assign(writer, shared_slot(generator, FIRST_ARGUMENT_SLOT + i),
		       frame->arguments[i]);
	if (frame->out)
		assign(writer, shared_slot(generator, RESULT_SLOT), frame->out);
	code_note(&writer->code, arena_printf(generator->arena, "calls %s", frame->function->name));
	code_add(&writer->code,
		 (struct item){ ITEM_RESUME_NUMBER,
				{ BPF_ST | BPF_MEM | BPF_DW, REGISTER_CONTEXT,
				  .off = (int16_t)shared_slot(generator, RETURN_SLOT)->number },
				.label = back });
	code_add(&writer->code, (struct item){ ITEM_CALL,
					       { .code = BPF_JMP | BPF_JA },
					       .label = start_of(generator, frame) });
	place_label(generator, back);
	if (frame->routine || can_fail(generator, frame->function))
		jump_if(writer, runtime_variable(generator, "my_error"), true,
			generator->frame->on_error);
	return settle(writer, shared_slot(generator, RESULT_SLOT));
}

static const struct term *call(struct generator *generator, struct frame frame)
{
	if (is_unreachable(generator))
		return number(generator, 0);
	return is_worth_inlining(generator, frame.function, frame.routine)
		       ? inline_call(generator, frame)
		       : jump_to_function(generator, &frame);
}

/* Arguments that are left out are 0. */
const struct term *call_runtime(struct generator *generator, const char *name,
				const struct term *const *arguments, size_t count)
{
	const struct function *function = runtime_function(generator->object, name);
	const struct function *caller = generator->frame->function;

	if (!function || count > function->parameters.count) {
		diag_error(generator->object->diag, caller ? caller->location : NULL,
			   "the BPF runtime has no function '%s' of %zu arguments", name, count);
		return number(generator, 0);
	}

	const struct term **all =
		ARENA_ARRAY(generator->arena, const struct term *, function->parameters.count);

	for (size_t i = 0; i < function->parameters.count; i++)
		all[i] = i < count ? arguments[i] : number(generator, 0);
	return call(generator, (struct frame){ .function = function, .arguments = all });
}

static const char *why_missing(const struct builtin *builtin)
{
	if (builtin->needs & (NEEDS_KERNEL_LINES | NEEDS_USER_LINES))
		return "it has no tables of source lines";
	if ((builtin->traits & BUILTIN_GURU) || builtin->intrinsic == INTRINSIC_STORE)
		return "BPF may not change the traced system";
	return "it exists only for modules";
}

static const struct term *call_builtin(struct generator *generator, const struct builtin *builtin,
				       const struct term *buffer,
				       const struct term *const *arguments, size_t count,
				       const struct location *at)
{
	struct arena *arena = generator->arena;
	const char *name =
		arena_printf(arena, builtin->intrinsic ? "op_%s" : "fn_%s", builtin->name);
	const struct function *form = runtime_function(generator->object, name);
	const struct term **all = ARENA_ARRAY(arena, const struct term *, count + 1);

	if (!form) {
		refuse_here(generator, at,
			    arena_printf(arena, builtin->intrinsic ? "the operation '%s'" : "%s()",
					 builtin->name),
			    why_missing(builtin));
		return number(generator, 0);
	}
	all[0] = buffer;
	for (size_t i = 0; i < count; i++)
		all[i + !!buffer] = arguments[i];
	if (can_fail(generator, form))
		blame(generator, at);

	const struct term *result = call_runtime(generator, name, all, count + !!buffer);

	/* It may be a constant that a small MAXSTRINGLEN does not allow. */
	if (buffer && generator->object->limits->string_size < 256)
		return RUNTIME(generator, "string_copy", buffer, result);
	return result->volatility ? settle(&generator->writer, result) : result;
}

const struct term *call_function(struct generator *generator, const struct function *function,
				 const struct term *buffer, const struct term *const *arguments,
				 const struct location *at)
{
	const struct analysis *analysis = generator->object->analysis;

	if (function->builtin)
		return call_builtin(generator, function->builtin, buffer, arguments,
				    function->parameters.count, at);

	const struct frame *caller = generator->frame;
	const struct routine *callee = &analysis->functions[function->index];
	unsigned depth = callee->cycle == caller->routine->cycle ? caller->depth + 1 : 0;

	if (callee->is_recursive && analysis->limits.max_nesting > DEEPEST_RECURSION) {
		refuse_here(generator, at, "this recursion", "MAXNESTING can be at most 64");
		return number(generator, 0);
	}
	if (callee->effects & EFFECT_FAILS)
		blame(generator, at);
	if (depth >= analysis->limits.max_nesting)
		return RUNTIME(generator, "fail_too_deep",
			       number(generator, analysis->limits.max_nesting));
	return call(generator, (struct frame){ callee, function, .arguments = arguments,
					       .out = buffer, .depth = depth });
}

/* What a tapset writes out for a built-in, such as a table of names, is never cut. */
static void prepare_arguments(struct generator *generator, const struct node *node,
			      struct value *values)
{
	const struct routine *callee = callee_of(generator->object->analysis, node);

	for (unsigned i = 0; i < node->count; i++) {
		const struct node *argument = node->kids[i];

		if (!callee && argument->kind == NODE_STRING && is_library_code(argument->location))
			values[i].term =
				number(generator, (int64_t)memory_string(&generator->object->memory,
									 argument->text));
		if (callee && (callee->effects & EFFECT_WRITES) &&
		    values[i].lifetime == STRING_IS_GLOBAL)
			values[i] = settle_value(generator, values[i], argument->type);
	}
}

static const struct term *call_from_runtime(struct generator *generator, const struct node *node)
{
	const struct value *values = evaluate_operands(generator, node->kids, node->count);

	return call_runtime(generator, node->text, terms_of(generator, values, node->count),
			    node->count);
}

struct value generate_call(struct generator *generator, const struct node *node,
			   const struct term *buffer)
{
	if (!generator->frame->routine)
		return (struct value){ .term = generate_primitive(generator, node)
						       ?: call_from_runtime(generator, node) };

	const struct builtin *builtin = builtin_of(node);
	bool is_string = (builtin ? builtin->result : node->function->type) == TYPE_STRING;
	struct value *values = evaluate_operands(generator, node->kids, node->count);

	buffer = !is_string ? NULL : buffer ?: take_string_buffer(generator);
	prepare_arguments(generator, node, values);
	if (!is_library_code(node->location))
		generator->user_place = node->location;

	const struct term *const *arguments = terms_of(generator, values, node->count);
	const struct term *result = builtin ? call_builtin(generator, builtin, buffer, arguments,
							   node->count, node->location)
					    : call_function(generator, node->function, buffer,
							    arguments, node->location);

	return (struct value){ result, is_string ? STRING_IS_TEMPORARY : 0, buffer };
}

static void generate_instance(struct generator *generator, struct instance instance)
{
	struct writer *writer = &generator->writer;
	size_t count = instance.function->parameters.count;
	const struct term **arguments = ARENA_ARRAY(generator->arena, const struct term *, count);
	struct frame frame = { instance.routine, instance.function, .arguments = arguments,
			       .depth = instance.depth, .on_error = new_label(generator) };

	writer->slots_end = writer->most_slots_end;
	generator->buffers_end = generator->most_buffers_end;
	generator->frame = &frame;
	generator->user_place = instance.called_at;
	place_label(generator, instance.start);
	code_note(&writer->code,
		  arena_printf(generator->arena, "function %s", instance.function->name));

	const struct term *back = settle(writer, shared_slot(generator, RETURN_SLOT));

	if (instance.routine && instance.function->type == TYPE_STRING)
		frame.out = settle(writer, shared_slot(generator, RESULT_SLOT));
	for (size_t i = 0; i < count; i++)
		arguments[i] = settle(writer, shared_slot(generator, FIRST_ARGUMENT_SLOT + i));
	frame.result = shared_slot(generator, RESULT_SLOT);
	generate_function(generator);
	if (frame.has_returned)
		assign(writer, shared_slot(generator, RESULT_SLOT), frame.result);
	place_label(generator, frame.on_error);
	if (instance.routine && counts_as_nesting(generator->object->analysis, instance.routine))
		call_runtime(generator, "leave_nesting", NULL, 0);
	compute_result(writer, back);
	code_add(&writer->code, (struct item){ .kind = ITEM_RETURN });
	generator->frame = NULL;
}

void generate_instances(struct generator *generator)
{
	for (size_t i = 0; i < generator->instances.count; i++)
		generate_instance(generator, generator->instances.items[i]);
}

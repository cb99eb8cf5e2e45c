// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Writes a whole program. Its first instructions claim a context, and copy into that whatever the
 * rest has turned out to need of the kernel's argument, which nothing else can reach.
 */
#include "backend/bpf/hooks/hooks.h"

enum {
	MOST_STEPS = 1 << 23, /* the kernel's limit for one loop */
	LONE_STEPS = 1 << 14, /* and then other tasks get their turn */
};

static bool has_cookies(const struct program_plan *plan)
{
	return plan->type == BPF_PROG_TYPE_KPROBE || plan->type == BPF_PROG_TYPE_PERF_EVENT;
}

static void gather_handlers(struct planner *planner, const struct program_plan *plan,
			    struct generator *generator)
{
	struct map seen = { 0 };
	bool has_chains = false, has_blanks = false;
	unsigned roles = 0, quirks = 0;

	for (size_t i = 0; i < plan->hook_count; i++) {
		has_chains |= plan->hooks[i]->listeners.count > 1;
		VEC_EACH(listener, &plan->hooks[i]->listeners) {
			const struct handler *handler = listener->handler;

			roles |= 1u << listener->record.role;
			quirks |= listener->record.quirks;
			has_blanks |= !handler;
			if (handler && map_add(planner->arena, &seen,
					       arena_printf(planner->arena, "%u", handler->index)))
				VEC_PUSH(planner->arena, &generator->handlers, handler);
		}
	}
	name_define(planner->object, "HAS_CHAINS", has_chains);
	name_define(planner->object, "HAS_BLANKS", has_blanks);
	name_define(planner->object, "ROLES", roles);
	name_define(planner->object, "QUIRKS", quirks);
	if (plan->hook_count == 1 && plan->hooks[0]->listeners.count == 1 && !plan->has_routes)
		generator->listener = place_listeners(planner, &plan->hooks[0]->listeners);
}

/*
 * Takes the first of this CPU's contexts that no interrupted handler is using, by leaving its
 * address in it. The gate is read after that, so staprun can close it and then wait for every
 * context.
 */
static void claim_context(struct code *code, const struct program_plan *plan, struct label *refusal)
{
	struct label *claimed = code_label(code), *closed = code_label(code);

	code_helper(code, BPF_FUNC_get_smp_processor_id, 0);
	code_patched(code, BPF_MUL, BPF_REG_0, TAP_BPF_PATCH_CPU_STRIDE);
	for (unsigned level = 0; level < TAP_BPF_LEVELS; level++) {
		code_patched(code, BPF_ADD, BPF_REG_0,
			     level ? TAP_BPF_PATCH_STRIDE : TAP_BPF_PATCH_CONTEXTS);
		code_combine(code, BPF_MOV, REGISTER_CONTEXT, BPF_REG_0);
		code_pointer(code, REGISTER_CONTEXT, TAP_BPF_PATCH_WORD_MASK);
		code_plain(code, BPF_STX | BPF_ATOMIC | BPF_DW, REGISTER_CONTEXT, BPF_REG_0,
			   CONTEXT_OFFSET(is_busy), BPF_XCHG);
		if (!plan->ignores_gate) {
			/*
			 * One test for both: it was free, which is 0, and the gate is open, which
			 * is 1.
			 */
			code_load(code, BPF_REG_1, REGISTER_MEMORY, RUN_ADDRESS(is_open));
			code_add(code, (struct item){ ITEM_JUMP,
						      { BPF_JMP | BPF_JLT | BPF_X, BPF_REG_0,
							.src_reg = BPF_REG_1 },
						      .label = claimed });
		}
		code_jump_if(code, BPF_JEQ, BPF_REG_0, 0, plan->ignores_gate ? claimed : closed);
	}
	code_constant(code, BPF_REG_1, 1);
	code_plain(code, BPF_STX | BPF_ATOMIC | BPF_DW, REGISTER_MEMORY, BPF_REG_1,
		   RUN_ADDRESS(crowded_hits), BPF_ADD);
	code_goto(code, refusal);
	code_place(code, closed);
	code_store(code, REGISTER_CONTEXT, CONTEXT_OFFSET(is_busy), BPF_REG_0);
	code_goto(code, refusal);
	code_place(code, claimed);
}

static void enter_lone_context(struct code *code, struct label *resumption)
{
	code_patched(code, BPF_MOV, REGISTER_CONTEXT, TAP_BPF_PATCH_LONE_CONTEXT);
	code_pointer(code, REGISTER_CONTEXT, TAP_BPF_PATCH_WORD_MASK);
	code_load(code, BPF_REG_1, REGISTER_CONTEXT, CONTEXT_OFFSET(resume));
	code_jump_if(code, BPF_JNE, BPF_REG_1, 0, resumption);
}

/*
 * Only such code can be stopped, or can fail or print, and so have need of its listener's address.
 */
static bool takes_steps(const struct code *body)
{
	VEC_EACH(item, &body->items)
		if (item->kind == ITEM_CALL ||
		    (item->kind == ITEM_LABEL && item->label->is_loop_head && item->label->is_used))
			return true;
	return false;
}

/* A negative argument stands for none. */
static int64_t constant_of(struct generator *generator, const char *function, int64_t argument)
{
	struct frame frame = { 0 };
	struct generator trial = *generator;

	trial.writer.code = (struct code){ .arena = generator->arena };
	trial.frame = &frame;
	return call_runtime(&trial, function, TERMS(number(&trial, argument)), argument >= 0)
		->number;
}

/* Where in the kernel's argument a word of the registers is, and how wide. False if it is not. */
static bool find_traced_word(struct generator *generator, const struct traced_function *traced,
			     unsigned *word, unsigned *size)
{
	const struct calling_convention *calls =
		&generator->object->options->target->arch->kernel_calls;

	if (traced->is_return) {
		bool is_result =
			*word == constant_of(generator, "register_word", calls->return_register);

		*size = traced->btf.result_size;
		*word = traced->btf.parameter_count;
		return is_result && *size;
	}
	for (unsigned i = 0; i < traced->btf.parameter_count; i++) {
		if (*word ==
		    constant_of(generator, "register_word", calls->argument_registers[i])) {
			*size = traced->btf.parameter_sizes[i];
			*word = i;
			return true;
		}
	}
	return false;
}

static bool capture(struct code *code, struct generator *generator, const struct program_plan *plan)
{
	unsigned words = has_cookies(plan) || plan->traced
				 ? constant_of(generator, "saved_words", -1)
				 : TAP_TRACEPOINT_MOST_WORDS;

	if (generator->captured || (has_cookies(plan) && !generator->listener))
		code_load(code, BPF_REG_1, REGISTER_FRAME, FRAME_ARGUMENT);
	for (unsigned i = 0; i < words; i++) {
		unsigned word = i, size = 8;

		if (!(generator->captured >> i & 1))
			continue;
		if (plan->traced && !find_traced_word(generator, plan->traced, &word, &size))
			return false;
		code_load(code, BPF_REG_0, BPF_REG_1, (int)(8 * word));
		/* The trampoline saves no more than the parameter's own bytes. */
		if (size < 8) {
			code_operate(code, BPF_LSH, BPF_REG_0, (int32_t)(64 - 8 * size));
			code_operate(code, BPF_RSH, BPF_REG_0, (int32_t)(64 - 8 * size));
		}
		code_store(code, REGISTER_CONTEXT, (int)(generator->captured_offset + 8 * i),
			   BPF_REG_0);
	}
	return !plan->traced || !generator->needs_stack;
}

static void find_listener(struct code *code, struct planner *planner,
			  const struct generator *generator, const struct program_plan *plan)
{
	if (has_cookies(plan) && !generator->listener) {
		code_helper(code, BPF_FUNC_get_attach_cookie, 1);
		code_store(code, REGISTER_CONTEXT, CONTEXT_OFFSET(listener), BPF_REG_0);
	} else if (plan->hook_count == 1 && !plan->is_alone && !plan->has_routes &&
		   (!generator->listener || takes_steps(&generator->writer.code))) {
		code_plain(code, BPF_ST | BPF_MEM | BPF_DW, REGISTER_CONTEXT, 0,
			   CONTEXT_OFFSET(listener),
			   (int32_t)place_listeners(planner, &plan->hooks[0]->listeners));
	}
}

static bool write_entry(struct code *code, struct planner *planner, struct generator *generator,
			const struct program_plan *plan, const struct outline *outline)
{
	code_note(code, "claims a context, and copies what is needed of the kernel's argument");
	if (generator->captured || generator->needs_stack ||
	    (has_cookies(plan) && !generator->listener))
		code_store(code, REGISTER_FRAME, FRAME_ARGUMENT, BPF_REG_1);
	code_map(code, REGISTER_MEMORY, TAP_BPF_MEMORY);
	if (plan->is_alone)
		enter_lone_context(code, outline->resumption);
	else
		claim_context(code, plan, outline->refusal);
	if (!capture(code, generator, plan))
		return false;
	find_listener(code, planner, generator, plan);
	return true;
}

static bool fits(struct object *object, struct generator *generator, const struct outline *outline,
		 struct assembled *assembled)
{
	const struct location *at =
		generator->handlers.count ? generator->handlers.items[0]->location : NULL;

	if (generator->writer.most_slots_end > INT16_MAX)
		return refuse(
			object, at, "this probe",
			"it and its functions have more than 4,000 variables and temporaries");
	remove_dead_code(&generator->writer.code, generator->writer.first_temporary,
			 generator->writer.most_slots_end);
	return assemble(outline, assembled) ||
	       refuse(object, at, "this probe", "it is more code than the kernel will check");
}

unsigned write_program(struct planner *planner, const struct program_plan *plan)
{
	struct object *object = planner->object;
	struct generator generator = {
		.writer = { .code.arena = planner->arena, .memory = &object->memory },
		.object = object,
		.arena = planner->arena,
		.mechanism = plan->mechanism,
		.is_hot = !plan->is_alone && plan->hooks[0]->entry.kind != TAP_BPF_TIMER,
	};
	struct code entry = { .arena = planner->arena };
	struct outline outline = {
		.entry = &entry,
		.refusal = code_label(&entry),
		.resumption = plan->is_alone ? code_label(&entry) : NULL,
		.body = &generator.writer.code,
		.most_steps = plan->is_alone ? LONE_STEPS : MOST_STEPS,
	};
	unsigned errors = object->diag->error_count;
	struct assembled assembled = { 0 };

	name_define(object, "MOST_STEPS", MOST_STEPS);
	gather_handlers(planner, plan, &generator);
	outline.meter = generate_body(&generator, plan->entry, !plan->is_alone);
	if (object->diag->error_count > errors ||
	    !write_entry(&entry, planner, &generator, plan, &outline) ||
	    !fits(object, &generator, &outline, &assembled))
		return 0;
	object->context_bytes = larger(object->context_bytes, generator.writer.most_slots_end);
	object->buffer_bytes = larger(object->buffer_bytes, generator.most_buffers_end);
	return object_add_program(
		object,
		(struct tap_bpf_entry){ TAP_BPF_PROGRAM,
					.numbers = { plan->type,
						     !plan->traced	       ? 0
						     : plan->traced->is_return ? BPF_TRACE_FEXIT
									       : BPF_TRACE_FENTRY,
						     plan->traced ? plan->traced->btf.id : 0 } },
		plan->title, &assembled);
}

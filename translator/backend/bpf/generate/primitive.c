// SPDX-License-Identifier: GPL-2.0-or-later
/* What the runtime's functions are made of. runtime/bpf/README.md describes each. */
#include "backend/bpf/generate/generator.h"
#include "backend/bpf/records.h"
#include "common/text.h"
#include "debuginfo/image.h"

struct invoked {
	struct generator *generator;
	struct writer *writer;
	const struct node *call;
	const struct term *const *terms;
	int detail;
};

static const struct term *nothing(const struct invoked *use)
{
	return number(use->generator, 0);
}

static const struct term *load_memory(const struct invoked *use)
{
	return load(use->writer, use->terms[0], use->detail);
}

static const struct term *store_memory(const struct invoked *use)
{
	/* The address is never that of a constant, so this is not folded. */
	const struct term place = { TERM_LOAD, .number = use->detail, .left = use->terms[0] };

	assign(use->writer, &place, use->terms[1]);
	return nothing(use);
}

static const struct term *change_atomically(const struct invoked *use)
{
	return use->detail == BPF_CMPXCHG
		       ? atomic(use->writer, BPF_CMPXCHG, use->terms[0], use->terms[2],
				use->terms[1])
		       : atomic(use->writer, use->detail, use->terms[0], use->terms[1], NULL);
}

static const struct term *operate_unsigned(const struct invoked *use)
{
	return operate(use->writer, use->detail, use->terms[0], use->terms[1]);
}

static const struct term *is_below(const struct invoked *use)
{
	return compare(use->writer, BPF_JLT, use->terms[0], use->terms[1]);
}

static const struct term *is_known(const struct invoked *use)
{
	return number(use->generator, is_constant(use->terms[0]));
}

static const struct term *is_used(const struct invoked *use)
{
	const struct map *used = &use->generator->object->used_run_members;

	return number(use->generator, map_get(used, use->call->kids[0]->text) != NULL);
}

static const struct term *ask_kernel(const struct invoked *use)
{
	return call_helper(use->writer, (int32_t)use->terms[0]->number, use->terms + 1,
			   use->call->count - 1);
}

static const struct term *pointer(const struct invoked *use)
{
	return helper_argument(use->writer, TERM_POINTER, 0, use->terms[0]);
}

static const struct term *kernel_map(const struct invoked *use)
{
	return helper_argument(use->writer, TERM_MAP, use->detail, NULL);
}

static const struct term *key(const struct invoked *use)
{
	return slot_in_row(use->generator, use->generator->keys_offset, use->terms[0]);
}

static const struct term *key_row(const struct invoked *use)
{
	return plus(use->writer, runtime_variable(use->generator, "my_self"),
		    use->generator->keys_offset);
}

static const struct term *captured(const struct invoked *use)
{
	struct generator *generator = use->generator;
	const struct term *index = use->terms[0];

	if (!is_unreachable(generator))
		generator->captured |=
			is_constant(index) ? UINT64_C(1) << index->number % 64 : ~UINT64_C(0);

	const struct term *word = slot_in_row(generator, generator->captured_offset, index);

	if (use->detail)
		assign(use->writer, word, use->terms[1]);
	return word;
}

static const struct term *listener(const struct invoked *use)
{
	return use->generator->listener
		       ? number(use->generator, (int64_t)use->generator->listener)
		       : slot_at(use->writer, CONTEXT_OFFSET(listener), CHANGED_BY_ANY_CODE);
}

static const struct term *call_handler(const struct invoked *use)
{
	return dispatch_handlers(use->generator, use->terms[0]);
}

static const struct term *raise_error(const struct invoked *use)
{
	go_to(use->generator, use->generator->frame->on_error);
	return nothing(use);
}

static const struct term *ask_loop(const struct invoked *use)
{
	struct label *back = new_label(use->generator);

	use->generator->needs_stack |= use->detail == SERVICE_STACK;
	code_add(&use->writer->code,
		 (struct item){
			 ITEM_JUMP, { .code = BPF_JMP | BPF_JA }, back, .service = use->detail });
	place_label(use->generator, back);
	return nothing(use);
}

static const struct term *user_registers(const struct invoked *use)
{
	if (!target_config(use->generator->object->options->target, "CONFIG_DEBUG_INFO_BTF"))
		refuse_here(use->generator, NULL, "this",
			    "a task's registers need the kernel's BTF");
	code_helper(&use->writer->code, BPF_FUNC_get_current_task_btf, 0);
	code_combine(&use->writer->code, BPF_MOV, BPF_REG_1, BPF_REG_0);
	code_helper(&use->writer->code, BPF_FUNC_task_pt_regs, 1);
	return keep_result(use->writer, true);
}

static const struct term *symbol_offset(const struct invoked *use)
{
	struct generator *generator = use->generator;
	struct diag held = { .arena = generator->arena };
	struct image *kernel = debuginfo_kernel(generator->object->options->debuginfo, &held);
	const char *name = use->call->kids[0]->text;

	if (kernel && image_symbols(kernel, name).count)
		return number(generator,
			      (int64_t)(image_symbol_address(kernel, name) -
					image_symbol_address(kernel, TAP_BPF_KERNEL_BASE)));
	refuse_here(generator, NULL, "this",
		    arena_printf(generator->arena,
				 "it reads %s, which is not among the kernel's symbols", name));
	return nothing(use);
}

static const struct term *refuse_script(const struct invoked *use)
{
	refuse_here(use->generator, NULL, use->call->kids[0]->text, use->call->kids[1]->text);
	return nothing(use);
}

static const struct primitive {
	const char *name;
	const struct term *(*generate)(const struct invoked *use);
	int detail;
} primitives[] = {
	{ "inline", nothing, 0 },
	{ "inline_when_hot", nothing, 0 },
	{ "load", load_memory, 8 },
	{ "load32", load_memory, 4 },
	{ "load16", load_memory, 2 },
	{ "load8", load_memory, 1 },
	{ "store", store_memory, 8 },
	{ "store32", store_memory, 4 },
	{ "store16", store_memory, 2 },
	{ "store8", store_memory, 1 },
	{ "atomic_add", change_atomically, BPF_ADD },
	{ "atomic_or", change_atomically, BPF_OR },
	{ "atomic_and", change_atomically, BPF_AND },
	{ "fetch_add", change_atomically, BPF_ADD | BPF_FETCH },
	{ "exchange", change_atomically, BPF_XCHG },
	{ "exchange_if", change_atomically, BPF_CMPXCHG },
	{ "unsigned_divide", operate_unsigned, BPF_DIV },
	{ "unsigned_remainder", operate_unsigned, BPF_MOD },
	{ "below", is_below, 0 },
	{ "is_known", is_known, 0 },
	{ "is_used", is_used, 0 },
	{ "helper", ask_kernel, 0 },
	{ "pointer", pointer, 0 },
	{ "waker", kernel_map, TAP_BPF_WAKER },
	{ "symbol_format", kernel_map, TAP_BPF_SYMBOL_FORMAT },
	{ "key", key, 0 },
	{ "key_row", key_row, 0 },
	{ "captured", captured, 0 },
	{ "set_captured", captured, 1 },
	{ "listener", listener, 0 },
	{ "call_handler", call_handler, 0 },
	{ "raise", raise_error, 0 },
	{ "yield", ask_loop, SERVICE_YIELD },
	{ "copy_kernel_stack", ask_loop, SERVICE_STACK },
	{ "user_registers", user_registers, 0 },
	{ "symbol_offset", symbol_offset, 0 },
	{ "refuse", refuse_script, 0 },
};

const struct term *generate_primitive(struct generator *generator, const struct node *call)
{
	if (text_equal(call->text, "word_from"))
		return current_word(generator, call->kids[0]);
	for (const struct primitive *each = primitives;
	     each < primitives + ARRAY_LENGTH(primitives); each++) {
		if (!text_equal(each->name, call->text))
			continue;

		const struct value *values = evaluate_operands(generator, call->kids, call->count);

		return each->generate(&(struct invoked){ generator, &generator->writer, call,
							 terms_of(generator, values, call->count),
							 each->detail });
	}
	return NULL;
}

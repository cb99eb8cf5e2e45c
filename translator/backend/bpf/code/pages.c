// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Lays code out so that the verifier can check it in one pass, whatever its loops and calls.
 *
 * The code is cut into pages. Each is a global function, which the verifier checks once and by
 * itself, and within which every jump goes forward. To go anywhere else, a page returns the number
 * of the place. The kernel's bpf_loop() then calls the page that has it, which begins by jumping
 * there. One such turn is a step.
 *
 * The main function has its own copy of what can be reached without a step, so that a handler
 * which needs no loop never enters one.
 */
#include "backend/bpf/code/code.h"

enum {
	MOST_PAGES = 60,
	PAGE_SHIFT = 16,
	MAIN = 1, /* as `reached_in`; the pages follow */
};

struct page {
	size_t first, end;
	VEC(struct label *) entrances; /* by their numbers, from 1 */
	struct label start;
};

struct layout {
	struct arena *arena;
	const struct outline *outline;
	VEC(struct page) pages;
	unsigned pass; /* a new one for each function that is laid out */
	bool has_new_entrance;
	unsigned services;

	/* The output of the latest round. Its only labels are the targets of near jumps. */
	struct code out;
	struct label loop, done;
};

static void cut_pages(struct layout *layout)
{
	const struct code *body = layout->outline->body;
	size_t first = 0;

	for (size_t i = 1; i <= body->items.count; i++) {
		const struct item *item = &body->items.items[i];

		if (i == body->items.count ||
		    (item->kind == ITEM_LABEL && item->label->starts_page)) {
			VEC_PUSH(layout->arena, &layout->pages, (struct page){ first, .end = i });
			first = i;
		}
	}
}

static int32_t resume_number(struct layout *layout, struct label *label)
{
	struct page *page = layout->pages.items;

	if (label->resume)
		return (int32_t)label->resume;
	while (label->position >= page->end)
		page++;
	VEC_PUSH(layout->arena, &page->entrances, label);
	label->resume = (page - layout->pages.items) << PAGE_SHIFT | page->entrances.count;
	layout->has_new_entrance = true;
	return (int32_t)label->resume;
}

/* Unlike code_add(), this keeps what seems unreachable: the layout knows better. */
static void put(struct layout *layout, struct item item)
{
	layout->out.is_unreachable = false;
	code_add(&layout->out, item);
	layout->out.is_unreachable = false;
}

static void put_jump(struct layout *layout, unsigned test, unsigned target, int32_t constant,
		     struct label *label)
{
	code_jump_if(&layout->out, test, target, constant, label);
	layout->out.is_unreachable = false;
}

static void put_label(struct layout *layout, struct label *label)
{
	put(layout, (struct item){ ITEM_LABEL, .label = label });
}

static void put_exit(struct layout *layout, int32_t result)
{
	code_constant(&layout->out, BPF_REG_0, result);
	code_plain(&layout->out, BPF_JMP | BPF_EXIT, 0, 0, 0, 0);
}

/* r0 has the number of the place. */
static void leave(struct layout *layout, bool is_main)
{
	if (is_main)
		put_jump(layout, BPF_JA, 0, 0, &layout->loop);
	else
		code_plain(&layout->out, BPF_JMP | BPF_EXIT, 0, 0, 0, 0);
}

static void go_far(struct layout *layout, const struct item *jump, bool is_main)
{
	struct bpf_insn test = jump->instruction;

	if (BPF_OP(test.code) != BPF_JA)
		code_plain(&layout->out,
			   BPF_JMP | opposite_test(BPF_OP(test.code)) | BPF_SRC(test.code),
			   test.dst_reg, test.src_reg, 2, test.imm);
	layout->services |= jump->service;
	code_constant(&layout->out, BPF_REG_0,
		      resume_number(layout, jump->label) | (int32_t)jump->service);
	leave(layout, is_main);
}

/* A label appears in the main function and in a page, so each has a copy of its own. */
static struct label *copy_of(struct layout *layout, struct label **copies, struct label *label)
{
	if (label->reached_in != layout->pass)
		copies[label->position] = code_label(&layout->out);
	label->reached_in = layout->pass;
	return copies[label->position];
}

/* Returns whether the next item can be reached from this one. */
static bool copy_item(struct layout *layout, const struct page *page, size_t position,
		      struct label **copies, bool is_main)
{
	struct item item = layout->outline->body->items.items[position];

	switch (item.kind) {
	case ITEM_JUMP:
	case ITEM_CALL:
		if (item.service || item.label->position < position ||
		    item.label->position >= page->end || (is_main && item.kind == ITEM_CALL)) {
			go_far(layout, &item, is_main);
		} else {
			item.label = copy_of(layout, copies, item.label);
			put(layout, item);
		}
		return BPF_OP(item.instruction.code) != BPF_JA;
	case ITEM_RESUME_NUMBER:
		item.instruction.imm = resume_number(layout, item.label);
		put(layout, (struct item){ ITEM_PLAIN, .instruction = item.instruction });
		return true;
	case ITEM_REMOVED:
		return true;
	case ITEM_RETURN:
		leave(layout, is_main);
		return false;
	case ITEM_FINISH:
		if (is_main)
			put_jump(layout, BPF_JA, 0, 0, &layout->done);
		else
			put_exit(layout, 0);
		return false;
	default:
		put(layout, item);
		return true;
	}
}

static void copy_page(struct layout *layout, const struct page *page, struct label **copies,
		      bool is_main)
{
	const struct item *items = layout->outline->body->items.items;
	bool is_live = is_main;

	for (size_t i = page->first; i < page->end; i++) {
		if (items[i].kind == ITEM_LABEL && items[i].label->reached_in == layout->pass) {
			put_label(layout, copies[i]);
			is_live = true;
		} else if (items[i].kind != ITEM_LABEL && is_live) {
			is_live = copy_item(layout, page, i, copies, is_main);
		}
	}
	if (is_live)
		go_far(layout, &(struct item){ ITEM_JUMP, .label = items[page->end].label },
		       is_main);
}

/* A binary search, by r2, among the entrances from `first` to `last`. */
static void dispatch(struct layout *layout, struct label **first, struct label **last,
		     struct label **copies)
{
	struct label **middle = first + (last - first + 1) / 2;
	struct label *upper = code_label(&layout->out);

	if (first == last) {
		put_jump(layout, BPF_JA, 0, 0, copy_of(layout, copies, *first));
		return;
	}
	put_jump(layout, BPF_JGE, BPF_REG_2, (int32_t)(*middle)->resume,
		 middle == last ? copy_of(layout, copies, *last) : upper);
	dispatch(layout, first, middle - 1, copies);
	if (middle == last)
		return;
	put_label(layout, upper);
	dispatch(layout, middle, last, copies);
}

/* From the context's address in r6. */
static void find_context(struct layout *layout)
{
	code_map(&layout->out, REGISTER_MEMORY, TAP_BPF_MEMORY);
	code_pointer(&layout->out, REGISTER_CONTEXT, TAP_BPF_PATCH_WORD_MASK);
}

static void write_page(struct layout *layout, struct page *page, struct label **copies)
{
	layout->pass++;
	put_label(layout, &page->start);
	code_note(&layout->out, arena_printf(layout->arena, "page %td: goes to place number r2",
					     page - layout->pages.items));
	code_combine(&layout->out, BPF_MOV, REGISTER_CONTEXT, BPF_REG_1);
	find_context(layout);
	dispatch(layout, page->entrances.items, page->entrances.items + page->entrances.count - 1,
		 copies);
	copy_page(layout, page, copies, false);
}

static void call_page(struct layout *layout, struct page *page)
{
	code_load(&layout->out, BPF_REG_1, REGISTER_CONTEXT, CONTEXT_OFFSET(self));
	put(layout, (struct item){ ITEM_JUMP,
				   { BPF_JMP | BPF_CALL, .src_reg = BPF_PSEUDO_CALL },
				   .label = &page->start });
}

/* r1 has the number of the step. */
static void run_meter(struct layout *layout)
{
	struct code *out = &layout->out;
	struct label *after = code_label(out);
	int32_t meter = resume_number(layout, layout->outline->meter);

	code_store(out, REGISTER_CONTEXT, CONTEXT_OFFSET(steps), BPF_REG_1);
	code_operate(out, BPF_AND, BPF_REG_1, STEPS_PER_METERING - 1);
	put_jump(layout, BPF_JNE, BPF_REG_1, STEPS_PER_METERING - 1, after);
	code_constant(out, BPF_REG_2, meter);
	call_page(layout, &layout->pages.items[meter >> PAGE_SHIFT]);
	code_load(out, BPF_REG_2, REGISTER_CONTEXT, CONTEXT_OFFSET(resume));
	put_jump(layout, BPF_JNE, BPF_REG_2, 0, after);
	put_exit(layout, 1);
	put_label(layout, after);
}

/* r8 points into the main function's frame. */
static void serve(struct layout *layout, enum service service)
{
	struct code *out = &layout->out;
	struct label *after = code_label(out);

	if (!(layout->services & service))
		return;
	code_load(out, BPF_REG_2, REGISTER_CONTEXT, CONTEXT_OFFSET(resume));
	put_jump(layout, BPF_JLT, BPF_REG_2, service, after);
	code_operate(out, BPF_XOR, BPF_REG_2, service);
	code_store(out, REGISTER_CONTEXT, CONTEXT_OFFSET(resume), BPF_REG_2);
	if (service == SERVICE_YIELD) {
		put_exit(layout, 1);
	} else {
		code_load(out, BPF_REG_1, BPF_REG_8, FRAME_ARGUMENT - FRAME_CONTEXT);
		code_load(out, BPF_REG_2, REGISTER_CONTEXT, CONTEXT_OFFSET(answer));
		code_pointer(out, BPF_REG_2, TAP_BPF_PATCH_WORD_MASK);
		code_constant(out, BPF_REG_3, KERNEL_STACK_FRAMES * sizeof(uint64_t));
		code_constant(out, BPF_REG_4, 0);
		code_helper(out, BPF_FUNC_get_stack, 4);
		code_store(out, REGISTER_CONTEXT, CONTEXT_OFFSET(answer), BPF_REG_0);
	}
	put_label(layout, after);
}

static void write_step(struct layout *layout, struct label *start)
{
	struct code *out = &layout->out;
	struct label *stepped = code_label(out), *stop = code_label(out);

	put_label(layout, start);
	code_note(out, "one step: calls the page that has the place in my_resume");
	if (layout->services & SERVICE_STACK)
		code_combine(out, BPF_MOV, BPF_REG_8, BPF_REG_2);
	code_load(out, REGISTER_CONTEXT, BPF_REG_2, 0);
	find_context(layout);
	if (layout->outline->meter)
		run_meter(layout);
	serve(layout, SERVICE_YIELD);
	serve(layout, SERVICE_STACK);
	code_load(out, BPF_REG_2, REGISTER_CONTEXT, CONTEXT_OFFSET(resume));
	VEC_EACH(page, &layout->pages) {
		struct label *other = code_label(out);
		int32_t end = (int32_t)(page - layout->pages.items + 1) << PAGE_SHIFT;

		if (!page->entrances.count || page->entrances.items[0] == layout->outline->meter)
			continue;
		put_jump(layout, BPF_JGE, BPF_REG_2, end, other);
		call_page(layout, page);
		put_jump(layout, BPF_JA, 0, 0, stepped);
		put_label(layout, other);
	}
	code_constant(out, BPF_REG_0, 0);
	put_label(layout, stepped);
	code_store(out, REGISTER_CONTEXT, CONTEXT_OFFSET(resume), BPF_REG_0);
	put_jump(layout, BPF_JEQ, BPF_REG_0, 0, stop);
	put_exit(layout, 0);
	put_label(layout, stop);
	put_exit(layout, 1);
}

static void write_loop(struct layout *layout, struct label *step)
{
	struct code *out = &layout->out;

	put_label(layout, &layout->loop);
	code_note(out, "takes steps, from place number r0");
	code_store(out, REGISTER_CONTEXT, CONTEXT_OFFSET(resume), BPF_REG_0);
	if (layout->outline->resumption)
		put_label(layout, layout->outline->resumption);
	code_load(out, BPF_REG_1, REGISTER_CONTEXT, CONTEXT_OFFSET(self));
	code_store(out, REGISTER_FRAME, FRAME_CONTEXT, BPF_REG_1);
	code_constant(out, BPF_REG_1, layout->outline->most_steps);
	put(layout, (struct item){ ITEM_JUMP,
				   { BPF_LD | BPF_DW, BPF_REG_2, .src_reg = BPF_PSEUDO_FUNC },
				   .label = step });
	code_plain(out, 0, 0, 0, 0, 0);
	code_combine(out, BPF_MOV, BPF_REG_3, REGISTER_FRAME);
	code_operate(out, BPF_ADD, BPF_REG_3, FRAME_CONTEXT);
	code_constant(out, BPF_REG_4, 0);
	code_helper(out, BPF_FUNC_loop, 4);
}

/* Returns whether it has a loop. */
static bool write_main(struct layout *layout, struct label *step, struct label **copies)
{
	const struct outline *outline = layout->outline;

	layout->pass++;
	VEC_EACH(item, &outline->entry->items)
		put(layout, *item);
	copy_page(layout, layout->pages.items, copies, true);

	bool has_loop = layout->loop.is_used;

	if (has_loop)
		write_loop(layout, step);
	else if (outline->resumption)
		put_label(layout, outline->resumption);
	put_label(layout, &layout->done);
	code_note(&layout->out, "gives the context back");
	code_plain(&layout->out, BPF_ST | BPF_MEM | BPF_DW, REGISTER_CONTEXT, 0,
		   CONTEXT_OFFSET(is_busy), 0);
	put_label(layout, outline->refusal);
	put_exit(layout, 0);
	return has_loop;
}

static bool is_needless_jump(const struct item *item, const struct item *end)
{
	if (item->kind == ITEM_PLAIN || item->instruction.code != (BPF_JMP | BPF_JA))
		return false;
	for (const struct item *next = item + 1;
	     next < end && (next->kind == ITEM_LABEL || next->kind == ITEM_NOTE); next++)
		if (next->label == item->label)
			return true;
	return false;
}

/* A far jump's test skips two instructions, so the jump to the loop stays even where it is next. */
static bool takes_room(const struct layout *layout, const struct item *item)
{
	return item->kind != ITEM_LABEL && item->kind != ITEM_NOTE &&
	       (item->label == &layout->loop ||
		!is_needless_jump(item, layout->out.items.items + layout->out.items.count));
}

static void resolve(const struct layout *layout, struct assembled *program)
{
	const char *note = NULL;
	size_t address = 0;

	VEC_EACH(item, &layout->out.items) {
		if (item->kind == ITEM_LABEL)
			item->label->address = address;
		address += takes_room(layout, item);
	}
	VEC_EACH(item, &layout->out.items) {
		struct bpf_insn instruction = item->instruction;

		if (item->kind == ITEM_NOTE)
			note = note ? arena_printf(layout->arena, "%s; %s", note, item->note)
				    : item->note;
		if (!takes_room(layout, item))
			continue;

		size_t next = program->instructions.count + 1;

		if (item->label && BPF_CLASS(instruction.code) == BPF_JMP &&
		    BPF_OP(instruction.code) != BPF_CALL)
			instruction.off = (int16_t)(item->label->address - next);
		else if (item->label)
			instruction.imm = (int32_t)(item->label->address - next);
		VEC_PUSH(layout->arena, &program->instructions, instruction);
		VEC_PUSH(layout->arena, &program->notes, note);
		note = NULL;
	}
}

bool assemble(const struct outline *outline, struct assembled *program)
{
	struct arena *arena = outline->body->arena;
	struct layout layout = { .arena = arena, .outline = outline, .pass = MAIN };
	struct label **copies = ARENA_ARRAY(arena, struct label *, outline->body->items.count);
	struct label step = { 0 };

	cut_pages(&layout);
	if (layout.pages.count > MOST_PAGES)
		return false;
	layout.out.arena = arena;
	/* Code that one round finds an entrance to may have far jumps of its own. */
	do {
		unsigned services = layout.services;

		layout.has_new_entrance = false;
		layout.out.items.count = 0;
		if (!write_main(&layout, &step, copies))
			break;
		write_step(&layout, &step);
		VEC_EACH(page, &layout.pages)
			if (page->entrances.count)
				write_page(&layout, page, copies);
		layout.has_new_entrance |= layout.services != services;
	} while (layout.has_new_entrance);
	resolve(&layout, program);
	return true;
}

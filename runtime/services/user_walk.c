// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Walks a user stack by the rules that the translator has prepared, and by frame pointers where
 * there are none. Each step must move up the stack and arrive in code, there are only so many
 * steps, and all reads are guarded.
 */
// needs: services/tables/files
#include "services/user_walk.h"

#include <linux/bitops.h>
#include <linux/sizes.h>
#include <linux/uprobes.h>

#include "arch/user_frames.h"
#include "services/user_frame.h"
#include "services/user_maps.h"
#include "services/user_space.h"

enum {
	LARGEST_FRAME = SZ_1M, /* that a frame pointer is believed for */
	STEPS_PER_FRAME = 64,
};

static atomic_long_t counts[TAP_CUT_KINDS];

void tap_count_user_stack(enum tap_cut cut)
{
	atomic_long_inc(&counts[cut]);
}

static void report_cuts(void)
{
	long all = 0;

	for (int cut = 0; cut < TAP_CUT_KINDS; cut++)
		all += atomic_long_read(&counts[cut]);
	for (int cut = TAP_WHOLE + 1; cut < TAP_CUT_KINDS; cut++)
		if (atomic_long_read(&counts[cut]))
			tap_report(TAP_WARNING, "%ld of %ld user stacks were cut short %s",
				   atomic_long_read(&counts[cut]), all, tap_cut_cause(cut));
}

TAP_SERVICE(user_walk_service, NULL, report_cuts);

static unsigned long first_value(const struct tap_user_walk *walk, int number)
{
	unsigned long *saved =
		number < 0 ? NULL : tap_arch_register(walk->regs, walk->is_compat, number);

	return !saved ? 0 : walk->is_compat ? (u32)*saved : *saved;
}

bool tap_user_walk_start(struct tap_context *c, struct tap_user_walk *walk)
{
	struct pt_regs *regs = tap_user_registers(c);

	*walk = (struct tap_user_walk){ .c = c, .regs = regs };
	/*
	 * Midway through an exec, the registers are the old program's and the memory the new one's.
	 */
	if (!regs || (c->task->in_execve && !tap_frame_is_user(c)))
		return false;
	walk->is_compat = tap_arch_is_compat(regs);
	walk->convention = tap_arch_convention(true, walk->is_compat);
	walk->frames = tap_arch_user_frames(walk->is_compat);
	walk->pc = instruction_pointer(regs);
	walk->sp = user_stack_pointer(regs);
	for (int i = 0; i < TAP_FOLLOWED; i++)
		walk->followed[i] = first_value(walk, walk->frames->followed[i]);
#ifdef CONFIG_UPROBES
	const struct uprobe_task *probes = READ_ONCE(c->task->utask);

	if (probes)
		tap_peek(TAP_KERNEL, &walk->probed_return, (unsigned long)&probes->return_instances,
			 sizeof(walk->probed_return));
#endif
	return true;
}

static bool has_link_register(const struct tap_user_walk *walk)
{
	return walk->frames->followed[TAP_FOLLOW_RETURN] >= 0;
}

static bool read_word(const struct tap_user_walk *walk, unsigned long address, unsigned long *word)
{
	u32 narrow;

	if (!walk->is_compat)
		return tap_peek(TAP_USER, word, address, sizeof(*word));
	if (!tap_peek(TAP_USER, &narrow, address, sizeof(narrow)))
		return false;
	*word = narrow;
	return true;
}

/* The top bits may hold a signature, and where there is a link register the lowest a mode. */
static unsigned long plain_address(const struct tap_user_walk *walk, unsigned long address)
{
	address &= GENMASK(__fls(tap_user_space_size(walk->c) - 1), 0);
	return has_link_register(walk) ? address & ~1UL : address;
}

/* NULL unless the address is in code. */
static struct vm_area_struct *code_at(const struct tap_user_walk *walk, unsigned long address)
{
	struct vm_area_struct *mapping = tap_user_mapping_from(walk->c, address);

	return mapping && mapping->vm_start <= address && (mapping->vm_flags & VM_EXEC) ? mapping
											: NULL;
}

/*
 * Another tracer's return probe has swapped the address for that of a trampoline, which is in no
 * file. The kernel frees its records of such calls before it unlinks them, and may be doing so now.
 */
static unsigned long true_return_address(struct tap_user_walk *walk, unsigned long address)
{
#ifdef CONFIG_UPROBES
	struct vm_area_struct *mapping =
		walk->probed_return && !offset_in_page(address) ? code_at(walk, address) : NULL;
	struct return_instance call;

	if (!mapping || mapping->vm_file)
		return address;
	for (int i = 0;
	     i < MAX_URETPROBE_DEPTH &&
	     tap_peek(TAP_KERNEL, &call, (unsigned long)walk->probed_return, sizeof(call));
	     i++) {
		walk->probed_return = call.next;
		if (!call.next ||
		    (!call.chained && call.stack + walk->convention->word_size >= walk->sp))
			return plain_address(walk, call.orig_ret_vaddr);
	}
#endif
	return address;
}

/* Few frames need one, and a guarded read is slow. 0 if it cannot be read. */
static unsigned long followed_value(struct tap_user_walk *walk, enum tap_followed which)
{
	if (walk->saved_at[which] &&
	    !read_word(walk, walk->saved_at[which], &walk->followed[which]))
		walk->followed[which] = 0;
	walk->saved_at[which] = 0;
	return walk->followed[which];
}

/* 0 if it is not known. */
static unsigned long value_of(struct tap_user_walk *walk, int number)
{
	if (number == walk->convention->stack_pointer)
		return walk->sp;
	for (int i = TAP_FOLLOW_FRAME; i < TAP_FOLLOWED; i++)
		if (number == walk->frames->followed[i])
			return followed_value(walk, i);
	return walk->depth ? 0 : first_value(walk, number);
}

static bool give_up(struct tap_user_walk *walk, enum tap_cut cut)
{
	walk->cut = cut;
	return false;
}

static bool arrive(struct tap_user_walk *walk, unsigned long address, bool is_return_address)
{
	address = true_return_address(walk, plain_address(walk, address));
	/* That is how the maker of a stack marks its end. */
	if (!address && is_return_address)
		return false;
	/* A return address may be the first of the next function. */
	if (!tap_user_locate(walk->c, address - is_return_address, &walk->place) ||
	    !(walk->place.mapping->vm_flags & VM_EXEC))
		return give_up(walk, TAP_CUT_NO_RULE);
	if (walk->depth + 1 == TAP_DEEPEST_USER_STACK)
		return give_up(walk, TAP_CUT_DEEP);
	walk->pc = address;
	walk->is_return_address = is_return_address;
	walk->depth++;
	return true;
}

/* Where the stack pointer is in doubt, a frame that has a record is found by that instead. */
static unsigned long base_of(struct tap_user_walk *walk, const struct tap_unwind_rule *rule)
{
	int32_t record = rule->saved[TAP_FOLLOW_FRAME];

	if (!walk->is_sp_rough || rule->base != walk->convention->stack_pointer)
		return value_of(walk, rule->base);
	if (rule->flags & TAP_UNWIND_SIGNAL || !walk->frames->has_locals_above ||
	    record == TAP_UNWIND_UNCHANGED)
		return 0;
	return followed_value(walk, TAP_FOLLOW_FRAME) - record - rule->offset;
}

static bool follow_rule(struct tap_user_walk *walk, const struct tap_unwind_rule *rule)
{
	bool is_signal = rule->flags & TAP_UNWIND_SIGNAL;
	unsigned long base = base_of(walk, rule), sp = base + rule->offset;

	if (!base)
		return give_up(walk, TAP_CUT_NO_RULE);
	if ((rule->flags & (TAP_UNWIND_LOADS | TAP_UNWIND_SIGNAL)) && !read_word(walk, sp, &sp))
		return give_up(walk, TAP_CUT_UNREADABLE);
	if (rule->flags & TAP_UNWIND_LOADS)
		sp += rule->extra;

	/*
	 * Only code that was stopped can have its return address in a register, or have no frame.
	 * A signal's handler may have a stack of its own.
	 */
	if (!is_signal && (sp < walk->sp || (walk->is_return_address &&
					     (sp == walk->sp || rule->saved[TAP_FOLLOW_RETURN] ==
									TAP_UNWIND_UNCHANGED))))
		return give_up(walk, TAP_CUT_NO_RULE);
	if ((rule->flags & TAP_UNWIND_IN_REGISTER) &&
	    !(walk->followed[TAP_FOLLOW_RETURN] = value_of(walk, rule->extra)))
		return give_up(walk, TAP_CUT_NO_RULE);
	for (int i = 0; i < TAP_FOLLOWED; i++) {
		unsigned long from = rule->flags & TAP_UNWIND_FROM_BASE << i ? base : sp;

		if (rule->saved[i] == TAP_UNWIND_UNCHANGED)
			continue;
		if (i != TAP_FOLLOW_RETURN)
			walk->saved_at[i] = from + rule->saved[i];
		else if (!read_word(walk, from + rule->saved[i], &walk->followed[i]))
			return give_up(walk, TAP_CUT_UNREADABLE);
	}

	unsigned long address = walk->followed[TAP_FOLLOW_RETURN];

	if (is_signal && has_link_register(walk) &&
	    !read_word(walk, base + rule->extra, &walk->followed[TAP_FOLLOW_RETURN]))
		return give_up(walk, TAP_CUT_UNREADABLE);
	walk->sp = sp;
	walk->is_sp_rough = walk->came_by_record = false;
	return arrive(walk, address, !is_signal);
}

struct found_record {
	const struct tap_frame_record *layout; /* NULL if there is none */
	unsigned long at, outer_pointer, return_address;
};

/* The innermost that lies on the stack and leads to code. */
static struct found_record find_record(struct tap_user_walk *walk)
{
	long word = walk->convention->word_size;
	struct found_record best = { 0 };

	if (walk->frames->only_in_generated_code && !tap_may_be_generated(walk->place.mapping))
		return best;
	for (const struct tap_frame_record *layout = walk->frames->records; layout->pointer;
	     layout++) {
		struct found_record found = { layout, followed_value(walk, layout->pointer) };

		if (found.at % word == 0 &&
		    found.at + layout->outer_pointer * word - walk->sp < LARGEST_FRAME &&
		    (!best.layout || found.at < best.at) &&
		    read_word(walk, found.at + layout->outer_pointer * word,
			      &found.outer_pointer) &&
		    read_word(walk, found.at + layout->return_address * word,
			      &found.return_address) &&
		    code_at(walk, plain_address(walk, found.return_address)))
			best = found;
	}
	return best;
}

/* A link register that is left from an earlier call points into the code that made the call. */
static bool is_in_leaf(const struct tap_user_walk *walk, const struct found_record *record)
{
	unsigned long link = plain_address(walk, walk->followed[TAP_FOLLOW_RETURN]);

	if (walk->is_return_address || !has_link_register(walk) ||
	    (record->layout && link == plain_address(walk, record->return_address)))
		return false;

	const struct vm_area_struct *caller = code_at(walk, link);

	return caller && (caller != walk->place.mapping ||
			  tap_arch_is_in_leaf(walk->pc, link, walk->is_compat));
}

static bool follow_frame_pointer(struct tap_user_walk *walk)
{
	struct found_record record = find_record(walk);

	if (is_in_leaf(walk, &record)) {
		walk->is_sp_rough = true;
		return arrive(walk, walk->followed[TAP_FOLLOW_RETURN], true);
	}
	if (!record.layout && walk->came_by_record && !walk->followed[TAP_FOLLOW_FRAME] &&
	    !walk->frames->only_in_generated_code)
		return false;
	if (!record.layout)
		return give_up(walk, walk->place.tables || tap_may_be_generated(walk->place.mapping)
					     ? TAP_CUT_NO_RULE
					     : TAP_CUT_NO_TABLES);
	walk->sp = record.at + record.layout->end * walk->convention->word_size;
	walk->followed[record.layout->pointer] = record.outer_pointer;
	walk->is_sp_rough = walk->frames->has_locals_above;
	walk->came_by_record = true;
	return arrive(walk, record.return_address, true);
}

/* Before a prologue has run, the rule is the same everywhere, and some tables do not say so. */
static bool leave_from_entry(struct tap_user_walk *walk)
{
	int pushed = has_link_register(walk) ? 0 : walk->convention->word_size;

	return follow_rule(walk, &(struct tap_unwind_rule){
					 .base = walk->convention->stack_pointer,
					 .offset = pushed,
					 .saved = { pushed ? -pushed : TAP_UNWIND_UNCHANGED,
						    TAP_UNWIND_UNCHANGED, TAP_UNWIND_UNCHANGED },
				 });
}

bool tap_user_walk_step(struct tap_user_walk *walk)
{
	const struct tap_unwind_rule *rule = NULL;

	tap_count_work(walk->c, STEPS_PER_FRAME);
	if (!walk->depth && !tap_user_locate(walk->c, walk->pc, &walk->place))
		return give_up(walk, tap_user_can_look(walk->c) ? TAP_CUT_NO_RULE : TAP_CUT_BUSY);

	unsigned kind = tap_user_rule(&walk->place, &rule);

	if (kind == TAP_UNWIND_OUTERMOST)
		return false;
	if (!walk->depth && walk->c->frame_kind == TAP_FRAME_USER_ENTRY &&
	    (has_link_register(walk) || !rule))
		return leave_from_entry(walk);
	if (kind == TAP_UNWIND_UNCLEAR)
		return give_up(walk, TAP_CUT_NO_RULE);
	if (!rule && !walk->is_return_address)
		rule = tap_arch_bare_rule(walk->regs, walk->pc,
					  !walk->depth && tap_is_vdso(walk->place.mapping));
	return rule ? follow_rule(walk, rule) : follow_frame_pointer(walk);
}

// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Walks the current process's stack by the rules that the translator has prepared. Each step must
 * move up the stack, there are only so many steps, and all reads are guarded.
 */
// needs: services/user_maps
#include <linux/bitops.h>
#include <linux/uprobes.h>

#include "arch/arch.h"
#include "builtins/guarded.h"
#include "builtins/stack_text.h"
#include "builtins/user_space.h"
#include "services/user_frame.h"
#include "services/user_images.h"
#include "tap/user_tables.h"

enum {
	DEEPEST = 128
};

struct walk {
	struct tap_context *c;
	struct pt_regs *regs;
	const struct tap_convention *convention;
	bool is_compat, is_at_entry;
	unsigned depth;
	unsigned long pc, sp;
	unsigned long followed[TAP_FOLLOWED];
	const struct return_instance *probed_return;
};

static bool start_walk(struct tap_context *c, struct walk *walk)
{
	struct pt_regs *regs = tap_user_registers(c);

	/*
	 * Midway through an exec, the registers are the old program's and the memory the new one's.
	 */
	if (!regs || (c->task->in_execve && !tap_frame_is_user(c)))
		return false;
	*walk = (struct walk){
		.c = c,
		.regs = regs,
		.is_compat = tap_arch_is_compat(regs),
		.is_at_entry = c->frame_kind == TAP_FRAME_USER_ENTRY,
		.pc = instruction_pointer(regs),
		.sp = user_stack_pointer(regs),
	};
	walk->convention = tap_arch_convention(true, walk->is_compat);
#ifdef CONFIG_UPROBES
	const struct uprobe_task *probes = READ_ONCE(c->task->utask);

	walk->probed_return = probes ? TAP_FETCH(NULL, probes->return_instances) : NULL;
#endif
	return true;
}

static unsigned long first_value(const struct walk *walk, int number)
{
	unsigned long *saved =
		number < 0 ? NULL : tap_arch_register(walk->regs, walk->is_compat, number);

	return !saved ? 0 : walk->is_compat ? (u32)*saved : *saved;
}

static bool read_word(const struct walk *walk, unsigned long address, unsigned long *word)
{
	u32 narrow;

	if (!walk->is_compat)
		return tap_peek(TAP_USER, word, address, sizeof(*word));
	if (!tap_peek(TAP_USER, &narrow, address, sizeof(narrow)))
		return false;
	*word = narrow;
	return true;
}

static bool base_value(const struct walk *walk, const struct tap_user_table *table, int number,
		       unsigned long *value)
{
	if (number == walk->convention->stack_pointer)
		*value = walk->sp;
	else if (number == table->frame_pointer)
		*value = walk->followed[TAP_FOLLOW_FRAME];
	else if (number == table->other_frame_pointer)
		*value = walk->followed[TAP_FOLLOW_OTHER_FRAME];
	else
		*value = walk->depth ? 0 : first_value(walk, number);
	return *value != 0;
}

static const struct tap_unwind_rule *rule_at(const struct walk *walk,
					     const struct tap_user_table *table, uint64_t address,
					     struct tap_unwind_rule *at_entry)
{
	/*
	 * Before a prologue has run, the rule is the same everywhere, and some tables do not say
	 * so.
	 */
	if (walk->is_at_entry && !walk->depth && table->link_register >= 0) {
		*at_entry = (struct tap_unwind_rule){
			.base = walk->convention->stack_pointer,
			.saved = { [0 ... TAP_FOLLOWED - 1] = TAP_UNWIND_UNCHANGED },
		};
		return at_entry;
	}

	const struct tap_unwind_row *row =
		tap_user_table_find(table->rows, table->row_count, sizeof(*row), address);

	if (!row || row->rule < TAP_UNWIND_FIRST_RULE)
		return NULL;
	return (const struct tap_unwind_rule *)table->rules + (row->rule - TAP_UNWIND_FIRST_RULE);
}

/*
 * Another tracer's return probe has swapped the address for that of a trampoline, which is in no
 * file. The kernel frees its records of such calls before it unlinks them, and may be doing so now.
 */
static unsigned long true_return_address(struct walk *walk, unsigned long address)
{
#ifdef CONFIG_UPROBES
	struct tap_user_place place;

	if (!walk->probed_return || offset_in_page(address) ||
	    (tap_user_locate(walk->c, address, &place) && place.file))
		return address;
	for (int i = 0; i < MAX_URETPROBE_DEPTH; i++) {
		struct return_instance call = TAP_FETCH(NULL, *walk->probed_return);

		walk->probed_return = call.next;
		if (!call.next ||
		    (!call.chained && call.stack + walk->convention->word_size >= walk->sp))
			return call.orig_ret_vaddr;
	}
	return 0;
#else
	return address;
#endif
}

static bool apply_rule(struct walk *walk, const struct tap_user_table *table,
		       const struct tap_unwind_rule *rule)
{
	unsigned long sp;

	if (!base_value(walk, table, rule->base, &sp))
		return false;
	sp += rule->offset;

	/*
	 * Only the innermost function can have its return address in a register, or have no frame.
	 */
	if (sp < walk->sp || (walk->depth && (sp == walk->sp || rule->saved[TAP_FOLLOW_RETURN] ==
									TAP_UNWIND_UNCHANGED)))
		return false;
	for (int i = 0; i < TAP_FOLLOWED; i++)
		if (rule->saved[i] != TAP_UNWIND_UNCHANGED &&
		    !read_word(walk, sp + rule->saved[i], &walk->followed[i]))
			return false;
	walk->sp = sp;
	return true;
}

static bool step(struct walk *walk)
{
	static const struct tap_user_table no_table = { .link_register = -1,
							.frame_pointer = -1,
							.other_frame_pointer = -1 };
	const struct tap_unwind_rule *rule = NULL;
	struct tap_unwind_rule at_entry;
	struct tap_user_place place;

	/* A return address may be the first of the next function. */
	if (walk->depth + 1 >= DEEPEST ||
	    !tap_user_locate(walk->c, walk->pc - (walk->depth > 0), &place))
		return false;

	const struct tap_user_table *table =
		place.image < 0 ? &no_table : &tap_user_tables.items[place.image];

	if (place.image >= 0)
		rule = rule_at(walk, table, tap_user_place_offset(&place), &at_entry);
	else if (!walk->depth)
		rule = tap_arch_system_call_rule(walk->regs, place.start);
	if (!walk->depth) {
		walk->followed[TAP_FOLLOW_RETURN] = first_value(walk, table->link_register);
		walk->followed[TAP_FOLLOW_FRAME] = first_value(walk, table->frame_pointer);
		walk->followed[TAP_FOLLOW_OTHER_FRAME] =
			first_value(walk, table->other_frame_pointer);
	}
	if (!rule || !apply_rule(walk, table, rule))
		return false;

	/*
	 * The top bits may hold a signature, and where there is a link register the lowest a mode.
	 */
	unsigned long address = walk->followed[TAP_FOLLOW_RETURN];

	address &= GENMASK(__fls(tap_user_space_size(walk->c) - 1), 0);
	if (table->link_register >= 0)
		address &= ~1UL;
	walk->pc = true_return_address(walk, address);
	walk->depth++;
	return walk->pc != 0;
}

const char *tap_fn_ucallers(struct tap_context *c, char *out, int64_t levels)
{
	char piece[sizeof(" 0x") + 2 * sizeof(long)];
	size_t length = 0;
	struct walk walk;

	*out = '\0';
	if (!start_walk(c, &walk))
		return out;
	do
		snprintf(piece, sizeof(piece), "%s0x%lx", walk.depth ? " " : "", walk.pc);
	while (tap_stack_text_append(c, out, &length, piece) &&
	       (levels < 0 || walk.depth < levels) && step(&walk));
	return out;
}

int64_t tap_fn_ustack(struct tap_context *c, int64_t level)
{
	struct walk walk;
	bool has_frame = level >= 0 && start_walk(c, &walk);

	while (has_frame && walk.depth < level)
		has_frame = step(&walk);
	if (has_frame)
		return walk.pc;
	tap_fail(
		c,
		"the user stack has no frame %lld here; name more programs and libraries with -d, or use --ldd",
		level);
	return 0;
}

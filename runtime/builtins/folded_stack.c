// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Numbers for whole stacks, so that a script can count them without strings, and print them after
 * their processes have gone. Stacks make a tree with the task's name at its root, and a stack's
 * number is that of its innermost node. Nodes are only added, so CPUs need no lock.
 */
// needs: builtins/user_symbols services/stack
#include <linux/hash.h>
#include <linux/jhash.h>
#include <linux/kallsyms.h>
#include <linux/log2.h>

#include "builtins/task_stack.h"
#include "builtins/user_names.h"
#include "core/mechanism.h"
#include "core/task_name.h"
#include "services/stack.h"
#include "services/user_walk.h"

enum frame_kind {
	FRAME_TASK,
	FRAME_NAMED,
	FRAME_UNNAMED, /* a file and an offset; without the offset where that varies at will */
	FRAME_KERNEL,
};

struct node {
	u32 parent; /* or 0 */
	u32 kind;
	union {
		char task[TASK_COMM_LEN];
		struct {
			const char *text;
			unsigned long number;
		};
	};
};

enum {
	NO_STACK, /* the number of one that did not fit */
	DEEPEST = 1 + TAP_DEEPEST_USER_STACK + 1 + TAP_DEEPEST_STACK,
	LONGEST_NAME = 1024,
	ANSWER_BITS = 10,
	MOST_TRIES = 256,
	STEPS_PER_LOOK_UP = 1024,
};

struct answer {
	unsigned long address, start;
};

static struct answer *answers;
static struct node *nodes; /* from 1 */
static u32 *slots, slot_mask;
static atomic_t node_count;
static atomic_long_t overflows;

static void release(void)
{
	kvfree(answers);
	kvfree(slots);
	kvfree(nodes);
}

static int start(void)
{
	static const char purpose[] = "stack_id() (see -DMAXSTACKFRAMES)";

	slot_mask = roundup_pow_of_two(2 * tap_table_needs.max_stack_frames) - 1;
	nodes = tap_allocate_table(tap_table_needs.max_stack_frames + 1, sizeof(*nodes), purpose);
	slots = nodes ? tap_allocate_table(slot_mask + 1, sizeof(*slots), purpose) : NULL;
	answers = slots ? tap_allocate_table(nr_cpu_ids << ANSWER_BITS, sizeof(*answers), purpose)
			: NULL;
	if (!answers)
		release();
	return answers ? 0 : -ENOMEM;
}

static void stop(void)
{
	if (atomic_long_read(&overflows))
		tap_report(
			TAP_WARNING,
			"%ld stacks did not fit among the %u frames that are kept; raise -DMAXSTACKFRAMES",
			atomic_long_read(&overflows), tap_table_needs.max_stack_frames);
	release();
}

TAP_SERVICE(folded_stack_service, start, stop);

/* A node that loses a race to its twin is wasted. NO_STACK if there is no room. */
static u32 find_or_add(const struct node *wanted)
{
	u32 at = jhash2((const u32 *)wanted, sizeof(*wanted) / sizeof(u32), 0), fresh = 0;

	for (int i = 0; i < MOST_TRIES; i++, at++) {
		u32 found = smp_load_acquire(&slots[at & slot_mask]);

		if (!found && !fresh) {
			fresh = atomic_fetch_add_unless(&node_count, 1,
							tap_table_needs.max_stack_frames) +
				1;
			if (fresh > tap_table_needs.max_stack_frames)
				break;
			nodes[fresh] = *wanted;
		}
		found = found ?: cmpxchg(&slots[at & slot_mask], 0, fresh) ?: fresh;
		if (memcmp(&nodes[found], wanted, sizeof(*wanted)) == 0)
			return found;
	}
	return NO_STACK;
}

static u32 extend(u32 stack, enum frame_kind kind, const char *text, unsigned long number)
{
	struct node node;

	memset(&node, 0, sizeof(node));
	node.parent = stack;
	node.kind = kind;
	node.text = text;
	node.number = number;
	return stack ? find_or_add(&node) : NO_STACK;
}

static u32 root_of(struct task_struct *task)
{
	struct node node = { .kind = FRAME_TASK };
	size_t length = strlen(tap_copy_task_name(node.task, task));

	memset(node.task + length, 0, sizeof(node.task) - length);
	return find_or_add(&node);
}

static u32 add_user_frames(struct tap_context *c, u32 stack)
{
	struct {
		unsigned long pc;
		bool is_return_address;
	} *frames = (void *)c->scratch;
	struct tap_user_name name = {};
	struct tap_user_walk walk;

	if (!tap_user_walk_start(c, &walk))
		return stack;
	do {
		frames[walk.depth].pc = walk.pc;
		frames[walk.depth].is_return_address = walk.is_return_address;
	} while (tap_user_walk_step(&walk));
	tap_count_user_stack(walk.cut);
	if (walk.cut)
		stack = extend(stack, FRAME_NAMED, TAP_CUT_NAME, 0);
	for (int i = walk.depth; i >= 0; i--) {
		name = tap_user_name_at(c, &name.place, frames[i].pc, frames[i].is_return_address);
		if (name.symbol || !name.place.file)
			stack = extend(stack, FRAME_NAMED, name.symbol ?: "[unknown]", 0);
		else
			stack = extend(stack, FRAME_UNNAMED, name.place.file,
				       frames[i].is_return_address ? name.offset : 0);
	}
	return stack;
}

/* Where it starts, or 0. The kernel's search is slow, so each CPU remembers some answers. */
static unsigned long function_at(struct tap_context *c, unsigned long address, char *symbol)
{
	struct answer *answer = &answers[c->cpu << ANSWER_BITS | hash_long(address, ANSWER_BITS)];
	unsigned long size;

	if (answer->address == address)
		return answer->start;
	preempt_disable();
	*answer = (struct answer){ address, tap_kernel_function(symbol, address, &size) };
	preempt_enable();
	tap_count_work(c, STEPS_PER_LOOK_UP);
	return answer->start;
}

static u32 add_kernel_frames(struct tap_context *c, u32 stack)
{
	struct work_space {
		unsigned long addresses[TAP_DEEPEST_STACK];
		char symbol[KSYM_SYMBOL_LEN];
	} *space = (struct work_space *)c->scratch;
	int count = tap_probed_stack(c, space->addresses, TAP_DEEPEST_STACK);

	/* A return address may be the first of the next function. */
	while (count-- > 0)
		stack = extend(
			stack, FRAME_KERNEL, NULL,
			function_at(c, space->addresses[count] - (count > 0), space->symbol));
	return stack;
}

int64_t tap_fn_stack_id(struct tap_context *c)
{
	u32 stack = add_kernel_frames(c, add_user_frames(c, root_of(c->task)));

	if (stack == NO_STACK)
		atomic_long_inc(&overflows);
	return stack;
}

static size_t spell(char *out, const struct node *node)
{
	switch (node->kind) {
	case FRAME_TASK:
		return scnprintf(out, LONGEST_NAME, "%s", *node->task ? node->task : "[unknown]");
	case FRAME_NAMED:
		return scnprintf(out, LONGEST_NAME, "%s", node->text);
	case FRAME_UNNAMED:
		return node->number ? scnprintf(out, LONGEST_NAME, "[%s+0x%lx]",
						kbasename(node->text), node->number)
				    : scnprintf(out, LONGEST_NAME, "[%s]", kbasename(node->text));
	}
	preempt_disable();
	sprint_symbol_no_offset(out, node->number);
	preempt_enable();
	if (str_has_prefix(out, "0x"))
		strcpy(out, "[unknown]");
	*strchrnul(out, ' ') = '\0'; /* before a module's name */
	return strlen(strcat(out, "_[k]"));
}

void tap_fn_print_folded_stack(struct tap_context *c, int64_t stack)
{
	static const char lost[] = "[too many stacks]";
	struct work_space {
		u32 path[DEEPEST];
		char text[TAP_SCRATCH_SIZE - DEEPEST * sizeof(u32)];
	} *space = (struct work_space *)c->scratch;
	unsigned depth = 0;
	size_t length = 0;

	if (stack < 0 || stack > atomic_read(&node_count))
		return tap_fail(c, "%lld is not a number that stack_id() has given", stack);
	if (stack == NO_STACK)
		return tap_print_text(c, lost, strlen(lost));
	for (u32 at = stack; at && depth < DEEPEST; at = nodes[at].parent)
		space->path[depth++] = at;
	while (depth--) {
		char *name = space->text + length;

		length += spell(name, &nodes[space->path[depth]]);
		tap_count_work(c, STEPS_PER_LOOK_UP);
		/* These would end the frame, or the line. */
		for (; *name; name++)
			if (*name == ';' || (unsigned char)*name < ' ')
				*name = *name == ';' ? ':' : '?';
		if (depth)
			space->text[length++] = ';';
		if (!depth || length + LONGEST_NAME + KSYM_SYMBOL_LEN > sizeof(space->text)) {
			tap_print_text(c, space->text, length);
			length = 0;
		}
	}
}

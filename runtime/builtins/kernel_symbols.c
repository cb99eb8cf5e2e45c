// SPDX-License-Identifier: GPL-2.0-or-later
/* Names for kernel addresses, from the running kernel's own table; and backtraces made of them. */
// needs: services/stack data/string
#include <linux/kallsyms.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "builtins/kernel_symbols.h"
#include "builtins/live_task.h"
#include "builtins/stack_text.h"
#include "builtins/task_stack.h"
#include "services/frame.h"
#include "services/stack.h"
#include "tap/string.h"

enum {
	LINE_SIZE = 2 * KSYM_SYMBOL_LEN,
	STEPS_PER_LOOK_UP = 1024,
};

/* The start of the context's scratch space. */
struct work_space {
	unsigned long stack[TAP_DEEPEST_STACK];
	char symbol[KSYM_SYMBOL_LEN];
	char line[LINE_SIZE];
};

/* "name+0x10/0x40 [module]" taken apart. */
struct symbol {
	const char *name; /* NULL if the address has none */
	const char *offset, *size, *module;
};

static struct work_space *work_space(struct tap_context *c)
{
	return (struct work_space *)c->scratch;
}

static struct symbol look_up(struct tap_context *c, unsigned long address)
{
	char *rest = work_space(c)->symbol;
	struct symbol symbol;

	/* Begin and end probes can be preempted, and a module could then go with its names. */
	preempt_disable();
	sprint_symbol(rest, address);
	preempt_enable();
	tap_count_work(c, STEPS_PER_LOOK_UP);
	symbol.name = strsep(&rest, "+");
	if (!rest)
		return (struct symbol){ 0 };
	symbol.offset = strsep(&rest, "/");
	symbol.size = strsep(&rest, " ");
	symbol.module = rest ? strsep(&rest, "]") + 1 : "kernel";
	return symbol;
}

static const char *describe(struct tap_context *c, char *out, size_t size, unsigned long address,
			    bool with_size)
{
	struct symbol symbol = look_up(c, address);

	if (symbol.name)
		snprintf(out, size, "%s+%s%s%s [%s]", symbol.name, symbol.offset,
			 with_size ? "/" : "", with_size ? symbol.size : "", symbol.module);
	else
		snprintf(out, size, "0x%lx", address);
	return out;
}

const char *tap_fn_symname(struct tap_context *c, char *out, int64_t address)
{
	struct symbol symbol = look_up(c, address);

	return tap_string_copy(c, out, symbol.name ?: work_space(c)->symbol);
}

const char *tap_fn_symdata(struct tap_context *c, char *out, int64_t address)
{
	return tap_string_copy(c, out, describe(c, work_space(c)->line, LINE_SIZE, address, true));
}

const char *tap_fn_modname(struct tap_context *c, char *out, int64_t address)
{
	struct symbol symbol = look_up(c, address);

	if (symbol.name)
		return tap_string_copy(c, out, symbol.module);
	tap_fail(c, "no symbol of the kernel or of a module holds address 0x%lx",
		 (unsigned long)address);
	return "";
}

const char *tap_fn_probefunc(struct tap_context *c, char *out)
{
	if (c->regs && !tap_frame_is_user(c))
		return tap_fn_symname(c, out, tap_frame_address(c));
	return c->site->function ?: "";
}

const char *tap_fn_probemod(struct tap_context *c, char *out)
{
	struct symbol symbol = { 0 };

	if (c->regs && !tap_frame_is_user(c))
		symbol = look_up(c, tap_in_function_hook(c) ? tap_hook_address(c)
							    : tap_frame_address(c));
	return symbol.name ? tap_string_copy(c, out, symbol.module) : "<unknown>";
}

static unsigned unwind(struct tap_context *c, int64_t depth)
{
	return tap_probed_stack(c, work_space(c)->stack, min_t(u64, depth, TAP_DEEPEST_STACK));
}

static unsigned parse_stack(struct tap_context *c, const char *text)
{
	unsigned count = 0;

	while (count < TAP_DEEPEST_STACK &&
	       tap_stack_text_next(&text, &work_space(c)->stack[count]))
		count++;
	return count;
}

static const char *stack_in_hex(struct tap_context *c, char *out, unsigned count)
{
	struct work_space *space = work_space(c);
	size_t length = 0;

	*out = '\0';
	for (unsigned i = 0; i < count; i++) {
		snprintf(space->line, LINE_SIZE, "%s0x%lx", i ? " " : "", space->stack[i]);
		if (!tap_stack_text_append(c, out, &length, space->line))
			break;
	}
	return out;
}

static const char *stack_in_names(struct tap_context *c, char *out, unsigned count)
{
	struct work_space *space = work_space(c);
	size_t length = 0;

	*out = '\0';
	for (unsigned i = 0; i < count; i++) {
		describe(c, space->line, LINE_SIZE - 1, space->stack[i], false);
		if (!tap_stack_text_append(c, out, &length, strcat(space->line, "\n")))
			break;
	}
	return out;
}

static void print_frames(struct tap_context *c, unsigned count, tap_source_finder *find_source)
{
	struct work_space *space = work_space(c);

	for (unsigned i = 0; i < count; i++) {
		unsigned long address = space->stack[i];
		size_t length = scnprintf(space->line, LINE_SIZE, " 0x%lx : ", address);
		unsigned line;
		/* A return address may belong to the line after the call. */
		const char *file = find_source ? find_source(address - (i > 0), &line) : NULL;

		length += strlen(
			describe(c, space->line + length, LINE_SIZE - length, address, true));
		if (file)
			length += scnprintf(space->line + length, LINE_SIZE - length, " at %s:%u",
					    file, line);
		space->line[length++] = '\n';
		tap_print_text(c, space->line, length);
	}
}

void tap_print_kernel_stack(struct tap_context *c, tap_source_finder *find_source)
{
	print_frames(c, unwind(c, TAP_DEEPEST_STACK), find_source);
}

void tap_fn_print_backtrace(struct tap_context *c)
{
	tap_print_kernel_stack(c, NULL);
}

void tap_fn_print_syms(struct tap_context *c, const char *addresses)
{
	print_frames(c, parse_stack(c, addresses), NULL);
}

const char *tap_fn_sprint_backtrace(struct tap_context *c, char *out)
{
	return stack_in_names(c, out, unwind(c, TAP_DEEPEST_STACK));
}

const char *tap_fn_sprint_syms(struct tap_context *c, char *out, const char *addresses)
{
	return stack_in_names(c, out, parse_stack(c, addresses));
}

const char *tap_fn_callers(struct tap_context *c, char *out, int64_t levels)
{
	return stack_in_hex(c, out, unwind(c, levels < 0 ? TAP_DEEPEST_STACK : (u64)levels + 1));
}

int64_t tap_fn_stack(struct tap_context *c, int64_t level)
{
	if (level >= 0 && unwind(c, (u64)level + 1) > level)
		return work_space(c)->stack[level];
	tap_fail(c, "the kernel's stack has no frame %lld here", level);
	return 0;
}

const char *tap_fn_task_backtrace(struct tap_context *c, char *out, int64_t address)
{
	struct task_struct *task = (struct task_struct *)(unsigned long)address;
	bool is_known;
	int count = 0;

	if (task == c->task)
		return tap_fn_callers(c, out, -1);
	rcu_read_lock();
	is_known = tap_is_live_task(task);
	if (is_known)
		count = tap_save_task_stack(task, work_space(c)->stack, TAP_DEEPEST_STACK);
	rcu_read_unlock();
	if (!is_known)
		tap_fail(c, "0x%lx is not a task", (unsigned long)task);
	else if (count < 0)
		tap_fail(c, "this kernel does not let modules unwind another task's stack");
	return stack_in_hex(c, out, max(count, 0));
}

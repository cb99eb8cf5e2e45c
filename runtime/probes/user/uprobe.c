// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Probes in programs and libraries. The kernel ties a uprobe to a file, and puts it into each
 * process that maps the file, now or later, and that our filter accepts.
 */
// needs: services/task_filter services/user_images probes/user/uprobe_calls
#include <linux/compat.h>
#include <linux/mm.h>
#include <linux/mman.h>
#include <linux/slab.h>
#include <linux/sort.h>

#include "compat/uprobe.h"
#include "core/mechanism.h"
#include "services/frame.h"
#include "services/task_filter.h"
#include "probes/user/uprobe_calls.h"
#include "services/user_images.h"

enum {
	KERNELS_PROBE_SIZE = 256 /* no header declares its struct uprobe */
};

/* Sites that share an instruction share one registration, and so run in the script's order. */
struct probe {
	struct uprobe_consumer consumer;
	struct tap_uprobe_handle handle;
	const struct tap_site *site;
	struct probe *next_here;
	struct tap_task_match *match, own_match;
	bool is_registered;
};

static struct probe *probes;
static unsigned probe_count;
static struct mm_struct *trial_mm; /* staprun's, while a probe is being registered */

static const struct tap_uprobe_site *data_of(const struct probe *probe)
{
	return probe->site->data;
}

/* A probe in the C library must not feed on staprun's own printing. */
static bool is_traced(const struct probe *probe, struct task_struct *task, struct mm_struct *mm)
{
	return task->tgid != tap_gate.loader_pid && tap_process_matches(probe->match, task, mm);
}

/* False if the hit was skipped, or the handler failed. */
static bool run(const struct tap_site *site, void (*handler)(struct tap_context *),
		struct pt_regs *regs, enum tap_frame_kind kind, int64_t bias, struct tap_call *call)
{
	struct tap_context *c = tap_enter(site);

	if (!c)
		return false;
	c->regs = regs;
	c->frame_kind = kind;
	c->event = &bias;
	c->saved = call ? call->saved : NULL;
	handler(c);

	bool has_succeeded = !c->error;

	tap_leave(c);
	return has_succeeded;
}

static unsigned long entry_return_address(const struct tap_uprobe_site *data, struct pt_regs *regs)
{
	bool is_compat = tap_arch_is_compat(regs);
	unsigned long address = 0;

	if (data->link_register >= 0)
		return *(tap_arch_register(regs, is_compat, data->link_register) ?: &address);
	tap_peek(TAP_USER, &address, user_stack_pointer(regs), is_compat ? 4 : sizeof(address));
	return address;
}

static bool is_from_caller(const struct tap_uprobe_site *data, unsigned long returns_to,
			   int64_t bias)
{
	return returns_to - bias - data->caller <= data->caller_size;
}

static void prepare_return(const struct tap_site *site, struct pt_regs *regs, int64_t bias)
{
	if (current->utask->depth >= MAX_URETPROBE_DEPTH) {
		tap_count_skipped(site, TAP_SKIP_NO_RETURN_SLOT, 1);
		return;
	}
	if (!site->entry_handler)
		return;

	struct tap_call *call = tap_call_new(site, user_stack_pointer(regs));

	if (!call) {
		tap_count_skipped(site, TAP_SKIP_NO_MEMORY, 1);
		return;
	}
	if (run(site, site->entry_handler, regs, TAP_FRAME_USER_ENTRY, bias, call))
		tap_call_keep(call);
	else
		tap_call_free(call);
}

static int on_hit(struct uprobe_consumer *consumer, struct pt_regs *regs TAP_UPROBE_COOKIE)
{
	struct probe *first = container_of(consumer, struct probe, consumer);
	int64_t bias = instruction_pointer(regs) - data_of(first)->address;

	tap_arch_on_uprobe();
	for (struct probe *probe = first; probe; probe = probe->next_here) {
		const struct tap_uprobe_site *data = data_of(probe);

		if (!is_traced(probe, current, current->mm) ||
		    (data->caller_size &&
		     !is_from_caller(data, entry_return_address(data, regs), bias)))
			continue;
		if (data->is_return)
			prepare_return(probe->site, regs, bias);
		else
			run(probe->site, probe->site->handler, regs,
			    data->is_entry ? TAP_FRAME_USER_ENTRY : TAP_FRAME_USER, bias, NULL);
	}
	return 0;
}

static int on_return(struct uprobe_consumer *consumer, unsigned long function,
		     struct pt_regs *regs TAP_UPROBE_COOKIE)
{
	struct probe *first = container_of(consumer, struct probe, consumer);
	int64_t bias = function - data_of(first)->address;

	for (struct probe *probe = first; probe; probe = probe->next_here) {
		const struct tap_uprobe_site *data = data_of(probe);
		const struct tap_site *site = probe->site;
		struct tap_call *call = NULL;

		if (!data->is_return || !is_traced(probe, current, current->mm) ||
		    (data->caller_size && !is_from_caller(data, instruction_pointer(regs), bias)))
			continue;

		/* Without its call, the entry was skipped and has been counted. */
		if (site->entry_handler && !(call = tap_call_take(site, user_stack_pointer(regs))))
			continue;
		run(site, site->handler, regs, TAP_FRAME_USER_RETURN, bias, call);
		if (call)
			tap_call_free(call);
	}
	return 0;
}

/*
 * Keeps the breakpoint out of other processes. Where their tasks cannot be told, hits are checked.
 */
static bool wants_process(TAP_UPROBE_FILTER_PARAMETERS(consumer, mm))
{
	struct task_struct *task = mm == current->mm ? current : NULL;
	bool is_wanted = mm == READ_ONCE(trial_mm);

	rcu_read_lock();
#ifdef CONFIG_MEMCG
	task = task ?: rcu_dereference(mm->owner);
#endif
	for (struct probe *probe = container_of(consumer, struct probe, consumer); probe;
	     probe = probe->next_here)
		is_wanted |= !task || is_traced(probe, task, mm);
	rcu_read_unlock();
	return is_wanted;
}

static void disarm(void)
{
	for (unsigned i = 0; i < probe_count; i++)
		if (probes[i].is_registered)
			tap_uprobe_unregister(&probes[i].handle, &probes[i].consumer);
	tap_uprobes_wait();
	tap_calls_stop();
	for (unsigned i = 0; i < probe_count; i++)
		tap_task_match_close(&probes[i].own_match);
	kvfree(probes);
	probes = NULL;
	probe_count = 0;
}

static int prepare(struct probe *probe, const struct tap_site *site)
{
	const struct tap_uprobe_site *data = site->data;

	probe->site = site;
	probe->handle.inode = tap_user_image_inode(data->image);
	probe->handle.offset = data->file_offset;
	if (!probe->handle.inode) {
		tap_user_image_explain(data->image, true);
		return -ESTALE;
	}
	if (probe > probes && data_of(probe - 1)->filter == data->filter) {
		probe->match = probe[-1].match;
	} else {
		int error = tap_task_match_open(probe->match = &probe->own_match, data->filter);

		if (error)
			return error;
	}
	return 0;
}

static int compare_places(const struct probe *left, const struct probe *right)
{
	if (left->handle.inode != right->handle.inode)
		return left->handle.inode < right->handle.inode ? -1 : 1;
	return (left->handle.offset > right->handle.offset) -
	       (left->handle.offset < right->handle.offset);
}

static int by_place(const void *left_slot, const void *right_slot)
{
	const struct probe *left = *(struct probe *const *)left_slot,
			   *right = *(struct probe *const *)right_slot;

	return compare_places(left, right) ?: left - right;
}

/* Gives a handler to the first site at each place, and chains the others to it. */
static int group_by_place(void)
{
	struct probe **order = tap_allocate_table(probe_count, sizeof(*order), "user-space probes");
	struct probe *first = NULL;

	if (!order)
		return -ENOMEM;
	for (unsigned i = 0; i < probe_count; i++)
		order[i] = &probes[i];
	sort(order, probe_count, sizeof(*order), by_place, NULL);
	for (unsigned i = 0; i < probe_count; i++) {
		if (first && compare_places(first, order[i]) == 0) {
			order[i - 1]->next_here = order[i];
		} else {
			first = order[i];
			first->consumer.handler = on_hit;
			first->consumer.filter = wants_process;
		}
		if (data_of(order[i])->is_return)
			first->consumer.ret_handler = on_return;
	}
	kvfree(order);
	return 0;
}

/*
 * The kernel looks at an instruction only once it is mapped, and if that is later, says nothing
 * when it cannot probe it. With the page mapped into staprun for a moment, it answers now. It
 * decodes by the process's word size, so that has to be the program's.
 */
static unsigned long map_for_trial(const struct tap_uprobe_site *data)
{
	unsigned own_word_size = in_compat_syscall() ? 4 : sizeof(long);

	if (!current->mm || tap_user_images.items[data->image].word_size != own_word_size)
		return -ENOEXEC;
	return vm_mmap(tap_user_image_file(data->image), 0, PAGE_SIZE, PROT_READ, MAP_PRIVATE,
		       data->file_offset & PAGE_MASK);
}

static int register_place(struct probe *first)
{
	loff_t semaphore = 0;

	for (struct probe *probe = first; probe; probe = probe->next_here)
		semaphore = semaphore ?: data_of(probe)->semaphore_offset;

	unsigned long trial = map_for_trial(data_of(first));

	WRITE_ONCE(trial_mm, IS_ERR_VALUE(trial) ? NULL : current->mm);
	int error = tap_uprobe_register(&first->handle, semaphore, &first->consumer);

	WRITE_ONCE(trial_mm, NULL);
	if (!IS_ERR_VALUE(trial))
		vm_munmap(trial, PAGE_SIZE);
	first->is_registered = !error;
	return error;
}

/* The kernel cannot step over every instruction. Under a wildcard the other places go on. */
static int register_all(void)
{
	unsigned armed = 0, refused = 0;
	const char *example = NULL;
	int last_error = 0;

	for (unsigned i = 0; i < probe_count && !tap_stopping(); i++) {
		if (!probes[i].consumer.handler)
			continue;

		int error = register_place(&probes[i]);

		if (error) {
			last_error = error;
			example = probes[i].site->point;
		}
		armed += !error;
		refused += !!error;
		cond_resched();
	}
	if (refused)
		tap_report(
			armed ? TAP_WARNING : TAP_ERROR,
			"the kernel refused %u of %u user-space probes, such as %s (error %d); it cannot probe every instruction",
			refused, armed + refused, example, -last_error);
	return armed ? 0 : last_error;
}

static int arm(const struct tap_site *sites, unsigned count)
{
	int error;

	if (tap_reserve_memory((uint64_t)count * KERNELS_PROBE_SIZE, "user-space probes"))
		probes = tap_allocate_table(count, sizeof(*probes), "user-space probes");
	probe_count = probes ? count : 0;
	error = probes ? 0 : -ENOMEM;
	for (unsigned i = 0; i < probe_count && !error; i++)
		error = prepare(&probes[i], &sites[i]);
	error = error ?: tap_calls_start(sites, count);
	error = error ?: group_by_place();
	error = error ?: register_all();
	if (error)
		disarm();
	return error;
}

const struct tap_mechanism tap_uprobe_mechanism = { .arm = arm, .disarm = disarm };

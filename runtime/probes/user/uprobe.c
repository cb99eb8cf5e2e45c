// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Breakpoints by the kernel's uprobes. The kernel ties one to a file, and puts it into each process
 * that maps the file, now or later, and that our filter accepts.
 */
#include <linux/compat.h>
#include <linux/file.h>
#include <linux/mm.h>
#include <linux/mman.h>

#include "core/mechanism.h"
#include "probes/user/uprobe.h"
#include "probes/user/worker.h"
#include "services/frame.h"
#include "services/user_images.h"

static struct mm_struct *trial_mm; /* staprun's, while a probe is being registered */
static DEFINE_MUTEX(watch_lock);
static bool is_closed, has_used_worker;

/* The handlers see the registers as the return instruction will leave them. */
static void foresee_return(const struct tap_place *place, struct pt_regs *regs)
{
	const struct tap_uprobe_site *data = place->duties.exit_of->data;
	bool is_compat = tap_arch_is_compat(regs);
	const struct tap_convention *convention = tap_arch_convention(true, is_compat);
	unsigned long *stack = tap_arch_register(regs, is_compat, convention->stack_pointer);
	unsigned long here = instruction_pointer(regs),
		      popped = data->link_register < 0 ? convention->word_size + place->spot.popped
						       : 0;

	instruction_pointer_set(regs, tap_return_address(data, regs));
	*stack += popped;
	tap_place_left(place, regs, here);
	*stack -= popped;
	instruction_pointer_set(regs, here);
}

void tap_on_uprobe(const struct tap_place *place, struct pt_regs *regs)
{
	tap_arch_on_uprobe();
	tap_place_reached(place, regs);
	if (place->duties.exit_of)
		foresee_return(place, regs);
}

static int on_hit(struct uprobe_consumer *consumer, struct pt_regs *regs TAP_UPROBE_COOKIE)
{
	tap_on_uprobe(container_of(consumer, struct tap_place, consumer), regs);
	return 0;
}

void tap_place_go_long_way(struct tap_place *place)
{
	WRITE_ONCE(place->consumer.handler, on_hit);
}

static int on_trampoline(struct uprobe_consumer *consumer, unsigned long function,
			 struct pt_regs *regs TAP_UPROBE_COOKIE)
{
	tap_trampoline_reached(regs);
	return 0;
}

static bool wants_process(TAP_UPROBE_FILTER_PARAMETERS(consumer, mm))
{
	tap_places_forget();
	return mm == READ_ONCE(trial_mm) ||
	       tap_place_is_wanted(container_of(consumer, struct tap_place, consumer), mm);
}

static int register_place(struct tap_place *place)
{
	place->handle.inode = place->inode;
	place->handle.offset = place->offset;
	place->consumer.handler = tap_quick_handler(place) ?: on_hit;
	place->consumer.filter = wants_process;
	for (const struct tap_use *use = place->uses; use; use = use->next)
		if (use->role == TAP_ROLE_CALL && tap_uses_trampoline(use->probe->data))
			place->consumer.ret_handler = on_trampoline;

	int error = tap_uprobe_register(&place->handle, place->duties.semaphore_offset,
					&place->consumer);

	smp_store_release(&place->is_registered, !error);
	return error;
}

static void register_destination(void *place)
{
	register_place(place);
}

/*
 * The kernel holds the lock of the uprobe that was hit. A place that we have already is never
 * registered again, so the worker does not need that lock, nor one that another such thread holds.
 */
static struct tap_place *add_destination(unsigned long address)
{
	struct tap_code_location location;
	struct tap_place *place = NULL;

	if (!tap_locate_code(address, true, &location))
		return NULL;
	mutex_lock(&watch_lock);
	if (!is_closed)
		place = tap_place_add(location.inode, location.offset, &(struct tap_user_spot){});
	if (place && !place->file) {
		swap(place->file, location.file);
		has_used_worker = true;
		tap_run_in_worker(register_destination, place);
	}
	mutex_unlock(&watch_lock);
	if (location.file)
		fput(location.file);
	return place;
}

static struct tap_place *watch(unsigned long address)
{
	struct tap_place *place = tap_has_uprobe(address) ? tap_place_at_breakpoint(address) : NULL;

	if (!place || !smp_load_acquire(&place->is_registered))
		place = add_destination(address);
	else if (!place->uses)
		return place; /* it is wanted wherever a call is being followed */
	return place && place->is_registered && tap_place_is_wanted(place, current->mm) ? place
											: NULL;
}

static void disarm(void)
{
	mutex_lock(&watch_lock);
	is_closed = true;
	mutex_unlock(&watch_lock);
	tap_for_each_place(place, NULL)
		if (place->is_registered)
			tap_uprobe_unregister(&place->handle, &place->consumer);
	tap_uprobes_wait();
	if (has_used_worker)
		tap_wait_for_preempted();
}

/*
 * The kernel looks at an instruction only once it is mapped, and if that is later, says nothing
 * when it cannot probe it. With the page mapped into staprun for a moment, it answers now. It
 * decodes by the process's word size, so that has to be the program's.
 */
static int try_place(struct tap_place *place)
{
	const struct tap_user_probe *probe = place->uses ? place->uses->probe : NULL;
	unsigned own_word_size = in_compat_syscall() ? 4 : sizeof(long);
	unsigned long trial = -ENOEXEC;

	if (current->mm && probe &&
	    tap_user_images.items[probe->data->image].word_size == own_word_size)
		trial = vm_mmap(place->file, 0, PAGE_SIZE, PROT_READ, MAP_PRIVATE,
				place->offset & PAGE_MASK);
	WRITE_ONCE(trial_mm, IS_ERR_VALUE(trial) ? NULL : current->mm);

	int error = register_place(place);

	WRITE_ONCE(trial_mm, NULL);
	if (!IS_ERR_VALUE(trial))
		vm_munmap(trial, PAGE_SIZE);
	return error;
}

static void follow_conditions(void)
{
	/* No place rests then, and a thread may hold a uprobe while it waits for our lock. */
	if (tap_watcher)
		return;
	mutex_lock(&watch_lock);
	tap_for_each_place(place, NULL) {
		bool rests = tap_place_rests(place);

		if (rests && place->is_registered) {
			tap_uprobe_unregister(&place->handle, &place->consumer);
			place->is_registered = false;
			place->is_resting = true;
		} else if (!rests && place->is_resting && !tap_stopping()) {
			place->is_resting = false;
			if (register_place(place))
				tap_report(
					TAP_WARNING,
					"the kernel refused %s; it cannot probe every instruction",
					place->uses->probe->site->point);
		}
	}
	/* Before any of them can be registered again. */
	tap_uprobes_wait();
	mutex_unlock(&watch_lock);
}

/* The kernel cannot step over every instruction. Under a wildcard the other places go on. */
static int arm(void)
{
	unsigned armed = 0, refused = 0;
	const char *example = "setjmp";
	int last_error = 0;

	tap_for_each_place(place, NULL) {
		if (tap_stopping())
			break;

		int error = try_place(place);

		last_error = error ?: last_error;
		if (error && place->uses->probe)
			example = place->uses->probe->site->point;
		armed += !error;
		refused += !!error;
		cond_resched();
	}
	if (refused)
		tap_report(
			armed ? TAP_WARNING : TAP_ERROR,
			"the kernel refused %u of %u user-space probes, such as %s (error %d); it cannot probe every instruction",
			refused, armed + refused, example, -last_error);
	if (tap_script.condition_count)
		follow_conditions();
	return armed ? 0 : last_error;
}

static void arm_copy(unsigned copy)
{
	mutex_lock(&watch_lock);
	tap_for_each_place(place, NULL) {
		if (place->inode != tap_user_copy(copy)->inode)
			continue;
		if (place->is_registered) {
			/* It is a destination, which may have gained uses. */
			tap_place_go_long_way(place);
			continue;
		}
		place->is_resting = tap_place_rests(place);
		if (!place->is_resting)
			register_place(place);
	}
	mutex_unlock(&watch_lock);
}

const struct tap_breakpoints tap_uprobes = { arm, disarm, arm_copy, watch, follow_conditions };

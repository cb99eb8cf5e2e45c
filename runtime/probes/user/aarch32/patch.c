// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Writes our breakpoints into processes' private copies of their code, and takes them out again.
 *
 * The kernel asks a uprobe's filter about every process that has mapped its file, with forks held
 * off, and about every later mapping of it; both with the process's mappings locked. So each file
 * gets one uprobe, a lookout, whose filter does our work and then declines. The kernel itself never
 * places it.
 *
 * What has been done to a process is recorded only in its memory, so that a fork copies it: our bit
 * in a marker's breakpoint means that we have raised its semaphore.
 */
// needs: probes/user/aarch32/trap probes/user/aarch32/stragglers
#include <linux/delay.h>
#include <linux/file.h>
#include <linux/highmem.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>

#include "arch/aarch32.h"
#include "compat/user_page.h"
#include "core/mechanism.h"
#include "probes/user/aarch32/breakpoint.h"
#include "probes/user/worker.h"
#include "services/user_images.h"
#include "tap/user_tables.h"

struct lookout {
	struct uprobe_consumer consumer;
	struct tap_uprobe_handle handle;
	bool is_registered;
};

static struct lookout *lookouts; /* by copy of a file */
static bool has_started;
bool tap_a32_is_removing;

enum access {
	READ_CODE,
	WRITE_CODE,
	ADD_TO_COUNT,
};

/* For two bytes, or four. Returns 0 or an error. */
static int access_memory(struct mm_struct *mm, unsigned long address, enum access access,
			 bool is_word, u32 *value)
{
	struct page *page;
	long result = tap_get_user_page(mm, address,
					FOLL_FORCE | (access == READ_CODE ? 0 : FOLL_WRITE), &page);

	if (result != 1)
		return result ?: -EFAULT;

	void *at = kmap(page) + offset_in_page(address);

	if (access == READ_CODE)
		*value = is_word ? READ_ONCE(*(u32 *)at) : READ_ONCE(*(u16 *)at);
	else if (access == ADD_TO_COUNT)
		WRITE_ONCE(*(u16 *)at, max(0, READ_ONCE(*(u16 *)at) + (int)*value));
	else if (is_word)
		WRITE_ONCE(*(u32 *)at, *value);
	else
		WRITE_ONCE(*(u16 *)at, *value);
	if (access != READ_CODE)
		tap_a32_publish_code(at);
	kunmap(page);
	if (access != READ_CODE)
		set_page_dirty_lock(page);
	put_page(page);
	return 0;
}

/* The loader maps a file's data after its code, so the semaphore may not be there yet. */
static int change_semaphore(struct mm_struct *mm, const struct tap_place *place,
			    unsigned long address, u32 change)
{
	unsigned long semaphore = address - place->spot.address + place->duties.semaphore;
	const struct vm_area_struct *data = find_vma(mm, semaphore);

	if (!data || data->vm_start > semaphore || semaphore % 2 || !data->vm_file ||
	    file_inode(data->vm_file) != place->inode ||
	    (data->vm_flags & (VM_WRITE | VM_MAYSHARE)) != VM_WRITE)
		return -EAGAIN;
	return access_memory(mm, semaphore, ADD_TO_COUNT, false, &change);
}

/* Returns 1 if it changed the code, 0 if there was no need, or an error. */
static int set_breakpoint(struct mm_struct *mm, const struct tap_place *place,
			  unsigned long address, bool is_wanted)
{
	const struct tap_a32_instruction *instruction = place->spot.instruction;
	bool is_thumb = instruction->flags & TAP_A32_THUMB;
	u32 original = is_thumb ? (u16)instruction->encoding : instruction->encoding, code;
	int error = access_memory(mm, address, READ_CODE, !is_thumb, &code);
	unsigned scripts = error ? 0 : tap_a32_scripts_of(is_thumb, code);

	if (error || !!(scripts & tap_a32_own_bit()) == is_wanted)
		return error;
	if (!scripts && code != original)
		return -EBUSY;
	if (is_wanted && place->duties.semaphore &&
	    (error = change_semaphore(mm, place, address, 1)))
		return error;
	tap_places_forget();
	scripts ^= tap_a32_own_bit();
	code = scripts ? tap_a32_breakpoint(is_thumb, instruction->size == 4, scripts) : original;
	error = access_memory(mm, address, WRITE_CODE, !is_thumb, &code);
	if (place->duties.semaphore && is_wanted == !!error)
		change_semaphore(mm, place, address, -1);
	return error ?: 1;
}

/* Changes to one process's code that the processors have yet to be told of. */
struct changes {
	struct mm_struct *mm;
	unsigned count;
	u32 addresses[32];
};

/*
 * Before 8.1, QEMU can keep a translation of code that another CPU was rewriting. Once every CPU
 * has been interrupted, no such translation is under way, and a second store gets rid of any.
 */
static void publish(struct changes *changes)
{
	u32 code;

	if (changes->count)
		tap_a32_refetch_code();
	for (unsigned i = 0; i < changes->count; i++) {
		unsigned long word = changes->addresses[i] & ~3U;

		if (!access_memory(changes->mm, word, READ_CODE, true, &code))
			access_memory(changes->mm, word, WRITE_CODE, true, &code);
	}
	changes->count = 0;
}

static void note_change(struct changes *changes, unsigned long address)
{
	changes->addresses[changes->count++] = address;
	if (changes->count == ARRAY_SIZE(changes->addresses))
		publish(changes);
}

static void report_failure(const struct tap_place *place, int error)
{
	static bool has_reported;

	if (error == -EAGAIN || error == -EINTR || has_reported || !place->uses ||
	    !place->uses->probe)
		return;
	has_reported = true;
	tap_report(TAP_WARNING, "%s cannot be placed in one process, where it will not fire: %s",
		   place->uses->probe->site->point,
		   error == -EBUSY ? "its code has been changed there, as by a debugger"
				   : "its page cannot be written");
}

/* Leaving a breakpoint behind would kill the process, so removal waits for memory. */
static int remove_breakpoint(struct mm_struct *mm, const struct tap_place *place,
			     unsigned long address)
{
	int result;

	while ((result = set_breakpoint(mm, place, address, false)) == -ENOMEM)
		msleep(100);
	return result;
}

static void patch_mapping(struct vm_area_struct *mapping, struct changes *changes)
{
	struct mm_struct *mm = mapping->vm_mm;
	bool is_removing = READ_ONCE(tap_a32_is_removing);

	if (is_removing ? !mapping->anon_vma : !(mapping->vm_flags & VM_EXEC))
		return;
	tap_for_each_place(place, &tap_a32_breakpoints) {
		unsigned long distance = place->offset - (mapping->vm_pgoff << PAGE_SHIFT);
		int result = 0;

		if (place->inode != file_inode(mapping->vm_file) ||
		    distance >= mapping->vm_end - mapping->vm_start)
			continue;
		if (is_removing)
			result = remove_breakpoint(mm, place, mapping->vm_start + distance);
		else if (tap_place_rests(place))
			result = mapping->anon_vma &&
				 set_breakpoint(mm, place, mapping->vm_start + distance, false) > 0;
		else if ((place->uses || place->duties.is_start) && tap_place_is_wanted(place, mm))
			result = set_breakpoint(mm, place, mapping->vm_start + distance, true);
		if (result < 0 && !is_removing)
			report_failure(place, result);
		if (result > 0)
			note_change(changes, mapping->vm_start + distance);
		cond_resched();
	}
}

/* Its mappings are locked for writing. With an inode, only those of that file are looked at. */
static void patch_process(struct mm_struct *mm, const struct inode *inode)
{
	struct changes changes = { mm };

	for (struct vm_area_struct *mapping = find_vma(mm, 0); mapping;
	     mapping = find_vma(mm, mapping->vm_end)) {
		const struct inode *mapped = mapping->vm_file ? file_inode(mapping->vm_file) : NULL;

		if (mapped && (inode ? mapped == inode : tap_user_copy_of(mapped) != NULL) &&
		    !(mapping->vm_flags & (VM_MAYSHARE | VM_HUGETLB)))
			patch_mapping(mapping, &changes);
	}
	publish(&changes);
}

/* Only a worker removes breakpoints: a task that is being killed can get no pages. */
void tap_a32_patch_current(void)
{
	mmap_write_lock(current->mm);
	if (!READ_ONCE(tap_a32_is_removing))
		patch_process(current->mm, NULL);
	mmap_write_unlock(current->mm);
}

static bool on_mapping(TAP_UPROBE_FILTER_PARAMETERS(consumer, mm))
{
	if (!READ_ONCE(tap_a32_is_removing) || (current->flags & PF_KTHREAD))
		patch_process(mm, container_of(consumer, struct lookout, consumer)->handle.inode);
	return false;
}

/* Called only if another tracer has a uprobe on the same word. */
static int ignore_hit(struct uprobe_consumer *consumer, struct pt_regs *regs TAP_UPROBE_COOKIE)
{
	return 0;
}

/* It stands at the last of the file's places, whose code is the last to be mapped. */
static int place_lookout(struct lookout *lookout, unsigned copy)
{
	*lookout = (struct lookout){ .consumer = { .handler = ignore_hit, .filter = on_mapping } };
	tap_for_each_place(place, &tap_a32_breakpoints) {
		if (place->inode == tap_user_copy(copy)->inode) {
			lookout->handle.inode = place->inode;
			lookout->handle.offset =
				max_t(loff_t, lookout->handle.offset, place->offset & ~3UL);
		}
	}
	if (!lookout->handle.inode)
		return 0;

	int error = tap_uprobe_register(&lookout->handle, 0, &lookout->consumer);

	lookout->is_registered = !error;
	return error;
}

static int post_lookout(unsigned copy)
{
	return place_lookout(&lookouts[copy], copy);
}

/* A passing lookout is asked about every process that has the file, as the lasting one was. */
static void follow_conditions(void)
{
	static struct lookout visitor;

	for (unsigned i = 0; i < tap_user_copy_count(); i++) {
		int error = place_lookout(&visitor, i);

		if (error)
			tap_report(TAP_ERROR, "cannot arm the probes in %s (error %d)",
				   tap_user_images.items[tap_user_copy(i)->image].name, error);
		if (visitor.is_registered) {
			tap_uprobe_unregister(&visitor.handle, &visitor.consumer);
			tap_uprobes_wait();
		}
	}
}

static void withdraw_lookouts(void)
{
	for (unsigned i = 0; i < tap_user_copy_count(); i++)
		if (lookouts[i].is_registered)
			tap_uprobe_unregister(&lookouts[i].handle, &lookouts[i].consumer);
	tap_uprobes_wait();
}

/* The memory of the process with the next higher id, held; or NULL. */
static struct mm_struct *next_process(int *id)
{
	struct task_struct *process, *task, *found;
	struct mm_struct *mm = NULL;

	do {
		found = NULL;
		rcu_read_lock();
		for_each_process_thread(process, task)
			if (task->tgid > *id && task->mm && (!found || task->tgid < found->tgid))
				found = task;
		if (found) {
			*id = found->tgid;
			mm = get_task_mm(found);
		}
		rcu_read_unlock();
	} while (found && !mm);
	return mm;
}

/*
 * A lookout is not asked about code that is writable just now, and a list of processes misses one
 * that is being forked, so both ways are taken.
 */
static void remove_everywhere(void *unused)
{
	struct mm_struct *mm;

	for (int id = 0; (mm = next_process(&id)); mmput(mm)) {
		mmap_write_lock(mm);
		patch_process(mm, NULL);
		mmap_write_unlock(mm);
	}
	for (unsigned i = 0; i < tap_user_copy_count(); i++)
		while (post_lookout(i) == -ENOMEM)
			msleep(100);
	withdraw_lookouts();
}

static void disarm(void)
{
	if (has_started) {
		withdraw_lookouts();
		WRITE_ONCE(tap_a32_is_removing, true);
		tap_run_in_worker(remove_everywhere, NULL);
		tap_a32_wait_for_stragglers();
		tap_a32_traps_stop();
	}
	has_started = false;
	kvfree(lookouts);
	lookouts = NULL;
}

static int arm(void)
{
	lookouts = tap_allocate_table(tap_user_images.count + TAP_MOST_NEW_COPIES,
				      sizeof(*lookouts), "user-space probes");

	int error = lookouts ? tap_a32_traps_start() : -ENOMEM;

	has_started = !error;
	for (unsigned i = 0; i < tap_user_copy_count() && !error; i++)
		error = post_lookout(i);
	return error;
}

static struct tap_place *add_destination(const struct tap_code_location *location, bool is_thumb)
{
	const struct tap_user_copy *copy = tap_user_copy_of(location->inode);
	const struct tap_user_image *image = &tap_user_images.items[copy ? copy->image : 0];
	struct tap_user_spot spot = { .breakpoints = &tap_a32_breakpoints };

	if (!copy || copy->is_changed ||
	    !tap_user_image_address(image, location->offset, &spot.address))
		return NULL;

	const struct tap_a32_return_place *known =
		tap_user_table_find(image->return_places, image->return_place_count, sizeof(*known),
				    spot.address | is_thumb);

	if (!known || known->address != (spot.address | is_thumb))
		return NULL;
	spot.instruction =
		(const struct tap_a32_instruction *)image->return_instructions + known->instruction;
	return tap_place_add(location->inode, location->offset, &spot);
}

static struct tap_place *watch(unsigned long destination)
{
	struct mm_struct *mm = current->mm;
	unsigned long address = destination & ~1UL;
	bool is_thumb = destination & 1;
	struct tap_code_location location;
	int result = -EAGAIN;

	if (tap_a32_scripts_at(address, is_thumb) & tap_a32_own_bit())
		return tap_place_at_breakpoint(address);
	if (!tap_locate_code(address, false, &location))
		return NULL;

	struct tap_place *place = tap_place_find(location.inode, location.offset)
					  ?: add_destination(&location, is_thumb);

	if (!place || !place->spot.instruction)
		return NULL;
	mmap_write_lock(mm);

	/* Another thread may have put something else there meanwhile. */
	const struct vm_area_struct *mapping = find_vma(mm, address);

	if (!READ_ONCE(tap_a32_is_removing) && mapping && mapping->vm_file &&
	    file_inode(mapping->vm_file) == place->inode && !(mapping->vm_flags & VM_MAYSHARE))
		result = set_breakpoint(mm, place, address, true);
	if (result > 0)
		publish(&(struct changes){ mm, 1, { address } });
	mmap_write_unlock(mm);
	return result < 0 ? NULL : place;
}

static void arm_copy(unsigned copy)
{
	if (post_lookout(copy))
		tap_report(TAP_WARNING, "the kernel refuses to have the new copy of %s probed",
			   tap_user_images.items[tap_user_copy(copy)->image].name);
}

const struct tap_breakpoints tap_a32_breakpoints = { arm, disarm, arm_copy, watch,
						     follow_conditions };

// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Looks at the current process's mappings from a handler. Their lock can only be tried there, and
 * is held until the handler ends. Releasing it wakes any task that has begun to wait meanwhile,
 * which is unsafe inside the scheduler or an NMI, so in that one case an interrupt of our own
 * releases it. A probe on that interrupt cannot cause another: the lock cannot be had while a task
 * waits for it.
 *
 * Under PREEMPT_RT, trying the lock is still one atomic operation. The interrupt's work is done by
 * a thread there, which the process may not outlast.
 */
// needs: services/user_images
#include "services/user_maps.h"

#include <linux/fs.h>
#include <linux/irq_work.h>
#include <linux/mm.h>
#include <linux/sched/mm.h>

#include "compat/rwsem.h"
#include "core/mechanism.h"
#include "services/user_images.h"

struct held_mappings {
	struct mm_struct *mm; /* that this CPU's handler has locked */
	struct mm_struct *contended; /* that the interrupt is to unlock */
	struct irq_work interrupt;
};

static struct held_mappings __percpu *held_by_cpu;

static void release_and_wake(struct irq_work *work)
{
	struct held_mappings *held = container_of(work, struct held_mappings, interrupt);

	up_read_non_owner(&held->contended->mmap_lock);
	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		mmdrop(held->contended);
	smp_store_release(&held->contended, NULL);
}

static void release_lock(struct tap_context *c)
{
	struct held_mappings *held = raw_cpu_ptr(held_by_cpu);

	if (!tap_up_read_if_quiet(&held->mm->mmap_lock)) {
		if (IS_ENABLED(CONFIG_PREEMPT_RT))
			mmgrab(held->mm);
		WRITE_ONCE(held->contended, held->mm);
		irq_work_queue(&held->interrupt);
	}
	held->mm = NULL;
}

static int start(void)
{
	int cpu;

	held_by_cpu = alloc_percpu(struct held_mappings);
	if (!held_by_cpu) {
		tap_report(TAP_ERROR, "there is not enough memory to look at processes' mappings");
		return -ENOMEM;
	}
	for_each_possible_cpu(cpu)
		init_irq_work(&per_cpu_ptr(held_by_cpu, cpu)->interrupt, release_and_wake);
	tap_learn_rwsem();
	return 0;
}

static void stop(void)
{
	int cpu;

	if (!held_by_cpu)
		return;
	for_each_possible_cpu(cpu)
		irq_work_sync(&per_cpu_ptr(held_by_cpu, cpu)->interrupt);
	free_percpu(held_by_cpu);
}

TAP_SERVICE(user_maps_service, start, stop);

static struct mm_struct *lock_mappings(struct tap_context *c)
{
	struct held_mappings *held = raw_cpu_ptr(held_by_cpu);
	struct mm_struct *mm = current->mm;

	if (!mm || (c->task->flags & PF_KTHREAD))
		return NULL;

	/* Begin and end probes run with interrupts on, and may sleep or move to another CPU. */
	if (!irqs_disabled())
		return NULL;
	if (held->mm)
		return mm;
	if (READ_ONCE(held->contended) || !down_read_trylock(&mm->mmap_lock))
		return NULL;
	rwsem_release(&mm->mmap_lock.dep_map, _RET_IP_);
	held->mm = mm;
	tap_release_later(c, release_lock);
	return mm;
}

/* lockdep was told that the lock is free, since this task may not be the one to release it. */
static struct vm_area_struct *find_mapping(struct tap_context *c, struct mm_struct *mm,
					   unsigned long address)
{
	struct vm_area_struct *mapping;

	tap_count_work(c, 128);
	rwsem_acquire_read(&mm->mmap_lock.dep_map, 0, 1, _RET_IP_);
	mapping = find_vma(mm, address);
	rwsem_release(&mm->mmap_lock.dep_map, _RET_IP_);
	return mapping;
}

static uint64_t mapping_offset(const struct vm_area_struct *mapping)
{
	return (uint64_t)mapping->vm_pgoff << PAGE_SHIFT;
}

bool tap_user_can_look(struct tap_context *c)
{
	return lock_mappings(c);
}

struct vm_area_struct *tap_user_mapping_from(struct tap_context *c, unsigned long address)
{
	struct mm_struct *mm = lock_mappings(c);

	return mm ? find_mapping(c, mm, address) : NULL;
}

/* Code is mapped once, whereas the page where data starts may also be the last of the code. */
static bool bias_from(const struct tap_user_image *image, const struct vm_area_struct *mapping,
		      int64_t *bias)
{
	uint64_t start = mapping_offset(mapping), size = mapping->vm_end - mapping->vm_start;

	for (unsigned i = 0; i < image->segment_count; i++) {
		const struct tap_user_segment *segment = &image->segments[i];

		*bias = mapping->vm_start + (segment->file_offset - start) - segment->address;
		if (segment->file_offset - start < size)
			return true;
	}
	return false;
}

int64_t tap_user_bias(struct tap_context *c, int64_t index)
{
	enum {
		MOST_MAPPINGS = 4096
	};
	const struct tap_user_image *image = &tap_user_images.items[index];
	struct inode *inode = tap_user_image_inode(index);
	struct mm_struct *mm = lock_mappings(c);
	struct vm_area_struct *mapping = mm ? find_mapping(c, mm, 0) : NULL;
	int64_t bias;

	for (int i = 0; mapping && i < MOST_MAPPINGS;
	     i++, mapping = find_mapping(c, mm, mapping->vm_end))
		if ((mapping->vm_flags & VM_EXEC) && mapping->vm_file &&
		    tap_user_file_holds(file_inode(mapping->vm_file), index) &&
		    bias_from(image, mapping, &bias))
			return bias;
	if (!inode)
		tap_fail(c, "%s is missing on the target, or is another build", image->name);
	else if (!mm)
		tap_fail(c, "cannot find %s: this task has no mappings that can be looked at now",
			 image->name);
	else
		tap_fail(c, "%s is not loaded in this process", image->name);
	return 0;
}

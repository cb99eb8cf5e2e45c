// SPDX-License-Identifier: GPL-2.0-or-later
/* The table of places, by file and offset. */
#include <linux/file.h>
#include <linux/hash.h>
#include <linux/log2.h>
#include <linux/mm.h>

#include "core/mechanism.h"
#include "probes/user/place.h"

enum {
	FEWEST_BUCKETS = 512,
	RECENT_BITS = 4,
	KERNELS_PROBE_SIZE = 256 /* no header declares its struct uprobe */
};

/* Looking through a process's mappings takes a lock that all of its threads would contend for. */
struct recent {
	struct task_struct *task;
	unsigned long birth; /* tells it from an earlier task at that address */
	unsigned long address;
	int generation;
	struct tap_place *place;
};

static struct recent __percpu *recents;
static struct tap_place **buckets, *places;
static unsigned bucket_bits;
static DEFINE_MUTEX(addition_lock);

int tap_places_open(unsigned expected)
{
	bucket_bits = order_base_2(expected + FEWEST_BUCKETS);
	buckets = tap_allocate_table(1UL << bucket_bits, sizeof(*buckets), "user-space probes");
	recents = __alloc_percpu(sizeof(struct recent) << RECENT_BITS, __alignof__(struct recent));
	return buckets && recents ? 0 : -ENOMEM;
}

void tap_places_close(void)
{
	while (places) {
		struct tap_place *place = places;

		places = place->next;
		if (place->file)
			fput(place->file);
		kfree(place);
		tap_return_memory(sizeof(*place) + KERNELS_PROBE_SIZE);
	}
	kvfree(buckets);
	free_percpu(recents);
	buckets = NULL;
	recents = NULL;
}

struct tap_place *tap_place_find(const struct inode *inode, unsigned long offset)
{
	struct tap_place *place = smp_load_acquire(&buckets[hash_32(offset, bucket_bits)]);

	while (place && (place->offset != offset || place->inode != inode))
		place = place->next_in_bucket;
	return place;
}

static struct tap_place *make_place(struct inode *inode, unsigned long offset,
				    const struct tap_user_spot *spot)
{
	struct tap_place **bucket = &buckets[hash_32(offset, bucket_bits)], *place;

	if (!tap_borrow_memory(sizeof(*place) + KERNELS_PROBE_SIZE))
		return NULL;
	place = kmalloc(sizeof(*place), TAP_GFP);
	if (!place) {
		tap_return_memory(sizeof(*place) + KERNELS_PROBE_SIZE);
		return NULL;
	}
	place->inode = inode;
	place->offset = offset;
	place->spot = *spot;
	place->next_in_bucket = *bucket;
	place->next = places;
	smp_store_release(&places, place);
	smp_store_release(bucket, place);
	return place;
}

struct tap_place *tap_place_add(struct inode *inode, unsigned long offset,
				const struct tap_user_spot *spot)
{
	mutex_lock(&addition_lock);

	struct tap_place *place = tap_place_find(inode, offset) ?: make_place(inode, offset, spot);

	mutex_unlock(&addition_lock);
	return place;
}

struct tap_place *tap_first_place(void)
{
	return smp_load_acquire(&places);
}

bool tap_locate_code(unsigned long address, bool holds_file, struct tap_code_location *location)
{
	struct mm_struct *mm = current->mm;

	mmap_read_lock(mm);

	const struct vm_area_struct *mapping = find_vma(mm, address);
	bool is_code = mapping && mapping->vm_start <= address && mapping->vm_file &&
		       (mapping->vm_flags & (VM_EXEC | VM_MAYSHARE | VM_HUGETLB)) == VM_EXEC;

	if (is_code) {
		location->inode = file_inode(mapping->vm_file);
		location->offset =
			(mapping->vm_pgoff << PAGE_SHIFT) + (address - mapping->vm_start);
		location->file = holds_file ? get_file(mapping->vm_file) : NULL;
	}
	mmap_read_unlock(mm);
	return is_code;
}

void tap_places_forget(void)
{
	atomic_inc_return(&tap_process_generation);
}

struct tap_place *tap_place_at_breakpoint(unsigned long address)
{
	struct recent wanted = { current, current->start_time, address,
				 atomic_read_acquire(&tap_process_generation) };
	unsigned slot = hash_32(address, RECENT_BITS);
	const struct recent *known = get_cpu_ptr(recents) + slot;
	struct tap_code_location location;

	if (known->address == address && known->task == wanted.task &&
	    known->birth == wanted.birth && known->generation == wanted.generation)
		wanted.place = known->place;
	put_cpu_ptr(recents);
	if (wanted.place || !tap_locate_code(address, false, &location))
		return wanted.place;
	wanted.place = tap_place_find(location.inode, location.offset);
	get_cpu_ptr(recents)[slot] = wanted;
	put_cpu_ptr(recents);
	return wanted.place;
}

// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The files whose code processes have mapped, and the tables of each. Records are only ever added,
 * at the head of a bucket, so handlers read them without a lock.
 */
// needs: services/user_maps services/tables/memory services/tables/supply
// needs: services/tables/watch services/tables/generated
#include <linux/delay.h>
#include <linux/file.h>
#include <linux/hash.h>
#include <linux/sched/mm.h>
#include <linux/sizes.h>

#include "compat/file.h"
#include "services/tables/internal.h"
#include "services/user_images.h"
#include "services/user_maps.h"

enum {
	BUCKET_BITS = 10,
	LOCK_TRIES = 50,
	LARGEST_VDSO = SZ_256K,
};

static struct tap_mapped_file *buckets[1 << BUCKET_BITS];
static DEFINE_MUTEX(adding_lock);

static u64 nanoseconds(struct timespec64 time)
{
	return (u64)time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

static struct tap_file_key key_of_inode(const struct inode *inode)
{
	/* i_size_read() may wait for a writer that this handler has interrupted. */
	return (struct tap_file_key){ inode->i_ino, inode->i_size,
				      nanoseconds(inode_get_mtime(inode)), inode->i_sb->s_dev,
				      inode->i_generation };
}

/* There is one vDSO for each size of address space. */
static struct tap_file_key key_of_vdso(const struct vm_area_struct *mapping)
{
	return (struct tap_file_key){ .number = mapping->vm_mm->task_size,
				      .size = mapping->vm_end - mapping->vm_start };
}

static struct tap_mapped_file **bucket_of(const struct tap_file_key *key)
{
	return &buckets[hash_32(key->number ^ key->modified, BUCKET_BITS)];
}

static struct tap_mapped_file *find(struct tap_file_key key)
{
	struct tap_mapped_file *known = smp_load_acquire(bucket_of(&key));

	while (known && memcmp(&known->key, &key, sizeof(key)) != 0)
		known = known->next;
	return known;
}

static bool set_offset(struct tap_user_place *place, const struct tap_tables *tables,
		       unsigned long address)
{
	const struct vm_area_struct *mapping = place->mapping;
	u64 file_offset = (mapping->vm_file ? (u64)mapping->vm_pgoff << PAGE_SHIFT : 0) +
			  (address - mapping->vm_start);
	const struct tap_table_segment *segment;

	for (unsigned i = 0;
	     (segment = TAP_TABLE_ITEM(tables, TAP_PART_SEGMENTS, struct tap_table_segment, i));
	     i++) {
		place->offset = file_offset - segment->file_offset + segment->address;
		if (file_offset - segment->file_offset < segment->file_size)
			return true;
	}
	return false;
}

/* A reinstalled copy of a file that the script names is known even when staprun has gone. */
static const struct tap_mapped_file *find_file(const struct inode *inode)
{
	const struct tap_mapped_file *known = find(key_of_inode(inode));
	const struct tap_user_copy *copy =
		known && READ_ONCE(known->tables) ? NULL : tap_user_copy_of(inode);
	const struct inode *first =
		copy && !READ_ONCE(copy->is_changed) ? tap_user_image_inode(copy->image) : NULL;

	return (first ? find(key_of_inode(first)) : NULL) ?: known;
}

bool tap_user_locate(struct tap_context *c, unsigned long address, struct tap_user_place *place)
{
	struct vm_area_struct *mapping = place->mapping;

	/* A caller is most often in the same file. */
	if (place->tables && address >= mapping->vm_start && address < mapping->vm_end &&
	    set_offset(place, place->tables, address))
		return true;
	mapping = tap_user_mapping_from(c, address);
	*place = (struct tap_user_place){};
	if (!mapping || address < mapping->vm_start)
		return false;
	place->mapping = mapping;
	if (!mapping->vm_file && !tap_is_vdso(mapping))
		return true;

	const struct tap_mapped_file *known = mapping->vm_file
						      ? find_file(file_inode(mapping->vm_file))
						      : find(key_of_vdso(mapping));
	const struct tap_tables *tables = known ? smp_load_acquire(&known->tables) : NULL;

	if (known)
		place->file = known->name;
	else if (mapping->vm_flags & VM_EXEC)
		tap_examine_later(c);
	if (tables && set_offset(place, tables, address))
		place->tables = tables;
	return true;
}

static const char *keep_name(struct file *file)
{
	static const char gone[] = " (deleted)";
	char *buffer = kmalloc(PATH_MAX, GFP_KERNEL), *name = NULL;
	char *path = buffer ? file_path(file, buffer, PATH_MAX) : NULL;

	if (!IS_ERR_OR_NULL(path)) {
		size_t length = strlen(path);

		if (d_unlinked(file->f_path.dentry) || !file_inode(file)->i_nlink)
			if (length >= strlen(gone) && !strcmp(path + length - strlen(gone), gone))
				length -= strlen(gone);
		name = tap_table_memory_keep(length + 1);
		if (name)
			memcpy(name, path, length);
	}
	kfree(buffer);
	return name;
}

static unsigned ticket_of(const struct tap_mapped_file *known)
{
	return known ? known->ticket : 0;
}

/*
 * Handlers do not compare the time of change, which a new link moves too. Here a new time gives a
 * new record, which hides the old one; but not for a named file, as staprun may have gone.
 */
static bool still_serves(const struct tap_mapped_file *known, u64 changed)
{
	return known && (known->changed == changed || known->is_named);
}

static unsigned note_file(struct tap_file_key key, u64 changed, struct file *file, const char *name,
			  bool is_named)
{
	struct tap_mapped_file *known = find(key);

	if (still_serves(known, changed))
		return ticket_of(known);
	mutex_lock(&adding_lock);
	known = find(key);
	if (!still_serves(known, changed)) {
		name = name ?: known ? known->name : keep_name(file);
		known = name ? tap_table_memory_keep(sizeof(*known)) : NULL;
		if (known) {
			*known = (struct tap_mapped_file){ *bucket_of(&key), key, changed, name,
							   .is_named = is_named };
			tap_supply_request(known, file);
			smp_store_release(bucket_of(&key), known);
		}
	}
	mutex_unlock(&adding_lock);
	return ticket_of(known);
}

static unsigned note_inode(const struct inode *inode, struct file *file, const char *name)
{
	return note_file(key_of_inode(inode), nanoseconds(inode_get_ctime(inode)), file, name,
			 name);
}

unsigned tap_examine_named_files(void)
{
	unsigned ticket = 0;

	for (unsigned i = 0; i < tap_user_images.count; i++)
		if (tap_user_image_inode(i))
			ticket = max(ticket,
				     note_inode(tap_user_image_inode(i), tap_user_image_file(i),
						tap_user_images.items[i].name));
	return ticket;
}

/* staprun gets a copy of it as a file, like any other. */
static unsigned note_vdso(struct task_struct *task, unsigned long start, struct tap_file_key key)
{
	struct tap_mapped_file *known = find(key);

	if (known || key.size > LARGEST_VDSO)
		return ticket_of(known);

	struct file *file = tap_memory_file("vdso", key.size);
	void *code = kvmalloc(key.size, GFP_KERNEL);
	unsigned ticket = 0;
	loff_t position = 0;

	if (!IS_ERR(file) && code) {
		file->f_mode |= FMODE_PREAD;
		if (access_process_vm(task, start, code, key.size, 0) == key.size &&
		    kernel_write(file, code, key.size, &position) == key.size)
			ticket = note_file(key, 0, file, "vdso", false);
	}
	kvfree(code);
	if (!IS_ERR(file))
		fput(file);
	return ticket;
}

/* A process that is stuck with its mappings locked must not hold up the run. */
static bool lock_patiently(struct mm_struct *mm)
{
	for (int i = 0; i < LOCK_TRIES; i++) {
		if (mmap_read_trylock(mm))
			return true;
		usleep_range(500, 1000);
	}
	return false;
}

unsigned tap_examine_task(struct task_struct *task, unsigned long start, unsigned long end)
{
	struct mm_struct *mm = get_task_mm(task);
	struct tap_file_key vdso_key = { 0 };
	struct vm_area_struct *mapping;
	unsigned long vdso = 0;
	bool has_generated_code = false;
	unsigned ticket = 0;

	if (!mm)
		return 0;
	if (lock_patiently(mm)) {
		for (; (mapping = find_vma(mm, start)) && mapping->vm_start < end;
		     start = mapping->vm_end) {
			struct file *file = mapping->vm_file;

			if (!(mapping->vm_flags & VM_EXEC))
				continue;
			has_generated_code |= tap_may_be_generated(mapping);
			if (file && S_ISREG(file_inode(file)->i_mode)) {
				ticket = max(ticket, note_inode(file_inode(file), file, NULL));
			} else if (tap_is_vdso(mapping)) {
				vdso = mapping->vm_start;
				vdso_key = key_of_vdso(mapping);
			}
		}
		mmap_read_unlock(mm);
	}
	mmput(mm);
	if (has_generated_code)
		tap_read_generated_names(task);
	return vdso ? max(ticket, note_vdso(task, vdso, vdso_key)) : ticket;
}

// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Finds where the kernel and the script's modules are in memory, and follows the modules as they
 * come and go. An image gets its addresses only once its build-id is seen to be the right one.
 */
#include <linux/elf.h>
#include <linux/kallsyms.h>
#include <linux/kobject.h>
#include <linux/mm.h>
#include <linux/mutex.h>
#include <linux/slab.h>

#include "arch/arch.h"
#include "compat/module.h"
#include "compat/module_text.h"
#include "compat/renamed.h"
#include "core/mechanism.h"
#include "tap/images.h"

enum {
	BUILD_ID_LIMIT = 64,
	NOTE_GNU_BUILD_ID = 3,
};

static DEFINE_MUTEX(images_lock);
static unsigned long *section_bases;
static struct module **loaded_modules; /* by image */
static void (*watcher)(unsigned image);

unsigned long tap_section_address(unsigned section, uint64_t offset)
{
	unsigned long base = READ_ONCE(section_bases[section]);

	return base || section == TAP_ABSOLUTE ? base + (unsigned long)offset : 0;
}

int64_t tap_kernel_address(struct tap_context *c, int64_t section, int64_t offset)
{
	const struct tap_section *wanted = &tap_layout.sections[section];
	unsigned long address = tap_section_address(section, offset);

	if (!address && section != TAP_ABSOLUTE)
		tap_fail(c, "section %s of module %s is not in memory", wanted->name,
			 tap_layout.images[wanted->image].module);
	return address;
}

/*
 * Looks for GNU build-id notes in memory. A module may hold the notes of firmware too, so any one
 * that matches will do; failing that, `found` is left with the first.
 */
static bool holds_build_id(const void *memory, size_t size, const char *expected, char *found)
{
	const size_t head = sizeof(struct elf_note) + sizeof("GNU");
	char text[2 * BUILD_ID_LIMIT + 1];

	*found = '\0';
	for (size_t at = 0; at + head <= size; at += sizeof(u32)) {
		const struct elf_note *note = memory + at;

		if (note->n_type != NOTE_GNU_BUILD_ID || note->n_namesz != sizeof("GNU") ||
		    note->n_descsz > min_t(size_t, BUILD_ID_LIMIT, size - at - head) ||
		    memcmp(note + 1, "GNU", sizeof("GNU")))
			continue;
		*bin2hex(text, memory + at + head, note->n_descsz) = '\0';
		if (!strcmp(text, expected))
			return true;
		if (!*found)
			strscpy(found, text, sizeof(text));
	}
	return false;
}

static bool check_build_id(const struct tap_image *image, const void *notes, size_t size)
{
	char found[2 * BUILD_ID_LIMIT + 1];

	if (!image->build_id || holds_build_id(notes, size, image->build_id, found))
		return true;
	if (image->module)
		tap_report(
			TAP_ERROR,
			"build-id mismatch: the script was compiled for %s (%s), but the loaded module has %s (/sys/module/%s/notes/.note.gnu.build-id); compile it against the file that is loaded",
			image->build_id, image->origin, *found ? found : "none", image->module);
	else
		tap_report(
			TAP_ERROR,
			"build-id mismatch: the script was compiled for %s (%s), but the running kernel has %s (/sys/kernel/notes); compile it against this build of the kernel",
			image->build_id, image->origin, *found ? found : "none");
	return false;
}

/* A binary file of sysfs, which need not be mounted. It lasts as long as its owner. */
static struct bin_attribute *sysfs_file(struct kernfs_node *directory, const char *name)
{
	struct kernfs_node *node = directory ? kernfs_find_and_get(directory, name) : NULL;
	struct bin_attribute *file = node ? node->priv : NULL;

	kernfs_put(node);
	return file;
}

static int check_kernel(const struct tap_image *image)
{
	struct bin_attribute *file = sysfs_file(kernel_kobj->sd, "notes");
	long distance = tap_arch_code_address(TAP_KERNEL_LANDMARK) -
			tap_arch_code_address(TAP_KERNEL_ANCHOR);

	if (file && image->build_id) {
		char *notes = kmalloc(file->size, GFP_KERNEL);
		ssize_t size;
		bool is_same;

		if (!notes)
			return -ENOMEM;
		size = file->read(NULL, kernel_kobj, file, notes, 0, file->size);
		is_same = check_build_id(image, notes, max_t(ssize_t, size, 0));
		kfree(notes);
		if (!is_same)
			return -ESTALE;
	}
	if (distance != image->landmark_offset) {
		tap_report(
			TAP_ERROR,
			"the symbols in %s are not the running kernel's; compile the script against this build of the kernel",
			image->origin);
		return -ESTALE;
	}
	return 0;
}

static unsigned long symbol_address(const struct mod_kallsyms *table, const char *name)
{
	for (unsigned i = 1; i < table->num_symtab; i++) {
		const Elf_Sym *symbol = &table->symtab[i];

		if (symbol->st_shndx != SHN_UNDEF && !strcmp(table->strtab + symbol->st_name, name))
			return kallsyms_symbol_value(symbol);
	}
	return 0;
}

static unsigned long published_section_base(struct module *module, const char *name)
{
	struct kernfs_node *owner = module->mkobj.kobj.sd;
	struct kernfs_node *directory = owner ? kernfs_find_and_get(owner, "sections") : NULL;
	struct bin_attribute *file = sysfs_file(directory, name);
	unsigned long base = file ? tap_section_file_address(file) : 0;

	kernfs_put(directory);
	return within_module_core(base, module) ? base : 0;
}

/*
 * Until its init function has returned, a module has all its symbols and may have nothing in
 * sysfs. Afterwards it may keep only the symbols of its code.
 */
static unsigned long section_base(struct module *module, bool is_starting,
				  const struct tap_section *section)
{
	const struct mod_kallsyms *table =
		is_starting ? rcu_dereference_raw(module->kallsyms) : &module->core_kallsyms;
	unsigned long anchor = section->anchor ? symbol_address(table, section->anchor) : 0;

#ifdef CONFIG_SMP
	if (!strcmp(section->name, ".data..percpu"))
		return (unsigned long)module->percpu;
#endif
	if (anchor)
		return anchor - (unsigned long)section->anchor_offset;
	return is_starting ? 0 : published_section_base(module, section->name);
}

/* `module` is NULL when it goes. */
static int place_module(unsigned image, struct module *module, bool is_starting)
{
	if (module && module != loaded_modules[image]) {
		size_t size;
		const void *constants = tap_module_constants(module, &size);

		if (!check_build_id(&tap_layout.images[image], constants, size))
			return -ESTALE;
	}
	loaded_modules[image] = module;
	for (unsigned i = 0; i < tap_layout.section_count; i++) {
		const struct tap_section *section = &tap_layout.sections[i];

		if (section->image == image)
			WRITE_ONCE(section_bases[i],
				   module ? section_base(module, is_starting, section) : 0);
	}
	if (watcher)
		watcher(image);
	return 0;
}

static int on_module_event(struct notifier_block *block, unsigned long state, void *data)
{
	struct module *module = data;

	mutex_lock(&images_lock);
	for (unsigned i = 0; i < tap_layout.image_count; i++) {
		const char *name = tap_layout.images[i].module;

		if (name && !strcmp(name, module->name))
			place_module(i, state == MODULE_STATE_GOING ? NULL : module,
				     state == MODULE_STATE_COMING);
	}
	mutex_unlock(&images_lock);
	return NOTIFY_DONE;
}

/* After kprobes, jump labels and static calls have seen the module, and know what to refuse. */
static struct notifier_block module_watch = { .notifier_call = on_module_event, .priority = -1 };

/* The lock holds back the module's next change of state, so nothing of it is freed meanwhile. */
static int find_module_image(unsigned image)
{
	struct kobject *object =
		kset_find_obj(THIS_MODULE->mkobj.kobj.kset, tap_layout.images[image].module);
	struct module *module;
	int error = 0;

	if (!object)
		return 0;
	module = container_of(object, struct module_kobject, kobj)->mod;
	if (module) {
		enum module_state state = READ_ONCE(module->state);

		if (state == MODULE_STATE_LIVE || state == MODULE_STATE_COMING)
			error = place_module(image, module, state == MODULE_STATE_COMING);
	}
	kobject_put(object);
	return error;
}

static int find_kernel_image(unsigned image)
{
	int error = check_kernel(&tap_layout.images[image]);

	for (unsigned i = 0; !error && i < tap_layout.section_count; i++)
		if (tap_layout.sections[i].image == image)
			section_bases[i] = tap_arch_code_address(TAP_KERNEL_ANCHOR);
	return error;
}

void tap_watch_images(void (*changed)(unsigned image))
{
	mutex_lock(&images_lock);
	watcher = changed;
	for (unsigned i = 0; changed && i < tap_layout.image_count; i++)
		changed(i);
	mutex_unlock(&images_lock);
}

bool tap_image_is_leaving(unsigned image)
{
	return loaded_modules[image] &&
	       READ_ONCE(loaded_modules[image]->state) == MODULE_STATE_GOING;
}

bool tap_image_overruns_decoder(unsigned image, unsigned long address)
{
	return loaded_modules[image] && tap_decoder_would_overrun(loaded_modules[image], address);
}

static void stop_images(void)
{
	unregister_module_notifier(&module_watch);
	kvfree(section_bases);
	kvfree(loaded_modules);
}

static int start_images(void)
{
	int error;

	section_bases = tap_allocate_table(tap_layout.section_count, sizeof(*section_bases),
					   "the table of sections");
	loaded_modules = tap_allocate_table(tap_layout.image_count, sizeof(*loaded_modules),
					    "the table of modules");
	error = section_bases && loaded_modules ? register_module_notifier(&module_watch) : -ENOMEM;
	mutex_lock(&images_lock);
	for (unsigned i = TAP_ABSOLUTE + 1; !error && i < tap_layout.image_count; i++)
		error = tap_layout.images[i].module ? find_module_image(i) : find_kernel_image(i);
	mutex_unlock(&images_lock);
	if (error)
		stop_images();
	return error;
}

TAP_SERVICE(images_service, start_images, stop_images);

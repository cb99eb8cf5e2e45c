// SPDX-License-Identifier: GPL-2.0-or-later
/* Writes the "new ASCII" cpio format that the kernel unpacks at boot. */
#include "run/initramfs.h"

#include <errno.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "common/file.h"
#include "common/text.h"
#include "run/usb_link.h"

static const char init_script[] =
#include "run/guest-init.inc"
	;

static const char usb_script[] =
#include "run/guest-usb.inc"
	;

static void pad(struct buffer *archive)
{
	buffer_add(archive, "\0\0\0", -archive->length % 4);
}

static void add_entry(struct buffer *archive, const char *name, mode_t mode, dev_t device,
		      const void *contents, size_t length)
{
	/* Inode, mode, owner, group, links, time, size, two devices, name size and checksum. */
	const size_t fields[] = {
		0, mode, 0, 0, 1, 0, length, 0, 0, major(device), minor(device), strlen(name) + 1, 0
	};

	buffer_add_text(archive, "070701");
	for (size_t i = 0; i < ARRAY_LENGTH(fields); i++)
		buffer_printf(archive, "%08zx", fields[i]);
	buffer_add(archive, name, strlen(name) + 1);
	pad(archive);
	buffer_add(archive, contents, length);
	pad(archive);
}

static bool add_file(struct diag *diag, struct buffer *archive, struct buffer *identity,
		     const char *name, const char *path)
{
	size_t length;
	const void *contents = file_map(diag->arena, path, &length);

	if (!contents)
		return diag_error(diag, NULL, "cannot read %s: %s", path, strerror(errno));
	add_entry(archive, name, S_IFREG | 0755, 0, contents, length);
	buffer_add_text(identity, boot_file_stamp(diag->arena, path));
	return true;
}

/* Adds a module's file after those that it needs. One that is not listed is built in. */
static void add_with_dependencies(struct arena *arena, const char *modules_dep, const char *name,
				  string_vec *order)
{
	const char *needle = arena_printf(arena, "/%s.ko", name);

	for (const char *at = modules_dep; (at = strstr(at, needle)); at++) {
		if (at[strcspn(at, ": \n")] != ':')
			continue;
		while (at > modules_dep && at[-1] != '\n')
			at--;
		string_vec line =
			text_split(arena, arena_strndup(arena, at, strcspn(at, "\n")), ": ");

		for (size_t i = line.count; i-- > 0;) {
			if (!string_vec_contains(order, line.items[i]))
				VEC_PUSH(arena, order, line.items[i]);
		}
		return;
	}
}

bool initramfs_build(struct diag *diag, const struct machine_model *model,
		     const struct boot_files *files, const char *staprun, struct buffer *archive,
		     struct buffer *identity)
{
	struct arena *arena = diag->arena;
	const char *const for_virtio[] = { model->virtio_module, "virtio_console", "9pnet_virtio",
					   "9p", NULL };
	const char *const for_usb[] = { "cdc_ether", "9pnet_fd", "9p", NULL };
	const char *const *drivers = usb_link_is_used(model) ? for_usb : for_virtio;
	const char *modules_dep =
		file_read(arena, path_join(arena, files->modules, "modules.dep"), NULL);
	string_vec order = { 0 };

	for (size_t i = 0; modules_dep && drivers[i]; i++)
		add_with_dependencies(arena, modules_dep, drivers[i], &order);
	add_entry(archive, "bin", S_IFDIR | 0755, 0, "", 0);
	add_entry(archive, "dev", S_IFDIR | 0755, 0, "", 0);
	add_entry(archive, "dev/console", S_IFCHR | 0600, makedev(5, 1), "", 0);
	add_entry(archive, "init", S_IFREG | 0755, 0, init_script, strlen(init_script));
	buffer_add_text(identity, init_script);
	if (usb_link_is_used(model)) {
		add_entry(archive, ".tap-usb", S_IFREG | 0755, 0, usb_script, strlen(usb_script));
		buffer_add_text(identity, usb_script);
	}
	for (size_t i = 0; i < order.count; i++) {
		const char *name =
			arena_printf(arena, ".tap-module-%02zu-%s", i, path_base(order.items[i]));

		if (!add_file(diag, archive, identity, name,
			      path_join(arena, files->modules, order.items[i])))
			return false;
	}
	add_entry(archive, ".tap", S_IFDIR | 0755, 0, "", 0);
	add_entry(archive, ".tap/bin", S_IFDIR | 0755, 0, "", 0);
	if (staprun && !add_file(diag, archive, identity, ".tap/bin/staprun", staprun))
		return false;
	if (!add_file(diag, archive, identity, "bin/busybox", files->busybox))
		return false;
	add_entry(archive, "TRAILER!!!", 0, 0, "", 0);
	return true;
}

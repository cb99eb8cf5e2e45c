// SPDX-License-Identifier: GPL-2.0-or-later
/* Builds the packages' root from hard links to what tap-prep unpacked, once for each set. */
#include "run/packages.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/digest.h"
#include "common/file.h"
#include "common/text.h"
#include "run/alternatives.h"
#include "target/sysroot.h"

#define MOUNT_POINT "/.tap/packages"

static const char *const kept_directories[] = { "usr", "etc", "opt", "var" };
static const char *const merged_directories[] = { "bin",   "sbin",   "lib",   "lib32",
						  "lib64", "libo32", "libx32" };

/*
 * /usr stays on the share, and what programs write to is copied. /bin keeps busybox's commands,
 * less those that a package has too.
 */
static const char installation_commands[] =
	"mount -o bind " MOUNT_POINT "/usr /usr && mv /lib /sbin /.tap && "
	"cp -RP " MOUNT_POINT "/etc " MOUNT_POINT "/opt " MOUNT_POINT "/var " MOUNT_POINT
	"/sbin " MOUNT_POINT "/lib* / && "
	"mount -t tmpfs -o mode=755 tmpfs /usr/lib/modules && chmod 1777 /var/tmp && "
	"ln -sf /usr/bin/* /bin";

struct share packages_share(const char *root)
{
	return (struct share){ root, MOUNT_POINT, false, installation_commands };
}

static bool copy_link(struct arena *arena, const char *from, const char *to)
{
	const char *text = path_read_link(arena, from);

	return text && (symlink(text, to) == 0 || errno == EEXIST);
}

/* Adds `from` to `root` as `path`. A file replaces the link that led to it from its other name. */
static bool merge(struct arena *arena, const char *from, const char *root, const char *path)
{
	const char *parent = sysroot_resolve(arena, root, path_directory(arena, path));
	const char *to = *parent ? path_join(arena, parent, path_base(path)) : "";
	struct stat status;

	if (lstat(from, &status) != 0)
		return errno == ENOENT;
	if (S_ISLNK(status.st_mode))
		return copy_link(arena, from, to);
	if (S_ISREG(status.st_mode)) {
		unlink(to);
		return link(from, to) == 0 ||
		       (file_copy(arena, from, to) && chmod(to, status.st_mode & 0777) == 0);
	}
	string_vec names = directory_list(arena, from);

	if (!directory_create(arena, sysroot_resolve(arena, root, path)))
		return false;
	VEC_EACH(name, &names) {
		if (!merge(arena, path_join(arena, from, *name), root,
			   path_join(arena, path, *name)))
			return false;
	}
	return true;
}

/* Does nothing if a package has taken the name. */
static bool offer_link(struct arena *arena, const char *root, const char *path, const char *text)
{
	return symlink(text, path_join(arena, root, path)) == 0 || errno == EEXIST;
}

static bool merge_all(struct arena *arena, const char *unpacked, const char *root)
{
	static const char *const needed[] = {
		"etc", "opt", "usr/bin", "usr/sbin", "usr/lib/modules", "var/tmp"
	};
	bool is_done = true;

	for (size_t i = 0; is_done && i < ARRAY_LENGTH(needed); i++)
		is_done = directory_create(arena, path_join(arena, root, needed[i]));
	for (size_t i = 0; is_done && i < ARRAY_LENGTH(kept_directories); i++)
		is_done = merge(arena, path_join(arena, unpacked, kept_directories[i]), root,
				path_join(arena, "/", kept_directories[i]));
	for (size_t i = 0; is_done && i < ARRAY_LENGTH(merged_directories); i++) {
		const char *name = merged_directories[i], *merged = path_join(arena, "/usr", name);
		const char *from = path_join(arena, unpacked, name);
		struct stat status;

		if (lstat(from, &status) == 0 && S_ISDIR(status.st_mode))
			is_done = merge(arena, from, root, merged);
		if (is_done && file_is_directory(path_join(arena, root, merged)))
			is_done = offer_link(arena, root, name, merged + 1);
	}
	return is_done;
}

/* A package's program must win over busybox's, which is in /bin wherever Debian would have it. */
static bool link_programs(struct arena *arena, const char *root)
{
	string_vec names = directory_list(arena, path_join(arena, root, "usr/sbin"));

	VEC_EACH(name, &names) {
		if (!offer_link(arena, root, path_join(arena, "usr/bin", *name),
				path_join(arena, "../sbin", *name)))
			return false;
	}
	return offer_link(arena, root, "usr/bin/env", "/bin/busybox") &&
	       offer_link(arena, root, "usr/sbin/modprobe", "/bin/busybox");
}

static bool assemble(struct diag *diag, const char *unpacked, const char *root,
		     const char *mount_point)
{
	struct arena *arena = diag->arena;
	const char *partial = arena_printf(arena, "%s.partial", root);

	directory_remove(partial);
	if (merge_all(arena, unpacked, partial) &&
	    alternatives_install(arena, path_join(arena, unpacked, "postinst"), partial) &&
	    link_programs(arena, partial) &&
	    (!mount_point ||
	     directory_create(arena, sysroot_resolve(arena, partial, mount_point))) &&
	    rename(partial, root) == 0)
		return true;
	diag_error(diag, NULL, "cannot lay out the guest's packages in %s: %s", partial,
		   strerror(errno));
	directory_remove(partial);
	return false;
}

static bool check_names(struct diag *diag, const string_vec *names)
{
	VEC_EACH(name, names) {
		if (text_matches("[a-z0-9]*", *name) &&
		    !(*name)[strspn(*name, "abcdefghijklmnopqrstuvwxyz0123456789.+-")])
			continue;
		return diag_error(
			diag, NULL,
			"--vm-package takes the name of one Debian package, not '%s'; repeat it for several",
			*name);
	}
	return true;
}

static const char *unpack(struct diag *diag, const struct installation *installation,
			  const struct cache *cache, const char *kernel, const string_vec *names)
{
	struct arena *arena = diag->arena;
	string_vec arguments = { 0 };

	/* busybox's shell runs its own commands in preference to any file. */
	VEC_PUSH(arena, &arguments, "--package=dash");
	VEC_EACH(name, names)
		VEC_PUSH(arena, &arguments, arena_printf(arena, "--package=%s", *name));
	VEC_PUSH(arena, &arguments, kernel);
	return tap_prep_run(
		diag, installation, cache, &arguments,
		arena_printf(arena, "%s for --vm=%s", text_join(arena, names, ", "), kernel));
}

const char *packages_prepare(struct diag *diag, const struct installation *installation,
			     const struct cache *cache, const char *kernel, const string_vec *names,
			     const char *shared)
{
	struct arena *arena = diag->arena;
	const char *unpacked =
		check_names(diag, names) ? unpack(diag, installation, cache, kernel, names) : NULL;
	/* The guest cannot make a directory in its read-only /usr. */
	const char *mount_point = shared && text_starts_with(shared, "/usr/") ? shared : NULL;
	struct digest digest;

	if (!unpacked)
		return NULL;
	digest_start(&digest);
	digest_add_text(&digest, "packages' root, format 1");
	digest_add_text(&digest, boot_file_stamp(arena, path_join(arena, unpacked, "manifest")));
	digest_add_text(&digest, mount_point);
	const char *key = digest_finish(&digest, arena);
	const char *directory = cache_directory(diag, cache, "package-roots", key);

	if (!directory)
		return NULL;
	const char *root = path_join(arena, path_resolve(arena, directory) ?: directory, "root");
	int lock = cache_lock(arena, cache, key);
	bool is_there = file_is_directory(root) || assemble(diag, unpacked, root, mount_point);

	cache_unlock(lock);
	if (is_there && shared &&
	    directory_list(arena, sysroot_resolve(arena, root, shared)).count) {
		diag_error(diag, NULL,
			   "the current directory, %s, would hide the packages' files in the guest",
			   shared);
		diag_note(diag, NULL, "run tap from another directory");
		return NULL;
	}
	return is_there ? root : NULL;
}

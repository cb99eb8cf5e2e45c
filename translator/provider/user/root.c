// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * /proc/PID/root leads into a process's root, but a link that is met there would lead out again.
 * So links are followed here, as the process would follow them.
 */
#include "provider/user/root.h"

#include <inttypes.h>

#include "common/file.h"
#include "common/text.h"
#include "target/sysroot.h"

static const char *in_proc(struct probe_environment *environment, int64_t pid, const char *name)
{
	return arena_printf(environment->arena, "/proc/%" PRId64 "/%s", pid, name);
}

static const char *read_link(UNUSED struct arena *arena, const void *target, const char *path)
{
	return target_read_link(target, path);
}

struct root {
	bool is_known, is_own;
	const char *our_name; /* for it; "" if the process cannot be looked at */
};

/* On a board, each question is a trip there. */
static const struct root *root_of(struct probe_environment *environment, int64_t pid)
{
	const struct target *target = environment->target;
	const char *link = in_proc(environment, pid, "root");
	struct root *root = provider_state(environment, link, sizeof(*root));

	if (root->is_known)
		return root;
	root->is_known = true;
	root->our_name = (pid ? target_read_link(target, link) : NULL) ?: "";
	root->is_own =
		*root->our_name &&
		(!text_equal(root->our_name, "/") ||
		 !text_equal(target_read_link(target, in_proc(environment, pid, "ns/mnt")) ?: "",
			     target_read_link(target, "/proc/self/ns/mnt") ?: ""));
	return root;
}

bool process_has_own_root(struct probe_environment *environment, int64_t pid)
{
	return root_of(environment, pid)->is_own;
}

static const char *find_path(struct probe_environment *environment, int64_t pid, const char *path)
{
	const char *found = root_resolve(environment->arena, in_proc(environment, pid, "root"),
					 path, read_link, environment->target);

	return *found && debuginfo_user_file(environment->debuginfo, found) ? found : NULL;
}

const char *process_find_file(struct probe_environment *environment, int64_t pid, const char *name)
{
	static const char *const directories[] = { "/usr/local/sbin", "/usr/local/bin", "/usr/sbin",
						   "/usr/bin",	      "/sbin",		"/bin" };
	const char *found = NULL;

	if (!process_has_own_root(environment, pid) || text_starts_with(name, "/proc/"))
		return NULL;
	if (strchr(name, '/'))
		return name[0] == '/' ? find_path(environment, pid, name) : NULL;
	for (size_t i = 0; !found && i < ARRAY_LENGTH(directories); i++)
		found = find_path(environment, pid,
				  path_join(environment->arena, directories[i], name));
	return found;
}

const char *process_own_path(const char *path)
{
	int length = 0;

	sscanf(path, "/proc/%*u/root%n", &length);
	return path + length;
}

/* The list gives paths from our root where they can be reached from it, as in a chroot. */
const char *process_mapped_file(struct probe_environment *environment, int64_t pid,
				const char *listed, uint64_t start, uint64_t end)
{
	const char *path =
		arena_printf(environment->arena, "%s%s", in_proc(environment, pid, "root"),
			     sysroot_strip(root_of(environment, pid)->our_name, listed) ?: listed);

	if (!text_ends_with(listed, " (deleted)") &&
	    debuginfo_user_file(environment->debuginfo, path))
		return path;
	return in_proc(
		environment, pid,
		arena_printf(environment->arena, "map_files/%" PRIx64 "-%" PRIx64, start, end));
}

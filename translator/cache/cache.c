// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The cache directory. What is in it ends up in the kernel, so a directory that another user can
 * write to is never used: a private one, gone at exit, takes its place.
 */
#include "cache/internal.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "common/file.h"
#include "common/text.h"

static const char *setting(const char *name)
{
	const char *value = getenv(name);

	return value && *value ? value : NULL;
}

static const char *configured_root(struct arena *arena)
{
	if (setting("TAP_CACHE"))
		return setting("TAP_CACHE");
	if (setting("XDG_CACHE_HOME"))
		return path_join(arena, setting("XDG_CACHE_HOME"), "tap");
	if (setting("HOME"))
		return path_join(arena, setting("HOME"), ".cache/tap");
	const struct passwd *user = getpwuid(geteuid());

	return user ? path_join(arena, user->pw_dir, ".cache/tap") : NULL;
}

/* Many systems give each user a group of their own, and a umask that lets it write. */
static bool is_own_group(gid_t id)
{
	const struct passwd *user = getpwuid(geteuid());
	const struct group *group = getgrgid(id);

	return user && group && user->pw_gid == id && text_equal(user->pw_name, group->gr_name) &&
	       !group->gr_mem[0];
}

bool cache_trusts(const struct stat *status)
{
	if (status->st_uid != geteuid() && status->st_uid != 0)
		return false;
	if (status->st_mode & S_IWOTH)
		return false;
	return !(status->st_mode & S_IWGRP) || is_own_group(status->st_gid);
}

/* The directory on the way to `root` through which someone else could replace it, or NULL. */
static const char *exposed_directory(struct arena *arena, const char *root)
{
	for (const char *path = root;; path = path_directory(arena, path)) {
		struct stat status;

		if (stat(path, &status) != 0)
			return path;
		/* In a sticky directory such as /tmp, others cannot touch what is ours. */
		if (path != root && (status.st_mode & S_ISVTX))
			status.st_mode &= ~(S_IWOTH | S_IWGRP);
		if (!cache_trusts(&status))
			return path;
		if (text_equal(path, "/"))
			return NULL;
	}
}

static void remove_directory(void *path)
{
	directory_remove(path);
}

static const char *temporary_directory(struct arena *arena, const char *parent)
{
	char *path = arena_printf(arena, "%s/tap-XXXXXX", parent);

	if (!mkdtemp(path))
		return NULL;
	arena_on_free(arena, remove_directory, path);
	return path;
}

static const char *system_temporary_directory(struct diag *diag)
{
	const char *parent = setting("TMPDIR");

	if (!parent || parent[0] != '/' || !path_is_plain(parent))
		parent = "/tmp";
	const char *path = temporary_directory(diag->arena, parent);

	if (!path)
		diag_error(diag, NULL, "cannot create a directory in %s: %s", parent,
			   strerror(errno));
	return path;
}

static const char *usable_root(struct diag *diag)
{
	struct arena *arena = diag->arena;
	const char *wanted = configured_root(arena);

	if (!wanted)
		return NULL;
	const char *root = directory_create(arena, wanted) ? path_resolve(arena, wanted) : NULL;
	const char *exposed = root ? exposed_directory(arena, root) : NULL;

	if (exposed)
		diag_warning(diag, NULL, "not using the cache %s: another user can write to %s",
			     root, exposed);
	else if (!root || access(root, W_OK) != 0)
		diag_warning(diag, NULL, "not using the cache %s: %s", wanted, strerror(errno));
	else
		return root;
	diag_note(diag, NULL, "set TAP_CACHE to a directory that only you can write to");
	return NULL;
}

struct cache *cache_open(struct diag *diag)
{
	struct cache *cache = ARENA_NEW(diag->arena, struct cache);

	cache->root = usable_root(diag) ?: system_temporary_directory(diag);
	return cache->root ? cache : NULL;
}

const char *cache_area(struct arena *arena, const struct cache *cache, const char *area)
{
	const char *path = path_join(arena, cache->root, area);
	struct stat status;

	if (mkdir(path, 0755) == 0)
		file_write(path_join(arena, path, CACHE_AREA_MARK), "", 0);
	else if (errno != EEXIST)
		return NULL;
	if (stat(path, &status) != 0)
		return NULL;
	errno = EPERM;
	return cache_trusts(&status) ? path : NULL;
}

const char *cache_directory(struct diag *diag, const struct cache *cache, const char *area,
			    const char *key)
{
	struct arena *arena = diag->arena;
	const char *path = arena_printf(arena, "%s/%s/%s", cache->root, area, key);
	struct stat status;

	if (!cache_area(arena, cache, area) || !directory_create(arena, path) ||
	    stat(path, &status) != 0) {
		diag_error(diag, NULL, "cannot use %s: %s", path, strerror(errno));
		diag_note(diag, NULL, "set TAP_CACHE to put the cache elsewhere");
		return NULL;
	}
	if (!cache_trusts(&status)) {
		diag_error(diag, NULL, "another user can write to %s; remove it", path);
		return NULL;
	}
	utimensat(AT_FDCWD, path, NULL, 0);
	return path;
}

const char *cache_scratch(struct diag *diag, const struct cache *cache)
{
	const char *parent = cache_area(diag->arena, cache, CACHE_SCRATCH_AREA);
	const char *path = NULL;

	/* Inside the cache, what a killed run leaves is swept up later. */
	if (parent && path_is_plain(parent))
		path = temporary_directory(diag->arena, parent);
	return path ?: system_temporary_directory(diag);
}

int cache_lock(struct arena *arena, const struct cache *cache, const char *key)
{
	const char *locks = cache_area(arena, cache, "locks");
	int lock =
		locks ? open(path_join(arena, locks, key), O_RDWR | O_CREAT | O_CLOEXEC, 0600) : -1;

	if (lock >= 0)
		flock(lock, LOCK_EX);
	return lock;
}

void cache_unlock(int lock)
{
	if (lock >= 0)
		close(lock);
}

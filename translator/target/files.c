// SPDX-License-Identifier: GPL-2.0-or-later
/* The target's files: from the sysroot or this machine where they are, else fetched and cached. */
#include "target/state.h"

#include <sys/stat.h>
#include <unistd.h>

#include "common/build_id.h"
#include "common/elf_identity.h"
#include "common/file.h"
#include "common/text.h"
#include "target/sysroot.h"

static bool is_elsewhere(const struct target *target)
{
	return target->machine && !target->machine->is_local;
}

bool target_is_running(const struct target *target)
{
	return target->state->machine_runs_it;
}

static const char *if_readable(const char *path)
{
	return access(path, R_OK) == 0 ? path : NULL;
}

static const char *in_root(const struct target *target, const char *root, const char *path)
{
	if (!*root || path[0] != '/')
		return NULL;
	return if_readable(sysroot_resolve(target->arena, root, path));
}

/* The sysroot claims such a name, so this machine's file of that name is not the one. */
static bool is_broken_link(const struct target *target, const char *path)
{
	struct arena *arena = target->arena;
	struct stat status;

	if (!*target->sysroot || path[0] != '/')
		return false;
	const char *directory =
		sysroot_resolve(arena, target->sysroot, path_directory(arena, path));

	return !*directory || lstat(path_join(arena, directory, path_base(path)), &status) == 0;
}

static const char *fetch_to_scratch(const struct target *target, const char *path)
{
	struct diag held = { .arena = target->arena };
	const char *directory = cache_scratch(&held, target->cache);
	const char *copy =
		directory ? path_join(target->arena, directory, *path ? path_base(path) : "file")
			  : NULL;

	return copy && target->machine->fetch && target->machine->fetch(target->machine, path, copy)
		       ? copy
		       : NULL;
}

static const char *stamp_of(struct arena *arena, const char *path)
{
	struct digest digest;

	digest_start(&digest);
	digest_add_stamp(&digest, path);
	return digest_finish(&digest, arena);
}

/*
 * These files are large and are mapped by their readers, so a stamp beside each, not a checksum,
 * shows that it is whole and untouched. With a key, only a copy that has that key is kept.
 */
static const char *fetch_to(const struct target *target, const char *path, const char *copy,
			    const char *stamp, const char *key)
{
	struct arena *arena = target->arena;
	int lock = cache_lock(arena, target->cache,
			      arena_printf(arena, "%s-%s", path_base(path_directory(arena, stamp)),
					   path_base(stamp)));
	struct elf_identity identity;
	const char *result = copy;

	if (!text_equal(file_read(arena, stamp, NULL) ?: "", stamp_of(arena, copy))) {
		result = fetch_to_scratch(target, path);
		if (result && key &&
		    !(elf_identify_path(result, &identity) &&
		      text_equal(elf_identity_key(arena, &identity), key)))
			result = NULL;
		if (result && file_copy(arena, result, copy)) {
			const char *text = stamp_of(arena, copy);

			file_write(stamp, text, strlen(text));
			result = copy;
		}
	}
	cache_unlock(lock);
	return result;
}

static const char *digest_of(struct arena *arena, const char *text)
{
	struct digest digest;

	digest_start(&digest);
	digest_add_text(&digest, text);
	return digest_finish(&digest, arena);
}

/* The name keeps its suffix, which tells the compression. */
static const char *fetch_cached(const struct target *target, const char *path)
{
	struct arena *arena = target->arena;
	struct diag held = { .arena = arena };
	const char *directory =
		cache_directory(&held, target->cache, "files-1", target->state->files_key);
	const char *name = digest_of(arena, path);

	if (!directory)
		return fetch_to_scratch(target, path);
	return fetch_to(target, path,
			arena_printf(arena, "%s/%.8s-%s", directory, name, path_base(path)),
			arena_printf(arena, "%s/%s.stamp", directory, name), NULL);
}

const char *target_keyed_file(const struct target *target, const char *path, const char *key)
{
	struct arena *arena = target->arena;
	struct diag held = { .arena = arena };
	const char *directory = cache_directory(&held, target->cache, "programs-1", key);

	if (!directory)
		return fetch_to_scratch(target, path);
	return fetch_to(target, path, path_join(arena, directory, "file"),
			path_join(arena, directory, "stamp"),
			text_starts_with(key, MACHINE_OTHER_KEY) ? NULL : key);
}

const char *target_read_link(const struct target *target, const char *path)
{
	struct machine *machine = target->machine;

	if (is_elsewhere(target))
		return machine->read_link ? machine->read_link(target->arena, machine, path) : NULL;
	return *target->sysroot ? NULL : path_read_link(target->arena, path);
}

bool target_is_board(const struct target *target)
{
	return is_elsewhere(target) && target->machine->identify;
}

/* Two copies of one build share a cached file, but must stay two files to those who probe them. */
static const char *fetch_from_board(const struct target *target, const char *path)
{
	struct arena *arena = target->arena;
	struct diag held = { .arena = arena };
	struct machine_file file;

	if (!target->machine->identify(arena, target->machine, path, &file))
		return NULL;

	const char *copy = map_get(&target->state->user_copies, file.real_path);

	if (copy)
		return copy;

	const char *cached = file.key ? target_keyed_file(target, path, file.key) : NULL;
	const char *directory = cached ? cache_scratch(&held, target->cache) : NULL;

	copy = directory ? path_join(arena, directory, path_base(path)) : NULL;
	if (!copy || symlink(path_resolve(arena, cached) ?: cached, copy) != 0)
		copy = fetch_to_scratch(target, path);
	map_put(arena, &target->state->user_copies, file.real_path, copy);
	return copy;
}

const char *target_kernel_file(const struct target *target, const char *path)
{
	bool is_live = path_is_live(path);

	VEC_EACH(root, &target->kernel_roots) {
		const char *found = is_live ? NULL : in_root(target, *root, path);

		if (found)
			return found;
	}
	if (is_elsewhere(target))
		return fetch_cached(target, path);
	if (is_live ? !target->state->machine_runs_it : *target->sysroot)
		return NULL;
	return if_readable(path);
}

const char *target_user_file(const struct target *target, const char *path)
{
	const char *found = in_root(target, target->sysroot, path);

	if (found)
		return found;
	if (is_elsewhere(target))
		return target_is_board(target) ? fetch_from_board(target, path)
					       : fetch_to_scratch(target, path);
	return is_broken_link(target, path) ? NULL : if_readable(path);
}

static void seek_build_id(const struct target *target)
{
	static const char notes_path[] = "/sys/kernel/notes";
	struct target_state *state = target->state;

	if (!state->machine_runs_it)
		return;
	state->build_id_origin =
		is_elsewhere(target)
			? arena_printf(target->arena, "%s on %s", notes_path, target->machine->name)
			: notes_path;
	state->build_id = target->machine ? target->machine->build_id : NULL;
	if (state->build_id)
		return;
	const char *path = target_kernel_file(target, notes_path);
	size_t length;
	const char *notes = path ? file_read(target->arena, path, &length) : NULL;

	if (notes)
		state->build_id = build_id_in_notes(target->arena, target->arch->is_big_endian,
						    notes, length);
}

const char *target_build_id(const struct target *target, const char **origin)
{
	if (!target->state->sought_build_id)
		seek_build_id(target);
	target->state->sought_build_id = true;
	if (origin)
		*origin = target->state->build_id_origin;
	return target->state->build_id;
}

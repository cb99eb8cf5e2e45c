// SPDX-License-Identifier: GPL-2.0-or-later
/* Follows links one component at a time, so that neither "/" nor ".." leads out of the root. */
#include "target/sysroot.h"

#include <fnmatch.h>

#include "common/file.h"
#include "common/text.h"

enum {
	MOST_LINKS = 40
};

const char *sysroot_strip(const char *root, const char *local)
{
	return *root && text_starts_with(local, root) && local[strlen(root)] == '/'
		       ? local + strlen(root)
		       : NULL;
}

const char *root_resolve(struct arena *arena, const char *root, const char *path,
			 link_reader *read_link, const void *context)
{
	const char *done = root;

	if (!*root)
		return path;
	for (unsigned links = 0; *(path += strspn(path, "/"));) {
		const char *name = arena_strndup(arena, path, strcspn(path, "/"));
		const char *next = path_join(arena, done, name);
		const char *link = read_link(arena, context, next);

		path += strlen(name);
		if (text_equal(name, "..")) {
			done = text_equal(done, root) ? root : path_directory(arena, done);
		} else if (!link) {
			done = text_equal(name, ".") ? done : next;
		} else if (++links > MOST_LINKS) {
			return "";
		} else {
			done = link[0] == '/' ? root : done;
			/* Some tools rewrite a root's links to work from outside it. */
			path = arena_printf(arena, "%s%s", sysroot_strip(root, link) ?: link, path);
		}
	}
	return done;
}

static const char *read_own_link(struct arena *arena, UNUSED const void *context, const char *path)
{
	return path_read_link(arena, path);
}

const char *sysroot_resolve(struct arena *arena, const char *root, const char *path)
{
	return root_resolve(arena, root, path, read_own_link, NULL);
}

string_vec sysroot_glob(struct arena *arena, const char *root, const char *pattern)
{
	string_vec components = text_split(arena, pattern, "/");
	string_vec paths = { 0 };

	VEC_PUSH(arena, &paths, "");
	VEC_EACH(component, &components) {
		string_vec longer = { 0 };

		VEC_EACH(path, &paths) {
			string_vec names =
				directory_list(arena, sysroot_resolve(arena, root, *path));

			if (text_equal(*component, ".") || text_equal(*component, ".."))
				VEC_PUSH(arena, &names, *component);
			VEC_EACH(name, &names) {
				if (fnmatch(*component, *name, FNM_PERIOD) == 0)
					VEC_PUSH(arena, &longer,
						 arena_printf(arena, "%s/%s", *path, *name));
			}
		}
		paths = longer;
	}
	return paths;
}

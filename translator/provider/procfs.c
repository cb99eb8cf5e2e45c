// SPDX-License-Identifier: GPL-2.0-or-later
/* procfs.read and procfs.write, and their $value. */
#include <stdlib.h>

#include "common/text.h"
#include "provider/requirements.h"

enum {
	LONGEST_NAME = 255,
	LARGEST_FILE = 16 << 20,
	DEFAULT_UMASK = 0077,
};

extern const struct provider procfs_provider;

static bool is_relative_path(struct arena *arena, const char *path)
{
	string_vec names = text_split(arena, path, "/");

	VEC_EACH(name, &names)
		if (text_equal(*name, ".") || text_equal(*name, "..") ||
		    strlen(*name) > LONGEST_NAME)
			return false;
	return names.count && text_equal(text_join(arena, &names, "/"), path);
}

static bool is_inside(const char *path, const char *directory)
{
	return text_starts_with(path, directory) && path[strlen(directory)] == '/';
}

static bool check_path(struct probe_environment *environment, struct diag *diag,
		       const struct location *at, const char *path)
{
	string_vec *paths = provider_state(environment, "procfs paths", sizeof(*paths));

	if (!is_relative_path(environment->arena, path))
		return diag_error(
			diag, at,
			"a procfs path is names of up to %d bytes joined by '/', with no '.' or '..'",
			LONGEST_NAME);
	VEC_EACH(other, paths)
		if (is_inside(path, *other) || is_inside(*other, path))
			return diag_error(diag, at,
					  "'%s' and '%s' need a file and a directory of one name",
					  path, *other);
	VEC_PUSH(environment->arena, paths, path);
	return true;
}

/* The input.* aliases all share one file. */
static bool check_unique(struct probe_environment *environment, struct diag *diag,
			 const struct location *at, const char *path, const char *access)
{
	struct map *probed = provider_state(environment, "procfs probes", sizeof(*probed));
	const char *key = arena_printf(environment->arena, "%s %s", access, path);

	return map_add(environment->arena, probed, key) || text_equal(path, "__stdin") ||
	       diag_error(diag, at, "'%s' already has a .%s probe; join the two handlers", path,
			  access);
}

static void resolve(struct probe_environment *environment, struct diag *diag,
		    const struct probe_point *point, match_vec *matches)
{
	struct arena *arena = environment->arena;
	const struct component *file = &point->components.items[0];
	const struct component *mask = point_find(point, "umask");
	const struct component *limit = point_find(point, "maxsize");
	const char *path = file->argument ? file->argument->text : "command";
	const char *define = provider_define(environment, "STP_PROCFS_BUFSIZE");
	int64_t size = limit ? limit->argument->number : define ? strtoll(define, NULL, 0) : 0;
	bool is_write = point_find(point, "write");

	if (!provider_require_config(environment, diag, point, "CONFIG_PROC_FS") ||
	    !check_path(environment, diag, file->location, path) ||
	    !check_unique(environment, diag, file->location, path, is_write ? "write" : "read"))
		return;
	if ((limit || define) && (size < 1 || size > LARGEST_FILE)) {
		diag_error(diag, point->location,
			   ".maxsize() and -DSTP_PROCFS_BUFSIZE must be from 1 to %d",
			   LARGEST_FILE);
		return;
	}
	struct match *match = match_add(environment, matches, &procfs_provider, SITE_PROCFS,
					point_text(arena, point));

	match->site.procfs = (struct procfs_site){
		.path = path,
		.mode = (is_write ? 0222 : 0444) & ~(mask ? mask->argument->number : DEFAULT_UMASK),
		.size = size,
		.is_write = is_write,
	};
}

static bool variable(const struct lookup *lookup, const char *name, struct place *place)
{
	bool is_write = lookup->match->site.procfs.is_write;
	struct node *appends = node_number(lookup->maker, false);

	if (!text_equal(name, "value"))
		return diag_error(lookup->diag, lookup->maker.location,
				  "a procfs probe has $value, but no $%s", name);
	*place = (struct place){
		.kind = PLACE_VALUE,
		.node = node_intrinsic(lookup->maker, INTRINSIC_PROCFS_VALUE, 0, NULL),
		.store = is_write ? NULL
				  : node_intrinsic(lookup->maker, INTRINSIC_PROCFS_SET_VALUE,
						   NODE_KIDS(appends)),
	};
	return true;
}

const struct provider procfs_provider = {
	.forms = (const char *const[]){ "procfs[(S)][.umask(N)].{read[.maxsize(N)],write}", NULL },
	.resolve = resolve,
	.variable = variable,
};

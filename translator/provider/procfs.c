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

static const struct mechanism procfs = { .symbol = "tap_procfs_mechanism",
					 .unit = "probes/procfs" };

static const struct builtin value_builtin = {
	.symbol = "tap_procfs_value",
	.unit = "probes/procfs",
	.header = "tap/procfs.h",
	.result = TYPE_STRING,
	.is_pure = true,
};

static const struct builtin set_builtin = {
	.symbol = "tap_procfs_set_value",
	.unit = "probes/procfs",
	.header = "tap/procfs.h",
	.result = TYPE_STRING,
};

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
	struct datum *data = datum_record(arena, "tap/procfs.h", "struct tap_procfs_site");
	struct match *match = match_add(environment, matches, &procfs_provider, &procfs,
					point_text(arena, point));

	datum_set_string(arena, data, "path", path);
	datum_set_number(arena, data, "mode",
			 (is_write ? 0222 : 0444) &
				 ~(mask ? mask->argument->number : DEFAULT_UMASK));
	datum_set_number(arena, data, "size", size);
	datum_set_number(arena, data, "is_write", is_write);
	match->site.data = data;
	match->data = arena_copy(arena, &is_write, sizeof(is_write));
}

static bool variable(const struct lookup *lookup, const char *name, struct place *place)
{
	const bool *is_write = lookup->match->data;
	struct node *appends = node_number(lookup->maker, false);

	if (!text_equal(name, "value"))
		return diag_error(lookup->diag, lookup->maker.location,
				  "a procfs probe has $value, but no $%s", name);
	*place = (struct place){
		.kind = PLACE_VALUE,
		.node = node_builtin(lookup->maker, &value_builtin, 0, NULL),
		.store = *is_write ? NULL
				   : node_builtin(lookup->maker, &set_builtin, NODE_KIDS(appends)),
	};
	return true;
}

const struct provider procfs_provider = {
	.forms = (const char *const[]){ "procfs[(S)][.umask(N)].{read[.maxsize(N)],write}", NULL },
	.resolve = resolve,
	.variable = variable,
};

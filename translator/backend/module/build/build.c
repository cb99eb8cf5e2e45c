// SPDX-License-Identifier: GPL-2.0-or-later
/* A module from the cache, else by the kernel's recorded commands, else by kbuild; then signed. */
#include "backend/module/build/paths.h"

#include <ctype.h>
#include <errno.h>

#include "common/digest.h"
#include "common/file.h"
#include "debuginfo/elf/object_file.h"
#include "tap/protocol.h"

/* Change this with the way that modules are put together. */
#define MODULE_FORMAT "module 1"

enum {
	MODULE_NAME_LIMIT = 55
};

static bool check_name(struct diag *diag, const char *name)
{
	size_t length = 0;

	while (isalnum((unsigned char)name[length]) || name[length] == '_')
		length++;
	if (length && !name[length] && length <= MODULE_NAME_LIMIT)
		return true;
	return diag_error(diag, NULL,
			  "'%s' cannot name a module; use up to %d letters, digits and underscores",
			  name, MODULE_NAME_LIMIT);
}

static const char *module_key(const struct build *build)
{
	struct digest digest;

	digest_start(&digest);
	digest_add_text(&digest, MODULE_FORMAT);
	digest_add_text(&digest, build->kernel_key);
	digest_add_text(&digest, build->request->module_name);
	digest_add_text(&digest, build->request->use_kbuild ? "kbuild" : NULL);
	VEC_EACH(unit, &build->units)
		digest_add_text(&digest, unit->key);
	return digest_finish(&digest, build->diag->arena);
}

struct compiling {
	const struct build *build;
	bool is_done, has_succeeded;
};

static void compile_once(void *data, const struct recipe *recipe)
{
	struct compiling *compiling = data;

	if (!compiling->is_done)
		compiling->has_succeeded = compile_units(compiling->build, recipe);
	compiling->is_done = true;
}

static bool make_module(const struct build *build)
{
	if (build->request->use_kbuild)
		return build_with_kbuild(build);

	struct compiling compiling = { .build = build };
	const struct recipe *recipe = recipe_get(build->diag, build->target,
						 &(struct head_start){ compile_once, &compiling });

	if (!recipe || (compiling.is_done && !compiling.has_succeeded))
		return false;
	if (!recipe->obstacle) {
		compile_once(&compiling, recipe);
		return compiling.has_succeeded && link_units(build, recipe);
	}
	diag_verbose(build->diag, 1, "leaving the build to kbuild, because %s", recipe->obstacle);
	return build_with_kbuild(build);
}

static bool obtain_module(const struct build *build)
{
	struct diag *diag = build->diag;
	const struct cache *cache = build->target->cache;
	const char *key = module_key(build);
	struct blob module = { 0 };

	if (!build->request->ignore_cached_module)
		module.data = cache_load(diag->arena, cache, "modules", key, &module.length);
	if (module.data) {
		diag_verbose(diag, 1, "using the cached module %s", key);
		return tool_write_input(diag, build->module, module.data, module.length);
	}
	if (!make_module(build))
		return false;
	module.data = file_read(diag->arena, build->module, &module.length);
	if (module.data)
		cache_store(diag, cache, "modules", key, module.data, module.length);
	return true;
}

/* They have a cache of their own, so the module is cached without them. */
static bool add_tables(const struct build *build)
{
	const struct buffer *tables = &build->request->tables;
	struct object_file *file = object_file_open(build->diag, build->module);

	return file && object_file_add(file, TAP_TABLES_SECTION, tables->data, tables->length) &&
	       object_file_save(file);
}

const char *build_module(struct diag *diag, const struct target *target,
			 const struct build_request *request)
{
	struct build build = { .diag = diag, .target = target, .request = request };

	build.directory = path_resolve(diag->arena, request->directory);
	if (!build.directory) {
		diag_error(diag, NULL, "cannot use %s: %s", request->directory, strerror(errno));
		return NULL;
	}
	build.module = arena_printf(diag->arena, "%s/%s.ko", build.directory, request->module_name);
	if (!check_name(diag, request->module_name) ||
	    !(build.kernel_key = recipe_key(diag, target)) ||
	    !units_collect(diag, target, request, &build.units) || !obtain_module(&build))
		return NULL;
	if ((request->tables.length && !add_tables(&build)) ||
	    (request->sign_key && !sign_module(&build)))
		return NULL;
	return build.module;
}

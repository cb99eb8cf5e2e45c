// SPDX-License-Identifier: GPL-2.0-or-later
/* The slow and sure way: every unit is compiled and linked by the kernel's makefiles. */
#include "backend/module/build/paths.h"

#include <errno.h>
#include <unistd.h>

#include "common/file.h"
#include "common/text.h"

/* The prefix keeps a unit from having the module's name, which kbuild forbids. */
static struct unit renamed(struct arena *arena, struct unit unit)
{
	unit.stem = arena_printf(arena, "unit-%s", unit.stem);
	return unit;
}

static bool write_sources(const struct build *build, const char *directory)
{
	struct diag *diag = build->diag;
	struct arena *arena = diag->arena;
	const char *runtime = path_join(arena, directory, "runtime");
	const char *name = build->request->module_name;
	struct buffer kbuild = { .arena = arena };
	string_vec objects = { 0 };

	/* Through a link, the runtime's real path never meets make. */
	if (symlink(runtime_directory(build->target), runtime) != 0)
		return diag_error(diag, NULL, "cannot create %s: %s", runtime, strerror(errno));
	VEC_EACH(original, &build->units) {
		struct unit unit = renamed(arena, *original);
		string_vec options = unit_options(arena, &unit, runtime);

		if (!unit_write(diag, build->target, &unit, directory))
			return false;
		VEC_PUSH(arena, &objects, arena_printf(arena, "%s.o", unit.stem));
		buffer_printf(&kbuild, "CFLAGS_%s.o := %s\n", unit.stem,
			      text_join(arena, &options, " "));
	}
	buffer_printf(&kbuild, "obj-m := %s.o\n%s-objs := %s\n%s", name, name,
		      text_join(arena, &objects, " "), kbuild_options(build->target, &objects));
	return tool_write_input(diag, path_join(arena, directory, "Kbuild"), kbuild.data,
				kbuild.length);
}

static bool report_failure(const struct build *build, const char *log)
{
	struct arena *arena = build->diag->arena;

	VEC_EACH(unit, &build->units) {
		if (strstr(log, arena_printf(arena, "%s.o] Error", renamed(arena, *unit).stem)))
			return unit_failed(build->diag, build->target, unit, log);
	}
	return tool_failed(build->diag, build->target, "kbuild cannot make the module", log);
}

bool build_with_kbuild(const struct build *build)
{
	struct diag *diag = build->diag;
	struct arena *arena = diag->arena;
	const char *directory = cache_scratch(diag, build->target->cache);
	struct buffer log = { .arena = arena };
	struct subprocess make;

	if (!directory || !write_sources(build, directory) ||
	    !kbuild_command(diag, build->target, directory, "modules", &make))
		return false;
	if (!tool_run(diag, &make, &log))
		return report_failure(build, buffer_text(&log));
	return file_copy(arena, path_join(arena, directory, path_base(build->module)),
			 build->module) ||
	       diag_error(diag, NULL, "cannot write %s: %s", build->module, strerror(errno));
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* Joins the units' objects and modpost's recorded ones, with kbuild's own commands. */
#include "backend/module/build/paths.h"

#include "common/file.h"

static bool run(const struct build *build, const struct recipe *recipe, const string_vec *words,
		const char *output, const string_vec *inputs)
{
	struct arena *arena = build->diag->arena;
	struct subprocess tool = recipe_command(arena, recipe, words);
	struct buffer log = { .arena = arena };

	if (output)
		subprocess_add(arena, &tool, "-o", output, NULL);
	VEC_EACH(input, inputs)
		subprocess_add(arena, &tool, *input, NULL);
	return tool_run(build->diag, &tool, &log) ||
	       tool_failed(build->diag, build->target, "cannot link the module", buffer_text(&log));
}

/* objtool must see the whole module to tell which functions are called indirectly. */
static bool needs_prelink(const struct build *build, const struct recipe *recipe)
{
	return recipe->check_prelinked.count || build->target->arch->links_in_two_steps;
}

static bool prelink(const struct build *build, const struct recipe *recipe, string_vec *objects)
{
	const char *joined = path_join(build->diag->arena, build->directory, "joined.o");

	if (!run(build, recipe, &recipe->prelink, joined, objects))
		return false;
	objects->items[0] = joined;
	objects->count = 1;
	return !recipe->check_prelinked.count ||
	       run(build, recipe, &recipe->check_prelinked, NULL, objects);
}

bool link_units(const struct build *build, const struct recipe *recipe)
{
	struct arena *arena = build->diag->arena;
	string_vec objects = { 0 };

	VEC_EACH(unit, &build->units)
		VEC_PUSH(arena, &objects,
			 arena_printf(arena, "%s/%s.o", build->directory, unit->stem));
	if (needs_prelink(build, recipe) && !prelink(build, recipe, &objects))
		return false;
	VEC_EACH(glue, &recipe->glue) {
		const char *path = arena_printf(arena, "%s/modpost-%td.o", build->directory,
						glue - recipe->glue.items);

		if (!tool_write_input(build->diag, path, glue->data, glue->length))
			return false;
		VEC_PUSH(arena, &objects, path);
	}
	return run(build, recipe, &recipe->link, build->module, &objects) && finish_module(build);
}

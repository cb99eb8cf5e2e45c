// SPDX-License-Identifier: GPL-2.0-or-later
/* Compiles C against the kernel's headers for the sake of its DWARF. */
#include "kbuild/recipe.h"

#include <errno.h>

#include "common/file.h"

/* Whatever the kernel's configuration, we need plain DWARF with every type in the object itself. */
#define TYPE_OPTIONS                                                                           \
	"-g", "-gno-split-dwarf", "-gz=none", "-fno-lto", "-fno-eliminate-unused-debug-types", \
		"-fno-eliminate-unused-debug-symbols", "-w"

static bool kbuild_compile(struct diag *diag, const struct target *target, const char *directory,
			   struct subprocess *make)
{
	static const char *const options[] = { TYPE_OPTIONS };
	static const char kbuild[] = "obj-m := types.o\n";
	struct buffer variable = { .arena = diag->arena };

	buffer_add_text(&variable, "CFLAGS_MODULE=");
	for (size_t i = 0; i < ARRAY_LENGTH(options); i++)
		buffer_printf(&variable, " %s", options[i]);
	if (!tool_write_input(diag, path_join(diag->arena, directory, "Kbuild"), kbuild,
			      strlen(kbuild)) ||
	    !kbuild_command(diag, target, directory, "types.o", make))
		return false;
	subprocess_add(diag->arena, make, buffer_text(&variable), NULL);
	return true;
}

bool kbuild_compile_types(struct diag *diag, const struct target *target, const char *c_text,
			  const char *object)
{
	struct arena *arena = diag->arena;
	const struct recipe *recipe = recipe_get(diag, target, NULL);
	const char *directory = recipe ? cache_scratch(diag, target->cache) : NULL;
	struct buffer log = { .arena = arena };
	struct subprocess compiler;

	if (!directory)
		return false;
	const char *source = path_join(arena, directory, "types.c");
	const char *product = path_join(arena, directory, "types.o");

	if (!tool_write_input(diag, source, c_text, strlen(c_text)))
		return false;
	if (!recipe->obstacle) {
		compiler = recipe_command(arena, recipe, &recipe->compile);
		subprocess_add(arena, &compiler, TYPE_OPTIONS, "-O1", "-pipe", "-o", product,
			       source, NULL);
		if (target_config(target, "CONFIG_DEBUG_INFO_REDUCED"))
			subprocess_add(arena, &compiler, "-femit-struct-debug-detailed=any", NULL);
	} else if (!kbuild_compile(diag, target, directory, &compiler)) {
		return false;
	}
	if (!tool_run(diag, &compiler, &log))
		return tool_failed(diag, target, "cannot compile the kernel's headers",
				   buffer_text(&log));
	return file_copy(arena, product, object) ||
	       diag_error(diag, NULL, "cannot write %s: %s", object, strerror(errno));
}

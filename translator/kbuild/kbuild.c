// SPDX-License-Identifier: GPL-2.0-or-later
/* The make command for an external module, and short reports of failed tools. */
#include "kbuild/kbuild.h"

#include <ctype.h>
#include <errno.h>

#include "common/file.h"
#include "common/text.h"
#include "target/state.h"

#define COMMAND_MARK "$ "

void kbuild_clean_environment(struct arena *arena, struct subprocess *process)
{
	static const char *const changes[] = {
		"LC_ALL=C",	 "MAKEFLAGS",	   "MFLAGS",
		"MAKELEVEL",	 "GNUMAKEFLAGS",   "MAKEFILES",
		"KBUILD_OUTPUT", "KBUILD_VERBOSE", "KBUILD_EXTRA_SYMBOLS",
		"KCFLAGS",	 "KCPPFLAGS",	   "EXTRA_CFLAGS",
		"LLVM",		 "CPATH",	   "C_INCLUDE_PATH",
		"DEB_HOST_ARCH", "DEB_BUILD_ARCH",
	};

	for (size_t i = 0; i < ARRAY_LENGTH(changes); i++)
		VEC_PUSH(arena, &process->environment, changes[i]);
}

bool kbuild_command(struct diag *diag, const struct target *target, const char *directory,
		    const char *goal, struct subprocess *make)
{
	struct arena *arena = diag->arena;
	const struct toolchain *toolchain = kbuild_toolchain(diag, target);
	const char *source = target->state->source_tree;

	if (!toolchain)
		return false;
	if (!path_find_program(arena, "make"))
		return diag_error(diag, NULL, "cannot find make; install the package make");
	if (!path_is_plain(target->build_tree)) {
		diag_error(diag, NULL, "the kernel's makefiles cannot work in '%s'",
			   target->build_tree);
		diag_note(
			diag, NULL,
			"move the tree to a path without spaces, quotes or other special characters");
		return false;
	}
	*make = (struct subprocess){ .input = SUBPROCESS_NULL, .dies_with_parent = true };
	kbuild_clean_environment(arena, make);
	/*
	 * Without MO, newer makefiles may write into the tree. The empty option keeps pahole from
	 * running: nothing reads our modules' BTF.
	 */
	subprocess_add(arena, make, "make", "-s", "-j4", "-C", source ?: target->build_tree,
		       arena_printf(arena, "M=%s", directory),
		       arena_printf(arena, "MO=%s", directory),
		       "CONFIG_DEBUG_INFO_BTF_MODULES=", "CFLAGS_MODULE=-g0", NULL);
	if (source)
		subprocess_add(arena, make, arena_printf(arena, "O=%s", target->build_tree), NULL);
	VEC_EACH(variable, &toolchain->make_variables)
		subprocess_add(arena, make, *variable, NULL);
	subprocess_add(arena, make, goal, NULL);
	return true;
}

const char *kbuild_options(const struct target *target, const string_vec *objects)
{
	const char *features =
		path_join(target->arena, target->installation->data, "runtime/compat/features.mk");
	struct buffer lines = { .arena = target->arena };

	buffer_add_text(&lines, "ccflags-y += -Wno-error\n");
	buffer_add_text(&lines, file_read(target->arena, features, NULL) ?: "");
	for (const char *const *option = target->arch->compiler_options; option && *option;
	     option++)
		buffer_printf(&lines, "ccflags-y += $(call cc-option,%s)\n", *option);
	/* LTO would compile every unit again for each script. Only the CFI before kCFI needs it. */
	VEC_EACH(object, objects)
		buffer_printf(&lines,
			      "CFLAGS_REMOVE_%s += $(CC_FLAGS_FTRACE) "
			      "$(if $(filter -fsanitize=cfi,$(CC_FLAGS_CFI)),,$(CC_FLAGS_LTO))\n",
			      *object);
	return buffer_text(&lines);
}

bool tool_write_input(struct diag *diag, const char *path, const void *data, size_t length)
{
	return file_write(path, data, length) ||
	       diag_error(diag, NULL, "cannot write %s: %s", path, strerror(errno));
}

bool tool_run(struct diag *diag, const struct subprocess *tool, struct buffer *log)
{
	const char *command = subprocess_describe(diag->arena, tool);

	diag_verbose(diag, 3, "running %s", command);
	buffer_printf(log, COMMAND_MARK "%s\n", command);
	int status = subprocess_capture(diag->arena, tool, log);

	if (status < 0)
		buffer_printf(log, "error: cannot run %s: %s\n", tool->arguments.items[0],
			      strerror(errno));
	else if (status > 128)
		buffer_printf(log, "error: %s was killed by signal %d\n", tool->arguments.items[0],
			      status - 128);
	return status == 0;
}

string_vec tool_complaints(struct arena *arena, const char *log)
{
	static const char *const signs[] = {
		"error:",
		"Error:",
		"ERROR:",
		"not found",
		"No such file",
		"No space left",
		"Exec format error",
		"multiple definition",
		"No rule to make",
	};
	string_vec lines = text_split(arena, log, "\n");
	string_vec complaints = { 0 };
	const char *last = NULL;

	VEC_EACH(line, &lines) {
		bool complains = false;

		if (text_starts_with(*line, COMMAND_MARK) || **line == ' ')
			continue;
		for (size_t i = 0; i < ARRAY_LENGTH(signs); i++)
			complains |= strstr(*line, signs[i]) != NULL;
		if (complains)
			VEC_PUSH(arena, &complaints, *line);
		if (!last || !text_starts_with(*line, "make"))
			last = *line;
	}
	if (!complaints.count)
		VEC_PUSH(arena, &complaints, last ?: "it failed without a message");
	return complaints;
}

bool tool_failed(struct diag *diag, const struct target *target, const char *what, const char *log)
{
	diag_verbose(diag, 1, "%s", log);
	if (strstr(log, "No space left on device") || strstr(log, "Disk quota exceeded")) {
		diag_error(diag, NULL, "there is no room on the disk to build the module");
		diag_note(diag, NULL, "free some space for %s, or set TAP_CACHE to another place",
			  target->cache->root);
		return false;
	}
	const char *path = cache_save_log(diag->arena, target->cache, log);

	diag_error(diag, NULL, "%s: %.300s", what, tool_complaints(diag->arena, log).items[0]);
	if (path)
		diag_note(diag, NULL, "the full output is in %s", path);
	return false;
}

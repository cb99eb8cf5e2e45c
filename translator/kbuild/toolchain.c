// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Chooses the compiler: the one that the user names, else the one that built the kernel if it is
 * at hand, else the distribution's for that architecture.
 */
#include "kbuild/kbuild.h"
#include "target/state.h"

#include <stdlib.h>

#include "common/file.h"
#include "common/text.h"

static const char *given_variable(const struct target *target, const char *name)
{
	const char *start = arena_printf(target->arena, "%s=", name);
	const char *value = NULL;

	VEC_EACH(variable, &target->make_variables) {
		if (text_starts_with(*variable, start))
			value = *variable + strlen(start);
	}
	return value;
}

/* A command may have a wrapper before it and options after it: "ccache gcc -m32". */
static const char *find_command(struct arena *arena, const char *command)
{
	string_vec words = text_split(arena, command, " \t");
	const char *path = NULL;

	VEC_EACH(word, &words) {
		if (**word == '-')
			break;
		path = path_find_program(arena, *word);
	}
	return path;
}

/* What Debian's header packages add to the kernel's makefile, or "". */
static const char *debian_variables(const struct target *target)
{
	const char *path = path_join(target->arena, target->build_tree, ".kernelvariables");

	return file_read(target->arena, path, NULL) ?: "";
}

/* What follows CROSS_COMPILE in the name that the tree calls: "gcc", or Debian's "gcc-12". */
static const char *called_name(const struct target *target)
{
	const char *call = strstr(debian_variables(target), "$(CROSS_COMPILE)gcc");

	if (!call)
		return "gcc";
	call += strlen("$(CROSS_COMPILE)");
	return arena_strndup(target->arena, call, strcspn(call, " \t\n"));
}

static const char *find_gcc(const struct target *target, const char *prefix)
{
	struct arena *arena = target->arena;

	return find_command(arena, arena_printf(arena, "%s%s", prefix, called_name(target)));
}

const char *kbuild_fetched_prefix(struct arena *arena, const char *root)
{
	const char *directory = path_resolve(arena, path_join(arena, root, "tools/usr/bin"));
	string_vec names = directory ? directory_list(arena, directory) : (string_vec){ 0 };

	VEC_EACH(name, &names) {
		if (text_ends_with(*name, "-gcc"))
			return arena_printf(arena, "%s/%.*s", directory,
					    (int)(strlen(*name) - strlen("gcc")), *name);
	}
	return NULL;
}

/* The configuration records the compiler's name: "arm-poky-linux-gnueabi-gcc (GCC) 13.2.0". */
static const char *original_prefix(const struct target *target)
{
	struct arena *arena = target->arena;
	const char *text = target_config(target, "CONFIG_CC_VERSION_TEXT") ?: "";
	const char *name = arena_strndup(arena, text, strcspn(text, " "));
	const char *gcc = strstr(name, "-gcc");

	if (!gcc || strchr(name, '/'))
		return NULL;
	const char *triplet = arena_strndup(arena, name, gcc - name);
	const char *places[] = {
		"../../host/bin", /* Buildroot */
		arena_printf(arena, "../recipe-sysroot-native/usr/bin/%s", triplet), /* Yocto */
	};

	for (size_t i = 0; i < ARRAY_LENGTH(places); i++) {
		const char *directory =
			path_resolve(arena, path_join(arena, target->build_tree, places[i]));
		const char *prefix =
			directory ? arena_printf(arena, "%s/%s-", directory, triplet) : NULL;

		if (prefix && find_gcc(target, prefix))
			return prefix;
	}
	const char *prefix = arena_printf(arena, "%s-", triplet);

	return find_gcc(target, prefix) ? prefix : NULL;
}

static const char *choose_prefix(const struct target *target)
{
	const struct arch *host = arch_of_host();
	const char *given = given_variable(target, "CROSS_COMPILE");
	const char *inherited = getenv("CROSS_COMPILE");

	/* make runs in the kernel's tree, where a relative path would mean something else. */
	if (given && given[0] != '/' && strchr(given, '/') && !strchr(given, ' '))
		return path_join(target->arena, path_resolve(target->arena, ".") ?: ".", given);
	if (given)
		return given;
	const char *root = path_join(target->arena, target->build_tree, "scripts/../../../..");
	const char *original =
		kbuild_fetched_prefix(target->arena, root) ?: original_prefix(target);

	if (original || target->arch == host)
		return original ?: "";
	if (inherited && *inherited)
		return inherited;
	if (!find_gcc(target, target->arch->toolchain) && host &&
	    text_equal(host->kbuild_name, target->arch->kbuild_name))
		return "";
	const struct older_processor *older = target_older_processor(target);

	/* Either builds its modules, but only its own builds staprun too. */
	if (older && !find_gcc(target, target->arch->toolchain))
		return older->toolchain;
	return target->arch->toolchain;
}

static bool is_for_older_processor(const struct target *target, const char *prefix)
{
	const struct older_processor *older = target_older_processor(target);

	return older && text_equal(prefix, older->toolchain);
}

static const char *package_of(const struct target *target, const char *prefix)
{
	if (is_for_older_processor(target, prefix))
		return target_older_processor(target)->compiler_package;
	return *prefix ? target->arch->compiler_package : "gcc";
}

static void refuse_missing_version(struct diag *diag, const struct target *target,
				   const char *prefix)
{
	const char *package = package_of(target, prefix);

	diag_error(diag, NULL, "the headers in %s call %s%s, which is not installed",
		   target->build_tree, prefix, called_name(target));
	diag_note(diag, NULL,
		  "install the package %s%s, or try another version with -B CC=%sgcc; "
		  "for a kernel of tap's cache, tap-prep fetches the compiler",
		  called_name(target), package + strlen("gcc"), prefix);
}

static void refuse_missing(struct diag *diag, const struct target *target, const char *prefix,
			   const char *command)
{
	if (!command && find_command(diag->arena, arena_printf(diag->arena, "%sgcc", prefix))) {
		refuse_missing_version(diag, target, prefix);
		return;
	}
	diag_error(diag, NULL, "no compiler for %s: cannot find %s", target->arch->name,
		   command ?: arena_printf(diag->arena, "%sgcc", prefix));
	if (command)
		diag_note(diag, NULL, "install it, or name another with -B CC=PROGRAM");
	else if (*prefix && !text_equal(prefix, target->arch->toolchain) &&
		 !is_for_older_processor(target, prefix))
		diag_note(
			diag, NULL,
			"CROSS_COMPILE is what comes before 'gcc' in the compiler's name, such as %s",
			target->arch->toolchain);
	else
		diag_note(
			diag, NULL,
			"install the package %s, or name a toolchain with -B CROSS_COMPILE=PREFIX",
			package_of(target, prefix));
}

/*
 * Debian's headers call one version of gcc, and newer ones override CROSS_COMPILE. A toolchain
 * that the user names is therefore named to them tool by tool. Returns its compiler.
 */
static const char *insist_on_prefix(const struct target *target, struct toolchain *toolchain)
{
	struct arena *arena = target->arena;
	const char *prefix = toolchain->prefix;
	const char *compiler = arena_printf(arena, "%s%s", prefix,
					    find_gcc(target, prefix) ? called_name(target) : "gcc");

	VEC_PUSH(arena, &toolchain->make_variables, arena_printf(arena, "CC=%s", compiler));
	VEC_PUSH(arena, &toolchain->make_variables, arena_printf(arena, "LD=%sld", prefix));
	return find_command(arena, compiler);
}

/* As kbuild's LLVM variable: "-16" if that version built the kernel and is at hand, else "1". */
static const char *original_llvm(const struct target *target)
{
	struct arena *arena = target->arena;
	int major = atoi(target_config(target, "CONFIG_CLANG_VERSION") ?: "0") / 10000;
	bool has_linker = !target_config(target, "CONFIG_LD_IS_LLD") ||
			  find_command(arena, arena_printf(arena, "ld.lld-%d", major));

	return has_linker && find_command(arena, arena_printf(arena, "clang-%d", major))
		       ? arena_printf(arena, "-%d", major)
		       : "1";
}

const struct toolchain *kbuild_toolchain(struct diag *diag, const struct target *target)
{
	struct arena *arena = target->arena;

	if (target->state->toolchain)
		return target->state->toolchain;
	struct toolchain *toolchain = ARENA_NEW(arena, struct toolchain);
	string_vec *variables = &toolchain->make_variables;
	const char *command = given_variable(target, "CC");

	VEC_PUSH(arena, variables, arena_printf(arena, "ARCH=%s", target->arch->kbuild_name));
	if (!command && target_config(target, "CONFIG_CC_IS_CLANG")) {
		const char *llvm = given_variable(target, "LLVM") ?: original_llvm(target);

		command = llvm[0] == '-'	      ? arena_printf(arena, "clang%s", llvm)
			  : text_ends_with(llvm, "/") ? path_join(arena, llvm, "clang")
						      : "clang";
		VEC_PUSH(arena, variables, arena_printf(arena, "CC=%s", command));
		if (target_config(target, "CONFIG_LD_IS_LLD"))
			VEC_PUSH(arena, variables, arena_printf(arena, "LLVM=%s", llvm));
	}
	toolchain->prefix = choose_prefix(target);
	if (command)
		toolchain->compiler = find_command(arena, command);
	else if (given_variable(target, "CROSS_COMPILE") && *debian_variables(target))
		toolchain->compiler = insist_on_prefix(target, toolchain);
	else
		toolchain->compiler = find_gcc(target, toolchain->prefix);
	if (!toolchain->compiler) {
		refuse_missing(diag, target, toolchain->prefix, command);
		return NULL;
	}
	toolchain->is_clang = strstr(path_base(command ?: toolchain->compiler), "clang");
	VEC_EACH(variable, &target->make_variables) {
		if (!text_starts_with(*variable, "CROSS_COMPILE="))
			VEC_PUSH(arena, variables, *variable);
	}
	VEC_PUSH(arena, variables, arena_printf(arena, "CROSS_COMPILE=%s", toolchain->prefix));
	return target->state->toolchain = toolchain;
}

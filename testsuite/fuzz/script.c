// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Fuzzes scripts through parsing, elaboration and translation. A script that parses must print as
 * text that parses to the same thing, and every refusal must come with an error.
 */
#include <assert.h>
#include <stdlib.h>

#include "backend/backend.h"
#include "common/file.h"
#include "common/text.h"
#include "elaborate/elaborate.h"

int LLVMFuzzerInitialize(int *count, char ***words);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const struct target *target;
static FILE *discard;

int LLVMFuzzerInitialize(int *count UNUSED, char ***words UNUSED)
{
	static struct installation installation;
	static struct diag diag;
	struct target_request request = {
		.sysroot = getenv("FUZZ_KERNEL_ROOT"),
		.release_or_tree = getenv("FUZZ_KERNEL_RELEASE"),
	};

	diag = (struct diag){ .arena = arena_new(), .stream = stderr };
	installation.data = getenv("SRCDIR");
	discard = fopen("/dev/null", "w");
	target = installation.data ? target_open(&diag, &installation, cache_open(&diag), &request)
				   : NULL;
	if (!target)
		exit(EXIT_FAILURE);
	return 0;
}

static const char *printed(struct arena *arena, const struct script *script)
{
	struct buffer text = { .arena = arena };

	script_print(&text, script);
	return buffer_text(&text);
}

static void check_round_trip(const struct parse_options *options, const struct script *script)
{
	struct diag quiet = { .arena = options->diag->arena };
	struct parse_options again = *options;
	const char *text = printed(quiet.arena, script);

	again.diag = &quiet;
	script = parse_script(&again, source_from_text(quiet.arena, "printed", text));

	/* Printing adds braces, and with them depth. */
	if (!script && strstr(quiet.messages.items[0].message, "the limit is"))
		return;
	assert(script && text_equal(printed(quiet.arena, script), text));
}

static bool is_self_contained(const point_vec *points)
{
	static const char *const families[] = {
		"begin", "end", "error", "never", "oneshot", "timer"
	};

	VEC_EACH(point, points) {
		const char *name = (*point)->components.items[0].name;
		bool is_known =
			strlen(name) == 1 && !text_is_glob(name); /* one of the script's aliases */

		for (size_t i = 0; i < ARRAY_LENGTH(families); i++)
			is_known |= text_equal(name, families[i]);
		if (!is_known)
			return false;
	}
	return true;
}

/* Other scripts would open the files that they name, and spend their time in type information. */
static bool needs_no_files(struct arena *arena, const struct script *script)
{
	const char *text = printed(arena, script);

	VEC_EACH(probe, &script->probes)
		if (!is_self_contained(&(*probe)->points))
			return false;
	VEC_EACH(alias, &script->aliases)
		if (!is_self_contained(&(*alias)->points))
			return false;
	return !strstr(text, "@cast") && !strstr(text, "@var(") && !strstr(text, "@enum") &&
	       !strstr(text, "->") && !strstr(text, "sym") && !strstr(text, "stack") &&
	       !strstr(text, "trace");
}

static void translate(struct diag *diag, struct library *library, struct script *script,
		      bool unoptimized)
{
	struct probe_environment environment = {
		.arena = diag->arena,
		.target = target,
		.debuginfo = debuginfo_new(diag, target, true),
		.log = diag,
		.guru = true,
	};
	struct elaborate_request request = {
		.diag = diag,
		.environment = &environment,
		.library = library,
		.unoptimized = unoptimized,
	};
	struct backend_options options = { .target = target, .compatible = LANGUAGE_VERSION };
	struct translation translation;

	VEC_PUSH(diag->arena, &request.scripts, script);

	const struct program *program = elaborate(&request);
	struct analysis *analysis =
		program ? analyse(diag, target, &options.defines, program) : NULL;

	if (!analysis || !module_backend.translate(&options, analysis, &translation))
		assert(diag->error_count);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct diag diag = { .arena = arena_new(), .stream = discard };
	struct source source = { .name = "fuzz", .text = (const char *)data, .length = size };
	struct parse_options options = { .diag = &diag, .target = target, .guru = true };
	string_vec directories = { 0 };

	VEC_PUSH(diag.arena, &options.arguments, "1 + x");
	VEC_PUSH(diag.arena, &directories,
		 path_join(diag.arena, target->installation->data, "tapsets"));

	struct library *library = library_open(&options, &directories);
	struct script *script = parse_script(&options, &source);

	assert(!script == (diag.error_count > 0));
	if (script)
		check_round_trip(&options, script);
	if (script && needs_no_files(diag.arena, script))
		translate(&diag, library, script, size % 2);
	arena_free(diag.arena);
	return 0;
}

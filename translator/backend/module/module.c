// SPDX-License-Identifier: GPL-2.0-or-later
/* The back end that writes C, and links it with the runtime's units into a kernel module. */
#include "backend/module/build/build.h"
#include "backend/module/emit/emit.h"
#include "backend/module/records/records.h"
#include "kbuild/kbuild.h"
#include "tables/tables.h"

static const char *obstacle(const struct target *target)
{
	struct diag held = { .arena = target->arena };

	if (!target->build_tree)
		return arena_printf(target->arena, "there are no headers for kernel %s",
				    target->release);
	return kbuild_toolchain(&held, target) ? NULL : held.messages.items[0].message;
}

static bool translate(const struct backend_options *options, struct analysis *analysis,
		      struct translation *result)
{
	struct arena *arena = analysis->arena;
	struct emitted *emitted = ARENA_NEW(arena, struct emitted);

	if (!emit_program(options, analysis, emitted))
		return false;
	*result = (struct translation){
		.summary = arena_printf(arena, "%zu bytes of C", strlen(emitted->script_c)),
		.own = emitted,
	};
	VEC_PUSH(arena, &result->listing, emitted->script_c);
	if (emitted->embedded_c)
		VEC_PUSH(arena, &result->listing, emitted->embedded_c);
	return true;
}

static const char *compile(struct diag *diag, const struct backend_options *options,
			   const struct translation *translation, const char *name,
			   const char *directory)
{
	const struct emitted *emitted = translation->own;
	const struct build_request request = {
		.module_name = name,
		.script_c = emitted->script_c,
		.is_compact = emitted->is_compact,
		.embedded_c = emitted->embedded_c,
		.units = emitted->units,
		.tables = tables_of_named(diag, options->target, emitted->program),
		.defines = options->defines,
		.directory = directory,
		.sign_key = options->sign_key,
		.sign_certificate = options->sign_certificate,
		.use_kbuild = options->use_kbuild,
		.ignore_cached_module = options->ignore_cached,
	};

	return build_module(diag, options->target, &request);
}

const struct backend module_backend = {
	.name = "kernel",
	.suffix = ".ko",
	.obstacle = obstacle,
	.translate = translate,
	.compile = compile,
};

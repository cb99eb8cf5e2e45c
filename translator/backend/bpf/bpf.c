// SPDX-License-Identifier: GPL-2.0-or-later
/* The back end that writes BPF instructions itself, and so needs no compiler and no headers. */
#include <errno.h>
#include <inttypes.h>

#include "backend/bpf/hooks/hooks.h"
#include "common/digest.h"
#include "common/file.h"

#define OLDEST_KERNEL "6.1"

static const char *obstacle(const struct target *target)
{
	struct arena *arena = target->arena;

	if (!file_exists(arena_printf(arena, "%s/runtime/bpf/arch/%s.stp",
				      target->installation->data, target->arch->name)))
		return arena_printf(arena, "it runs on x86_64 and arm64, and not on %s",
				    target->arch->name);
	if (strverscmp(target->version, OLDEST_KERNEL) < 0)
		return arena_printf(arena, "it needs Linux " OLDEST_KERNEL ", and this is %s",
				    target->release);
	if (!target_has_config(target))
		return arena_printf(arena, "the kernel's configuration is not in /boot/config-%s",
				    target->release);
	if (!target_config(target, "CONFIG_BPF_EVENTS") || !target_config(target, "CONFIG_BPF_JIT"))
		return "the kernel needs CONFIG_BPF_EVENTS and CONFIG_BPF_JIT";
	return NULL;
}

static bool check_script(struct object *object)
{
	const char *why = obstacle(object->options->target);

	if (why)
		return diag_error(object->diag, NULL, "the BPF back end cannot serve here: %s",
				  why);
	if (object->program->embedded.count)
		return refuse(object, object->program->embedded.items[0]->location, "embedded C",
			      "it needs a compiler");
	if (object->limits->string_size > (TAP_BPF_LARGEST_COPY + 1) / 2)
		return refuse(object, NULL, "this script", "MAXSTRINGLEN can be at most 32768");
	return true;
}

static bool translate(const struct backend_options *options, struct analysis *analysis,
		      struct translation *result)
{
	struct arena *arena = analysis->arena;
	struct object *object = ARENA_NEW(arena, struct object);
	unsigned errors = analysis->diag->error_count;
	struct digest digest;

	*object = (struct object){
		.arena = arena,
		.diag = analysis->diag,
		.options = options,
		.analysis = analysis,
		.program = analysis->program,
		.limits = &analysis->limits,
		.memory = { arena, .end = TAP_BPF_RUN_ADDRESS + sizeof(struct tap_bpf_run) },
		.entries.arena = arena,
		.listing.arena = arena,
	};
	if (!check_script(object) || !runtime_read(object))
		return false;
	place_globals(object);
	add_hooks(object);
	if (object->diag->error_count > errors || !object_finish(object))
		return false;
	digest_start(&digest);
	digest_add(&digest, object->entries.data, object->entries.length);
	buffer_printf(&object->listing, "# %" PRIu64 " bytes of memory; digest %.12s\n",
		      object->memory.end, digest_finish(&digest, arena));
	*result = (struct translation){
		.summary = arena_printf(arena, "%" PRIu64 " BPF instructions in %u programs",
					object->instruction_count, object->program_count),
		.own = object,
	};
	VEC_PUSH(arena, &result->listing, buffer_text(&object->listing));
	return true;
}

static const char *compile(struct diag *diag, UNUSED const struct backend_options *options,
			   const struct translation *translation, const char *name,
			   const char *directory)
{
	struct buffer file = object_file(translation->own, name);
	const char *path = arena_printf(diag->arena, "%s/script" TAP_BPF_SUFFIX, directory);

	if (file_write(path, file.data, file.length))
		return path;
	diag_error(diag, NULL, "cannot write %s: %s", path, strerror(errno));
	return NULL;
}

const struct backend bpf_backend = {
	.name = "bpf",
	.suffix = TAP_BPF_SUFFIX,
	.obstacle = obstacle,
	.checks_by_translating = true,
	.translate = translate,
	.compile = compile,
};

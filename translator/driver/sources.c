// SPDX-License-Identifier: GPL-2.0-or-later
/* The user's scripts: where they come from, and pass 1. */
#include <stdlib.h>

#include "common/buffer.h"
#include "common/file.h"
#include "common/text.h"
#include "backend/backend.h"
#include "driver/driver.h"

static void add_text(struct invocation *invocation, const char *name, const char *text)
{
	VEC_PUSH(invocation->diag->arena, &invocation->sources,
		 source_from_text(invocation->diag->arena, name, text));
}

/* The command of -c may be what makes the group. */
static const char *cgroup_check(struct arena *arena, const struct options *options)
{
	struct buffer path = { .arena = arena };

	buffer_add_quoted(&path, options->cgroup);
	return arena_printf(
		arena,
		"probe %s { if (!__cgroup_is_known(%s)) %s(\"--cgroup: no such control group; see 0:: in /proc/PID/cgroup\") }",
		options->command ? "end(9223372036854775807)" : "begin(-9223372036854775807)",
		buffer_text(&path), options->command ? "warn" : "error");
}

bool read_sources(struct invocation *invocation)
{
	const struct options *options = &invocation->options;
	const char *listed = options->list_points ? options->list_points : options->list_variables;
	struct arena *arena = invocation->diag->arena;

	if (listed) {
		add_text(invocation, "<input>", arena_printf(arena, "probe %s {}", listed));
	} else if (options->script_text) {
		add_text(invocation, "<input>", options->script_text);
	} else if (options->script_path) {
		const struct source *source =
			options->is_example ? example_read(invocation, options->script_path)
					    : source_read(invocation->diag, options->script_path);

		if (!source)
			return false;
		VEC_PUSH(arena, &invocation->sources, source);
	}
	for (size_t i = 0; i < options->extra_scripts.count; i++)
		add_text(invocation, arena_printf(arena, "<input%zu>", i + 1),
			 options->extra_scripts.items[i]);
	if (options->cgroup && !listed)
		add_text(invocation, "<--cgroup>", cgroup_check(arena, options));
	if (options->timeout)
		add_text(invocation, "<-T>",
			 arena_printf(arena, "probe timer.s(%u) { exit() }", options->timeout));
	return true;
}

static string_vec tapset_directories(const struct invocation *invocation)
{
	struct diag *diag = invocation->diag;
	const char *from_environment = getenv("SYSTEMTAP_TAPSET");
	string_vec directories =
		text_split(diag->arena, from_environment ? from_environment : "", ":");

	VEC_EACH(directory, &invocation->options.tapset_directories) {
		if (file_exists(*directory))
			VEC_PUSH(diag->arena, &directories, *directory);
		else
			diag_warning(diag, NULL, "-I names '%s', which does not exist", *directory);
	}
	VEC_PUSH(diag->arena, &directories,
		 path_join(diag->arena, invocation->installation.data, "tapsets"));
	return directories;
}

static struct probe_environment *environment_for(const struct invocation *invocation,
						 const struct target *target)
{
	const struct options *options = &invocation->options;
	struct diag *diag = invocation->diag;
	struct probe_environment environment = {
		.arena = diag->arena,
		.target = target,
		.debuginfo = options->last_pass > PASS_PARSE
				     ? debuginfo_new(diag, target, options->ignore_dwarf)
				     : NULL,
		.log = diag,
		.command = options->command,
		.target_pid = options->target_pid,
		.symbol_images = options->symbol_images,
		.defines = options->defines,
		/* BPF cannot hold a program back while the tables of its libraries are made. */
		.with_libraries = options->with_libraries || invocation->backend == &bpf_backend,
		.all_modules = options->all_modules,
		.guru = options->guru,
		.is_listing = options->list_points || options->list_variables,
	};

	return arena_copy(diag->arena, &environment, sizeof(environment));
}

bool parse_sources(struct invocation *invocation, const struct target *target,
		   struct elaborate_request *request)
{
	const struct options *options = &invocation->options;
	struct diag *diag = invocation->diag;
	struct parse_options *parsing = ARENA_NEW(diag->arena, struct parse_options);
	string_vec directories = tapset_directories(invocation);

	*parsing = (struct parse_options){
		.diag = diag,
		.target = target,
		.runtime = invocation->backend->name,
		.compatible = options->compatible ? options->compatible : LANGUAGE_VERSION,
		.guru = options->guru,
		.arguments = options->arguments,
		.arguments_used = ARENA_ARRAY(diag->arena, bool, options->arguments.count),
	};
	*request = (struct elaborate_request){
		.diag = diag,
		.environment = environment_for(invocation, target),
		.library = library_open(parsing, &directories),
		.unoptimized = options->unoptimized,
		.cgroup = options->cgroup,
		.timing = options->timing,
		.names_fields = options->names_events,
		.skip_bad_variables = options->skip_bad_variables,
		.hide_unread_globals = options->hide_unread_globals,
	};
	invocation->arguments_used = parsing->arguments_used;
	if (!request->library)
		return false;
	VEC_EACH(source, &invocation->sources) {
		struct script *script = parse_script(parsing, *source);

		if (script)
			VEC_PUSH(diag->arena, &request->scripts, script);
	}
	return request->scripts.count == invocation->sources.count;
}

bool parse_text(const struct invocation *invocation, const struct target *target, const char *name,
		const char *text, struct elaborate_request *request)
{
	struct invocation alone = *invocation;

	alone.sources = (typeof(alone.sources)){ 0 };
	if (text)
		add_text(&alone, name, text);
	return parse_sources(&alone, target, request);
}

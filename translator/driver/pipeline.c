// SPDX-License-Identifier: GPL-2.0-or-later
/* Passes 1 to 4 for one target: parse, elaborate, translate, compile. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "common/digest.h"
#include "common/file.h"
#include "common/text.h"
#include "backend/backend.h"
#include "driver/driver.h"
#include "run/loader.h"

/* What each pass leaves for the next. */
struct compilation {
	struct invocation *invocation;
	const struct target *target;
	struct elaborate_request parsed;
	struct program *program;
	const struct backend *backend;
	struct backend_options backend_options;
	struct translation translation;
	const char *module;
	const char *summary; /* of the last pass, for -v */
};

static bool parse_pass(struct compilation *work)
{
	struct buffer text = { .arena = work->target->arena };

	if (!parse_sources(work->invocation, work->target, &work->parsed))
		return false;
	work->summary = arena_printf(text.arena, "parsed for %s on %s", work->target->release,
				     work->target->arch->name);
	if (work->invocation->options.last_pass == PASS_PARSE) {
		VEC_EACH(script, &work->parsed.scripts)
			script_print(&text, *script);
		fputs(buffer_text(&text), stdout);
	}
	return true;
}

static void check_settings(const struct compilation *work)
{
	struct diag *diag = work->invocation->diag;
	string_vec names = { 0 };

	VEC_EACH(global, &work->program->globals) {
		if (!(*global)->key_count && (*global)->type != TYPE_STATS)
			VEC_PUSH(diag->arena, &names, (*global)->name);
	}
	VEC_EACH(setting, &work->invocation->options.settings) {
		const char *name = arena_strndup(diag->arena, *setting, strcspn(*setting, "="));

		if (string_vec_contains(&names, name))
			continue;
		diag_error(diag, NULL,
			   "-G sets '%s', but the script uses no such global number or string",
			   name);
		diag_suggest(diag, name, &names);
	}
}

static bool run_backend(struct compilation *work)
{
	struct diag *diag = work->invocation->diag;
	unsigned earlier_errors = diag->error_count;
	struct analysis *analysis =
		analyse(diag, work->target, &work->invocation->options.defines, work->program);

	work->backend_options.debuginfo = work->parsed.environment->debuginfo;
	return analysis &&
	       work->backend->translate(&work->backend_options, analysis, &work->translation) &&
	       diag->error_count == earlier_errors;
}

static bool elaborate_pass(struct compilation *work)
{
	const struct options *options = &work->invocation->options;
	struct diag *diag = work->invocation->diag;
	const struct program *program = work->program = elaborate(&work->parsed);

	if (!program)
		return false;
	for (size_t i = 0; i < options->arguments.count; i++) {
		if (!work->invocation->arguments_used[i])
			diag_warning(
				diag, NULL,
				"the script does not use its argument '%s'; it would be $%zu or @%zu",
				options->arguments.items[i], i + 1, i + 1);
	}
	check_settings(work);
	work->summary = arena_printf(
		diag->arena, "elaborated %zu probes, %zu functions and %zu globals",
		program->sites.count, program->functions.count, program->globals.count);
	if (work->backend->checks_by_translating && !run_backend(work))
		return false;
	if (options->last_pass == PASS_ELABORATE)
		print_program(diag->arena, program);
	return true;
}

static const struct script *parse_own(struct diag *diag, const struct target *target,
				      const char *name, const char *text)
{
	const struct parse_options parsing = { .diag = diag,
					       .target = target,
					       .compatible = LANGUAGE_VERSION };
	struct source *source = source_from_text(diag->arena, name, text);

	source->is_library = true;
	return parse_script(&parsing, source);
}

static struct backend_options backend_options(const struct options *options,
					      const struct target *target)
{
	return (struct backend_options){
		.target = target,
		.parse_own = parse_own,
		.wants_listing = options->last_pass == PASS_TRANSLATE,
		.defines = options->defines,
		.compatible = options->compatible ? options->compatible : LANGUAGE_VERSION,
		.timing = options->timing,
		.suppress_handler_errors = options->suppress_handler_errors,
		.suppress_time_limits = options->suppress_time_limits,
		.sign_key = options->sign_key,
		.sign_certificate = options->sign_certificate,
		.use_kbuild = options->use_kbuild,
		.ignore_cached = options->ignore_cached_module || options->keep_directory,
	};
}

static bool translate_pass(struct compilation *work)
{
	const struct options *options = &work->invocation->options;
	struct diag *diag = work->invocation->diag;

	if (!work->backend->checks_by_translating && !run_backend(work))
		return false;
	work->summary = arena_printf(diag->arena, "translated to %s", work->translation.summary);
	if (options->last_pass == PASS_TRANSLATE)
		VEC_EACH(part, &work->translation.listing)
			fputs(*part, stdout);
	return true;
}

static const char *build_directory(const struct invocation *invocation)
{
	struct diag *diag = invocation->diag;
	const char *temporary = getenv("TMPDIR");

	if (!invocation->options.keep_directory)
		return cache_scratch(diag, invocation->cache);
	char *directory = arena_printf(diag->arena, "%s/tap-XXXXXX",
				       temporary && *temporary ? temporary : "/tmp");

	if (!mkdtemp(directory)) {
		diag_error(diag, NULL, "cannot create %s: %s; set TMPDIR to a writable directory",
			   directory, strerror(errno));
		return NULL;
	}
	fprintf(diag->stream, "Keeping temporary directory \"%s\"\n", directory);
	return directory;
}

/*
 * By default it is from the listing alone, so that the same script finds its module in the cache.
 */
static const char *module_name(const struct compilation *work)
{
	struct arena *arena = work->invocation->diag->arena;
	struct digest digest;

	if (work->invocation->options.module_name)
		return work->invocation->options.module_name;
	digest_start(&digest);
	VEC_EACH(part, &work->translation.listing)
		digest_add_text(&digest, *part);
	return arena_printf(arena, "tap_%.12s", digest_finish(&digest, arena));
}

static bool keep_staprun(const struct compilation *work)
{
	struct diag *diag = work->invocation->diag;
	const char *loader = loader_for_target(diag, work->target);

	return loader &&
	       ((file_copy(diag->arena, loader, "staprun") && chmod("staprun", 0755) == 0) ||
		diag_error(diag, NULL, "cannot write ./staprun: %s", strerror(errno)));
}

/* A module that the user asked for must outlive the temporary directory. */
static bool keep_module(struct compilation *work, const char *name)
{
	const struct invocation *invocation = work->invocation;
	struct diag *diag = invocation->diag;
	const char *path = arena_printf(diag->arena, "%s%s", name, work->backend->suffix);

	if (!invocation->options.module_name) {
		const char *directory = cache_directory(
			diag, invocation->cache, "named",
			arena_printf(diag->arena, "%s-%s", work->target->identity, name));

		if (!directory)
			return false;
		path = path_join(diag->arena, directory, path);
	}
	if (!file_copy(diag->arena, work->module, path))
		return diag_error(diag, NULL, "cannot write %s: %s", path, strerror(errno));
	if (invocation->options.last_pass == PASS_COMPILE)
		puts(path);
	return !invocation->options.with_staprun || keep_staprun(work);
}

static bool compile_pass(struct compilation *work)
{
	const struct options *options = &work->invocation->options;
	struct diag *diag = work->invocation->diag;
	const char *name = module_name(work);
	const char *directory = build_directory(work->invocation);

	if (directory)
		work->module = work->backend->compile(diag, &work->backend_options,
						      &work->translation, name, directory);
	if (!work->module)
		return false;
	work->summary = arena_printf(diag->arena, "compiled %s%s", name, work->backend->suffix);
	return (!options->module_name && options->last_pass == PASS_RUN) || keep_module(work, name);
}

double milliseconds_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static bool run_passes(struct compilation *work, unsigned first, unsigned last)
{
	static bool (*const passes[])(struct compilation *) = {
		[PASS_PARSE] = parse_pass,
		[PASS_ELABORATE] = elaborate_pass,
		[PASS_TRANSLATE] = translate_pass,
		[PASS_COMPILE] = compile_pass,
	};
	const struct options *options = &work->invocation->options;
	struct diag *diag = work->invocation->diag;
	unsigned earlier_errors = diag->error_count;

	for (unsigned pass = first; pass <= options->last_pass && pass <= last; pass++) {
		double start = milliseconds_now();

		diag->verbosity = (int)options->verbosity[pass];
		if (!passes[pass](work) || diag->error_count > earlier_errors)
			return false;
		diag_verbose(diag, 1, "Pass %u: %s in %.0f ms.", pass, work->summary,
			     milliseconds_now() - start);
	}
	return true;
}

struct compilation *translate(struct invocation *invocation, const struct target *target)
{
	struct compilation *work = ARENA_NEW(invocation->diag->arena, struct compilation);

	*work = (struct compilation){
		.invocation = invocation,
		.target = target,
		.backend = invocation->backend,
		.backend_options = backend_options(&invocation->options, target),
	};
	return run_passes(work, PASS_PARSE, PASS_TRANSLATE) ? work : NULL;
}

pid_t compile_ahead(struct compilation *work)
{
	fflush(NULL);

	pid_t child = fork();

	if (child != 0)
		return child;

	/*
	 * The parent's arena is left alone, since freeing it would close the parent's connections.
	 */
	struct diag quiet = { .arena = arena_new() };
	const char *directory = cache_scratch(&quiet, work->invocation->cache);

	prctl(PR_SET_PDEATHSIG, SIGTERM);
	work->backend_options.sign_key = NULL;
	if (directory)
		work->backend->compile(&quiet, &work->backend_options, &work->translation,
				       module_name(work), directory);
	arena_free(quiet.arena);
	_exit(0);
}

bool compile(struct compilation *work, struct launch *launch)
{
	if (!run_passes(work, PASS_COMPILE, PASS_COMPILE))
		return false;
	launch->module = work->module;
	launch->wants_tables = work->module && (work->program->needs & NEEDS_USER_TABLES);
	return true;
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* Reaches each target, does there what the command line asks, and runs the modules: pass 5. */
#include <unistd.h>

#include "common/subprocess.h"
#include "common/text.h"
#include "driver/doctor.h"
#include "backend/backend.h"
#include "driver/driver.h"

#define OLDEST_KERNEL "5.10"

static void close_launcher(void *launcher)
{
	launcher_close(launcher);
}

static struct launcher *open_launcher(struct invocation *invocation, const char *url,
				      struct target_request *request)
{
	const struct installation *installation = &invocation->installation;
	const struct guest_options *guest = &invocation->options.guest;
	struct diag *diag = invocation->diag;
	struct launcher *launcher;

	if (guest->kernel)
		launcher = launcher_guest(diag, installation, invocation->cache, guest, request);
	else if (url && !text_starts_with(url, "direct:"))
		launcher = launcher_remote(diag, installation, invocation->cache, url, request);
	else
		launcher = launcher_local(diag, installation, request);
	if (launcher)
		arena_on_free(diag->arena, close_launcher, launcher);
	return launcher;
}

static void add_flag(struct arena *arena, string_vec *words, const char *flag, bool is_set)
{
	if (is_set)
		VEC_PUSH(arena, words, flag);
}

static void add_text(struct arena *arena, string_vec *words, const char *option, const char *value)
{
	add_flag(arena, words, option, value);
	add_flag(arena, words, value, value);
}

static void add_number(struct arena *arena, string_vec *words, const char *option, unsigned value)
{
	add_text(arena, words, option, value ? arena_printf(arena, "%u", value) : NULL);
}

static string_vec staprun_options(const struct invocation *invocation, size_t index,
				  const char *url)
{
	const struct options *options = &invocation->options;
	struct arena *arena = invocation->diag->arena;
	string_vec words = { 0 };

	add_flag(arena, &words, "-v", options->verbosity[PASS_RUN] > 1);
	add_flag(arena, &words, "-w", options->hide_warnings);
	add_flag(arena, &words, options->output ? "-D" : "-L", options->flight_recorder);
	add_flag(arena, &words, "--bulk", options->bulk);
	add_flag(arena, &words, "--trace-self", options->trace_self);
	add_text(arena, &words, "-C", invocation->diag->colour ? "always" : "never");
	add_text(arena, &words, "-c", options->command);
	add_text(arena, &words, "-S", options->file_sizes);
	add_text(arena, &words, "--format", options->format);
	add_text(arena, &words, "-r", url ? arena_printf(arena, "%zu:%s", index, url) : NULL);
	add_number(arena, &words, "-x", options->target_pid);
	add_number(arena, &words, "-N", options->namespace_pid);
	add_number(arena, &words, "-b", options->buffer_megabytes);
	add_flag(arena, &words, "--", true);
	return words;
}

static bool answer_question(struct invocation *invocation, const struct target *target)
{
	const struct options *options = &invocation->options;
	const char *listed = options->list_points ?: options->list_variables;
	struct elaborate_request request;

	invocation->diag->verbosity = (int)options->verbosity[PASS_ELABORATE];
	if (options->explained)
		return print_explanation(invocation, target);
	if (listed && is_search(invocation->diag->arena, listed))
		return print_search(invocation, target, listed, options->list_variables);
	if (!parse_sources(invocation, target, &request))
		return false;
	if (listed)
		return print_listing(&request, options->list_variables);
	print_library(&request, options->dump_aliases ? LIBRARY_ALIAS : LIBRARY_FUNCTION);
	return !invocation->diag->error_count;
}

struct job {
	struct launch launch;
	struct compilation *compilation; /* if there is anything to compile */
	pid_t builder;
};

typedef VEC(struct job) job_vec;

/*
 * True if the script is to run as BPF. Otherwise it leaves the target open, if that has its tree.
 */
static bool try_without_module(struct invocation *invocation, struct target_request request,
			       struct job *job)
{
	struct diag held = { .arena = invocation->diag->arena };

	request.tree_is_optional = true;

	const struct target *target =
		target_open(&held, &invocation->installation, invocation->cache, &request);

	job->compilation = target ? fall_back(invocation, target) : NULL;
	if (job->compilation || (target && target->build_tree)) {
		job->launch.target = target;
		diag_replay(invocation->diag, &held, NULL);
	}
	return job->compilation;
}

/* Everything short of compiling. */
static bool prepare(struct invocation *invocation, const char *url, struct job *job)
{
	struct launch *launch = &job->launch;
	const struct options *options = &invocation->options;
	struct target_request request = options->target;
	bool is_dump = options->dump_functions || options->dump_aliases;
	bool is_question = is_dump || options->list_points || options->list_variables ||
			   options->explained || options->language_server;

	invocation->backend = options->runtime && text_equal(options->runtime, bpf_backend.name)
				      ? &bpf_backend
				      : &module_backend;
	request.tree_is_optional = is_question || options->last_pass < PASS_TRANSLATE ||
				   invocation->backend == &bpf_backend;
	launch->launcher = open_launcher(invocation, url, &request);
	if (!launch->launcher)
		return false;
	if (options->doctor)
		return doctor_examine(invocation->diag, &invocation->installation,
				      invocation->cache, &request, stdout);
	if (!is_question && may_fall_back(options) && try_without_module(invocation, request, job))
		return true;
	launch->target = launch->target
				 ?: target_open(invocation->diag, &invocation->installation,
						invocation->cache, &request);
	if (!launch->target)
		return false;
	if (!is_question && options->last_pass >= PASS_COMPILE &&
	    strverscmp(launch->target->version, OLDEST_KERNEL) < 0)
		diag_warning(invocation->diag, NULL,
			     "kernel %s is older than " OLDEST_KERNEL
			     ", the oldest that tap is tested on; trying anyway",
			     launch->target->release);
	if (options->language_server)
		return serve_editor(invocation, &request);
	if (is_question)
		return answer_question(invocation, launch->target);
	job->compilation = translate(invocation, launch->target);
	return job->compilation;
}

/* A fleet's kernels are built for side by side, each once. Pass 4 then finds them in the cache. */
static void build_ahead(const struct invocation *invocation, const job_vec *jobs)
{
	struct diag *diag = invocation->diag;
	size_t most = (size_t)sysconf(_SC_NPROCESSORS_ONLN) + 1, waited = 0;
	VEC(struct job *) firsts = { 0 };
	struct map kernels = { 0 };

	VEC_EACH(job, jobs)
		if (map_add(diag->arena, &kernels, job->launch.target->identity))
			VEC_PUSH(diag->arena, &firsts, job);
	if (firsts.count < 2 || invocation->options.last_pass < PASS_COMPILE)
		return;
	diag->verbosity = (int)invocation->options.verbosity[PASS_COMPILE];
	diag_verbose(diag, 1, "building for %zu kernels side by side", firsts.count);
	for (size_t started = 0; waited < firsts.count;) {
		if (started < firsts.count && started - waited < most) {
			firsts.items[started]->builder =
				compile_ahead(firsts.items[started]->compilation);
			started++;
		} else if (firsts.items[waited++]->builder > 0) {
			subprocess_wait(firsts.items[waited - 1]->builder);
		}
	}
}

static bool has_lines(const char *format)
{
	return !format || text_equal(format, "text") || text_equal(format, "json");
}

int serve_targets(struct invocation *invocation)
{
	const struct options *options = &invocation->options;
	struct diag *diag = invocation->diag;
	VEC(struct launch) launches = { 0 };
	job_vec jobs = { 0 };
	bool all_prepared = true;

	for (size_t i = 0; i == 0 || i < options->remotes.count; i++) {
		const char *url = options->remotes.count ? options->remotes.items[i] : NULL;
		struct launch launch = {
			.staprun_options = staprun_options(invocation, i, url),
			.settings = options->settings,
			.stays_behind = options->flight_recorder && options->output,
			.number = i,
			.output = options->output,
			.output_is_exclusive =
				options->bulk || options->file_sizes || !has_lines(options->format),
			.prefix = options->remote_prefix ? arena_printf(diag->arena, "%zu: ", i)
							 : NULL,
		};
		struct job job = { .launch = launch };

		diag->verbosity = (int)options->verbosity[PASS_PARSE];
		if (!prepare(invocation, url, &job))
			all_prepared = false;
		else if (job.compilation)
			VEC_PUSH(diag->arena, &jobs, job);
	}
	build_ahead(invocation, &jobs);
	VEC_EACH(job, &jobs) {
		if (!compile(job->compilation, &job->launch))
			all_prepared = false;
		else if (options->last_pass == PASS_RUN)
			VEC_PUSH(diag->arena, &launches, job->launch);
	}
	if (!launches.count)
		return !all_prepared;
	double start = milliseconds_now();

	diag->verbosity = (int)options->verbosity[PASS_RUN];
	diag_verbose(diag, 1, "Pass 5: starting run.");
	fflush(stdout);
	int status = launch_all(diag, launches.items, launches.count);

	diag_verbose(diag, 1, "Pass 5: run %s in %.0f ms.", status ? "failed" : "completed",
		     milliseconds_now() - start);
	return status ? status : !all_prepared;
}

// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Compiles units with the recorded commands, several at once, and keeps the objects in the cache.
 */
#include "backend/module/build/paths.h"

#include <errno.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/digest.h"
#include "common/file.h"
#include "common/text.h"

enum {
	POLL_MICROSECONDS = 5000
};

struct job {
	const struct unit *unit;
	const char *key; /* NULL for what is not cached */
	const char *object;
	int lock;
	struct subprocess compiler;
	pid_t child; /* while it runs */
	int status;
	bool is_compiled;
};

typedef VEC(struct job) job_vec;

static const char *object_key(const struct build *build, const struct unit *unit)
{
	struct digest digest;

	digest_start(&digest);
	digest_add_text(&digest, build->kernel_key);
	digest_add_text(&digest, unit->key);
	return digest_finish(&digest, build->diag->arena);
}

static bool take_from_cache(const struct build *build, const struct job *job)
{
	struct blob object;

	/* We do not know all that embedded C includes, so the user can have it compiled anew. */
	if (job->unit->kind == UNIT_EMBEDDED && build->request->ignore_cached_module)
		return false;
	object.data = cache_load(build->diag->arena, build->target->cache, "objects", job->key,
				 &object.length);
	return object.data && file_write(job->object, object.data, object.length);
}

/* The script sees none of the kernel's headers, and is spared hooks that cost time on each hit. */
static string_vec freestanding_words(struct arena *arena, const string_vec *words)
{
	static const char *const dropped[] = { "-I*",
					       "-W[!alp]*",
					       "-Wall",
					       "-ftrivial-auto-var-init=*",
					       "-fzero-call-used-regs=*",
					       "-mstack-protector-guard*" };
	string_vec kept = { 0 };

	for (size_t i = 0; i < words->count; i++) {
		bool is_kept = !text_equal(words->items[i], "-include");

		i += !is_kept;
		for (size_t j = 0; is_kept && j < ARRAY_LENGTH(dropped); j++)
			is_kept = !text_matches(dropped[j], words->items[i]);
		if (is_kept)
			VEC_PUSH(arena, &kept, words->items[i]);
	}
	return kept;
}

/* Beyond -Og, the passes of GCC's that gain least on code which is mostly calls. */
static const char idle_passes[] =
	"-fno-tree-ccp -fno-tree-fre -fno-tree-copy-prop -fno-tree-sink -fno-tree-slsr "
	"-fno-forward-propagate -fno-cprop-registers -fno-compare-elim -fno-dse -fno-shrink-wrap "
	"-fno-reorder-blocks -fno-guess-branch-probability -fno-combine-stack-adjustments "
	"-fno-ipa-pure-const -fno-ipa-reference -fira-region=one";

static void lessen_effort(const struct build *build, struct subprocess *compiler)
{
	struct arena *arena = build->diag->arena;
	string_vec options = text_split(arena, idle_passes, " ");
	bool is_clang = kbuild_toolchain(build->diag, build->target)->is_clang;

	subprocess_add(arena, compiler, "-Og", NULL);
	for (size_t i = 0; !is_clang && i < options.count; i++)
		subprocess_add(arena, compiler, options.items[i], NULL);
}

static bool start(const struct build *build, const struct recipe *recipe, struct job *job)
{
	struct arena *arena = build->diag->arena;
	const char *runtime = runtime_directory(build->target);
	const char *source = unit_write(build->diag, build->target, job->unit, build->directory);
	string_vec words = job->unit->kind == UNIT_SCRIPT
				   ? freestanding_words(arena, &recipe->compile)
				   : recipe->compile;
	string_vec options = unit_options(arena, job->unit, runtime);
	struct subprocess *compiler = &job->compiler;

	if (!source)
		return false;
	*compiler = recipe_command(arena, recipe, &words);
	VEC_EACH(option, &options)
		subprocess_add(arena, compiler, *option, NULL);
	VEC_EACH(word, &words) {
		if (text_starts_with(*word, "-fmacro-prefix-map="))
			subprocess_add(arena, compiler,
				       arena_printf(arena, "-fmacro-prefix-map=%s/=", runtime),
				       NULL);
	}
	if (job->unit->kind == UNIT_SCRIPT && build->request->is_compact)
		lessen_effort(build, compiler);
	subprocess_add(arena, compiler, "-pipe", "-o", job->object, source, NULL);
	diag_verbose(build->diag, job->key ? 1 : 2, "compiling %s for kernel %s", job->unit->name,
		     build->target->release);
	diag_verbose(build->diag, 3, "running %s", subprocess_describe(arena, compiler));
	compiler->output = compiler->errors = memfd_create("compiler-output", MFD_CLOEXEC);
	job->child = compiler->output < 0 ? -1 : subprocess_start(arena, compiler);
	if (job->child > 0)
		return true;
	diag_error(build->diag, NULL, "cannot run %s: %s", words.items[0], strerror(errno));
	job->child = 0;
	close(compiler->output);
	return false;
}

static bool finish(const struct build *build, const struct recipe *recipe, struct job *job)
{
	struct arena *arena = build->diag->arena;
	struct buffer log = { .arena = arena };

	lseek(job->compiler.output, 0, SEEK_SET);
	const char *output = file_read_descriptor(arena, job->compiler.output, NULL) ?: "";

	close(job->compiler.output);
	job->child = 0;
	buffer_printf(&log, "$ %s\n%s", subprocess_describe(arena, &job->compiler), output);
	job->is_compiled = job->status == 0;
	if (job->is_compiled && recipe->check_object.count) {
		struct subprocess objtool = recipe_command(arena, recipe, &recipe->check_object);

		subprocess_add(arena, &objtool, job->object, NULL);
		job->is_compiled = tool_run(build->diag, &objtool, &log);
	}
	if (!job->is_compiled)
		return unit_failed(build->diag, build->target, job->unit, buffer_text(&log));
	if (*output)
		diag_verbose(build->diag, 1, "%s", output);
	return true;
}

/* tap has other children, such as guests, so each of ours is asked in turn. */
static struct job *wait_for_one(job_vec *jobs, size_t running)
{
	for (;; usleep(POLL_MICROSECONDS)) {
		VEC_EACH(job, jobs) {
			pid_t ended = job->child ? waitpid(job->child, &job->status,
							   running > 1 ? WNOHANG : 0)
						 : 0;

			if (ended < 0 && errno != EINTR)
				job->status = -1;
			else if (ended <= 0)
				continue;
			return job;
		}
	}
}

static size_t processor_count(void)
{
	cpu_set_t allowed;

	return sched_getaffinity(0, sizeof(allowed), &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

static bool run_jobs(const struct build *build, const struct recipe *recipe, job_vec *jobs)
{
	size_t limit = processor_count(), next = 0, running = 0;
	bool ok = true;

	while (running || (ok && next < jobs->count)) {
		if (ok && next < jobs->count && running < limit) {
			ok = start(build, recipe, &jobs->items[next++]);
			running += ok;
		} else {
			struct job *job = wait_for_one(jobs, running--);
			struct diag quiet = { .arena = build->diag->arena };
			struct build reporting = *build;

			/* One broken header fails many units; the first report says it all. */
			reporting.diag = ok ? build->diag : &quiet;
			ok &= finish(&reporting, recipe, job);
		}
	}
	return ok;
}

/* An object must not be filed under the key of a source that was edited while it compiled. */
static bool sources_are_unchanged(const struct build *build)
{
	struct diag quiet = { .arena = build->diag->arena };
	unit_vec now = { 0 };
	bool same = units_collect(&quiet, build->target, build->request, &now) &&
		    now.count == build->units.count;

	for (size_t i = 0; same && i < now.count; i++)
		same = text_equal(now.items[i].key, build->units.items[i].key);
	return same || diag_error(build->diag, NULL,
				  "the runtime's sources changed during the build; try again");
}

static bool store_objects(const struct build *build, const job_vec *jobs)
{
	if (jobs->count > 1 && !sources_are_unchanged(build))
		return false;
	VEC_EACH(job, jobs) {
		struct blob object;

		if (job->key && job->is_compiled &&
		    (object.data = file_read(build->diag->arena, job->object, &object.length)))
			cache_store(build->diag, build->target->cache, "objects", job->key,
				    object.data, object.length);
	}
	return true;
}

bool compile_units(const struct build *build, const struct recipe *recipe)
{
	struct arena *arena = build->diag->arena;
	job_vec jobs = { 0 };

	/* Every process takes its locks in the units' order, so none waits in a circle. */
	VEC_EACH(unit, &build->units) {
		struct job job = { .unit = unit, .lock = -1 };

		job.object = arena_printf(arena, "%s/%s.o", build->directory, unit->stem);
		job.key = unit->kind == UNIT_SCRIPT ? NULL : object_key(build, unit);
		if (job.key && take_from_cache(build, &job))
			continue;
		if (job.key)
			job.lock = cache_lock(arena, build->target->cache, job.key);
		if (job.key && take_from_cache(build, &job))
			cache_unlock(job.lock);
		else
			VEC_PUSH(arena, &jobs, job);
	}
	bool ok = run_jobs(build, recipe, &jobs);

	ok &= store_objects(build, &jobs);
	VEC_EACH(job, &jobs)
		cache_unlock(job->lock);
	return ok;
}

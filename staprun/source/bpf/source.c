// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The life of a run as BPF. The controlling thread runs the begin and end probes in the kernel, and
 * between them sleeps until each timer is due, which gives the timers' program its interrupt.
 */
#include "staprun/source/bpf/source.h"

#include "staprun/base/report.h"
#include "staprun/source/bpf/supplier.h"
#include "staprun/source/module/kernel.h"
#include "staprun/source/settings.h"
#include "tap/terms.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/timerfd.h>
#include <unistd.h>

enum {
	BILLION = 1000000000
};

struct bpf_source {
	struct source source;
	struct script script;
	struct buffer description;
	struct rings rings;
	struct bpf_supplier supplier;

	int reader_bell, control_bell, alarm;
	int watched; /* the reader's bell, and the programs' waker */
	uint64_t *waker_read, *waker_written;

	bool is_set_up, has_told_totals;
	atomic_bool is_finished;
};

static struct bpf_source *own(struct source *source)
{
	return (struct bpf_source *)source;
}

static const struct buffer *describe(struct source *source)
{
	return &own(source)->description;
}

static bool stop(struct source *source)
{
	struct tap_bpf_run *run = own(source)->script.run;
	bool was_stopping = swap_flag(&run->is_stopping, true);

	shared_store(&run->is_open, 0);
	eventfd_write(own(source)->control_bell, 1);
	return !was_stopping;
}

static bool abort_run(struct bpf_source *bpf)
{
	bpf->script.run->has_failed = bpf->script.run->is_aborting = 1;
	stop(&bpf->source);
	return false;
}

/* The program returns now and then, to let other tasks run or the reader make room. */
static bool run_alone(struct bpf_source *bpf, const struct entry *hook)
{
	struct tap_bpf_context *context = context_at(&bpf->script, bpf->script.context_count - 1);
	int program = program_of(&bpf->script, hook);

	context->listener = hook->numbers[TAP_BPF_HOOK_LISTENER];
	while (program >= 0 && !bpf_run_once(program)) {
		if (!context->resume)
			return true;
		if (context->head != shared_load(&context->tail)) {
			eventfd_write(bpf->reader_bell, 1);
			usleep(100);
		}
	}
	if (program >= 0)
		explain_refusal("run a program");
	return abort_run(bpf);
}

static void run_moment(struct bpf_source *bpf, enum tap_moment moment)
{
	struct script *script = &bpf->script;
	bool was_aborting = script->run->is_aborting;

	EACH_ENTRY(hook, script, TAP_BPF_LIFECYCLE)
	{
		if ((*hook)->numbers[TAP_BPF_HOOK_OWN] == moment &&
		    (!run_alone(bpf, *hook) || script->run->is_aborting != was_aborting ||
		     (moment == TAP_BEGIN && is_stopping(script))))
			break;
	}
}

/* Half-way between two ticks, so that a little delay does not change the count of them. */
static void start_timers(struct script *script)
{
	uint64_t now = clock_nanoseconds(CLOCK_MONOTONIC), soonest = INT64_MAX;
	uint64_t last_tick = clock_nanoseconds(CLOCK_MONOTONIC_COARSE);

	EACH_ENTRY(hook, script, TAP_BPF_TIMER)
	{
		struct tap_bpf_timer *timer = memory_at(script, (*hook)->numbers[TAP_BPF_HOOK_OWN]);

		timer->due =
			smaller((timer->tick > 1 ? last_tick + timer->tick / 2 : now) +
					larger(timer->period * timer->tick, TAP_SHORTEST_PERIOD),
				INT64_MAX);
		soonest = smaller(soonest, timer->due);
	}
	shared_store(&script->run->next_due, soonest);
}

static bool start(struct source *source)
{
	struct bpf_source *bpf = own(source);
	struct script *script = &bpf->script;

	if (!attach_early_hooks(script) ||
	    !run_alone(bpf, script->entries[TAP_BPF_SET_UP].items[0]))
		return abort_run(bpf);
	if (script->run->missing_process) {
		report_error("process(%" PRIu64 "): there is no such process on the target",
			     script->run->missing_process);
		return abort_run(bpf);
	}
	if (!bpf_supplier_start(&bpf->supplier))
		return abort_run(bpf);
	bpf->is_set_up = true;
	run_moment(bpf, TAP_BEGIN);
	if (is_stopping(script))
		return false;
	if (!attach_hooks(script))
		return abort_run(bpf);
	start_timers(script);
	shared_store(&script->run->is_open, 1);
	return !is_stopping(script) || stop(source);
}

static void wait_for_stop(struct bpf_source *bpf)
{
	struct pollfd bells[] = { { bpf->control_bell, POLLIN, 0 }, { bpf->alarm, POLLIN, 0 } };

	while (!is_stopping(&bpf->script)) {
		/* A timer that is overdue has been put off, and needs another interrupt. */
		uint64_t now = clock_nanoseconds(CLOCK_MONOTONIC);
		uint64_t due = shared_load(&bpf->script.run->next_due);

		due = due > now ? smaller(due, now + UINT64_C(3600) * BILLION)
				: now + TAP_SHORTEST_PERIOD;
		timerfd_settime(bpf->alarm, TFD_TIMER_ABSTIME,
				&(struct itimerspec){ .it_value = { (time_t)(due / BILLION),
								    (long)(due % BILLION) } },
				NULL);
		poll(bells, ARRAY_LENGTH(bells), -1);
	}
}

static void finish(struct source *source)
{
	struct bpf_source *bpf = own(source);
	struct script *script = &bpf->script;

	wait_for_stop(bpf);
	shared_store(&script->run->is_open, 0);
	for (unsigned i = 0; i < script->context_count; i++)
		while (shared_load(&context_at(script, i)->is_busy))
			usleep(100);
	count_missed(script);
	if (!facts_recheck(script))
		script->run->has_failed = 1;
	bpf_supplier_stop(&bpf->supplier);
	if (bpf->is_set_up && !script->run->is_aborting)
		run_moment(bpf, TAP_END);
	if (bpf->is_set_up && script->run->is_aborting)
		run_moment(bpf, TAP_ON_ERROR);
	/* Detaching waits for the kernel, and the report need not wait with it. */
	bpf->is_finished = true;
	eventfd_write(bpf->reader_bell, 1);
	detach_hooks(script);
}

/* The programs can wake only the reader, who tells the other threads. */
static void pass_news_on(struct bpf_source *bpf)
{
	if (is_stopping(&bpf->script))
		eventfd_write(bpf->control_bell, 1);
	bpf_supplier_notice(&bpf->supplier);
}

static struct polled poll_rings(struct source *source, struct buffer *out, size_t enough)
{
	struct bpf_source *bpf = own(source);
	bool is_finished = bpf->is_finished;
	bool has_more = rings_collect(&bpf->script, &bpf->rings, out, enough);

	/* A flood of output must not keep the other threads from their news. */
	pass_news_on(bpf);
	if (is_finished && !has_more && !bpf->has_told_totals) {
		add_totals(&bpf->script, out);
		bpf->has_told_totals = true;
	}
	return (struct polled){ has_more, bpf->rings.seen_flags & TAP_BATCH_HAS_COMMANDS };
}

static int watch(struct source *source, bool is_eager)
{
	struct bpf_source *bpf = own(source);
	const struct tap_bpf_context *lone =
		context_at(&bpf->script, bpf->script.context_count - 1);
	eventfd_t rings;

	eventfd_read(bpf->reader_bell, &rings);
	shared_store(bpf->waker_read, shared_load(bpf->waker_written));
	shared_store(&bpf->script.run->wake_at, is_eager ? TAP_WAKE_AT_ONCE : TAP_WAKE_AT_QUARTER);
	/* The bell may have been rung since the last poll. */
	if (lone->tail != shared_load(&lone->head) && shared_load(&lone->resume))
		eventfd_write(bpf->reader_bell, 1);
	pass_news_on(bpf);
	return bpf->watched;
}

static bool close_script(struct source *source)
{
	struct bpf_source *bpf = own(source);
	const int descriptors[] = { bpf->reader_bell, bpf->control_bell, bpf->alarm, bpf->watched };
	bool good = bpf->script.run && !bpf->script.run->has_failed;

	bpf_supplier_close(&bpf->supplier);
	detach_hooks(&bpf->script);
	programs_close(&bpf->script);
	memory_destroy(&bpf->script);
	for (size_t i = 0; i < ARRAY_LENGTH(descriptors); i++)
		if (descriptors[i] > 0)
			close(descriptors[i]);
	if (bpf->waker_written) {
		munmap(bpf->waker_read, getpagesize());
		munmap(bpf->waker_written, getpagesize());
	}
	buffer_free(&bpf->description);
	arena_free(bpf->script.arena);
	free(bpf);
	return good;
}

/* Its programs end with staprun, so it has no flight recorder. */
static const struct source_operations operations = {
	.describe = describe,
	.start = start,
	.finish = finish,
	.poll = poll_rings,
	.watch = watch,
	.stop = stop,
	.close = close_script,
};

static bool make_bells(struct bpf_source *bpf)
{
	int waker = bpf->script.maps[TAP_BPF_WAKER], page = getpagesize();
	struct epoll_event readable = { .events = EPOLLIN };
	void *read = mmap(NULL, page, PROT_READ | PROT_WRITE, MAP_SHARED, waker, 0);
	void *written = mmap(NULL, page, PROT_READ, MAP_SHARED, waker, page);

	if (read == MAP_FAILED || written == MAP_FAILED ||
	    (bpf->reader_bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) < 0 ||
	    (bpf->control_bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) < 0 ||
	    (bpf->alarm = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC)) < 0 ||
	    (bpf->watched = epoll_create1(EPOLL_CLOEXEC)) < 0 ||
	    epoll_ctl(bpf->watched, EPOLL_CTL_ADD, waker, &readable) ||
	    epoll_ctl(bpf->watched, EPOLL_CTL_ADD, bpf->reader_bell, &readable))
		return report_error("cannot prepare to wait for the script: %s", strerror(errno));
	bpf->waker_read = read;
	bpf->waker_written = written;
	return true;
}

static void add_fields(struct buffer *out, const char *const *texts)
{
	for (; *texts; texts++)
		fields_add(out, *texts);
}

#define ADD_FIELDS(out, ...) add_fields(out, (const char *const[]){ __VA_ARGS__, NULL })

static void write_description(struct script *script, struct buffer *out)
{
	const uint64_t *listed = script->entries[TAP_BPF_SITES].items[0]->numbers;
	const struct tap_bpf_site *sites = memory_at(script, listed[0]);
	const char *field_names = script->entries[TAP_BPF_NAME].items[0]->texts[1];

	ADD_FIELDS(out, "module", script->file->name, "little",
		   arena_printf(script->arena, "%" PRId64,
				clock_nanoseconds(CLOCK_REALTIME) -
					clock_nanoseconds(CLOCK_MONOTONIC)));
	EACH_ENTRY(format, script, TAP_BPF_FORMAT)
	ADD_FIELDS(out, "format", (*format)->texts[0], (*format)->texts[1]);
	if (*field_names)
		ADD_FIELDS(out, "fields", field_names);
	EACH_ENTRY(global, script, TAP_BPF_GLOBAL)
	ADD_FIELDS(out, "global", (*global)->texts[0], (*global)->numbers[1] ? "string" : "long");
	for (uint64_t i = 0; script->run->has_origins && i < listed[1]; i++)
		ADD_FIELDS(out, "site", memory_at(script, sites[i].point),
			   memory_at(script, sites[i].alias),
			   memory_at(script, sites[i].function_name));
}

static int set_global(void *context, const struct tap_assignment *assignment)
{
	struct script *script = context;
	const uint64_t *global = script->entries[TAP_BPF_GLOBAL].items[assignment->index]->numbers;

	if (global[1] && assignment->string.size >= script->layout[TAP_BPF_STRING_SIZE])
		return E2BIG;
	if (global[1])
		memcpy(memory_at(script, global[0]), (char *)(uintptr_t)assignment->string.address,
		       assignment->string.size + 1);
	else
		memcpy(memory_at(script, global[0]), &assignment->number,
		       sizeof assignment->number);
	return 0;
}

static bool list_entries(struct script *script)
{
	entry_vec *entries = script->entries;
	struct entry entry;

	for (size_t position = 0; bpf_file_next(script->file, &position, &entry);)
		VEC_PUSH(script->arena, &entries[entry.kind],
			 arena_copy(script->arena, &entry, sizeof entry));
	if (!entries[TAP_BPF_LAYOUT].count || !entries[TAP_BPF_SITES].count ||
	    !entries[TAP_BPF_SET_UP].count || !entries[TAP_BPF_PROGRAM].count)
		return report_error("%s is damaged; compile it again", script->file->path);
	script->layout = entries[TAP_BPF_LAYOUT].items[0]->numbers;
	return true;
}

static bool prepare(struct bpf_source *bpf)
{
	struct script *script = &bpf->script;
	const struct options *options = script->options;
	struct tap_set_up settings = settings_of(options, script->target_pid);

	if (options->action == ACTION_LOAD)
		return report_error("%s runs as BPF, which ends with staprun; -L needs a module",
				    script->file->path);
	if (options->namespace_pid && kill(options->namespace_pid, 0) && errno == ESRCH)
		return report_error("-N %d: no such process", options->namespace_pid);
	if (!kernel_suits(script->file) || !list_entries(script) ||
	    !memory_create(script, &settings) || !facts_gather(script) || !make_bells(bpf) ||
	    !bpf_supplier_open(&bpf->supplier, script))
		return false;
	write_description(script, &bpf->description);
	return settings_assign(&bpf->description, options->assignments, set_global, script);
}

struct source *bpf_source_load(const struct module *file, const struct options *options,
			       int target_pid)
{
	struct bpf_source *bpf = allocate(1, sizeof *bpf);

	bpf->source = (struct source){ &operations, file->name };
	bpf->script = (struct script){ arena_new(), options, file, .target_pid = target_pid };
	if (prepare(bpf))
		return &bpf->source;
	close_script(&bpf->source);
	return NULL;
}

// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Runs a source of records. The main thread polls it, and may block for as long as its reader
 * likes. A second thread starts and finishes it, since begin and end probes wait for the polling.
 * Signals tell it to stop at once, whatever the two are doing.
 */
#include "staprun/run.h"

#include "staprun/base/report.h"
#include "staprun/process/command.h"
#include "staprun/process/keyboard.h"
#include "staprun/process/signals.h"
#include "staprun/source/bpf/source.h"
#include "staprun/source/module/kernel.h"
#include "staprun/source/module/loader.h"
#include "staprun/source/module/source.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	CHUNK_SIZE = 64 << 10,
	FLOOD_CHUNKS = 256,
	IDLE_MILLISECONDS = 1000,
	/* Begin probes often say that tracing has started, so their output waits until it has. */
	ARMING_MILLISECONDS = 500,
};

enum stage {
	STAGE_STARTING,
	STAGE_STARTED,
	STAGE_FINISHED
};

/* Global, for the sake of signal handlers. */
static struct {
	const struct run_request *request;
	struct source *source;
	struct buffer events;
	struct command command;
	struct buffer spawned; /* the process IDs of system() commands */
	bool has_announced_start;

	atomic_bool can_stop; /* the source is open, and output has somewhere to go */
	atomic_int wake_fd, waker_fd; /* 0 while not open */
	atomic_int stage;
	atomic_bool is_armed, is_interrupted, wants_detach, wants_flush;
	atomic_int command_status; /* 0 unless its exit ended the run */
} run;

void run_wake(void)
{
	/* A full pipe wakes the reader just as well. */
	if (run.waker_fd && write(run.waker_fd, "", 1) < 0)
		return;
}

static bool is_bpf(void)
{
	return run.request->module && bpf_file_is_one(run.request->module);
}

/* Returns false if the run was ending anyway. */
static bool stop(void)
{
	return run.can_stop && run.source->operations->stop(run.source);
}

void run_signal(enum stream_signal signal)
{
	if (signal == STREAM_DETACH) {
		run.wants_detach = true;
	} else if (signal == STREAM_FLUSH) {
		run.wants_flush = true;
	} else {
		run.is_interrupted = true;
		stop();
	}
	/* A terminal would have sent this to the command too. */
	if (signal == STREAM_INTERRUPT && run.command.own_group)
		command_signal(&run.command, SIGINT);
	run_wake();
}

static void on_signal(int signal)
{
	int status;
	if (signal != SIGCHLD) {
		run_signal(signals_meaning(signal));
	} else if (run.command.pid && waitpid(run.command.pid, &status, WNOHANG) > 0) {
		run.command.pid = 0;
		if (stop())
			run.command_status = status;
	}
	run_wake();
}

static bool deliver(enum frame_type type, const void *data, size_t size)
{
	if (run.request->deliver(run.request->context, type, data, size))
		return true;
	stop();
	return false;
}

static const int *command_stdio(void)
{
	return run.request->relay ? run.request->relay->theirs : NULL;
}

static void spawn_commands(const struct tap_batch *batch)
{
	const char *at = (const char *)(batch + 1), *end = (const char *)batch + batch->size;
	for (const struct tap_record *record; at < end; at += record->size) {
		record = (const void *)at;
		if (record->kind != TAP_RECORD_SYSTEM)
			continue;
		pid_t pid = command_spawn((const char *)(record + 1) + sizeof(uint32_t),
					  command_stdio());
		if (pid > 0)
			buffer_add(&run.spawned, &pid, sizeof pid);
	}
}

static void reap_commands(void)
{
	pid_t *pids = (pid_t *)run.spawned.data;
	size_t kept = 0;
	for (size_t i = 0; i < run.spawned.length / sizeof *pids; i++)
		if (!waitpid(pids[i], NULL, WNOHANG))
			pids[kept++] = pids[i];
	run.spawned.length = kept * sizeof *pids;
}

/* Delivers one chunk of batches. Returns true if more may be ready. */
static bool drain_chunk(void)
{
	run.events.length = 0;
	struct polled polled = run.source->operations->poll(run.source, &run.events, CHUNK_SIZE);
	/* What a command wrote before an event goes out before it. */
	if (run.request->relay)
		relay_pump(run.request->relay);
	if (atomic_exchange(&run.wants_flush, false) || run.events.length)
		deliver(FRAME_EVENTS, run.events.data, run.events.length);
	for (size_t at = 0; polled.has_commands && at < run.events.length;) {
		const struct tap_batch *batch = (const void *)(run.events.data + at);
		spawn_commands(batch);
		at += batch->size;
	}
	reap_commands();
	return polled.has_more;
}

static void drain_all(void)
{
	while (drain_chunk())
		;
}

static void wait_for_work(bool is_eager, int milliseconds)
{
	struct pollfd fds[2 + RELAY_POLL_COUNT] = { { run.wake_fd, POLLIN, 0 },
						    { .events = POLLIN } };
	char wakes[64];
	if (run.request->relay)
		relay_prepare_poll(run.request->relay, fds + 2);
	fds[1].fd = run.source->operations->watch(run.source, is_eager);
	poll(fds, run.request->relay ? ARRAY_LENGTH(fds) : 2, milliseconds);
	while (fds[0].revents && read(run.wake_fd, wakes, sizeof wakes) == sizeof wakes)
		;
}

static void *control(void *unused)
{
	run.is_armed = run.source->operations->start(run.source);
	run.stage = STAGE_STARTED;
	run_wake();
	run.source->operations->finish(run.source);
	run.stage = STAGE_FINISHED;
	run_wake();
	return unused;
}

static void announce_start(void)
{
	run.has_announced_start = true;
	if (!run.is_armed)
		return;
	report_verbose("staprun: %s is running", run.source->name);
	struct relay *relay = run.request->relay;
	bool reads_keys =
		keyboard_feed(run.source->name, relay ? relay->theirs[STDIN_FILENO] : STDIN_FILENO);
	if (relay && (reads_keys || run.command.pid))
		relay_start_input(relay);
	if (deliver(FRAME_STARTED, &reads_keys, 1) && run.command.pid)
		command_release(&run.command);
}

/* A script that cannot go on alone ends instead. */
static bool is_detaching(void)
{
	if (run.source->operations->detach)
		return run.wants_detach;
	if (atomic_exchange(&run.wants_detach, false))
		run_signal(STREAM_TERMINATE);
	return false;
}

/*
 * While output flows, it is gathered for a few milliseconds at a time. When it dries up, the source
 * wakes the reader for the next batch, so a quiet system sees neither polling nor delay.
 */
static void drain_until_finished(void)
{
	int pause = run.request->options->flush_milliseconds, quiet_rounds = 0, chunks = 0;
	if (run.stage == STAGE_STARTING)
		wait_for_work(false, ARMING_MILLISECONDS);
	for (enum stage stage; (stage = run.stage) != STAGE_FINISHED && !is_detaching();) {
		bool more = drain_chunk();
		/*
		 * The begin probes' output precedes the command's, but a flood must not hold that
		 * up for ever.
		 */
		if (stage == STAGE_STARTED && !run.has_announced_start &&
		    (!more || ++chunks > FLOOD_CHUNKS))
			announce_start();
		quiet_rounds = run.events.length ? 0 : quiet_rounds + (quiet_rounds < 2);
		/*
		 * A batch may slip in just as the source is asked for a wake-up, hence one short
		 * wait.
		 */
		if (!more && run.stage == (int)stage)
			wait_for_work(quiet_rounds > 0,
				      quiet_rounds < 2 ? pause : IDLE_MILLISECONDS);
	}
}

/* What was lost while nobody was attached is told first, and before anything can detach again. */
static void deliver_earlier_loss(void)
{
	run.events.length = 0;
	run.source->operations->poll(run.source, &run.events, 0);
	if (run.events.length)
		deliver(FRAME_EVENTS, run.events.data, run.events.length);
}

static bool connect_to_source(void)
{
	const struct buffer *description = run.source->operations->describe(run.source);
	int ends[2];
	if (!deliver(FRAME_DESCRIPTION, description->data, description->length))
		return false;
	deliver_earlier_loss();
	if (!pipe2(ends, O_CLOEXEC | O_NONBLOCK)) { /* the smallest kernels have no eventfd */
		run.wake_fd = ends[0];
		run.waker_fd = ends[1];
	}
	run.can_stop = true;
	signals_catch(on_signal);
	if (run.is_interrupted)
		stop();
	return run.wake_fd > 0 || report_error("cannot make a pipe: %s", strerror(errno));
}

static int leave_running(void)
{
	run.can_stop = false;
	run.source->operations->leave(run.source);
	return 0;
}

static void end_commands(void)
{
	signals_hold();
	command_end(&run.command);
	signals_catch(on_signal);
	for (reap_commands(); run.spawned.length && !run.is_interrupted; reap_commands()) {
		if (run.request->relay)
			relay_pump(run.request->relay);
		usleep(5000);
	}
	if (run.request->relay)
		relay_pump(run.request->relay);
}

static int clean_up(bool good)
{
	run.can_stop = false;
	good &= run.source->operations->close(run.source);
	end_commands();
	return good && (run.is_interrupted || command_succeeded(run.command_status)) ? 0 : 1;
}

static int follow(void)
{
	pthread_t thread;
	if (!thread_start(&thread, control, NULL))
		return clean_up(false);
	drain_until_finished();
	if (run.stage != STAGE_FINISHED) {
		run.source->operations->detach(run.source);
		pthread_join(thread, NULL);
		return leave_running();
	}
	pthread_join(thread, NULL);
	drain_all();
	return clean_up(true);
}

/* For -L. The output stays in the kernel, unless there is an error to show. */
static int start_detached(void)
{
	const struct source_operations *operations = run.source->operations;
	operations->detach(run.source);
	operations->start(run.source);
	if (!operations->has_failed(run.source))
		return leave_running();
	if (!operations->attach(run.source))
		return clean_up(false);
	deliver_earlier_loss();
	return follow();
}

static int load_and_run(const struct options *options)
{
	if (options->target_pid && kill(options->target_pid, 0) && errno == ESRCH)
		report_warning("-x %d: there is no such process", options->target_pid);

	int target_pid = run.command.pid ?: options->target_pid;

	run.source = is_bpf() ? bpf_source_load(run.request->module, options, target_pid)
			      : module_source_load(run.request->module, options, target_pid);
	if (!run.source) {
		end_commands();
		return 1;
	}
	if (!connect_to_source())
		return clean_up(false);
	return options->action == ACTION_LOAD ? start_detached() : follow();
}

static int attach_and_run(const struct options *options)
{
	run.source = module_source_attach(options);
	if (!run.source)
		return 1;
	if (connect_to_source())
		return follow();
	/* A mistake here, such as a bad -o, must not cost the recording. */
	run.source->operations->detach(run.source);
	leave_running();
	return 1;
}

int run_module(const struct run_request *request)
{
	const struct options *options = request->options;
	run.request = request;
	if (!kernel_allows_loading(!is_bpf()))
		return 1;
	if (options->action == ACTION_DELETE)
		return !loader_delete(options->module);
	if (options->command && !command_prepare(&run.command, options->command, command_stdio()))
		return 1;
	return options->action == ACTION_ATTACH ? attach_and_run(options) : load_and_run(options);
}

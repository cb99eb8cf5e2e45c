// SPDX-License-Identifier: GPL-2.0-or-later
// Runs a module. The main thread drains the rings, and may block for as long as its reader likes. A
// second thread makes the requests that run begin and end probes, since those wait for the
// draining. Signals tell the module to stop at once, whatever the two are doing.
#include "staprun/run.h"

#include "staprun/channel.h"
#include "staprun/command.h"
#include "staprun/kernel.h"
#include "staprun/keyboard.h"
#include "staprun/loader.h"
#include "staprun/merge.h"
#include "staprun/report.h"
#include "staprun/settings.h"
#include "staprun/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	CHUNK_SIZE = 64 << 10,
	FLOOD_CHUNKS = 256,
	IDLE_MILLISECONDS = 1000,
	// Begin probes often say that tracing has started, so their output waits until it has.
	ARMING_MILLISECONDS = 500,
};

enum stage {
	STAGE_STARTING,
	STAGE_STARTED,
	STAGE_FINISHED
};

// Global, for the sake of signal handlers.
static struct {
	const struct run_request *request;
	struct claim claim;
	struct merge merge;
	size_t mapping_size;
	struct bytes events;
	struct command command;
	struct bytes spawned; // the process IDs of system() commands
	bool has_announced_start;

	atomic_int channel, wake_fd, waker_fd; // 0 while not open
	atomic_int stage;
	atomic_bool is_armed, is_interrupted, wants_detach, wants_flush;
	atomic_int command_status; // 0 unless its exit ended the run
} run;

void run_wake(void)
{
	// A full pipe wakes the reader just as well.
	if (run.waker_fd && write(run.waker_fd, "", 1) < 0)
		return;
}

// Returns false if the run was ending anyway.
static bool stop(void)
{
	int channel = run.channel;
	return channel && channel_request(channel, TAP_STOP, NULL) == 0;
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
	// A terminal would have sent this to the command too.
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
			bytes_add(&run.spawned, &pid, sizeof pid);
	}
}

static void reap_commands(void)
{
	pid_t *pids = (pid_t *)run.spawned.data;
	size_t kept = 0;
	for (size_t i = 0; i < run.spawned.size / sizeof *pids; i++)
		if (!waitpid(pids[i], NULL, WNOHANG))
			pids[kept++] = pids[i];
	run.spawned.size = kept * sizeof *pids;
}

// Delivers one chunk of batches. Returns true if more may be ready.
static bool drain_chunk(void)
{
	run.events.size = 0;
	bool more = merge_collect(&run.merge, &run.events, CHUNK_SIZE);
	// What a command wrote before an event goes out before it.
	if (run.request->relay)
		relay_pump(run.request->relay);
	if (atomic_exchange(&run.wants_flush, false) || run.events.size)
		deliver(FRAME_EVENTS, run.events.data, run.events.size);
	for (size_t at = 0;
	     (run.merge.seen_flags & TAP_BATCH_HAS_COMMANDS) && at < run.events.size;) {
		const struct tap_batch *batch = (const void *)(run.events.data + at);
		spawn_commands(batch);
		at += batch->size;
	}
	reap_commands();
	return more;
}

static void drain_all(void)
{
	while (drain_chunk())
		;
}

static void wait_for_work(uint32_t wake_at, int milliseconds)
{
	struct pollfd fds[2 + RELAY_POLL_COUNT] = { { run.wake_fd, POLLIN, 0 },
						    { run.claim.channel, POLLIN, 0 } };
	char wakes[64];
	if (run.request->relay)
		relay_prepare_poll(run.request->relay, fds + 2);
	__atomic_store_n(&run.merge.shared->wake_at, wake_at, __ATOMIC_SEQ_CST);
	poll(fds, run.request->relay ? COUNT_OF(fds) : 2, milliseconds);
	while (fds[0].revents && read(run.wake_fd, wakes, sizeof wakes) == sizeof wakes)
		;
}

static void *control(void *unused)
{
	bool is_running = run.request->options->action == ACTION_ATTACH;
	run.is_armed = is_running || !channel_request(run.claim.channel, TAP_START, NULL);
	run.stage = STAGE_STARTED;
	run_wake();
	channel_request(run.claim.channel, TAP_FINISH, NULL);
	run.stage = STAGE_FINISHED;
	run_wake();
	return unused;
}

static void announce_start(void)
{
	run.has_announced_start = true;
	if (!run.is_armed)
		return;
	report_verbose("staprun: %s is running", run.claim.name);
	struct relay *relay = run.request->relay;
	bool reads_keys =
		keyboard_feed(run.claim.name, relay ? relay->theirs[STDIN_FILENO] : STDIN_FILENO);
	if (relay && (reads_keys || run.command.pid))
		relay_start_input(relay);
	if (deliver(FRAME_STARTED, &reads_keys, 1) && run.command.pid)
		command_release(&run.command);
}

// While output flows, it is gathered for a few milliseconds at a time. When it dries up, the module
// wakes the reader for the next batch, so a quiet system sees neither polling nor delay.
static void drain_until_finished(void)
{
	int pause = run.request->options->flush_milliseconds, quiet_rounds = 0, chunks = 0;
	if (run.stage == STAGE_STARTING)
		wait_for_work(TAP_WAKE_AT_QUARTER, ARMING_MILLISECONDS);
	for (enum stage stage; (stage = run.stage) != STAGE_FINISHED && !run.wants_detach;) {
		bool more = drain_chunk();
		// The begin probes' output precedes the command's, but a flood must not hold that
		// up for ever.
		if (stage == STAGE_STARTED && !run.has_announced_start &&
		    (!more || ++chunks > FLOOD_CHUNKS))
			announce_start();
		quiet_rounds = run.events.size ? 0 : quiet_rounds + (quiet_rounds < 2);
		// A batch may slip in just as the module is asked for a wake-up, hence one short
		// wait.
		if (!more && run.stage == (int)stage)
			wait_for_work(quiet_rounds ? TAP_WAKE_AT_ONCE : TAP_WAKE_AT_QUARTER,
				      quiet_rounds < 2 ? pause : IDLE_MILLISECONDS);
	}
}

static void deliver_overwritten(const struct tap_loss *loss)
{
	struct {
		struct tap_batch batch;
		struct tap_record record;
		struct tap_loss loss;
	} all = { { .size = sizeof all },
		  { sizeof all - sizeof all.batch, TAP_RECORD_LOSS },
		  *loss };
	if (loss->prints || loss->messages)
		deliver(FRAME_EVENTS, &all, sizeof all);
}

static bool attach(struct tap_loss *overwritten)
{
	struct tap_attachment attachment = { .flags = settings_flags(run.request->options) };
	if (channel_request(run.claim.channel, TAP_ATTACH, &attachment))
		return report_error("cannot attach to %s: %s", run.claim.name, strerror(errno));
	void *mapping = mmap(NULL, attachment.mapping_size, PROT_READ | PROT_WRITE, MAP_SHARED,
			     run.claim.channel, 0);
	if (mapping == MAP_FAILED)
		return report_error(
			"cannot map the output buffers: %s; make them smaller with tap -s",
			strerror(errno));
	run.mapping_size = attachment.mapping_size;
	merge_open(&run.merge, mapping, &attachment);
	*overwritten = attachment.overwritten;
	return true;
}

static void unmap(void)
{
	if (!run.mapping_size)
		return;
	munmap(run.merge.shared, run.mapping_size);
	merge_close(&run.merge);
	run.mapping_size = 0;
}

static bool describe_and_assign(void)
{
	struct description description = { 0 };
	struct bytes text = { 0 };
	int size = CHUNK_SIZE;
	struct tap_span span;
	do {
		span = (struct tap_span){ (uintptr_t)bytes_room(&text, size), size };
		size = channel_request(run.claim.channel, TAP_DESCRIBE, &span);
	} while (size > (int)span.size);
	bool good =
		size >= 0 || report_error("cannot query %s: %s", run.claim.name, strerror(errno));
	good = good && description_parse(&description, text.data, size) &&
	       settings_assign(run.claim.channel, &description,
			       run.request->options->assignments) &&
	       deliver(FRAME_DESCRIPTION, text.data, size);
	description_free(&description);
	bytes_free(&text);
	return good;
}

static bool connect_to_module(void)
{
	struct tap_loss overwritten;
	if (!attach(&overwritten) || !describe_and_assign())
		return false;
	deliver_overwritten(&overwritten);
	int ends[2];
	if (!pipe2(ends, O_CLOEXEC | O_NONBLOCK)) { // the smallest kernels have no eventfd
		run.wake_fd = ends[0];
		run.waker_fd = ends[1];
	}
	run.channel = run.claim.channel;
	signals_catch(on_signal);
	if (run.is_interrupted)
		stop();
	return run.wake_fd > 0 || report_error("cannot make a pipe: %s", strerror(errno));
}

static struct tap_status module_status(void)
{
	struct tap_status status = { 0 };
	channel_request(run.claim.channel, TAP_GET_STATUS, &status);
	return status;
}

static void detach(void)
{
	channel_request(run.claim.channel, TAP_DETACH, NULL);
}

static int leave_running(void)
{
	run.channel = 0;
	unmap();
	close(run.claim.channel);
	report_note("Detached from %s, which goes on running. To attach again: staprun -A %s",
		    run.claim.name, run.claim.name);
	return 0;
}

static void end_commands(void)
{
	signals_hold();
	command_end(&run.command);
	signals_catch(on_signal);
	for (reap_commands(); run.spawned.size && !run.is_interrupted; reap_commands()) {
		if (run.request->relay)
			relay_pump(run.request->relay);
		usleep(5000);
	}
	if (run.request->relay)
		relay_pump(run.request->relay);
}

static int clean_up(bool good)
{
	good &= !module_status().has_failed;
	run.channel = 0;
	unmap();
	good &= loader_remove(&run.claim);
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
		detach();
		pthread_join(thread, NULL);
		return leave_running();
	}
	pthread_join(thread, NULL);
	drain_all();
	return clean_up(true);
}

// For -L. The output stays in the kernel, unless there is an error to show.
static int start_detached(void)
{
	struct tap_loss overwritten;
	detach();
	channel_request(run.claim.channel, TAP_START, NULL);
	if (!module_status().has_failed)
		return leave_running();
	unmap();
	if (!attach(&overwritten))
		return clean_up(false);
	deliver_overwritten(&overwritten);
	return follow();
}

static int load_and_run(const struct options *options)
{
	if (options->target_pid && kill(options->target_pid, 0) && errno == ESRCH)
		report_warning("-x %d: there is no such process", options->target_pid);
	if (!loader_insert(run.request->module, &run.claim)) {
		command_end(&run.command);
		return 1;
	}
	if (!settings_apply(run.claim.channel, options, run.command.pid ?: options->target_pid) ||
	    !connect_to_module())
		return clean_up(false);
	return options->action == ACTION_LOAD ? start_detached() : follow();
}

static int attach_and_run(const struct options *options)
{
	if (!loader_claim(options->module, &run.claim))
		return 1;
	struct tap_status status = module_status();
	if (status.version != TAP_PROTOCOL_VERSION)
		return !report_error("%s speaks protocol version %u, but this staprun speaks %d",
				     run.claim.name, status.version, TAP_PROTOCOL_VERSION);
	if (status.phase < TAP_STARTED)
		return !report_error("%s was never started; remove it with staprun -d %s",
				     run.claim.name, run.claim.name);
	if (connect_to_module())
		return follow();
	// A mistake here, such as a bad -o, must not cost the recording.
	detach();
	leave_running();
	return 1;
}

int run_module(const struct run_request *request)
{
	const struct options *options = request->options;
	run.request = request;
	if (!kernel_allows_loading())
		return 1;
	if (options->action == ACTION_DELETE)
		return !loader_delete(options->module);
	if (options->command && !command_prepare(&run.command, options->command, command_stdio()))
		return 1;
	return options->action == ACTION_ATTACH ? attach_and_run(options) : load_and_run(options);
}

// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The runtime's messages, and the counts of errors and skipped hits behind them. Messages have a
 * ring of their own, so that a flood of output cannot crowd them out.
 */
#include <linux/delay.h>
#include <linux/vmalloc.h>

#include "core/internal.h"

enum {
	TAP_MESSAGE_PATIENCE = 100000, /* microseconds */
	TAP_LISTED_SKIPS = 20,
};

static const struct {
	const char *cause;
	bool is_limited; /* by MAXSKIPPED */
} tap_skip_reasons[TAP_SKIP_REASONS] = {
	[TAP_SKIP_REENTERED] = { "another handler was running on that CPU" },
	[TAP_SKIP_CONTENDED] = { "a global stayed locked too long (raise -DMAXTRYLOCK)", true },
	[TAP_SKIP_LOW_STACK] = { "the kernel stack was nearly full (nest fewer calls, or probe a caller; see -DMINSTACKSPACE)",
				 true },
	[TAP_SKIP_NO_RETURN_SLOT] = { "too many calls were waiting to return (raise .maxactive(N))" },
	[TAP_SKIP_MISSED_BY_KERNEL] = { "the kernel missed them, being inside another probe" },
	[TAP_SKIP_NO_MEMORY] = { "the runtime's tables were full" },
	[TAP_SKIP_UNSEEN_RETURN] = { "the calls return to code that cannot take a probe (on ARM, name the caller's file with -d)" },
};

static atomic_long_t (*tap_skips)[TAP_SKIP_REASONS]; /* by site */
static atomic_long_t tap_limited_skips, tap_errors, tap_unsent_messages;

/* One more than the number of the CPU that is writing a message. */
static atomic_t tap_message_owner;

static uint64_t tap_tallies_memory(void)
{
	return (uint64_t)tap_script.site_count * sizeof(*tap_skips);
}

static int tap_tallies_create(void)
{
	tap_skips = tap_allocate(tap_tallies_memory());
	return tap_skips ? 0 : -ENOMEM;
}

static void tap_tallies_free(void)
{
	vfree(tap_skips);
	tap_skips = NULL;
}

/* Fails rather than wait for the code that this call has interrupted. */
static bool tap_lock_messages(void)
{
	int self = raw_smp_processor_id() + 1;

	for (int waited = 0; waited < TAP_MESSAGE_PATIENCE; waited++) {
		int owner = atomic_cmpxchg_acquire(&tap_message_owner, 0, self);

		if (!owner || owner == self)
			return !owner;
		udelay(1);
	}
	return false;
}

static void tap_write_message(enum tap_level level, const char *format, va_list arguments)
{
	static char text[2048];
	struct tap_writer *writer = &tap_message_writer;
	uint32_t kind = level == TAP_ERROR     ? TAP_RECORD_ERROR
			: level == TAP_WARNING ? TAP_RECORD_WARNING
					       : TAP_RECORD_NOTE;
	uint32_t used = writer->ring.head - READ_ONCE(writer->ring.shared->tail);
	bool must_fit = level == TAP_ERROR || writer->may_sleep || tap_session.is_detached;

	/* The last half of the ring is kept for errors. */
	if (!must_fit && used > writer->ring.size / 2) {
		atomic_long_inc(&tap_unsent_messages);
		return;
	}
	if (!tap_add_text_record(writer, kind, text,
				 vscnprintf(text, sizeof(text), format, arguments)))
		writer->loss.messages++;
	tap_close_batch(writer);
}

static __printf(2, 0) void tap_send_message(enum tap_level level, const char *format,
					    va_list arguments)
{
	unsigned long flags;

	/* The last messages come from one task, after everything else has stopped. */
	if (tap_message_writer.may_sleep)
		return tap_write_message(level, format, arguments);
	local_irq_save(flags);
	if (tap_lock_messages()) {
		tap_write_message(level, format, arguments);
		atomic_set_release(&tap_message_owner, 0);
	} else {
		atomic_long_inc(&tap_unsent_messages);
	}
	local_irq_restore(flags);
}

/* Unlike tap_report(), this lets the run go on after an error. */
static __printf(2, 3) void tap_say(enum tap_level level, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	tap_send_message(level, format, arguments);
	va_end(arguments);
}

static void tap_abort_run(void)
{
	tap_session.has_failed = tap_session.is_aborting = true;
	tap_request_stop_gently();
}

void tap_report(enum tap_level level, const char *format, ...)
{
	va_list arguments;

	if (level == TAP_VERBOSE && !(tap_session.flags & TAP_BE_VERBOSE))
		return;
	va_start(arguments, format);
	tap_send_message(level, format, arguments);
	va_end(arguments);
	if (level == TAP_ERROR)
		tap_abort_run();
}

void tap_fail(struct tap_context *c, const char *format, ...)
{
	char *message = c->scratch + TAP_SCRATCH_SIZE;
	va_list arguments;

	if (c->error)
		return;
	va_start(arguments, format);
	vsnprintf(message, TAP_ERROR_SIZE, format, arguments);
	va_end(arguments);
	c->error = message;
}

static const char tap_abort_marker[] = "aborted";

/* Unwinds the handler past any `catch`, with no message of its own. */
static void tap_abandon_handler(struct tap_context *c)
{
	c->error = tap_abort_marker;
	c->error_is_fatal = true;
}

static void tap_count_error(struct tap_context *c)
{
	const struct tap_limits *limits = &tap_script.limits;
	long count = atomic_long_inc_return(&tap_errors);
	int length = strlen(c->error);

	/* Other CPUs may fail in the same way before they see the gate close. */
	if (limits->suppress_handler_errors ||
	    (count - 1 > limits->max_errors && !tap_cpu_of(c)->writer.may_sleep))
		return;
	if (length && c->error[length - 1] == '\n')
		length--;
	tap_say(TAP_ERROR, "%.*s%s%s, in probe %s", length, c->error, c->error_place ? " at " : "",
		c->error_place ?: "", c->site->point);
	tap_session.has_failed = true;
	if (count > limits->max_errors)
		tap_abort_run();
}

static void tap_report_handler_error(struct tap_context *c)
{
	if (c->error != tap_abort_marker)
		tap_count_error(c);
	c->error = c->error_place = NULL;
	c->error_is_fatal = false;
}

/* The stack may be nearly full, so the message waits until the probes are disarmed. */
void tap_count_skipped(const struct tap_site *site, enum tap_skip_reason reason,
		       unsigned long count)
{
	const struct tap_limits *limits = &tap_script.limits;

	atomic_long_add(count, &tap_skips[site - tap_script.sites][reason]);
	if (tap_skip_reasons[reason].is_limited && !limits->suppress_handler_errors &&
	    atomic_long_add_return(count, &tap_limited_skips) > limits->max_skipped)
		tap_abort_run();
}

static void tap_report_too_many_skips(void)
{
	long most = tap_script.limits.max_skipped;

	if (atomic_long_read(&tap_limited_skips) > most)
		tap_say(TAP_ERROR,
			"skipped more than %ld hits (MAXSKIPPED); allow more with -DMAXSKIPPED=%ld",
			most, 10 * max(most, 10L));
}

void tap_skip_contended(struct tap_context *c)
{
	tap_count_skipped(c->site, TAP_SKIP_CONTENDED, 1);
}

void tap_note_truncation(struct tap_context *c)
{
	tap_cpu_of(c)->truncations++;
}

/* Returns the total. */
static unsigned long tap_report_skips(void)
{
	bool list_all = tap_script.limits.timing || (tap_session.flags & TAP_BE_VERBOSE);
	unsigned long total = 0, kinds = 0;

	for (unsigned site = 0; site < tap_script.site_count; site++) {
		for (unsigned reason = 0; reason < TAP_SKIP_REASONS; reason++) {
			unsigned long count = atomic_long_read(&tap_skips[site][reason]);

			total += count;
			if (count && (++kinds <= TAP_LISTED_SKIPS || list_all))
				tap_say(TAP_WARNING, "skipped %lu hits of %s: %s", count,
					tap_script.sites[site].point,
					tap_skip_reasons[reason].cause);
		}
	}
	if (kinds > TAP_LISTED_SKIPS && !list_all)
		tap_say(TAP_WARNING, "%lu more probes skipped hits; -v lists them all",
			kinds - TAP_LISTED_SKIPS);
	return total;
}

static void tap_report_totals(void)
{
	unsigned long errors = atomic_long_read(&tap_errors), skipped = tap_report_skips();
	unsigned long unsent = atomic_long_read(&tap_unsent_messages), truncations = 0;

	TAP_EACH_CPU(cpu)
		truncations += cpu->truncations;
	if (truncations)
		tap_say(TAP_WARNING, "%lu %s cut to %u bytes; keep more with -DMAXSTRINGLEN=%u",
			truncations, truncations == 1 ? "string was" : "strings were",
			tap_string_size - 1, 2 * tap_string_size);
	if (errors || skipped)
		tap_say(TAP_WARNING, "Number of errors: %lu, skipped probes: %lu", errors, skipped);
	if (unsent) {
		tap_message_writer.loss.messages += unsent;
		tap_message_writer.has_loss = true;
	}
}

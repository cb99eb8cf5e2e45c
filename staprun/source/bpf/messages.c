// SPDX-License-Identifier: GPL-2.0-or-later
/* Makes the messages that a module makes for itself, from what the programs have only counted. */
#include "staprun/source/bpf/script.h"
#include "tap/user_tables.h"

#include <inttypes.h>

enum {
	LISTED_SKIPS = 20
};

struct failure {
	struct tap_record record;
	uint64_t format, place, site, numbers[2];
	uint32_t length; /* of the text that follows */
} __attribute__((packed));

static void add_text_record(struct buffer *out, enum tap_record_kind kind, struct buffer *text)
{
	uint32_t length = text->length, size = tap_encoded_string_size(length);

	buffer_add(out, &(struct tap_record){ sizeof(struct tap_record) + size, kind },
		   sizeof(struct tap_record));
	buffer_add(out, &length, sizeof length);
	buffer_add(out, text->data, length);
	buffer_add(out, (const char[4]){ 0 }, size - sizeof length - length);
	buffer_free(text);
}

void add_failure(struct script *script, const char *record, struct buffer *out)
{
	struct buffer text = { 0 };
	struct failure failure;
	unsigned used = 0;

	memcpy(&failure, record, sizeof failure);
	for (const char *at = memory_at(script, failure.format); *at; at++) {
		if (*at != '%' || !at[1] || *++at == '%')
			buffer_add_char(&text, *at);
		else if (*at == 's')
			buffer_add(&text, record + sizeof failure, failure.length);
		else
			buffer_printf(&text,
				      *at == 'd'   ? "%" PRId64
				      : *at == 'u' ? "%" PRIu64
						   : "%" PRIx64,
				      failure.numbers[used++ % 2]);
	}
	if (text.length && text.data[text.length - 1] == '\n')
		text.length--;
	buffer_printf(
		&text, "%s%s, in probe %s", failure.place ? " at " : "",
		(char *)memory_at(script, failure.place),
		(char *)memory_at(script,
				  ((struct tap_bpf_site *)memory_at(script, failure.site))->point));
	add_text_record(out, TAP_RECORD_ERROR, &text);
}

struct totals {
	struct script *script;
	struct buffer records;
	uint64_t skipped, kinds_of_skip;
};

PRINTF_LIKE(3)
static void say(struct totals *totals, enum tap_record_kind kind, const char *format, ...)
{
	struct buffer text = { 0 };
	va_list arguments;

	va_start(arguments, format);
	buffer_vprintf(&text, format, arguments);
	va_end(arguments);
	add_text_record(&totals->records, kind, &text);
}

static bool lists_all(const struct script *script)
{
	return script->options->verbose || (script->layout[TAP_BPF_TRAITS] & TAP_BPF_IS_TIMED);
}

static void say_skipped(struct totals *totals, uint64_t count, const char *what, const char *cause)
{
	totals->skipped += count;
	if (count && (++totals->kinds_of_skip <= LISTED_SKIPS || lists_all(totals->script)))
		say(totals, TAP_RECORD_WARNING, "skipped %" PRIu64 " hits of %s: %s", count, what,
		    cause);
}

static void say_skips(struct totals *totals, const struct tap_bpf_site *sites, size_t count)
{
	struct script *script = totals->script;

	for (const struct tap_bpf_site *site = sites; site < sites + count; site++) {
		const char *point = memory_at(script, site->point);

		say_skipped(totals, site->reentered, point,
			    "another handler was running on that CPU");
		say_skipped(totals, site->contended, point,
			    "a global stayed locked too long (raise -DMAXTRYLOCK)");
		say_skipped(totals, site->unpaired, point, "the runtime's tables were full");
	}
	say_skipped(totals, script->run->crowded_hits, "any probe",
		    "too many handlers were running on that CPU");
	VEC_EACH(missed, &script->missed)
		say_skipped(
			totals, missed->count, missed->what,
			missed->may_lack_slots
				? "the kernel missed them, being inside another probe, or too many calls were waiting to return (raise .maxactive(N))"
				: "the kernel missed them, being inside another probe");
	if (totals->kinds_of_skip > LISTED_SKIPS && !lists_all(script))
		say(totals, TAP_RECORD_WARNING,
		    "%" PRIu64 " more probes skipped hits; -v lists them all",
		    totals->kinds_of_skip - LISTED_SKIPS);
}

static void say_timings(struct totals *totals, const struct tap_bpf_site *sites, size_t count)
{
	say(totals, TAP_RECORD_NOTE, "----- probe hit report:");
	for (const struct tap_bpf_site *site = sites; site < sites + count; site++)
		if (site->hits)
			say(totals, TAP_RECORD_NOTE,
			    "%s, hits: %" PRIu64 ", nsecs: %" PRIu64 "min/%" PRIu64 "avg/%" PRIu64
			    "max, from: %s, index: %td",
			    (char *)memory_at(totals->script, site->point), site->hits,
			    ~site->least_time, site->total_time / site->hits, site->most_time,
			    (char *)memory_at(totals->script, site->alias), site - sites);
}

static void say_cut_stacks(struct totals *totals, const uint64_t *wishes)
{
	const uint64_t *counts = memory_at(totals->script, wishes[TAP_BPF_STACK_COUNTS]);
	uint64_t all = 0;

	for (unsigned cut = 0; cut < TAP_CUT_KINDS; cut++)
		all += counts[cut];
	for (unsigned cut = TAP_WHOLE + 1; cut < TAP_CUT_KINDS; cut++)
		if (counts[cut])
			say(totals, TAP_RECORD_WARNING,
			    "%" PRIu64 " of %" PRIu64 " user stacks were cut short %s", counts[cut],
			    all, tap_cut_cause(cut));
	if (counts[TAP_CUT_KINDS])
		say(totals, TAP_RECORD_WARNING,
		    "%" PRIu64 " stacks did not fit among the %" PRIu64
		    " frames that are kept; raise -DMAXSTACKFRAMES",
		    counts[TAP_CUT_KINDS], wishes[TAP_BPF_MOST_STACK_FRAMES]);
}

static void say_why_stopped(struct totals *totals)
{
	const struct script *script = totals->script;
	const struct tap_bpf_context *overloaded =
		memory_at(script, script->run->overloaded_context);
	uint64_t most_skipped = script->layout[TAP_BPF_MOST_SKIPPED];

	if (script->run->overloaded_context)
		say(totals, TAP_RECORD_ERROR,
		    "probe overhead exceeded threshold: handlers overloaded CPU %" PRIu64
		    " for %" PRIu64
		    " ms, lately in probe %s; probe less, or raise -DSTP_OVERLOAD_THRESHOLD (in nanoseconds), or use -DSTP_NO_OVERLOAD",
		    overloaded->cpu, overloaded->spent / 1000000,
		    listener_point(script, overloaded->listener));
	if (script->run->limited_skips > most_skipped)
		say(totals, TAP_RECORD_ERROR,
		    "skipped more than %" PRIu64
		    " hits (MAXSKIPPED); allow more with -DMAXSKIPPED=%" PRIu64,
		    most_skipped, 10 * larger(most_skipped, 10));
}

/* Returns the number of strings that were cut. */
static uint64_t add_last_losses(struct totals *totals)
{
	struct {
		struct tap_record record;
		struct tap_loss loss;
	} all = { .record = { sizeof all, TAP_RECORD_LOSS } };
	uint64_t truncations = 0;

	for (unsigned i = 0; i < totals->script->context_count; i++) {
		const struct tap_bpf_context *context = context_at(totals->script, i);

		all.loss.lines += context->lost_lines;
		all.loss.prints += context->lost_prints;
		all.loss.messages += context->lost_messages;
		truncations += context->truncations;
	}
	if (all.loss.prints || all.loss.messages)
		buffer_add(&totals->records, &all, sizeof all);
	return truncations;
}

void add_totals(struct script *script, struct buffer *out)
{
	const uint64_t *listed = script->entries[TAP_BPF_SITES].items[0]->numbers;
	const struct tap_bpf_site *sites = memory_at(script, listed[0]);
	uint64_t string_size = script->layout[TAP_BPF_STRING_SIZE];
	struct totals totals = { .script = script };
	uint64_t truncations = add_last_losses(&totals);

	say_why_stopped(&totals);
	EACH_ENTRY(wishes, script, TAP_BPF_TABLES)
	say_cut_stacks(&totals, (*wishes)->numbers);
	if (script->layout[TAP_BPF_TRAITS] & TAP_BPF_IS_TIMED)
		say_timings(&totals, sites, listed[1]);
	say_skips(&totals, sites, listed[1]);
	if (truncations)
		say(&totals, TAP_RECORD_WARNING,
		    "%" PRIu64 " %s cut to %" PRIu64
		    " bytes; keep more with -DMAXSTRINGLEN=%" PRIu64,
		    truncations, truncations == 1 ? "string was" : "strings were", string_size - 1,
		    2 * string_size);
	if (script->run->errors || totals.skipped)
		say(&totals, TAP_RECORD_WARNING,
		    "Number of errors: %" PRIu64 ", skipped probes: %" PRIu64, script->run->errors,
		    totals.skipped);

	const struct tap_batch batch = { .size = sizeof batch + totals.records.length };

	if (totals.records.length) {
		buffer_add(out, &batch, sizeof batch);
		buffer_add(out, totals.records.data, totals.records.length);
	}
	buffer_free(&totals.records);
}

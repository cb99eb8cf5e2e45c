// SPDX-License-Identifier: GPL-2.0-or-later
/* What the files of the core, which compile as one unit, offer to each other. */
#pragma once

#include <linux/kernel.h>
#include <linux/llist.h>
#include <linux/string.h>
#include <linux/wait.h>

#include "core/mechanism.h"

#define TAP_EACH_CPU(cpu)                                    \
	for (struct tap_cpu *cpu = tap_cpu_of(tap_contexts); \
	     member_address_is_nonnull(cpu, context); cpu = tap_cpu_of(cpu->context.next))

/* session.c */

struct tap_session {
	enum tap_phase phase;
	unsigned flags; /* enum tap_run_flags */
	bool is_stopping;
	bool has_failed; /* an error was reported */
	bool is_aborting; /* so error probes run in place of end probes */
	bool is_detached;
	bool is_abandoned;
	int target_pid, namespace_pid, staprun_pid;
	struct tap_set_up settings;
};

static struct tap_session tap_session;
static DECLARE_WAIT_QUEUE_HEAD(tap_waiters);

static int tap_session_set_up(struct tap_set_up *request);
static int tap_session_attach(struct tap_attachment *attachment);
static int tap_session_start(void);
static void tap_session_finish(void);
static void tap_session_finish_unattended(void);
static void tap_session_destroy(void);
static long tap_ask_services(unsigned request, void __user *argument);

/* These two work in any context. */
static void tap_request_stop(void);
static void tap_request_stop_gently(void); /* with little stack, and up to a tick later */
static void tap_wake_reader(void);

/* memory.c */
enum {
	TAP_ERROR_SIZE = 1024 /* a CPU's buffer for the message follows its scratch space */
};

static void *tap_allocate(uint64_t size);
static int tap_memory_set_up(struct tap_set_up *request);
static void tap_memory_free(void);

/* ring.c */
struct vm_area_struct;

static struct tap_shared *tap_shared;
static struct tap_writer tap_message_writer;

static uint64_t tap_rings_memory(uint64_t size);
static int tap_rings_create(uint32_t size);
static void tap_rings_free(void);
static void tap_rings_attach(struct tap_attachment *attachment);
static int tap_rings_map(struct vm_area_struct *area);

/* writer.c */
static atomic_t tap_next_order;

enum {
	/* What precedes the contents of a batch's first print, at most. */
	TAP_BATCH_HEADERS =
		sizeof(struct tap_batch) + 2 * sizeof(struct tap_record) + sizeof(struct tap_origin)
};

/* Once a record has not fitted, the rest of its batch is lost too. */
static inline bool tap_is_losing(const struct tap_writer *writer)
{
	return writer->header.flags & TAP_BATCH_IS_CUT;
}

static inline bool tap_batch_is_empty(const struct tap_writer *writer)
{
	return writer->cursor == (char *)(writer->batch + 1);
}

static inline bool tap_publish_batch(struct tap_writer *writer);
static inline void tap_begin_batch(struct tap_writer *writer);
static void tap_open_batch(struct tap_writer *writer);
static void *tap_add_record(struct tap_writer *writer, uint32_t kind, size_t size);
static bool tap_add_text_record(struct tap_writer *writer, uint32_t kind, const char *text,
				size_t length);
static char *tap_put_string(char *to, const char *text, size_t length);
static void tap_close_batch(struct tap_writer *writer);
static void tap_flush_loss(struct tap_writer *writer);

/* print.c */
static uint64_t tap_formats_memory(void);
static uint64_t tap_largest_print(void);
static int tap_formats_prepare(void);
static void tap_formats_free(void);
static void tap_print_message(struct tap_context *c, uint32_t kind, const char *text);

/* report.c */
static uint64_t tap_tallies_memory(void);
static void tap_abandon_handler(struct tap_context *c);
static int tap_tallies_create(void);
static void tap_tallies_free(void);
static void tap_report_handler_error(struct tap_context *c);
static void tap_report_too_many_skips(void);
static void tap_report_totals(void);

/* meter.c */
static void tap_meter_set_up(void);
static void tap_meter_stop(struct tap_cpu *cpu);
static void tap_report_timings(void);

/* stack.c */
static void tap_reserve_stack(unsigned bytes);

/* describe.c */
static long tap_describe(const struct tap_span *buffer);
static int tap_assign(const struct tap_assignment *assignment);

// SPDX-License-Identifier: GPL-2.0-or-later
/* The state that the path of every hit touches. Only the core and mechanism.h look inside. */
#pragma once

#include <linux/percpu.h>

#include "tap/protocol.h"
#include "tap/script.h"

/* Pages that both the kernel and staprun map. */
struct tap_region {
	struct page **pages; /* in the order of the kernel's mapping, which repeats them */
	unsigned count; /* of different pages */
	unsigned first; /* in that list: where the region starts */
	void *mapping;
};

struct tap_ring {
	char *data; /* mapped twice in a row */
	uint32_t size;
	uint32_t head;
	struct tap_shared_ring *shared;
	struct tap_region region;
	struct tap_loss overwritten;
};

/* Fills one batch at a time. */
struct tap_writer {
	struct tap_batch *batch; /* or NULL between batches */
	char *cursor, *limit;
	uint32_t lines;
	uint16_t flags;
	bool has_loss;
	bool may_sleep;
	uint16_t cpu;
	struct tap_ring ring;
	struct tap_loss loss; /* not yet recorded */
};

enum {
	TAP_LEDGER_SLOTS = 16
};

/* The time that handlers were measured to take, in each part of the latest overload interval. */
struct tap_ledger {
	uint64_t slots[TAP_LEDGER_SLOTS], total;
	uint64_t slot_end;
	unsigned slot;
};

/* Measures the share of a CPU's time that handlers take. */
struct tap_meter {
	unsigned countdown; /* hits until the next one that is timed */
	unsigned stride; /* what the countdown began at */
	unsigned watched_hits; /* non-zero while every hit is being timed */
	long actions_in_store; /* beyond those that the handler has been handed */
	uint64_t last_reading, spent; /* of the handler that is being timed */
	uint64_t window_start, busy;
	struct tap_ledger ledger;
};

/* What tap_leave() has to do beyond the usual, output and errors aside. */
enum tap_duty {
	TAP_DUTY_METER = 1,
	TAP_DUTY_RELEASE = 2,
};

struct tap_timing {
	uint64_t hits, total, least, most;
};

struct tap_cpu {
	struct tap_context context;
	bool is_busy;
	unsigned char duties;
	unsigned long interrupt_flags;
	unsigned long stack_floor; /* if the handler's stack is not its task's */
	unsigned long remembered_floor;
	struct tap_meter meter;
	struct tap_writer writer;
	void (*release)(struct tap_context *c);
	struct tap_timing *timings; /* by site, under -t */
	unsigned long truncations;
	char message[1024];
};

/* Written rarely, read on every hit. */
struct tap_gate {
	bool is_open;
	int loader_pid; /* -1 if there is none to hide */
	long actions; /* that a handler starts with */
	unsigned long min_stack, stack_span; /* which add up to a whole stack */
};

extern struct tap_gate tap_gate;
DECLARE_PER_CPU(struct tap_cpu *, tap_this_cpu);

static inline struct tap_cpu *tap_cpu_of(struct tap_context *c)
{
	return container_of(c, struct tap_cpu, context);
}

/* Whether `pointer` is in a stack that is not the current task's, and has enough below it. */
bool tap_other_stack_has_room(struct tap_cpu *cpu, unsigned long pointer);

void tap_meter_start(struct tap_cpu *cpu);

/* Commits output, reports an error, and does the duties. */
void tap_wind_up(struct tap_cpu *cpu);

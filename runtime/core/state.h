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
	char *data, *second_view; /* it is mapped twice in a row */
	uint32_t size;
	uint32_t head;
	unsigned part_shift; /* from bytes to 256ths of the ring */
	struct tap_shared_ring *shared;
	struct tap_region region;
	struct tap_loss overwritten;
};

/* Fills one batch at a time. The next is begun as soon as one is published. */
struct tap_writer {
	struct tap_loss loss; /* not yet recorded */
	struct tap_ring ring;
	struct tap_batch *batch;
	char *cursor;
	char *limit; /* as of the last look at the reader's progress */
	struct tap_batch header; /* of that batch, but for its size and order */
	bool has_loss;
	bool wants_origins;
	bool may_sleep;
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
	unsigned stride; /* what the CPU's countdown began at */
	unsigned watched_hits; /* non-zero while every hit is being timed */
	long actions_in_store; /* beyond those that the handler has been handed */
	uint64_t last_reading, spent; /* of the handler that is being timed */
	uint64_t window_start, busy;
	struct tap_ledger ledger;
};

/* What tap_leave() has to do beyond the usual, errors aside. */
enum tap_duty {
	TAP_DUTY_METER = 1,
	TAP_DUTY_RELEASE = 2,
	TAP_DUTY_OUTPUT = 4,
};

struct tap_timing {
	uint64_t hits, total, least, most;
};

/* What is used most lies nearest to the context, where short offsets reach it. */
struct tap_cpu {
	struct tap_meter meter;
	void (*release)(struct tap_context *c);
	struct tap_timing *timings; /* by site, under -t */
	unsigned long truncations;
	unsigned long stack_floor; /* if the handler's stack is not its task's */
	unsigned long remembered_floor;
	struct tap_writer writer;
	unsigned long min_stack, stack_span; /* the gate's; the span is 0 while that is shut */
	long actions; /* that a handler starts with */
	unsigned long interrupt_flags;
	unsigned countdown; /* hits until the next one that is timed */
	bool is_busy;
	bool is_catching_call; /* for a return probe, by the kernel's code */
	unsigned char duties;
	struct tap_context context;
};

/* Written rarely, read on every hit. */
struct tap_gate {
	bool is_open;
	int loader_pid; /* -1 if there is none to hide */
	unsigned long min_stack, stack_span; /* which add up to a whole stack */
};

extern struct tap_gate tap_gate;

/* Counts up whenever what was found out about a process, or about its code, may no longer hold. */
extern atomic_t tap_process_generation;

DECLARE_PER_CPU(struct tap_context *, tap_this_context);

static __always_inline struct tap_cpu *tap_cpu_of(struct tap_context *c)
{
	return container_of(c, struct tap_cpu, context);
}

static __always_inline struct tap_cpu *tap_this_cpu(void)
{
	struct tap_context *c = raw_cpu_read(tap_this_context);

	/* The kernel's compiler flags would keep a later test of it. */
	if (!c)
		__builtin_unreachable();
	return tap_cpu_of(c);
}

/* Whether there is enough below `pointer`, in whichever stack that is. */
bool tap_has_room_for_hit(struct tap_cpu *cpu, unsigned long pointer);

void tap_meter_start(struct tap_cpu *cpu);

/* tap_leave() for a handler that has an error or duties. */
void tap_leave_with_duties(struct tap_context *c);

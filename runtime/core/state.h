// SPDX-License-Identifier: GPL-2.0-or-later
/* The state that the path of every hit touches. Only the core and mechanism.h look inside. */
#pragma once

#include <linux/percpu.h>

#include "tap/protocol.h"
#include "tap/script.h"

struct tap_ring {
	char *data; /* mapped twice in a row */
	uint32_t size;
	uint32_t head;
	struct tap_shared_ring *shared;
	struct page **pages;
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

/* Measures the share of a CPU's time that handlers take. */
struct tap_meter {
	unsigned countdown; /* hits until the next one that is timed */
	unsigned stride; /* what the countdown began at */
	unsigned watched_hits; /* non-zero while every hit is being timed */
	bool is_running;
	uint64_t started, window_start, busy;
};

struct tap_timing {
	uint64_t hits, total, least, most;
};

struct tap_cpu {
	struct tap_context context;
	bool is_busy;
	unsigned long interrupt_flags;
	unsigned long stack_mark;
	struct tap_meter meter;
	struct tap_writer writer;
	struct tap_timing *timings; /* by site, under -t */
	unsigned long truncations;
	char message[1024];
};

/* Written rarely, read on every hit. */
struct tap_gate {
	bool is_open;
	int loader_pid; /* -1 if there is none to hide */
	long actions;
	unsigned long min_stack;
};

extern struct tap_gate tap_gate;
DECLARE_PER_CPU(struct tap_cpu *, tap_this_cpu);

static inline struct tap_cpu *tap_cpu_of(struct tap_context *c)
{
	return container_of(c, struct tap_cpu, context);
}

void tap_meter_start(struct tap_cpu *cpu);

/* Whatever tap_leave() has to do beyond the usual: output, an error or a measurement. */
void tap_wind_up(struct tap_cpu *cpu);

// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * One run of a handler, and what generated code and built-ins may ask of the core meanwhile.
 * Handlers run with interrupts off, except those of begin, end and error probes: these run alone,
 * and sleep while printing if the reader is behind.
 */
#pragma once

#include "tap/format.h"
#include "tap/terms.h"
#include "tap/types.h"

struct tap_context;
struct tap_site;
struct task_struct;

enum tap_frame_kind {
	TAP_FRAME_KERNEL, /* somewhere in the kernel: a statement, an interrupt, a sample */
	TAP_FRAME_KERNEL_ENTRY, /* at a function's first instruction */
	TAP_FRAME_KERNEL_RETURN,
	TAP_FRAME_NONE, /* no registers */
	TAP_FRAME_USER,
	TAP_FRAME_USER_ENTRY,
	TAP_FRAME_USER_RETURN,
};

/* For mechanisms whose arguments do not follow the kernel's calling convention. */
struct tap_frame_access {
	/* Argument `slot`, from 1: one word, or with `wide` 64 bits. May call tap_fail(). */
	int64_t (*argument)(struct tap_context *c, int slot, bool wide);
	int64_t (*return_value)(struct tap_context *c);
	unsigned (*word_size)(struct tap_context *c);
};

/*
 * tap_enter() resets what the mechanism sets, but for `saved`. The script's frame_size bytes for
 * this CPU follow it, and are zeroed only at first.
 */
struct tap_context {
	const struct tap_site *site;

	/* Set by the mechanism. */
	struct task_struct *task; /* the current one, or a sleeper that it stands in for */
	void *regs; /* struct pt_regs, or NULL */
	void *event; /* for the mechanism's own built-ins */
	const struct tap_frame_access *frame_access;
	enum tap_frame_kind frame_kind;
	void *saved; /* site->saved_size bytes, the same for an entry and its return */

	/* Used by generated code. */
	long actions_left;
	const char *error; /* the message, while an error unwinds */
	const char *error_place; /* "file:line:column", set by the code that first sees the error */
	bool error_is_fatal; /* cannot be caught */

	long work_left; /* steps until the next look at the clock; it runs on from hit to hit */
	char *scratch; /* TAP_SCRATCH_SIZE bytes for use within one built-in */
	struct tap_context *next;
	unsigned cpu;
} __attribute__((aligned(8)));

/* One for each possible CPU. */
extern struct tap_context *tap_contexts;

/* Memory that never changes, such as the script's literals and the names of its probes. */
extern struct tap_extent {
	unsigned long start, size;
} tap_constants;

/*
 * Looks at the clock. If handlers have overloaded this CPU, it ends the run, raises an error that
 * cannot be caught, and returns false. A handler that runs alone lets other tasks run here.
 */
bool tap_check_time(struct tap_context *c);

/*
 * For work that MAXACTION does not count. A step is about one turn of a small loop. Only a built-in
 * that is declared to fail may leave its work unfinished when this is false.
 */
static inline bool tap_count_work(struct tap_context *c, long steps)
{
	return TAP_LIKELY((c->work_left -= steps) >= 0) || tap_check_time(c);
}

/* Actions are handed out a few at a time. False if there are no more, or no more time. */
bool tap_renew_actions(struct tap_context *c);

/* Waits about a microsecond, for a lock. */
void tap_pause(void);

/* Whether this handler has interrupted another script's, which may hold locks. */
bool tap_is_nested(void);

/* Whether the stack has room for so many more bytes of the script's frames, and a built-in. */
bool tap_has_stack(struct tap_context *c, unsigned long bytes);

enum {
	TAP_SCRATCH_SIZE = 12288
};

/* MAXSTRINGLEN, with the NUL. Defined by the script. */
extern const unsigned tap_string_size;

/* Raises a catchable error, unless one is already unwinding. The format is the kernel's. */
void tap_fail(struct tap_context *c, const char *format, ...) __attribute__((format(printf, 2, 3)));

/*
 * Gives the hit up before it has had any effect, as when a lock cannot be had; counted as skipped.
 */
void tap_skip_contended(struct tap_context *c);

/* Notes that a string was cut to tap_string_size; reported at exit. */
void tap_note_truncation(struct tap_context *c);

/* The start of the script's own memory for this CPU, where it puts the values of a print. */
static inline const union tap_value *tap_values(const struct tap_context *c)
{
	return (const union tap_value *)(c + 1);
}

/*
 * Records a print. `format` indexes the script's formats. %m and %M take addresses, and may fail.
 */
void tap_print(struct tap_context *c, unsigned format);

/* Where the contents of a record that staprun makes so many lines of go; NULL if it is lost. */
void *tap_print_record(struct tap_context *c, uint32_t kind, size_t size, uint32_t lines);

/* The unit is builtins/histogram. */
void tap_print_histogram(struct tap_context *c, const struct tap_histogram_shape *shape,
			 const int64_t *buckets);

/* Prints text of any length, for built-ins. */
void tap_print_text(struct tap_context *c, const char *text, size_t length);

/* Fixes the order of what was printed. Call it before unlocking globals; tap_leave() does too. */
void tap_commit_output(struct tap_context *c);

/* Guarded copies. They never fault, sleep or raise an error; false if the memory is unreadable. */
bool tap_peek(enum tap_space space, void *to, uint64_t from, size_t size);
bool tap_poke(enum tap_space space, uint64_t to, const void *from, size_t size);

/*
 * Copies at most size - 1 bytes and adds a NUL. The length, or -1. Reads nothing past the NUL's
 * page.
 */
long tap_peek_string(enum tap_space space, char *to, uint64_t from, size_t size);

/* Raises the error for a failed `action`, "read" or "write". */
void tap_fail_to_access(struct tap_context *c, enum tap_space space, const char *action,
			uint64_t address);

/* Integers of 1, 2, 4 or 8 bytes; a negative size extends the sign. They fail on a fault. */
int64_t tap_load(struct tap_context *c, int64_t space, int64_t address, int64_t size);
int64_t tap_store(struct tap_context *c, int64_t space, int64_t address, int64_t size,
		  int64_t value);

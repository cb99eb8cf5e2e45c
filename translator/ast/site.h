// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A site is one place or event at which a handler runs. It says what is to be probed, in the
 * target's own terms, and leaves the means to the back end.
 */
#pragma once

#include "common/vec.h"
#include "tap/aarch32.h"
#include "tap/terms.h"

enum site_kind {
	SITE_NONE, /* its handler is checked, and counts as using its globals, but never runs */
	SITE_LIFECYCLE,
	SITE_TIMER,
	SITE_PERF,
	SITE_PROCFS,
	SITE_KERNEL_CODE,
	SITE_TRACEPOINT,
	SITE_WATCHPOINT,
	SITE_NETFILTER,
	SITE_SYSCALL,
	SITE_USER_CODE,
	SITE_PROCESS,
	SITE_KINDS
};

/* begin, end and error. No other handler runs meanwhile. */
struct lifecycle_site {
	enum tap_moment moment;
	int64_t order; /* lower first; ties go in script order */
};

struct timer_site {
	int64_t period; /* in nanoseconds, or jiffies */
	int64_t spread; /* each period is longer or shorter by up to this much */
	bool counts_jiffies;
};

/* A sampled event, or a counter. */
struct perf_site {
	int64_t type, config; /* as perf_event_open(2) has them */
	int64_t period; /* 0 for a counter */
	bool period_is_frequency;
	bool is_profile; /* timer.profile */
	bool follows_target; /* the process of -c or -x, rather than every CPU */
	const char *program; /* only the samples of processes that run this file; or NULL */
	const char *point; /* for messages */
};

struct procfs_site {
	const char *path;
	unsigned mode;
	unsigned size; /* of what a read can give; 0 for MAXSTRINGLEN */
	bool is_write;
};

/* Nothing in the kernel is where it was linked, so an address counts from a section's start. */
struct kernel_location {
	unsigned section; /* in the program's kernel_sections */
	uint64_t offset;
};

struct kernel_range {
	struct kernel_location start;
	uint64_t size;
};

struct kernel_code_site {
	struct kernel_location location;
	const char *symbol; /* if set, the kernel looks it up; `location` only tells names apart */
	enum tap_kprobe_kind kind;
	bool is_clone; /* its arguments may be anywhere */
	bool checks_callers; /* it fires only below `callers`, of which the nearest is first */
	VEC(struct kernel_range) callers;

	/* For a return. */
	unsigned max_active; /* 0 for the default */
	int result_size; /* negative if signed; 0 if unknown, or without NEEDS_RESULT_SIZES */
};

struct tracepoint_parameter {
	const char *c_type;
	unsigned word; /* the first of the words in which it is passed */
	bool fits_word; /* is a number or a pointer, and no wider than one */
};

/* The type by which the kernel calls a tracepoint's probes, after their own first parameter. */
struct tracepoint_signature {
	string_vec declarations; /* lines of C that the types need */
	VEC(struct tracepoint_parameter) parameters;
	unsigned word_count;
};

struct tracepoint_site {
	const char *name;
	const char *module; /* NULL for the kernel */
	unsigned words_read; /* of the words in which its arguments are passed */
	const struct tracepoint_signature *signature; /* only if the kernel insists on it */
	bool is_unconfirmed; /* known only from the headers: it may be in any module, or nowhere */
	bool is_optional; /* then its absence is not worth a warning */
};

struct watchpoint_site {
	struct kernel_location location;
	unsigned length; /* 1, 2, 4 or 8 */
	bool sees_reads;
	bool is_in_process; /* that of -c or -x, in which the location is absolute */
};

struct netfilter_site {
	int family, hook, priority;
};

/* With neither member, every process. Without a pid, -c and -x narrow it to the target's tree. */
struct task_filter {
	const char *path; /* of the program, looked up on the target as a shell would */
	int32_t pid;
};

struct syscall_site {
	enum tap_syscall_selection selection;
	unsigned index; /* of a call or a form, as the selection says */
	bool is_return;
	bool is_synonym; /* stays silent where another point of its probe fires */
	bool compat_only;
	const struct task_filter *filter; /* for process.syscall; else NULL */
	unsigned probe; /* the same for the points of one probe */
};

/* An instruction of a program. Addresses are those of the image's symbols. */
struct user_spot {
	uint64_t address;
	const struct tap_a32_instruction *emulation; /* set where the kernel cannot step over it */
	unsigned popped; /* by a return, beyond its address */
};

typedef VEC(struct user_spot) user_spot_vec;

struct user_code_site {
	const struct task_filter *filter;
	unsigned image; /* in the program's user_images */
	struct user_spot spot;
	uint64_t semaphore; /* or 0 */
	bool is_entry;
	bool checks_caller; /* it fires only in calls from this function */
	uint64_t caller, caller_size;
	enum tap_return_way return_way;
	user_spot_vec exits;
	bool has_own_convention; /* so that its arguments cannot be read by position */

	/*
	 * The jumps back to `spot` within one call, and where they go on to if they are not taken.
	 */
	user_spot_vec turns, loop_exits;

	/* For a return: where @entry is evaluated, if that has to wait for the prologue. */
	const struct user_spot *body;
	/* There, this plus the offset is what the stack pointer was at the entry. */
	int body_register;
	int64_t body_offset;
	bool tolerates_trampoline; /* nothing in the program depends on its return address */
};

struct process_site {
	const struct task_filter *filter;
	enum tap_process_event event;
};

struct site {
	enum site_kind kind;
	union {
		struct lifecycle_site lifecycle;
		struct timer_site timer;
		struct perf_site perf;
		struct procfs_site procfs;
		struct kernel_code_site kernel_code;
		struct tracepoint_site tracepoint;
		struct watchpoint_site watchpoint;
		struct netfilter_site netfilter;
		struct syscall_site syscall;
		struct user_code_site user_code;
		struct process_site process;
	};
	const char *point; /* pp(): fully resolved, as -l prints it */
	const char *function; /* ppfunc(), or NULL */

	/* Set by elaboration. */
	const char *name; /* pn(): the point as the script named it, wildcards expanded */
	const struct location *location;
	struct handler *handler; /* shared by sites where the code is the same */
};

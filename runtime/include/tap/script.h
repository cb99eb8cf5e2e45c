// SPDX-License-Identifier: GPL-2.0-or-later
/* How a generated script describes itself to the runtime. */
#pragma once

#include "tap/context.h"
#include "tap/lifecycle.h"

struct tap_site {
	void (*handler)(struct tap_context *c);
	void (*entry_handler)(
		struct tap_context *c); /* fills c->saved for a return probe; or NULL */
	const void *data; /* the provider's record */
	const char *point; /* pp() */
	const char *name; /* pn() */
	const char *function; /* ppfunc(), or NULL */
	uint32_t saved_size;
	uint32_t condition; /* from 1, if it need not be armed while that is false */
};

/*
 * A way of running handlers. `arm` is called once, after the begin probes, with all its sites; it
 * may sleep. It returns 0, or reports why not, undoes its work and returns a negative errno. When
 * `disarm` returns, the kernel starts no more handlers; the core waits for those that are running.
 */
struct tap_mechanism {
	int (*arm)(const struct tap_site *sites, unsigned count);
	void (*disarm)(void);

	/* Optional. Arms and disarms sites as tap_is_wanted() now says. It may sleep. */
	void (*follow_conditions)(void);

	/*
	 * Most mechanisms are armed while hits are still ignored, so that all probes start at one
	 * moment. One that causes hits itself, as a timer does, is armed just after that moment.
	 */
	bool arms_last;

	/*
	 * Instead of `arm` and `disarm`, for begin, end and error probes. `run` is false to end the
	 * series.
	 */
	void (*run_alone)(const struct tap_site *sites, unsigned count, enum tap_moment moment,
			  bool (*run)(const struct tap_site *site));
};

/* Kept by services/conditions. */
struct tap_condition {
	bool is_wanted;
	unsigned long last_true; /* in jiffies */
};

struct tap_site_group {
	const struct tap_mechanism *mechanism;
	unsigned first, count;
};

struct tap_print_format {
	const char *text;
	const char *signature; /* each value's conversion letter, or '*' */
};

/* A global that `name=value` can set before the begin probes. */
struct tap_setting {
	const char *name;
	int64_t *number; /* one of these two is NULL */
	char **string;
};

struct tap_limits {
	long max_action;
	long max_action_interruptible;
	long max_errors;
	long max_skipped;
	bool suppress_handler_errors;
	bool suppress_time_limits;
	bool timing; /* -t */
	bool no_overload; /* STP_NO_OVERLOAD */

	/* Each of these is 0 for its default. */
	long min_stack_space;
	int64_t overload_threshold, overload_interval; /* nanoseconds */
	int64_t max_memory_kb;
};

struct tap_script {
	const struct tap_site *sites; /* by mechanism, and in script order within one */
	unsigned site_count;
	const struct tap_site_group *groups;
	unsigned group_count;
	const struct tap_print_format *formats;
	unsigned format_count;
	const char *field_names; /* for the description; or NULL */
	const struct tap_setting *settings;
	unsigned setting_count;
	struct tap_condition *conditions; /* from 1 */
	unsigned condition_count;
	void (*await_arming)(void); /* if there are any */
	size_t frame_size;
	unsigned stack_bytes; /* of the kernel's stack, for the frames of an armed handler */
	struct tap_limits limits;
	long end_actions; /* added to the budget of end and error probes, to print full arrays */
	bool prints_when_armed; /* and so needs large rings */
	bool has_embedded_c;
	bool has_long_names; /* of sites, which must be cut to fit a string */

	/* Arrays and strings live in one zeroed block that the core allocates and frees. */
	uint64_t (*memory_size)(unsigned cpu_count);
	void (*set_up)(void *memory, unsigned cpu_count);
};

extern const struct tap_script tap_script;

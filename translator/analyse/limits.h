// SPDX-License-Identifier: GPL-2.0-or-later
/* The bounds on what a script may do and hold, which -D can change. */
#pragma once

#include "diag/diag.h"
#include "target/target.h"

enum {
	ON_THE_FLY_UNSET = -1 /* only where no event could be followed by a hit that is missed */
};

struct limits {
	int64_t max_action, max_action_interruptible;
	int64_t max_nesting; /* 0 until it is computed, unless -D sets it */
	int64_t string_size;
	int64_t map_entries, hash_bias;
	int64_t max_errors, max_skipped;
	int64_t lock_tries, lock_delay;
	int64_t min_stack_space, max_memory_kb;
	int64_t max_table_memory_kb, max_table_wait_ms, max_stack_frames;
	int64_t overload_threshold, overload_interval, no_overload;
	int64_t full_optimization; /* even of a large script */
	int64_t on_the_fly; /* whether probes are disarmed while their conditions are false */
};

/* `defines` are NAME or NAME=VALUE. False after reporting a value that a limit cannot have. */
bool limits_read(struct diag *diag, const struct target *target, const string_vec *defines,
		 struct limits *limits);

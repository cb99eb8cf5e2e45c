// SPDX-License-Identifier: GPL-2.0-or-later
/* The limits that -D sets: their defaults, and the values that they accept. */
#include "analyse/limits.h"

#include <errno.h>
#include <stdlib.h>

struct limit {
	const char *name;
	size_t offset;
	int64_t least, most;
};

#define LIMIT(name, field, least, most)                           \
	{                                                         \
		name, offsetof(struct limits, field), least, most \
	}

static const struct limit known_limits[] = {
	LIMIT("MAXACTION", max_action, 1, INT32_MAX),
	LIMIT("MAXACTION_INTERRUPTIBLE", max_action_interruptible, 1, INT32_MAX),
	LIMIT("MAXNESTING", max_nesting, 1, 100000),
	LIMIT("MAXSTRINGLEN", string_size, 2, 1 << 20),
	LIMIT("MAXMAPENTRIES", map_entries, 1, 1 << 30),
	LIMIT("MAPHASHBIAS", hash_bias, -30, 30),
	LIMIT("MAXERRORS", max_errors, 0, INT32_MAX),
	LIMIT("MAXSKIPPED", max_skipped, 0, INT32_MAX),
	LIMIT("MAXTRYLOCK", lock_tries, 0, INT32_MAX),
	LIMIT("TRYLOCKDELAY", lock_delay, 0, INT32_MAX),
	LIMIT("MINSTACKSPACE", min_stack_space, 0, 1 << 20),
	LIMIT("MAXTABLEMEMORY", max_table_memory_kb, 1, INT32_MAX),
	LIMIT("MAXTABLEWAIT", max_table_wait_ms, 0, 100000),
	LIMIT("MAXSTACKFRAMES", max_stack_frames, 1, 1 << 26),
	LIMIT("STP_MAXMEMORY", max_memory_kb, 1, INT64_MAX >> 10),
	LIMIT("STP_OVERLOAD_THRESHOLD", overload_threshold, 1, INT64_MAX),
	LIMIT("STP_OVERLOAD_INTERVAL", overload_interval, 1, INT64_MAX),
	LIMIT("STP_NO_OVERLOAD", no_overload, 0, 1),
	LIMIT("STP_FULL_OPTIMIZATION", full_optimization, 0, 1),
	LIMIT("STP_ON_THE_FLY", on_the_fly, 0, 1),
};

/* As in C, a value may have parentheses and a suffix, and be a product such as 4*1024. */
static bool parse_number(const char *text, int64_t *number)
{
	for (*number = 1;; text++) {
		char *end;

		text += strspn(text, "( ");
		errno = 0;

		int64_t factor = strtoll(text, &end, 0);

		if (errno || end == text || __builtin_mul_overflow(*number, factor, number))
			return false;
		text = end + strspn(end, "uUlL) ");
		if (*text != '*')
			return !*text;
	}
}

static bool read_define(struct diag *diag, const char *define, struct limits *limits)
{
	size_t length = strcspn(define, "=");
	const char *text = define[length] ? define + length + 1 : "1";

	for (size_t i = 0; i < ARRAY_LENGTH(known_limits); i++) {
		const struct limit *limit = &known_limits[i];
		int64_t *value = (int64_t *)((char *)limits + limit->offset);

		if (strlen(limit->name) != length || strncmp(limit->name, define, length) != 0)
			continue;
		if (!parse_number(text, value) || *value < limit->least || *value > limit->most)
			return diag_error(diag, NULL, "-D%s: %s must be a number from %lld to %lld",
					  define, limit->name, (long long)limit->least,
					  (long long)limit->most);
	}
	return true;
}

bool limits_read(struct diag *diag, const struct target *target, const string_vec *defines,
		 struct limits *limits)
{
	bool ok = true;

	*limits = (struct limits){
		.max_action = 1000,
		.string_size = target->arch->word_size == 8 ? 512 : 256,
		.map_entries = 2048,
		.max_skipped = 100,
		.on_the_fly = ON_THE_FLY_UNSET,
		.max_table_wait_ms = 10000,
		.max_stack_frames = 1 << 17,
		/* Three seconds: a host may deschedule the virtual CPU that holds a lock. */
		.lock_tries = 1000,
		.lock_delay = 3000,
	};
	VEC_EACH(define, defines)
		ok &= read_define(diag, *define, limits);
	if (!limits->max_action_interruptible)
		limits->max_action_interruptible = smaller(10 * limits->max_action, INT32_MAX);
	return ok;
}

// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What generated handlers and functions use to raise, pass on and catch errors, and to keep within
 * their limits. The unit is data/handler.
 *
 * Each macro takes the place in the script, or NULL to leave that to a caller, and the label to
 * which an error goes.
 */
#pragma once

#include "tap/script.h"

#define TAP_COLD __attribute__((cold))

TAP_COLD void tap_blame(struct tap_context *c, const char *place);
TAP_COLD void tap_raise(struct tap_context *c, const char *place, const char *message);
TAP_COLD bool tap_has_more_actions(struct tap_context *c, const char *place);
TAP_COLD void tap_too_deep(struct tap_context *c, const char *place, int limit);
TAP_COLD void tap_out_of_stack(struct tap_context *c, const char *place);

#define TAP_UNLESS(condition, report, label) \
	if (TAP_UNLIKELY(!(condition))) {    \
		report;                      \
		goto label;                  \
	}

#define TAP_CHECK(place, label) TAP_UNLESS(!c->error, tap_blame(c, place), label)
#define TAP_CHECK_RESULT(result, place, label) TAP_UNLESS(result, tap_blame(c, place), label)
#define TAP_REQUIRE(condition, message, place, label) \
	TAP_UNLESS(condition, tap_raise(c, place, message), label)
#define TAP_CHARGE(actions, place, label)                                                        \
	if (TAP_UNLIKELY((c->actions_left -= (actions)) < 0) && !tap_has_more_actions(c, place)) \
	goto label
#define TAP_NEST(depth, limit, place, label) \
	TAP_UNLESS(++(depth) <= (limit), tap_too_deep(c, place, limit), label)
#define TAP_CHECK_STACK(bytes, place, label) \
	TAP_UNLESS(tap_has_stack(c, bytes), tap_out_of_stack(c, place), label)

static inline void tap_catch(struct tap_context *c)
{
	c->error = NULL;
	c->error_place = NULL;
}

/* The script's C declares `struct cpu`, which follows the context and ends with the frames. */
#define CPU ((struct cpu *)(c + 1))
#define CPU_OFFSET(member) __builtin_offsetof(struct cpu, member)
#define TAP_PART __attribute__((__noinline__))
#define TAP_FRAME __attribute__((aligned(8)))

/* A handler takes its locks when it first needs one, and gives the hit up if it cannot. */
#define TAP_LOCK_ONCE(locked, attempt, label)                     \
	if (!locked) {                                            \
		TAP_UNLESS(attempt, tap_skip_contended(c), label) \
		locked = true;                                    \
	}

/* What @entry keeps from a call's entry for its return. */
#define TAP_SAVED_STRING(offset) ((char *)c->saved + (offset))
#define TAP_SAVED_LONG(offset) (*(int64_t *)TAP_SAVED_STRING(offset))

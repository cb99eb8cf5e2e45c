// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * For a large script, whose compiling would otherwise take seconds: each check that is inline in a
 * small one becomes a single call. The unit is data/compact.
 */
#pragma once

#include "tap/handler.h"
#include "tap/lock.h"

/* Each of these is true if the routine must leave with an error. */
bool tap_has_failed(struct tap_context *c, const char *place);
bool tap_lacks_result(struct tap_context *c, bool has_result, const char *place);
bool tap_lacks_actions(struct tap_context *c, long actions, const char *place);

bool tap_take_lock(struct tap_context *c, struct tap_lock *lock, enum tap_lock_mode mode);
void tap_drop_lock(struct tap_context *c, struct tap_lock *lock, enum tap_lock_mode mode);

#undef TAP_CHECK
#undef TAP_CHECK_RESULT
#undef TAP_CHARGE

#define TAP_LEAVE_IF(condition, label) \
	if (condition)                 \
	goto label
#define TAP_CHECK(place, label) TAP_LEAVE_IF(tap_has_failed(c, place), label)
#define TAP_CHECK_RESULT(result, place, label) \
	TAP_LEAVE_IF(tap_lacks_result(c, result, place), label)
#define TAP_CHARGE(actions, place, label) TAP_LEAVE_IF(tap_lacks_actions(c, actions, place), label)
#define tap_lock(c, lock, mode) tap_take_lock(c, lock, mode)
#define tap_unlock(c, lock, mode) tap_drop_lock(c, lock, mode)

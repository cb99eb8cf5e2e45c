// SPDX-License-Identifier: GPL-2.0-or-later
/* The checks of a large script, as functions. */
// needs: data/handler data/lock
#include "tap/compact.h"

bool tap_lacks_result(struct tap_context *c, bool has_result, const char *place)
{
	if (TAP_UNLIKELY(!has_result))
		tap_blame(c, place);
	return !has_result;
}

bool tap_has_failed(struct tap_context *c, const char *place)
{
	return tap_lacks_result(c, !c->error, place);
}

bool tap_lacks_actions(struct tap_context *c, long actions, const char *place)
{
	return TAP_UNLIKELY((c->actions_left -= actions) < 0) && !tap_has_more_actions(c, place);
}

bool tap_take_lock(struct tap_context *c, struct tap_lock *lock, enum tap_lock_mode mode)
{
	return (tap_lock)(c, lock, mode);
}

void tap_drop_lock(struct tap_context *c, struct tap_lock *lock, enum tap_lock_mode mode)
{
	(tap_unlock)(c, lock, mode);
}

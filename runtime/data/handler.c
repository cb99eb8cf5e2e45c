// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The errors that generated code raises by itself. One for an exceeded limit names the option that
 * raises it.
 */
#include "tap/handler.h"

void tap_blame(struct tap_context *c, const char *place)
{
	if (!c->error_place)
		c->error_place = place;
}

void tap_raise(struct tap_context *c, const char *place, const char *message)
{
	tap_fail(c, "%s", message);
	tap_blame(c, place);
}

/* The limit for begin, end and error probes follows MAXACTION unless it is set by itself. */
bool tap_has_more_actions(struct tap_context *c, const char *place)
{
	const struct tap_limits *limits = &tap_script.limits;

	if (tap_renew_actions(c))
		return true;
	if (limits->max_action_interruptible == 10 * limits->max_action)
		tap_fail(
			c,
			"MAXACTION exceeded (if the loop does end, raise the limit with -DMAXACTION=%lld)",
			10ll * limits->max_action);
	else
		tap_fail(
			c,
			"MAXACTION exceeded (if the loop does end, raise the limit with -DMAXACTION=%lld, or -DMAXACTION_INTERRUPTIBLE=%lld for begin and end probes)",
			10ll * limits->max_action, 10ll * limits->max_action_interruptible);
	c->error_is_fatal = true;
	tap_blame(c, place);
	return false;
}

void tap_too_deep(struct tap_context *c, const char *place, int limit)
{
	tap_fail(
		c,
		"MAXNESTING exceeded: calls are nested more than %d deep (raise the limit with -DMAXNESTING=%d)",
		limit, 2 * limit);
	tap_blame(c, place);
}

void tap_out_of_stack(struct tap_context *c, const char *place)
{
	tap_raise(
		c, place,
		"calls are nested too deeply for the kernel's stack, whatever MAXNESTING is (use a loop)");
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* Runs a handler with the registers of whatever code an interrupt or a debug trap stopped. */
#pragma once

#include <linux/ptrace.h>

#include "core/mechanism.h"

static inline void tap_run_interrupted(const struct tap_site *site, struct pt_regs *regs)
{
	struct tap_context *c = tap_enter(site);

	if (c) {
		c->regs = regs;
		c->frame_kind = user_mode(regs) ? TAP_FRAME_USER : TAP_FRAME_KERNEL;
		site->handler(c);
		tap_leave(c);
	}
}

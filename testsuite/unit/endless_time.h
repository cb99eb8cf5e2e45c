// SPDX-License-Identifier: GPL-2.0-or-later
/* Stands for the core's clock in programs that run the runtime's data structures in user space. */
#pragma once

#include <limits.h>

#include "tap/context.h"

bool tap_check_time(struct tap_context *c)
{
	c->work_left = LONG_MAX;
	return true;
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* A netfilter hook. Its mechanism is tap_netfilter_mechanism. */
#pragma once

#include "tap/context.h"

struct tap_netfilter_site {
	unsigned family, hook;
	int priority;
};

int64_t tap_netfilter_variable(struct tap_context *c, int64_t which);
int64_t tap_netfilter_set_verdict(struct tap_context *c, int64_t verdict);

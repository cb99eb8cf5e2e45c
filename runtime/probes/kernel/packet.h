// SPDX-License-Identifier: GPL-2.0-or-later
/* A netfilter handler's c->event. */
#pragma once

#include <linux/netfilter.h>
#include <linux/skbuff.h>

struct tap_packet {
	struct sk_buff *buffer;
	const struct nf_hook_state *state;
	unsigned verdict;
};

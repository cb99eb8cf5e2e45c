// SPDX-License-Identifier: GPL-2.0-or-later
/* Hooks on the path of packets, in the first network namespace. */
#include <linux/netfilter.h>
#include <linux/skbuff.h>
#include <linux/slab.h>
#include <net/net_namespace.h>

#include "core/mechanism.h"
#include "probes/kernel/packet.h"
#include "tap/netfilter.h"

static struct nf_hook_ops *hooks;
static unsigned hook_count;

static unsigned int on_packet(void *data, struct sk_buff *buffer, const struct nf_hook_state *state)
{
	const struct tap_site *site = data;
	struct tap_packet packet = { buffer, state, NF_ACCEPT };
	struct tap_context *c = tap_enter(site);

	if (c) {
		c->event = &packet;
		site->handler(c);
		tap_leave(c);
	}
	/* Whoever steals a packet owns it. */
	if (packet.verdict == NF_STOLEN)
		consume_skb(buffer);
	return packet.verdict;
}

static void disarm_hooks(void)
{
	nf_unregister_net_hooks(&init_net, hooks, hook_count);
	synchronize_net();
	kvfree(hooks);
}

static int arm_hooks(const struct tap_site *sites, unsigned count)
{
	int error;

	hooks = tap_allocate_table(count, sizeof(*hooks), "netfilter hooks");
	if (!hooks)
		return -ENOMEM;
	hook_count = count;
	for (unsigned i = 0; i < count; i++) {
		const struct tap_netfilter_site *wanted = sites[i].data;

		hooks[i] = (struct nf_hook_ops){ .hook = on_packet,
						 .priv = (void *)&sites[i],
						 .pf = wanted->family,
						 .hooknum = wanted->hook,
						 .priority = wanted->priority };
	}
	error = nf_register_net_hooks(&init_net, hooks, count);
	if (error) {
		tap_report(TAP_ERROR, "cannot add the netfilter hooks (error %d)", error);
		synchronize_net();
		kvfree(hooks);
	}
	return error;
}

const struct tap_mechanism tap_netfilter_mechanism = { .arm = arm_hooks, .disarm = disarm_hooks };

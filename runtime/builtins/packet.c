// SPDX-License-Identifier: GPL-2.0-or-later
/* The variables of a netfilter probe, and the built-ins that read its packet without types. */
#include <linux/netdevice.h>

#include "core/mechanism.h"
#include "probes/kernel/packet.h"
#include "tap/netfilter.h"

int64_t tap_netfilter_variable(struct tap_context *c, int64_t which)
{
	const struct tap_packet *packet = c->event;

	switch (which) {
	case TAP_NETFILTER_HOOKNUM:
		return packet->state->hook;
	case TAP_NETFILTER_SKB:
		return (unsigned long)packet->buffer;
	case TAP_NETFILTER_IN:
		return (unsigned long)packet->state->in;
	case TAP_NETFILTER_OUT:
		return (unsigned long)packet->state->out;
	default:
		return packet->verdict;
	}
}

int64_t tap_netfilter_set_verdict(struct tap_context *c, int64_t verdict)
{
	struct tap_packet *packet = c->event;
	unsigned kind = verdict & NF_VERDICT_MASK;

	/* The kernel no longer knows NF_STOP or NF_REPEAT, and would leak the packet. */
	if (verdict == NF_STOP)
		packet->verdict = NF_ACCEPT;
	else if (kind == NF_DROP || kind == NF_QUEUE || verdict == NF_ACCEPT ||
		 verdict == NF_STOLEN)
		packet->verdict = verdict;
	else
		tap_fail(
			c,
			"the kernel does not take verdict %lld; use nf_accept, nf_drop, nf_stolen or nf_queue",
			verdict);
	return verdict;
}

static struct sk_buff *buffer_of(struct tap_context *c)
{
	return ((struct tap_packet *)c->event)->buffer;
}

/* From the network header. What the packet is too short for reads as zeros. */
static void copy_field(struct tap_context *c, int64_t offset, void *to, size_t size)
{
	if (skb_copy_bits(buffer_of(c), skb_network_offset(buffer_of(c)) + offset, to, size))
		memset(to, 0, size);
}

int64_t tap_fn_packet_number(struct tap_context *c, int64_t offset, int64_t size)
{
	__be64 number = 0;

	copy_field(c, offset, (char *)(&number + 1) - size, size);
	return be64_to_cpu(number);
}

const char *tap_fn_packet_address(struct tap_context *c, char *out, int64_t offset, int64_t size)
{
	u8 address[sizeof(struct in6_addr)];

	copy_field(c, offset, address, size);
	snprintf(out, tap_string_size,
		 size == 4	    ? "%pI4"
		 : size == ETH_ALEN ? "%pM"
				    : "%pI6",
		 address);
	return out;
}

int64_t tap_fn_packet_header(struct tap_context *c, int64_t is_link_layer)
{
	struct sk_buff *buffer = buffer_of(c);

	if (is_link_layer)
		return skb_mac_header_was_set(buffer) ? (unsigned long)skb_mac_header(buffer) : 0;
	return (unsigned long)skb_network_header(buffer);
}

int64_t tap_fn_packet_length(struct tap_context *c)
{
	return buffer_of(c)->len;
}

int64_t tap_fn_packet_protocol(struct tap_context *c)
{
	return ntohs(buffer_of(c)->protocol);
}

const char *tap_fn_packet_device(struct tap_context *c, char *out, int64_t is_output)
{
	const struct nf_hook_state *state = ((struct tap_packet *)c->event)->state;
	const struct net_device *device = is_output ? state->out : state->in;

	strscpy(out, device ? device->name : "", tap_string_size);
	return out;
}

const char *tap_fn_packet_text(struct tap_context *c, char *out, int64_t in_hex)
{
	unsigned count = min3(buffer_of(c)->len, tap_string_size, (unsigned)TAP_SCRATCH_SIZE);
	const u8 *bytes = (const u8 *)c->scratch;
	size_t length = 0;
	unsigned done = 0;

	if (skb_copy_bits(buffer_of(c), 0, c->scratch, count))
		count = 0;
	for (; done < count && length + sizeof("\\x00") <= tap_string_size; done++) {
		u8 byte = bytes[done];
		bool is_plain = !in_hex && byte >= ' ' && byte <= '~' && byte != '\\';

		length += sprintf(out + length,
				  is_plain ? "%c"
				  : in_hex ? "%02x"
					   : "\\x%02x",
				  byte);
	}
	out[length] = '\0';
	if (done < buffer_of(c)->len)
		tap_note_truncation(c);
	return out;
}

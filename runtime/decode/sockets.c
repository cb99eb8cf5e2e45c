// SPDX-License-Identifier: GPL-2.0-or-later
/* Decodes socket addresses and message headers. */
// needs: decode/arguments decode/constants decode/structures
#include <linux/in.h>
#include <linux/in6.h>
#include <linux/kernel.h>
#include <linux/socket.h>
#include <linux/string.h>

#include <uapi/linux/netlink.h>
#include <uapi/linux/un.h>

#include "decode/text.h"
#include "tap/syscall.h"

union address {
	sa_family_t family;
	struct sockaddr_in ip;
	struct sockaddr_in6 ip6;
	struct sockaddr_un local;
	struct sockaddr_nl netlink;
};

/* What lies past `length` reads as zero. */
static bool read_address(union address *address, uint64_t from, int64_t length)
{
	memset(address, 0, sizeof(*address));
	return length >= (int64_t)sizeof(address->family) &&
	       tap_peek(TAP_USER, address, from, min_t(int64_t, length, sizeof(*address)));
}

static void put_host(struct tap_text *out, const union address *address)
{
	char text[sizeof("ffff:ffff:ffff:ffff:ffff:ffff:255.255.255.255")];

	if (address->family == AF_INET)
		snprintf(text, sizeof(text), "%pI4", &address->ip.sin_addr);
	else
		snprintf(text, sizeof(text), "%pI6c", &address->ip6.sin6_addr);
	tap_text_add_string(out, text);
}

static void decode_local(struct tap_decoder *decoder, const union address *address, int64_t length)
{
	const char *path = address->local.sun_path;
	size_t size = min_t(int64_t, length - sizeof(address->family), UNIX_PATH_MAX);

	if (size == 0)
		return;
	tap_text_add_string(&decoder->out, *path ? ", sun_path=" : ", sun_path=@");
	if (*path)
		tap_decode_quoted(decoder, path, strnlen(path, size), false);
	else
		tap_decode_quoted(decoder, path + 1, size - 1, false);
}

void tap_decode_socket_address(struct tap_decoder *decoder, uint64_t from, int64_t length)
{
	struct tap_text *out = &decoder->out;
	union address address;

	if (!read_address(&address, from, length))
		return tap_decode_address(decoder, from);
	tap_text_add_string(out, "{sa_family=");
	tap_put_constant(out, TAP_TYPE_FAMILY, address.family);
	switch (address.family) {
	case AF_UNIX:
		decode_local(decoder, &address, length);
		break;
	case AF_INET:
		tap_put(out, ", sin_port=htons(%u), sin_addr=inet_addr(\"",
			NUMBER(ntohs(address.ip.sin_port)));
		put_host(out, &address);
		tap_text_add_string(out, "\")");
		break;
	case AF_INET6:
		tap_put(out,
			", sin6_port=htons(%u), sin6_flowinfo=htonl(%u), inet_pton(AF_INET6, \"",
			NUMBER(ntohs(address.ip6.sin6_port)),
			NUMBER(ntohl(address.ip6.sin6_flowinfo)));
		put_host(out, &address);
		tap_put(out, "\", &sin6_addr), sin6_scope_id=%u",
			NUMBER(address.ip6.sin6_scope_id));
		break;
	case AF_NETLINK:
		tap_put(out, ", nl_pid=%u, nl_groups=%#.8x", NUMBER(address.netlink.nl_pid),
			NUMBER(address.netlink.nl_groups));
		break;
	}
	tap_text_add_char(out, '}');
}

/* The next argument is the length, or points at it where the kernel fills the address. */
void tap_decode_sockaddr(struct tap_decoder *decoder, uint64_t address)
{
	int64_t length = tap_decode_neighbour(decoder, 1);

	if (tap_event_call(decoder->event)->arguments[decoder->index].role == TAP_ROLE_OUT)
		length = tap_decode_signed(decoder, length, 4);
	tap_decode_socket_address(decoder, address, length);
}

void tap_decode_msghdr(struct tap_decoder *decoder, uint64_t address)
{
	unsigned size = decoder->event->abi->pointer_size;
	int64_t name_length = tap_decode_signed(decoder, address + size, 4);
	uint64_t count = tap_decode_unsigned(decoder, address + 3 * size, size);
	struct tap_text *out = &decoder->out;

	tap_text_add_string(out, "{msg_name=");
	tap_decode_socket_address(decoder, tap_decode_unsigned(decoder, address, size),
				  name_length);
	tap_put(out, ", msg_namelen=%d, msg_iov=", NUMBER(name_length));
	tap_decode_iovecs(decoder, tap_decode_unsigned(decoder, address + 2 * size, size), count);
	tap_put(out, ", msg_iovlen=%u, msg_controllen=%u, msg_flags=", NUMBER(count),
		NUMBER(tap_decode_unsigned(decoder, address + 5 * size, size)));
	tap_put_constant(out, TAP_TYPE_MESSAGE_FLAGS,
			 tap_decode_unsigned(decoder, address + 6 * size, 4));
	tap_text_add_char(out, '}');
}

const char *tap_decode_address_part(struct tap_context *c, char *out, uint64_t from, int64_t length,
				    enum tap_syscall_part part)
{
	struct tap_text text = tap_text_for(out);
	union address address;

	if (!read_address(&address, from, length))
		return "";
	bool is_ip6 = address.family == AF_INET6, is_ip = is_ip6 || address.family == AF_INET;

	if (part == TAP_PART_FAMILY)
		tap_put_constant(&text, TAP_TYPE_FAMILY, address.family);
	else if (part == TAP_PART_HOST && is_ip)
		put_host(&text, &address);
	else if (part == TAP_PART_PORT && is_ip)
		tap_put(&text, "%u", NUMBER(ntohs(address.ip.sin_port)));
	else if (part == TAP_PART_FLOW && is_ip6)
		tap_put(&text, "%u", NUMBER(ntohl(address.ip6.sin6_flowinfo)));
	else if (part == TAP_PART_SCOPE && is_ip6)
		tap_put(&text, "%u", NUMBER(address.ip6.sin6_scope_id));
	return tap_text_finish(c, &text);
}

const char *tap_syscall_address_part(struct tap_context *c, char *out, int64_t index, int64_t part)
{
	return tap_decode_address_part(c, out, tap_event_argument(c->event, index),
				       tap_event_argument(c->event, index + 1), part);
}

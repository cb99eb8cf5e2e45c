// SPDX-License-Identifier: GPL-2.0-or-later
/* A socket address in user memory as text, whole or in parts. */
// needs: decode/sockets
#include "decode/text.h"

const char *tap_fn__struct_sockaddr_u_ip_addr(struct tap_context *c, char *out, int64_t from,
					      int64_t length)
{
	return tap_decode_address_part(c, out, from, length, TAP_PART_HOST);
}

const char *tap_fn__struct_sockaddr_u_tcp_port(struct tap_context *c, char *out, int64_t from,
					       int64_t length)
{
	return tap_decode_address_part(c, out, from, length, TAP_PART_PORT);
}

const char *tap_fn__struct_sockaddr_u(struct tap_context *c, char *out, int64_t from,
				      int64_t length)
{
	struct tap_decoder decoder = { .out = tap_text_for(out), .c = c };

	tap_decode_socket_address(&decoder, from, length);
	return tap_text_finish(c, &decoder.out);
}

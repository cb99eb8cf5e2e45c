// SPDX-License-Identifier: GPL-2.0-or-later
/* What the decoders of system-call arguments share. They write text in strace's manner. */
#pragma once

#include <linux/fcntl.h>

#include "services/syscall_event.h"
#include "tap/sprint.h"
#include "tap/terms.h"

/* 64-bit kernels' headers may leave these out. */
#ifndef F_GETLK64
#define F_GETLK64 12
#define F_SETLK64 13
#define F_SETLKW64 14
#endif

/* The sets of names in constants.def: an argument type, or one of these. */
enum {
	TAP_TYPE_ACTION_FLAGS = TAP_TYPE_COUNT,
	TAP_TYPE_DESCRIPTOR_FLAGS,
	TAP_TYPE_EPOLL_EVENTS,
	TAP_TYPE_IOPRIO_CLASS,
	TAP_TYPE_IP_OPTION,
	TAP_TYPE_IPV6_OPTION,
	TAP_TYPE_LOCK_TYPE,
	TAP_TYPE_NETLINK_PROTOCOL,
	TAP_TYPE_POLL_EVENTS,
	TAP_TYPE_RESOLVE_FLAGS,
	TAP_TYPE_SEMAPHORE_COMMAND,
	TAP_TYPE_SEMAPHORE_FLAGS,
	TAP_TYPE_SIGNAL_CODE,
	TAP_TYPE_STACK_FLAGS,
	TAP_TYPE_TCP_OPTION,
	TAP_NAME_SETS
};

enum {
	TAP_MAX_SHOWN_ITEMS = 8
};

struct tap_decoder {
	struct tap_text out;
	struct tap_context *c;
	const struct tap_syscall_event *event;
	unsigned index; /* of the argument in hand */
	size_t buffer_limit; /* how many bytes of a buffer are shown */
	bool has_faulted;
};

/* tap_put(out, "%d, %s", NUMBER(1), STRING("x")): the script's formats, so numbers have 64 bits. */
#define tap_put(out, format, ...) tap_format(out, format, (const union tap_value[]){ __VA_ARGS__ })
#define NUMBER(value)             \
	{                         \
		.number = (value) \
	}
#define STRING(value)             \
	{                         \
		.string = (value) \
	}

/* decode/constants: "O_WRONLY|O_CREAT", with what has no name as a number. */
void tap_put_constant(struct tap_text *out, unsigned set, int64_t value);
const char *tap_constant_name(unsigned set, int64_t value); /* of a choice, or NULL */
bool tap_constant_value(unsigned set, const char *name, int64_t *value);
void tap_put_signal(struct tap_text *out, int64_t signal);

/* decode/arguments. A fault gives 0 and sets has_faulted; the address is then shown instead. */
uint64_t tap_decode_unsigned(struct tap_decoder *decoder, uint64_t address, unsigned size);
int64_t tap_decode_signed(struct tap_decoder *decoder, uint64_t address, unsigned size);
void tap_decode_address(struct tap_decoder *decoder, uint64_t address);
void tap_decode_quoted(struct tap_decoder *decoder, const char *bytes, size_t length,
		       bool has_more);
void tap_decode_buffer(struct tap_decoder *decoder, uint64_t address, uint64_t length);

/* "[a, b, ...]", each item by `decode`. */
void tap_decode_array(struct tap_decoder *decoder, uint64_t address, uint64_t count,
		      unsigned stride,
		      void (*decode)(struct tap_decoder *decoder, uint64_t address));

static inline int64_t tap_decode_neighbour(const struct tap_decoder *decoder, int distance)
{
	return tap_event_argument(decoder->event, decoder->index + distance);
}

/* decode/structures and decode/sockets. False if the type has no decoder. */
bool tap_decode_structure(struct tap_decoder *decoder, unsigned type, uint64_t address);
void tap_decode_iovecs(struct tap_decoder *decoder, uint64_t address, uint64_t count);
void tap_decode_file_lock(struct tap_decoder *decoder, uint64_t address, bool is_wide);
void tap_decode_sockaddr(struct tap_decoder *decoder, uint64_t address);
void tap_decode_msghdr(struct tap_decoder *decoder, uint64_t address);
void tap_decode_socket_address(struct tap_decoder *decoder, uint64_t from, int64_t length);

/* A part that the address's family lacks is empty. */
const char *tap_decode_address_part(struct tap_context *c, char *out, uint64_t from, int64_t length,
				    enum tap_syscall_part part);

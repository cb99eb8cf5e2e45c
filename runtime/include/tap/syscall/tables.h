// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What the translator and the runtime both know about system calls. An ABI maps a number to a
 * form, which is one way of passing the arguments of a call. Every call is also its own plain
 * form, with the same index. The unit is data/syscall_tables.
 */
#pragma once

#include "tap/types.h"

enum tap_form_id {
#define CALL(name, ...) TAP_SYS_##name,
#include "tap/syscall/calls.def"
#undef CALL
	TAP_CALL_COUNT,
	TAP_LAST_CALL = TAP_CALL_COUNT - 1,
#define FORM(identifier, ...) TAP_SYS_##identifier,
#include "tap/syscall/forms.def"
#undef FORM
	TAP_FORM_COUNT
};

enum tap_argument_type {
#define TYPE(name, width, kind) TAP_TYPE_##name,
#include "tap/syscall/types.def"
#undef TYPE
	TAP_TYPE_COUNT
};

enum tap_argument_width {
	TAP_WIDTH_S32,
	TAP_WIDTH_U32,
	TAP_WIDTH_SLONG,
	TAP_WIDTH_ULONG,
	TAP_WIDTH_POINTER,
	TAP_WIDTH_WIDE, /* 64 bits on every ABI */
	TAP_WIDTH_ID, /* unsigned, but all ones is -1 */
};

/* Which variables a stem in calls.def gives. */
enum tap_argument_kind {
	TAP_KIND_NUMBER, /* stem */
	TAP_KIND_NAMED, /* stem, stem_str */
	TAP_KIND_ADDRESS, /* stem_uaddr */
	TAP_KIND_STRUCTURE, /* stem_uaddr, stem_str */
	TAP_KIND_STRING, /* stem, stem_unquoted, stem_uaddr */
};

enum tap_argument_role {
	TAP_ROLE_NONE, /* past the last argument */
	TAP_ROLE_IN,
	TAP_ROLE_OUT,
	TAP_ROLE_EXTRA,
};

enum tap_result_kind {
	TAP_RESULT_NEVER,
	TAP_RESULT_DECIMAL, /* these three are the numbers that return_str() takes */
	TAP_RESULT_ADDRESS,
	TAP_RESULT_OCTAL,
};

enum tap_form_flag {
	TAP_FORM_OWN_NAME = 1, /* `name` is the form's and not the call's */
	TAP_FORM_TIME64 = 2,
	TAP_FORM_ID16 = 4,
	TAP_FORM_PAGE_OFFSET = 8, /* the last argument counts units of 4096 bytes */
	TAP_FORM_IN_MEMORY = 16, /* the first register points at the arguments */
	TAP_FORM_TWO_RESULTS = 32, /* the pair that the call would store comes back in registers */
};

enum {
	TAP_SYSCALL_ARGUMENTS = 6,
	TAP_SYSCALL_NUMBERS = 560,
	TAP_SYSCALL_PRIVATE_NUMBERS = 8,
	TAP_SYSCALL_SLOTS = TAP_SYSCALL_NUMBERS + TAP_SYSCALL_PRIVATE_NUMBERS,
};

struct tap_type_traits {
	uint8_t width, kind;
};

struct tap_call {
	uint8_t result;
	struct {
		uint8_t type, role;
	} arguments[TAP_SYSCALL_ARGUMENTS];
};

struct tap_form {
	char name[32] __attribute__((aligned(8))); /* the kernel's; aligned for fast map keys */
	char layout[TAP_SYSCALL_ARGUMENTS + 1];
	uint8_t flags;
	uint16_t call;
};

/* A call that socketcall or ipc reaches. The layout is that of the words after the selector. */
struct tap_subcall {
	uint16_t call;
	char layout[TAP_SYSCALL_ARGUMENTS + 1];
};

enum {
	TAP_SUBCALLS = 25
};

struct tap_abi {
	const char *name;
	uint32_t base; /* the first number */
	uint32_t private_base; /* the first of ARM's private numbers, or 0 */
	uint8_t pointer_size;
	uint8_t register_size;
	uint8_t time_size; /* of time_t, outside the time64 forms */
	bool aligns_pairs; /* a 64-bit argument starts in an even register */
	bool packs_epoll_event;
	uint16_t forms[TAP_SYSCALL_SLOTS];
};

extern const struct tap_type_traits tap_types[TAP_TYPE_COUNT];
extern const struct tap_call tap_calls[TAP_CALL_COUNT];
extern const struct tap_form tap_forms[TAP_FORM_COUNT];

/* TAP_SUBCALLS entries by selector, or NULL if the call is not a multiplexer. */
const struct tap_subcall *tap_subcalls(unsigned call);

static inline unsigned tap_abi_form(const struct tap_abi *abi, unsigned long number)
{
	if (TAP_LIKELY(number - abi->base < TAP_SYSCALL_NUMBERS))
		return abi->forms[number - abi->base];
	if (abi->private_base && number - abi->private_base < TAP_SYSCALL_PRIVATE_NUMBERS)
		return abi->forms[TAP_SYSCALL_NUMBERS + number - abi->private_base];
	return TAP_SYS_ni_syscall;
}

static inline long tap_abi_number(const struct tap_abi *abi, unsigned slot)
{
	return slot < TAP_SYSCALL_NUMBERS ? abi->base + slot
					  : abi->private_base + slot - TAP_SYSCALL_NUMBERS;
}

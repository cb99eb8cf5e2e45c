// SPDX-License-Identifier: GPL-2.0-or-later
/* One system call as a handler sees it, in c->event. The unit is services/syscall_event. */
#pragma once

#include "arch/arch.h"
#include "tap/context.h"
#include "tap/syscall/tables.h"

/* Only a call that is unpacked or remembered pays for filling these. */
struct tap_syscall_values {
	int64_t result;
	unsigned long registers[TAP_ARCH_SYSCALL_REGISTERS];
	unsigned long words[TAP_SYSCALL_ARGUMENTS];
};

struct tap_syscall_event {
	const struct tap_abi *abi;
	struct pt_regs *regs;
	long number;
	uint16_t form;
	uint16_t outer_form; /* differs from `form` for a call made through socketcall or ipc */
	bool has_returned;
	bool is_unpacked; /* the arguments are in kept->words and not in registers */
	struct tap_syscall_values *kept; /* NULL while `regs` has all that there is to know */
};

extern const struct tap_frame_access tap_syscall_frame_access;

/* NULL outside a system-call probe. */
static inline struct tap_syscall_event *tap_syscall_event(struct tap_context *c)
{
	return c->frame_access == &tap_syscall_frame_access ? c->event : NULL;
}

static inline const struct tap_call *tap_event_call(const struct tap_syscall_event *event)
{
	return &tap_calls[tap_forms[event->form].call];
}

static inline bool tap_result_is_error(int64_t result)
{
	return result < 0 && result >= -4095;
}

/* A successful exec has replaced the memory that the arguments pointed at. */
static inline bool tap_event_replaced_program(const struct tap_syscall_event *event)
{
	return event->has_returned && event->kept->result == 0 &&
	       (event->form == TAP_SYS_execve || event->form == TAP_SYS_execveat);
}

/* Copies the registers to `values`, and has the event use them from now on. */
void tap_event_keep(struct tap_syscall_event *event, struct tap_syscall_values *values);

/* After that, for a multiplexer or a form whose arguments are in memory. */
void tap_event_unpack(struct tap_syscall_event *event);
void tap_event_set_result(struct tap_syscall_event *event, long result);

/* Arguments by their place in calls.def. One that the form lacks is 0. */
bool tap_event_has_argument(const struct tap_syscall_event *event, unsigned index);
int64_t tap_event_argument(const struct tap_syscall_event *event, unsigned index);

/* The register that holds all of an argument, or -1. */
int tap_event_register_of(const struct tap_syscall_event *event, unsigned index);

/* Reads an unsigned integer of 2, 4 or 8 bytes from the current process. */
bool tap_peek_user_integer(uint64_t address, unsigned size, uint64_t *value);

/* The kernel's name for a form, or for an unknown call its number, written to `out`. */
const char *tap_form_name(char *out, unsigned form, int64_t number);

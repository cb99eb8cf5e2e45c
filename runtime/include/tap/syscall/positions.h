// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Which forms a probe selects, and which registers hold a form's arguments. A module asks while it
 * runs, and the BPF back end while it translates.
 */
#pragma once

#include "tap/syscall/tables.h"
#include "tap/terms.h"

struct tap_position {
	int first; /* -1 if the form lacks the argument */
	enum {
		TAP_ONE_REGISTER,
		TAP_NATIVE_PAIR,
		TAP_LOW_THEN_HIGH
	} shape;
};

/* The character of a layout that describes the form's next argument, or 0 at its end. */
static inline char tap_next_in_layout(const struct tap_form *form, unsigned *step)
{
	const struct tap_call *call = &tap_calls[form->call];

	if (form->layout[0])
		return form->layout[(*step)++];
	while (*step < TAP_SYSCALL_ARGUMENTS && call->arguments[*step].role == TAP_ROLE_EXTRA)
		++*step;
	if (*step == TAP_SYSCALL_ARGUMENTS || call->arguments[*step].role == TAP_ROLE_NONE)
		return 0;

	bool is_wide = tap_types[call->arguments[*step].type].width == TAP_WIDTH_WIDE;

	return (is_wide ? 'a' : '0') + (*step)++;
}

static inline struct tap_position tap_find_argument(const struct tap_abi *abi,
						    const struct tap_form *form, int index)
{
	bool is_narrow = abi->register_size == 4;
	unsigned step = 0;
	int next = 0;

	for (char code; (code = tap_next_in_layout(form, &step));) {
		bool is_pair = is_narrow && code >= 'a';

		if (is_pair && abi->aligns_pairs)
			next += next & 1;
		if (code == '0' + index || code == 'a' + index)
			return (struct tap_position){ next, is_pair ? TAP_NATIVE_PAIR
								    : TAP_ONE_REGISTER };
		if (code == 'A' + index)
			return (struct tap_position){ next, is_narrow ? TAP_LOW_THEN_HIGH
								      : TAP_ONE_REGISTER };
		next += is_pair || (code >= 'A' && code <= 'F') ? 2 : 1;
	}
	return (struct tap_position){ -1, TAP_ONE_REGISTER };
}

static inline bool tap_multiplexer_reaches(unsigned multiplexer, unsigned form)
{
	for (unsigned i = 0; i < TAP_SUBCALLS; i++)
		if (form != TAP_SYS_ni_syscall && tap_subcalls(multiplexer)[i].call == form)
			return true;
	return tap_forms[form].call == multiplexer;
}

static inline bool tap_selects_form(enum tap_syscall_selection selection, unsigned index,
				    bool is_return, unsigned form)
{
	/* Only the kernel's own trampoline for return probes can make this call. */
	if (form == TAP_SYS_uretprobe)
		return false;
	if (is_return && tap_calls[tap_forms[form].call].result == TAP_RESULT_NEVER)
		return false;
	switch (selection) {
	case TAP_SELECT_CALL:
		return tap_forms[form].call == index;
	case TAP_SELECT_FORM:
		return form == index;
	case TAP_SELECT_MULTIPLEXER:
		return tap_multiplexer_reaches(index, form);
	default:
		return true;
	}
}

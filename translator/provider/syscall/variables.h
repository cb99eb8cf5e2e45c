// SPDX-License-Identifier: GPL-2.0-or-later
/* The variables of system-call probes, and the expressions that give their values. */
#pragma once

#include "provider/provider.h"

enum syscall_view {
	/* Of the argument `index`. */
	VIEW_NUMBER,
	VIEW_TEXT,
	VIEW_UNQUOTED,
	VIEW_ADDRESS_PART, /* `detail` is an enum tap_syscall_part */
	VIEW_INT_ELEMENT, /* number `detail` of the ints that it points at */
	VIEW_TIME_ELEMENT,

	/* Of the call. */
	VIEW_REGISTER,
	VIEW_NAME,
	VIEW_KERNEL_NAME,
	VIEW_CALL_NUMBER,
	VIEW_ARGUMENTS_TEXT,
	VIEW_RESULT,
	VIEW_RESULT_TEXT,
	VIEW_REGS,
	VIEW_COUNT,
};

struct syscall_variable {
	const char *name; /* a `$` starts that of a context variable */
	enum syscall_view view;
	unsigned index, detail;
};

typedef VEC(struct syscall_variable) syscall_variable_vec;

/* Adds the variables of a call's arguments. */
void syscall_add_arguments(struct arena *arena, syscall_variable_vec *variables, unsigned call);

enum value_type syscall_variable_type(const struct syscall_variable *variable);
struct node *syscall_variable_value(struct node_maker maker,
				    const struct syscall_variable *variable);

/* As a place's `store`; NULL if it cannot be assigned. */
struct node *syscall_variable_store(struct node_maker maker,
				    const struct syscall_variable *variable);

/* The same, for writing a script variable back at the end of the handler. */
struct node *syscall_variable_update(struct node_maker maker,
				     const struct syscall_variable *variable);

// SPDX-License-Identifier: GPL-2.0-or-later
/* The names under which system calls can be probed, and which calls a target has. */
#pragma once

#include "provider/provider.h"
#include "tap/syscall/tables.h"

/* What one NAME in syscall.NAME stands for. */
struct syscall_choice {
	const char *name;
	enum tap_syscall_selection selection;
	unsigned index; /* of a call or a form, as the selection says */
	bool is_synonym;
	bool compat_only;
	bool shows_own_name; /* `name` is this one and not the ordinary one */
};

typedef VEC(struct syscall_choice) syscall_choice_vec;

/* A pattern gives each call of the target at most once; a plain name need not be the target's. */
syscall_choice_vec syscall_choices(struct probe_environment *environment, const char *pattern);

/* For suggestions. */
string_vec syscall_ordinary_names(struct arena *arena);

enum syscall_presence {
	SYSCALL_ABSENT,
	SYSCALL_COMPAT_ONLY,
	SYSCALL_NATIVE,
};

enum syscall_presence syscall_presence(struct probe_environment *environment, unsigned call);

/* The call that newer architectures offer in place of this one, or TAP_SYS_ni_syscall. */
unsigned syscall_successor(unsigned call);

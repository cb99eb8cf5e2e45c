// SPDX-License-Identifier: GPL-2.0-or-later
/* Reads signal actions and masks from kernel structures whose addresses a script gives. */
#include <linux/sched/signal.h>

#include "tap/context.h"

int64_t tap_fn_get_sa_flags(struct tap_context *c, int64_t action)
{
	return tap_load(c, TAP_KERNEL, action + offsetof(struct k_sigaction, sa.sa_flags),
			sizeof(long));
}

int64_t tap_fn_get_sa_handler(struct tap_context *c, int64_t action)
{
	return tap_load(c, TAP_KERNEL, action + offsetof(struct k_sigaction, sa.sa_handler),
			sizeof(long));
}

int64_t tap_fn_is_sig_blocked(struct tap_context *c, int64_t task, int64_t signal)
{
	unsigned bit = signal - 1;

	if (signal < 1 || signal > _NSIG)
		return 0;
	int64_t word =
		task + offsetof(struct task_struct, blocked) + bit / _NSIG_BPW * sizeof(long);

	return tap_load(c, TAP_KERNEL, word, sizeof(long)) >> bit % _NSIG_BPW & 1;
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* A dentry's name, which a rename on another CPU can change, move and free at any moment. */
#pragma once

#include <linux/dcache.h>
#include <linux/delay.h>

#include "builtins/guarded.h"

/*
 * Copies at most size - 1 bytes and a NUL, and returns the name's whole length. It tries again if a
 * rename got in the way, but not for long: the rename may be the very code that was probed.
 */
static inline size_t tap_copy_dentry_name(struct tap_context *c, char *to, size_t size,
					  const struct dentry *dentry)
{
	enum {
		PATIENCE = 50, /* microseconds */
		STEPS = 256
	};

	for (int waited = 0;; waited++) {
		unsigned sequence = TAP_FETCH(c, dentry->d_seq.seqcount.sequence);
		struct qstr name;
		long length;

		smp_rmb();
		name = TAP_FETCH(c, dentry->d_name);
		length = tap_peek_string(TAP_KERNEL, to, tap_address(name.name),
					 min_t(u64, name.len + 1ull, size));
		smp_rmb();
		tap_count_work(c, STEPS);
		if (c->error || waited == PATIENCE ||
		    TAP_FETCH(c, dentry->d_seq.seqcount.sequence) == (sequence & ~1)) {
			if (length < 0)
				tap_fail_to_access(c, TAP_KERNEL, "read", tap_address(name.name));
			return length + 1 == size ? name.len : max(length, 0L);
		}
		udelay(1);
	}
}

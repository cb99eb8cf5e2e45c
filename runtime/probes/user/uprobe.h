// SPDX-License-Identifier: GPL-2.0-or-later
/* The handlers that the kernel's uprobes call. */
#pragma once

#include <linux/uaccess.h>

#include "probes/user/place.h"

typedef int tap_uprobe_handler(struct uprobe_consumer *consumer,
			       struct pt_regs *regs TAP_UPROBE_COOKIE);

/* uprobe.c. This serves any place. */
void tap_on_uprobe(const struct tap_place *place, struct pt_regs *regs);

/* repeat.c. A quicker handler for a place that is about to be registered, or NULL. */
tap_uprobe_handler *tap_quick_handler(struct tap_place *place);

/* In the current process. It may be another tracer's. */
static __always_inline bool tap_has_uprobe(unsigned long address)
{
	uprobe_opcode_t code;

	return !get_user(code, (uprobe_opcode_t __user *)address) && code == UPROBE_SWBP_INSN;
}

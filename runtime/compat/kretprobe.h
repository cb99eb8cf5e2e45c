// SPDX-License-Identifier: GPL-2.0-or-later
/* What a return probe's handler is told. */
#pragma once

#include <linux/kprobes.h>

#ifdef TAP_HAS_KRETPROBE_LIST
#define tap_kretprobe_of get_kretprobe
#else
#define tap_kretprobe_of(call) READ_ONCE((call)->rp)
#endif

/* Before Linux 5.16 the saved registers did not hold it. */
#ifdef TAP_HAS_KRETPROBE_UNWINDING
#define tap_kretprobe_destination(call, regs) instruction_pointer(regs)
#else
#define tap_kretprobe_destination(call, regs) ((unsigned long)(call)->ret_addr)
#endif

#ifdef TAP_HAS_RETHOOK_ADDRESS
#define TAP_RETHOOK_PARAMETERS(node, data, regs) \
	struct rethook_node *node, void *data, unsigned long returns_to, struct pt_regs *regs
#else
#define TAP_RETHOOK_PARAMETERS(node, data, regs) \
	struct rethook_node *node, void *data, struct pt_regs *regs
#endif

#define tap_set_rethook_handler(rethook, function) WRITE_ONCE((rethook)->handler, function)

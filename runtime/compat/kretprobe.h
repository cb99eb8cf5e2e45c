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

// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A return probe replaces a return address on the stack with a trampoline's, and keeps a record of
 * the true one. This lists the current task's records, from the innermost call outwards.
 */
#pragma once

#include <linux/kprobes.h>

/* Return probes on rethook have an unwinder that sees through them by itself, but for RISC-V. */
#if defined(CONFIG_KRETPROBE_ON_RETHOOK) && defined(CONFIG_RISCV)
#define TAP_TRACKS_PENDING_RETURNS 1
#define TAP_TRAMPOLINE_NAME "arch_rethook_trampoline"
#define TAP_RETURNING_CALL_IS_PENDING 1
#define tap_repeats_returning_call(call, next) ((void)(call), false)
#define tap_pending_address(call) ((call)->node.ret_addr)

/* Only its `node` may be read: rethook has other users. */
static inline struct kretprobe_instance *tap_next_pending(struct kretprobe_instance *call)
{
	struct llist_node *node = call ? call->node.llist.next : current->rethooks.first;

	return node ? container_of(node, struct kretprobe_instance, node.llist) : NULL;
}

#elif defined(CONFIG_KRETPROBES) && !defined(CONFIG_KRETPROBE_ON_RETHOOK)
#define TAP_TRACKS_PENDING_RETURNS 1
#define tap_pending_address(call) ((unsigned long)(call)->ret_addr)

#ifdef TAP_HAS_KRETPROBE_UNWINDING
#define TAP_TRAMPOLINE_NAME "__kretprobe_trampoline"
#else
#define TAP_TRAMPOLINE_NAME "kretprobe_trampoline"
#endif

#ifdef TAP_HAS_KRETPROBE_LIST

/* The record after `call`, or the first if that is NULL. */
static inline struct kretprobe_instance *tap_next_pending(struct kretprobe_instance *call)
{
	struct llist_node *node = call ? call->llist.next : current->kretprobe_instances.first;

	return node ? container_of(node, struct kretprobe_instance, llist) : NULL;
}

/* From Linux 5.11 to 5.15, a call's records were gone before its handlers ran. */
#define TAP_RETURNING_CALL_IS_PENDING __is_defined(TAP_HAS_KRETPROBE_UNWINDING)
#define tap_repeats_returning_call(call, next) ((void)(call), false)

#else
#include "compat/return_table.h"

#define TAP_RETURNING_CALL_IS_PENDING 1

/* As its handler runs, a record gets the true address that only the call's oldest record had. */
static inline bool tap_repeats_returning_call(const struct kretprobe_instance *call,
					      const struct kretprobe_instance *next)
{
	return next->fp == call->fp && next->rp != call->rp && next->ret_addr == call->ret_addr;
}

#endif
#endif

/* Older unwinders lose their way at a trampoline, unless they follow frame pointers. */
#define TAP_KERNEL_UNWINDS_TRAMPOLINES \
	(__is_defined(TAP_HAS_KRETPROBE_UNWINDING) || IS_ENABLED(CONFIG_ARM64))

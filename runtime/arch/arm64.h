// SPDX-License-Identifier: GPL-2.0-or-later
/* 64-bit ARM. See arch.h. */
#pragma once

#include <linux/ftrace.h>
#include <asm/pointer_auth.h>

#include "arch/arm_eabi.h"
#include "compat/arm64_ftrace.h"

static inline unsigned long *tap_arch_register(struct pt_regs *regs, bool is_compat,
					       unsigned number)
{
	if (is_compat && number >= 15)
		return number == 15 ? (unsigned long *)&regs->pc : NULL;

	/* sp and pc follow x30, as in DWARF's numbering. */
	return number <= 32 ? (unsigned long *)&regs->user_regs + number : NULL;
}

#define TAP_ARCH_LINK_REGISTER 30

static inline bool tap_arch_is_compat(struct pt_regs *regs)
{
	return compat_user_mode(regs);
}

static inline const struct tap_convention *tap_arch_convention(bool is_user, bool is_compat)
{
	static const struct tap_convention aapcs64 = {
		.word_size = 8,
		.register_count = 8,
		.registers = { 0, 1, 2, 3, 4, 5, 6, 7 },
		.stack_pointer = 31,
	};

	return is_compat ? &tap_arm_eabi : &aapcs64;
}

#define TAP_X(number) TAP_REGISTER("x" #number, NULL, regs[number])

static const struct tap_named_register tap_arch_named_registers[] = {
	TAP_X(0),
	TAP_X(1),
	TAP_X(2),
	TAP_X(3),
	TAP_X(4),
	TAP_X(5),
	TAP_X(6),
	TAP_X(7),
	TAP_X(8),
	TAP_X(9),
	TAP_X(10),
	TAP_X(11),
	TAP_X(12),
	TAP_X(13),
	TAP_X(14),
	TAP_X(15),
	TAP_X(16),
	TAP_X(17),
	TAP_X(18),
	TAP_X(19),
	TAP_X(20),
	TAP_X(21),
	TAP_X(22),
	TAP_X(23),
	TAP_X(24),
	TAP_X(25),
	TAP_X(26),
	TAP_X(27),
	TAP_X(28),
	TAP_REGISTER("fp", "x29", regs[29]),
	TAP_REGISTER("lr", "x30", regs[30]),
	TAP_REGISTER("sp", NULL, sp),
	TAP_REGISTER("pc", NULL, pc),
	TAP_REGISTER("pstate", NULL, pstate),
	TAP_REGISTER("orig_x0", NULL, orig_x0),
};

/* A saved return address may be signed in its upper bits, which are all ones in the kernel. */
static inline unsigned long tap_arm64_unsigned(unsigned long address)
{
	return address & BIT(55) ? address | GENMASK(63, vabits_actual) : 0;
}

static inline void tap_arch_walk_stack(struct tap_stack_walk *walk, struct pt_regs *regs,
				       enum tap_frame_kind kind)
{
	unsigned long record = regs->regs[29];

	if (kind == TAP_FRAME_KERNEL_ENTRY)
		tap_stack_add(walk, tap_arm64_unsigned(regs->regs[30]));
	while (tap_stack_add(walk, tap_arm64_unsigned(tap_stack_word(record + 8))))
		record = tap_stack_word(record);
}

static inline int tap_arm64_sleeping_stack(struct task_struct *task, unsigned long *addresses,
					   unsigned room)
{
	unsigned long record = thread_saved_fp(task);
	unsigned count = 0;

	while (count < room &&
	       (addresses[count] = tap_arm64_unsigned(tap_stack_word(record + 8)))) {
		record = tap_stack_word(record);
		count++;
	}
	return count;
}

#define tap_arch_sleeping_stack tap_arm64_sleeping_stack

#if defined(CONFIG_DYNAMIC_FTRACE_WITH_ARGS) || defined(CONFIG_DYNAMIC_FTRACE_WITH_REGS)
#define TAP_ARCH_FTRACE_AT_ENTRY 1
#define TAP_FTRACE_CATCHES_RETURNS 1
#define tap_arch_ftrace_registers(saved, spare, prologue) tap_arm64_ftrace_registers(saved, spare)
#define tap_arch_ftrace_redirect(saved, regs, prologue) tap_arm64_ftrace_redirect(saved, regs)
#endif

/* Debug exceptions are masked while one is handled, and hardly ever else. */
#define tap_arch_is_in_kprobe_trap() (read_sysreg(daif) & PSR_D_BIT)
#define TAP_ARCH_KPROBE_HAS_ADDRESS 1

#if defined(CONFIG_CFI_CLANG) || defined(CONFIG_CFI)
/*
 * kCFI puts a hash of each function's type before it, and this before each indirect call:
 *
 *	ldur w16, [callee, #offset]; movk w17, #low; movk w17, #high, lsl #16; cmp; b.eq; brk
 */
static inline bool tap_arm64_may_call(const __le32 *caller, const void *callee)
{
	enum {
		LONGEST_CALLER = 256
	};
	u32 code[6];

	for (int i = 0; i < LONGEST_CALLER; i++) {
		if (copy_from_kernel_nofault(code, caller + i, sizeof(code)))
			break;
		le32_to_cpu_array(code, ARRAY_SIZE(code));
		if ((code[0] & 0xffe00c00) == 0xb8400000 && code[1] >> 21 == 0x394 &&
		    code[2] >> 21 == 0x395 && code[5] >> 20 == 0xd43)
			return *(const u32 *)(callee + sign_extend32(code[0] >> 12, 8)) ==
			       ((code[1] >> 5 & 0xffff) | (code[2] >> 5) << 16);
	}
	return true;
}
#define tap_arch_may_call tap_arm64_may_call
#endif

#define TAP_ARCH_WATCHPOINT_NEEDS_STEP 1

static inline bool tap_arch_is_at_exclusive_access(struct pt_regs *regs)
{
	__le32 word;
	uint32_t code;

	if (!tap_peek(user_mode(regs) ? TAP_USER : TAP_KERNEL, &word, regs->pc, sizeof(word)))
		return false;
	code = le32_to_cpu(word);
	if (compat_user_mode(regs))
		return tap_a32_is_exclusive_access(code, compat_thumb_mode(regs));
	/* One register, or a pair. */
	return (code & 0x3fa00000) == 0x08000000 || (code & 0xbfa00000) == 0x88200000;
}

#define TAP_ARCH_BUILT_IN_STACK 1472
#define TAP_ARCH_TRAP_STACK 1024

#ifndef CONFIG_VMAP_STACK
#define tap_arch_stack_floor TAP_UNKNOWN_STACK_FLOOR
#endif

#define TAP_ARCH_ABIS &tap_abi_arm64, &tap_abi_arm
#define tap_arch_call_abi(number) (is_compat_task() ? &tap_abi_arm : &tap_abi_arm64)
#define tap_arch_task_is_32bit() is_compat_task()

static inline void tap_arch_set_syscall_register(struct pt_regs *regs, unsigned register_size,
						 unsigned index, unsigned long value)
{
	regs->regs[index] = value;
	if (index == 0)
		regs->orig_x0 = value;
}

static inline unsigned long tap_arch_thread_pointer(struct task_struct *task)
{
	return task != current || test_thread_flag(TIF_32BIT) ? task->thread.uw.tp_value
							      : read_sysreg(tpidr_el0);
}

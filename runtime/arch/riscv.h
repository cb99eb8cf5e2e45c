// SPDX-License-Identifier: GPL-2.0-or-later
/* 64-bit RISC-V. See arch.h. */
#pragma once

#include <linux/compat.h>

#include "compat/riscv_ftrace.h"

static inline unsigned long *tap_arch_register(struct pt_regs *regs, bool is_compat,
					       unsigned number)
{
	/* x1 to x31 are saved in order. x0 is always zero, and pc has its place. */
	return number >= 1 && number < 32 ? (unsigned long *)regs + number : NULL;
}

#define TAP_ARCH_LINK_REGISTER 1

static inline bool tap_arch_is_compat(struct pt_regs *regs)
{
	return user_mode(regs) && is_compat_task();
}

#define TAP_RISCV_CONVENTION(size)                                                                 \
	{                                                                                          \
		.word_size = size, .register_count = 8,                                            \
		.registers = { 10, 11, 12, 13, 14, 15, 16, 17 }, .stack_pointer = 2, .result = 10, \
		.result_second = 11,                                                               \
	}

static inline const struct tap_convention *tap_arch_convention(bool is_user, bool is_compat)
{
	static const struct tap_convention lp64 = TAP_RISCV_CONVENTION(8);
	static const struct tap_convention ilp32 = TAP_RISCV_CONVENTION(4);

	return is_compat ? &ilp32 : &lp64;
}

#define TAP_X(number, name) TAP_REGISTER(#name, "x" #number, name)

static const struct tap_named_register tap_arch_named_registers[] = {
	TAP_REGISTER("pc", "epc", epc),
	TAP_X(1, ra),
	TAP_X(2, sp),
	TAP_X(3, gp),
	TAP_X(4, tp),
	TAP_X(5, t0),
	TAP_X(6, t1),
	TAP_X(7, t2),
	TAP_X(8, s0),
	TAP_X(9, s1),
	TAP_X(10, a0),
	TAP_X(11, a1),
	TAP_X(12, a2),
	TAP_X(13, a3),
	TAP_X(14, a4),
	TAP_X(15, a5),
	TAP_X(16, a6),
	TAP_X(17, a7),
	TAP_X(18, s2),
	TAP_X(19, s3),
	TAP_X(20, s4),
	TAP_X(21, s5),
	TAP_X(22, s6),
	TAP_X(23, s7),
	TAP_X(24, s8),
	TAP_X(25, s9),
	TAP_X(26, s10),
	TAP_X(27, s11),
	TAP_X(28, t3),
	TAP_X(29, t4),
	TAP_X(30, t5),
	TAP_X(31, t6),
	TAP_REGISTER("status", NULL, status),
	TAP_REGISTER("badaddr", NULL, badaddr),
	TAP_REGISTER("cause", NULL, cause),
	TAP_REGISTER("orig_a0", NULL, orig_a0),
	{ "fp", NULL, offsetof(struct pt_regs, s0), sizeof(long), true },
};

/* s0 points just above a function's frame, whose top words are the caller's s0 and then ra. */
static inline unsigned long tap_riscv_saved_frame(unsigned long frame)
{
	return tap_stack_word(frame - 2 * sizeof(long));
}

static inline unsigned long tap_riscv_saved_return(unsigned long frame)
{
	return tap_stack_word(frame - sizeof(long));
}

#define TAP_RISCV_SAVED(regs, field) tap_stack_word((regs) + offsetof(struct pt_regs, field))

/* The entry code calls a trap's handler with the old sp in s0, and the registers just above. */
static inline bool tap_riscv_handles_trap(unsigned long frame)
{
	unsigned long old_sp = frame + ALIGN(sizeof(struct pt_regs), 16);

	return tap_riscv_saved_frame(frame) == old_sp && TAP_RISCV_SAVED(frame, sp) == old_sp &&
	       TAP_RISCV_SAVED(frame, tp) == (unsigned long)current;
}

/* A function that calls none saves only s0, in the place of ra. Returns the frame to go on from. */
static inline unsigned long tap_riscv_leave_leaf(struct tap_stack_walk *walk, unsigned long frame,
						 unsigned long ra)
{
	unsigned long saved = tap_riscv_saved_return(frame);

	if (saved - frame >= THREAD_SIZE)
		return frame;
	return tap_stack_add(walk, ra) ? saved : 0;
}

static inline void tap_arch_walk_stack(struct tap_stack_walk *walk, struct pt_regs *regs,
				       enum tap_frame_kind kind)
{
	unsigned long frame = regs->s0;

	if (kind == TAP_FRAME_KERNEL_ENTRY)
		tap_stack_add(walk, regs->ra);
	if (!IS_ENABLED(CONFIG_FRAME_POINTER))
		return;
	if (kind == TAP_FRAME_KERNEL)
		frame = tap_riscv_leave_leaf(walk, frame, regs->ra);
	while (tap_stack_add(walk, tap_riscv_saved_return(frame))) {
		if (!tap_riscv_handles_trap(frame))
			frame = tap_riscv_saved_frame(frame);
		else if (tap_stack_add(walk, TAP_RISCV_SAVED(frame, epc)))
			frame = tap_riscv_leave_leaf(walk, TAP_RISCV_SAVED(frame, s0),
						     TAP_RISCV_SAVED(frame, ra));
		else
			break;
	}
}

#ifdef CONFIG_FRAME_POINTER
static inline int tap_riscv_sleeping_stack(struct task_struct *task, unsigned long *addresses,
					   unsigned room)
{
	unsigned long frame = task->thread.s[0], address = task->thread.ra;
	unsigned count = 0;

	while (count < room && address) {
		addresses[count++] = address;
		address = tap_riscv_saved_return(frame);
		frame = tap_riscv_saved_frame(frame);
	}
	return count;
}

#define tap_arch_sleeping_stack tap_riscv_sleeping_stack
#endif

#ifdef TAP_RISCV_FTRACE_SAVES_FRAME
#define TAP_ARCH_FTRACE_AT_ENTRY 1
#define tap_arch_ftrace_registers(saved, spare, prologue) tap_riscv_ftrace_registers(saved, spare)
#endif

#if defined(CONFIG_DYNAMIC_FTRACE) && !defined(CONFIG_KPROBES_ON_FTRACE)
#define TAP_ARCH_CHECKS_KPROBES 1

/* Two instructions that call through t0, either of which may be a nop. */
static inline unsigned tap_arch_ftrace_site_size(unsigned long address)
{
	const u32 nop = 0x13, auipc_t0 = 0x297, jalr_t0 = 0x282e7;
	u32 site[2];

	return tap_peek(TAP_KERNEL, site, address, sizeof(site)) &&
			       (site[0] == nop || (site[0] & 0xfff) == auipc_t0) &&
			       (site[1] == nop || (site[1] & 0xfffff) == jalr_t0)
		       ? sizeof(site)
		       : 0;
}
#endif

#define TAP_ARCH_BUILT_IN_STACK 1792
#define TAP_ARCH_TRAP_STACK 1024

#define TAP_ARCH_ABIS &tap_abi_riscv64, &tap_abi_riscv32
#define tap_arch_call_abi(number) (is_compat_task() ? &tap_abi_riscv32 : &tap_abi_riscv64)
#define tap_arch_task_is_32bit() is_compat_task()

static inline void tap_arch_set_syscall_register(struct pt_regs *regs, unsigned register_size,
						 unsigned index, unsigned long value)
{
	if (index == 0)
		regs->orig_a0 = value;
	/* Newer kernels have put the result of an unknown call in a0 by now. */
	if (index > 0 || regs->a0 != -ENOSYS)
		*tap_arch_register(regs, false, 10 + index) = value;
}

static inline unsigned long tap_arch_thread_pointer(struct task_struct *task)
{
	return task_pt_regs(task)->tp;
}

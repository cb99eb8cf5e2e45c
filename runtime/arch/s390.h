// SPDX-License-Identifier: GPL-2.0-or-later
/* IBM Z. See arch.h. */
#pragma once

#include <asm/unwind.h>

static inline unsigned long *tap_arch_register(struct pt_regs *regs, bool is_compat,
					       unsigned number)
{
	return number < 16 ? &regs->gprs[number] : NULL;
}

static inline bool tap_arch_is_compat(struct pt_regs *regs)
{
	return false;
}

static inline const struct tap_convention *tap_arch_convention(bool is_user, bool is_compat)
{
	static const struct tap_convention elf = {
		.word_size = 8,
		.register_count = 5,
		.registers = { 2, 3, 4, 5, 6 },
		.stack_pointer = 15,
		.stack_offset = 160,
		.result = 2,
	};

	return &elf;
}

#define TAP_R(number) TAP_REGISTER("r" #number, NULL, gprs[number])

static const struct tap_named_register tap_arch_named_registers[] = {
	TAP_R(0),
	TAP_R(1),
	TAP_R(2),
	TAP_R(3),
	TAP_R(4),
	TAP_R(5),
	TAP_R(6),
	TAP_R(7),
	TAP_R(8),
	TAP_R(9),
	TAP_R(10),
	TAP_R(11),
	TAP_R(12),
	TAP_R(13),
	TAP_R(14),
	TAP_R(15),
	TAP_REGISTER("psw.mask", NULL, psw.mask),
	TAP_REGISTER("psw.addr", NULL, psw.addr),
	TAP_REGISTER("orig_gpr2", NULL, orig_gpr2),
	TAP_REGISTER("args", NULL, args),
	{ "ilc", NULL, offsetof(struct pt_regs, int_code), 2 },
	{ "trap", NULL, offsetof(struct pt_regs, int_code) + 2, 2 },
};

/* Each frame holds a link to its caller's, and the registers that its callee saved. */
static inline void tap_arch_walk_stack(struct tap_stack_walk *walk, struct pt_regs *regs,
				       enum tap_frame_kind kind)
{
	unsigned long frame = regs->gprs[15];

	if (kind == TAP_FRAME_KERNEL_ENTRY)
		tap_stack_add(walk, regs->gprs[14]);
	do
		frame = tap_stack_word(frame + offsetof(struct stack_frame, back_chain));
	while (frame &&
	       tap_stack_add(walk, tap_stack_word(frame + offsetof(struct stack_frame, gprs[8]))));
}

#define TAP_ARCH_ABIS &tap_abi_s390x, &tap_abi_s390
#define tap_arch_call_abi(number) (is_compat_task() ? &tap_abi_s390 : &tap_abi_s390x)
#define tap_arch_task_is_32bit() is_compat_task()

static inline void tap_arch_set_syscall_register(struct pt_regs *regs, unsigned register_size,
						 unsigned index, unsigned long value)
{
	regs->gprs[2 + index] = value;
	if (index == 0)
		regs->orig_gpr2 = value;
}

static inline unsigned long tap_arch_thread_pointer(struct task_struct *task)
{
	unsigned int access[NUM_ACRS];

	if (task == current)
		asm volatile("stam 0,15,%0" : "=Q"(access));
	else
		memcpy(access, task->thread.acrs, sizeof(access));
	return (unsigned long)access[0] << 32 | access[1];
}

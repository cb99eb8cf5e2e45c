// SPDX-License-Identifier: GPL-2.0-or-later
/* 64-bit PowerPC with the ELFv2 ABI. See arch.h. */
#pragma once

#include <asm/code-patching.h>

static inline unsigned long *tap_arch_register(struct pt_regs *regs, bool is_compat,
					       unsigned number)
{
	if (number < 32)
		return &regs->gpr[number];
	return number == 65 ? &regs->link : number == 66 ? &regs->ctr : NULL;
}

#define TAP_ARCH_LINK_REGISTER 65

static inline bool tap_arch_is_compat(struct pt_regs *regs)
{
	return false;
}

static inline const struct tap_convention *tap_arch_convention(bool is_user, bool is_compat)
{
	static const struct tap_convention elf_v2 = {
		.word_size = 8,
		.register_count = 8,
		.registers = { 3, 4, 5, 6, 7, 8, 9, 10 },
		.stack_pointer = 1,
		.stack_offset = 96,
		.result = 3,
	};

	return &elf_v2;
}

#define TAP_R(number) TAP_REGISTER("r" #number, NULL, gpr[number])
#define TAP_SPECIAL(name) TAP_REGISTER(#name, NULL, name)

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
	TAP_R(16),
	TAP_R(17),
	TAP_R(18),
	TAP_R(19),
	TAP_R(20),
	TAP_R(21),
	TAP_R(22),
	TAP_R(23),
	TAP_R(24),
	TAP_R(25),
	TAP_R(26),
	TAP_R(27),
	TAP_R(28),
	TAP_R(29),
	TAP_R(30),
	TAP_R(31),
	TAP_SPECIAL(nip),
	TAP_SPECIAL(msr),
	TAP_SPECIAL(orig_gpr3),
	TAP_SPECIAL(ctr),
	TAP_SPECIAL(link),
	TAP_SPECIAL(xer),
	TAP_SPECIAL(ccr),
	TAP_SPECIAL(softe),
	TAP_SPECIAL(trap),
	TAP_SPECIAL(dar),
	TAP_SPECIAL(dsisr),
	TAP_SPECIAL(result),
};

/* Each frame starts with its caller's address, and a function saves lr in its caller's frame. */
static inline void tap_arch_walk_stack(struct tap_stack_walk *walk, struct pt_regs *regs,
				       enum tap_frame_kind kind)
{
	unsigned long frame = regs->gpr[1];

	if (kind == TAP_FRAME_KERNEL_ENTRY)
		tap_stack_add(walk, regs->link);
	do
		frame = tap_stack_word(frame);
	while (frame && tap_stack_add(walk, tap_stack_word(frame + 2 * sizeof(long))));
}

/* Callers that share a function's table of contents skip the two instructions that load it. */
#define tap_arch_common_entry(address) ppc_function_entry((void *)(address))

/*
 * The kernel emulates the probed instruction on the saved registers, but reloads r14 to r31 only if
 * it has looked for signals. It finds none, and the program notices nothing.
 */
#define tap_arch_on_uprobe() set_thread_flag(TIF_SIGPENDING)

#define TAP_ARCH_ABIS &tap_abi_ppc64, &tap_abi_ppc32
#define tap_arch_call_abi(number) (is_32bit_task() ? &tap_abi_ppc32 : &tap_abi_ppc64)
#define tap_arch_task_is_32bit() is_32bit_task()

static inline void tap_arch_set_syscall_register(struct pt_regs *regs, unsigned register_size,
						 unsigned index, unsigned long value)
{
	regs->gpr[3 + index] = value;
	if (index == 0)
		regs->orig_gpr3 = value;
}

static inline unsigned long tap_arch_thread_pointer(struct task_struct *task)
{
	return task_pt_regs(task)->gpr[13];
}

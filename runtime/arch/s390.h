// SPDX-License-Identifier: GPL-2.0-or-later
/* IBM Z. See arch.h. */
#pragma once

#include <asm/sysinfo.h>

#include <asm/unwind.h>

static inline unsigned long *tap_arch_register(struct pt_regs *regs, bool is_compat,
					       unsigned number)
{
	return number < 16 ? &regs->gprs[number] : NULL;
}

#define TAP_ARCH_LINK_REGISTER 14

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

static inline bool tap_s390_is_emulated(void)
{
	static int answer;
	struct sysinfo_1_1_1 *machine = answer ? NULL : (void *)get_zeroed_page(GFP_KERNEL);

	/* "QEMU" in EBCDIC. Under KVM, the maker is that of the real machine. */
	if (machine && !stsi(machine, 1, 1, 1))
		answer = memcmp(machine->manufacturer, "\xd8\xc5\xd4\xe4", 4) ? -1 : 1;
	free_page((unsigned long)machine);
	return answer >= 0;
}

/* The usual loads and stores, which neither branch nor set the condition code. */
static inline bool tap_s390_only_moves(const u16 code[3])
{
	u8 first = code[0] >> 8, second = code[0], last = code[2];

	switch (first) {
	case 0x18: /* lr */
	case 0x41: /* la */
	case 0x50: /* st */
	case 0x58: /* l */
	case 0xc4: /* relative loads and stores */
		return true;
	case 0xa7: /* lhi, lghi */
		return (second & 0xe) == 8;
	case 0xc0: /* larl, lgfi */
		return (second & 0xe) == 0;
	case 0xb9: /* lgr, lgfr, llgfr */
		return second == 0x04 || second == 0x14 || second == 0x16;
	case 0xe3: /* lg, lgf, stg, lay */
		return last == 0x04 || last == 0x14 || last == 0x24 || last == 0x71;
	case 0xeb: /* lmg, stmg */
		return last == 0x04 || last == 0x24;
	}
	return false;
}

/*
 * When QEMU 7.2 steps over an instruction, it takes no branch and loses the condition code. A plain
 * jump can be followed instead.
 */
static inline unsigned long tap_s390_return_destination(unsigned long address)
{
	u16 code[3];

	if (!tap_s390_is_emulated())
		return address;
	for (int jumps = 0; jumps < 4; jumps++) {
		if (copy_from_user(code, (void __user *)address, sizeof(code)))
			break;
		if (code[0] != 0xa7f4)
			return tap_s390_only_moves(code) ? address : 0;
		address += 2 * (s16)code[1];
	}
	return 0;
}
#define tap_arch_return_destination tap_s390_return_destination
#define tap_arch_steps_badly tap_s390_is_emulated

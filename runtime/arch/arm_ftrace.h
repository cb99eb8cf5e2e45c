// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Function entries through ftrace on 32-bit ARM, where every change to a kprobe stops all CPUs.
 * ftrace calls after the prologue, so that is read, and undone in a copy of the registers.
 */
#pragma once

#include <asm/opcodes.h>

/* r0 to r11. The compiler moves a struct with a few instructions, but would call memcpy(). */
static __always_inline void tap_arm_copy_low_registers(struct pt_regs *to,
						       const struct pt_regs *from)
{
	struct twelve {
		unsigned long words[12];
	};

	*(struct twelve *)to = *(const struct twelve *)from;
}

#if defined(CONFIG_DYNAMIC_FTRACE_WITH_REGS) && !defined(CONFIG_THUMB2_KERNEL)
#define TAP_ARCH_FTRACE_AT_ENTRY 1
#define TAP_FTRACE_CATCHES_RETURNS 1
#define TAP_ARCH_FTRACE_FLAGS FTRACE_OPS_FL_SAVE_REGS
#define TAP_ARCH_FEWEST_FOR_FTRACE 200

/* In bytes. The last two count down from the stack pointer at entry. */
struct tap_arch_prologue {
	unsigned short size;
	unsigned short frame;
	unsigned short saved_link; /* 0 if the return address stays in its register */
};

enum {
	TAP_A32_PUSH_LINK = 0xe52de004,
	TAP_A32_LONGEST_PROLOGUE = 6 /* instructions */
};

/* False unless the instruction only pushes registers, or makes room on the stack. */
static inline bool tap_arm_follow_prologue(u32 code, struct tap_arch_prologue *prologue)
{
	bool pushes_list = code >> 16 == 0xe92d && !(code & (BIT(13) | BIT(15)));
	unsigned frame = prologue->frame;

	if (code == TAP_A32_PUSH_LINK || (pushes_list && code & BIT(14)))
		prologue->saved_link = prologue->saved_link ?: frame + 4;
	if (pushes_list)
		frame += 4 * hweight16(code);
	else if ((code & 0xffff0fff) == 0xe52d0004) /* str rN, [sp, #-4]! */
		frame += 4;
	else if (code >> 12 == 0xe24dd) /* sub sp, sp, #N */
		frame += ror32(code & 0xff, 2 * (code >> 8 & 0xf));
	else
		return false;
	prologue->frame = frame;
	prologue->size += 4;
	return frame < THREAD_SIZE;
}

/* What ftrace has made of the call: a way to drop the pushed word, or a call of its own. */
static inline bool tap_arm_is_ftrace_site(u32 code)
{
	return code == 0xe28dd004 || code == 0xe8bd4000 || code >> 24 == 0xeb;
}

static inline bool tap_arm_read_prologue(unsigned long address, struct tap_arch_prologue *prologue)
{
	u32 code[2];

	*prologue = (struct tap_arch_prologue){};
	for (int i = 0; i < TAP_A32_LONGEST_PROLOGUE; i++) {
		if (copy_from_kernel_nofault(code, (void *)address + prologue->size, sizeof(code)))
			break;
		if (__mem_to_opcode_arm(code[0]) == TAP_A32_PUSH_LINK &&
		    tap_arm_is_ftrace_site(__mem_to_opcode_arm(code[1]))) {
			prologue->size += 4;
			return true;
		}
		if (!tap_arm_follow_prologue(__mem_to_opcode_arm(code[0]), prologue))
			break;
	}
	return false;
}

static __always_inline struct pt_regs *tap_arm_ftrace_registers(const struct pt_regs *saved,
								struct pt_regs *spare,
								struct tap_arch_prologue prologue)
{
	tap_arm_copy_low_registers(spare, saved);
	spare->ARM_ip = saved->ARM_ip;
	spare->ARM_sp = saved->ARM_sp + prologue.frame;
	spare->ARM_lr = prologue.saved_link
				? *(unsigned long *)(spare->ARM_sp - prologue.saved_link)
				: saved->ARM_lr;
	spare->ARM_pc = saved->ARM_pc - prologue.size - 4;
	spare->ARM_cpsr = SVC_MODE;
	spare->ARM_ORIG_r0 = 0;
	return spare;
}

static __always_inline void tap_arm_ftrace_redirect(struct pt_regs *saved,
						    const struct pt_regs *regs,
						    struct tap_arch_prologue prologue)
{
	saved->ARM_lr = regs->ARM_lr;
	if (prologue.saved_link)
		*(unsigned long *)(regs->ARM_sp - prologue.saved_link) = regs->ARM_lr;
}

#define tap_arch_read_prologue tap_arm_read_prologue
#define tap_arch_prologue_size(prologue) ((prologue).size)
#define tap_arch_ftrace_registers(saved, spare, prologue) \
	tap_arm_ftrace_registers((struct pt_regs *)(saved), spare, prologue)
#define tap_arch_ftrace_redirect(saved, regs, prologue) \
	tap_arm_ftrace_redirect((struct pt_regs *)(saved), regs, prologue)
#endif

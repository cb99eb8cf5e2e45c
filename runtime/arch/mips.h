// SPDX-License-Identifier: GPL-2.0-or-later
/* 32-bit MIPS with the o32 ABI. See arch.h. */
#pragma once

#include <linux/kdebug.h>
#include <linux/kprobes.h>
#include <asm/branch.h>
#include <asm/cacheflush.h>
#include <asm/irq.h>
#include <asm/unistd.h>

#include "tap/mips_branch.h"

enum {
	TAP_MIPS_V0 = 2,
	TAP_MIPS_A0 = 4,
	TAP_MIPS_SP = 29,
	TAP_MIPS_RA = 31,
	TAP_MIPS_REGISTER_ARGUMENTS = 4,
};

/* A system call saves v0 to a3, t9, gp, sp and ra; one that is traced also s0 to s7 and fp. */
static inline bool tap_mips_is_saved(struct pt_regs *regs, unsigned number)
{
	const u32 always = GENMASK(7, 2) | BIT(0) | BIT(25) | BIT(28) | BIT(29) | BIT(31);
	const u32 if_traced = GENMASK(23, 16) | BIT(30);

	if ((always & BIT(number)) ||
	    (regs->cp0_cause & CAUSEF_EXCCODE) >> CAUSEB_EXCCODE != EXCCODE_SYS)
		return true;
	return (if_traced & BIT(number)) &&
	       (current_thread_info()->flags & _TIF_WORK_SYSCALL_ENTRY);
}

static inline unsigned long *tap_arch_register(struct pt_regs *regs, bool is_compat,
					       unsigned number)
{
	return number < 32 && tap_mips_is_saved(regs, number) ? &regs->regs[number] : NULL;
}

#define TAP_ARCH_LINK_REGISTER 31

static inline bool tap_arch_is_compat(struct pt_regs *regs)
{
	return false;
}

static inline const struct tap_convention *tap_arch_convention(bool is_user, bool is_compat)
{
	static const struct tap_convention o32 = {
		.word_size = 4,
		.register_count = TAP_MIPS_REGISTER_ARGUMENTS,
		.registers = { 4, 5, 6, 7 },
		.stack_pointer = TAP_MIPS_SP,
		.stack_offset = 16,
		.result = 2,
		.result_second = 3,
		.aligns_pairs = true,
	};

	return &o32;
}

#define TAP_R(number, name) TAP_REGISTER(name, "r" #number, regs[number])

/* k0 and k1 belong to the exception handlers, and are not saved. */
static const struct tap_named_register tap_arch_named_registers[] = {
	TAP_R(0, "zero"),
	TAP_R(1, "at"),
	TAP_R(2, "v0"),
	TAP_R(3, "v1"),
	TAP_R(4, "a0"),
	TAP_R(5, "a1"),
	TAP_R(6, "a2"),
	TAP_R(7, "a3"),
	TAP_R(8, "t0"),
	TAP_R(9, "t1"),
	TAP_R(10, "t2"),
	TAP_R(11, "t3"),
	TAP_R(12, "t4"),
	TAP_R(13, "t5"),
	TAP_R(14, "t6"),
	TAP_R(15, "t7"),
	TAP_R(16, "s0"),
	TAP_R(17, "s1"),
	TAP_R(18, "s2"),
	TAP_R(19, "s3"),
	TAP_R(20, "s4"),
	TAP_R(21, "s5"),
	TAP_R(22, "s6"),
	TAP_R(23, "s7"),
	TAP_R(24, "t8"),
	TAP_R(25, "t9"),
	TAP_R(28, "gp"),
	TAP_R(29, "sp"),
	TAP_R(30, "fp"),
	TAP_R(31, "ra"),
	TAP_REGISTER("hi", NULL, hi),
	TAP_REGISTER("lo", NULL, lo),
	TAP_REGISTER("pc", "epc", cp0_epc),
	TAP_REGISTER("status", NULL, cp0_status),
	TAP_REGISTER("cause", NULL, cp0_cause),
	TAP_REGISTER("badvaddr", NULL, cp0_badvaddr),
	{ "s8", NULL, offsetof(struct pt_regs, regs[30]), sizeof(long), true },
};

/*
 * Frames are found by reading code. The kernel's unwinder does that too, but loses its way where a
 * kprobe hides the first instruction, so this one also looks at the epilogue.
 */
#define TAP_MIPS_MOVE_AT_RA 0x03e00825 /* before each call of _mcount */
#define TAP_MIPS_JR_RA 0x03e00008
#define tap_mips_saves_ra(word) ((word) >> 16 == 0xafbf)
#define tap_mips_loads_ra(word) ((word) >> 16 == 0x8fbf)

/* What an addiu adds to sp; 0 for any other, and for the one that _mcount undoes. */
static inline int tap_mips_stack_change(unsigned long address, u32 word)
{
	if (word >> 16 != 0x27bd)
		return 0;
	if ((s16)word == -8 && (tap_stack_word(address - 8) == TAP_MIPS_MOVE_AT_RA ||
				tap_stack_word(address - 12) == TAP_MIPS_MOVE_AT_RA))
		return 0;
	return (s16)word;
}

struct tap_mips_frame {
	unsigned long start, code_size;
	unsigned size;
	bool saves_ra; /* in its top word */
	bool is_open, holds_ra; /* at the instruction in question */
};

/* False if the frame is not one that the compiler makes. */
static inline bool tap_mips_read_frame(struct tap_mips_frame *frame)
{
	unsigned ra_end = 0;

	for (unsigned long at = frame->start;
	     at - frame->start < frame->code_size && !(ra_end && frame->size); at += 4) {
		u32 word = tap_stack_word(at);

		frame->size = frame->size ?: abs(tap_mips_stack_change(at, word));
		if (tap_mips_saves_ra(word) || tap_mips_loads_ra(word))
			ra_end = (u16)word + sizeof(long);
	}
	frame->size = frame->size ?: ra_end;
	frame->saves_ra = ra_end;
	return !ra_end || ra_end == frame->size;
}

/* What the code from `pc` on does first with sp and with ra shows the state of the frame there. */
static inline bool tap_mips_look_ahead(struct tap_mips_frame *frame, unsigned long pc)
{
	bool knows_sp = !frame->size, knows_ra = !frame->saves_ra;
	u32 branch = 0;

	for (unsigned left = frame->code_size / 4; left && !(knows_sp && knows_ra); left--) {
		u32 word = tap_stack_word(pc);
		int change = tap_mips_stack_change(pc, word);
		bool calls = frame->saves_ra && tap_mips_is_call(branch);

		if (!knows_sp && (change || calls || tap_mips_saves_ra(word))) {
			frame->is_open = change >= 0;
			knows_sp = true;
		}
		if (!knows_ra && (tap_mips_saves_ra(word) || tap_mips_loads_ra(word) || calls)) {
			frame->holds_ra = !tap_mips_saves_ra(word);
			knows_ra = true;
		}
		if (branch == TAP_MIPS_JR_RA)
			return true;
		if (branch >> 16 == 0x1000) /* b */
			pc += (s16)branch * 4;
		else if (branch >> 26 == 2) /* j */
			pc = (pc & 0xf0000000) | (branch << 2 & 0x0fffffff);
		else if (tap_mips_is_jump(branch))
			break;
		else
			pc += 4;
		if (pc - frame->start >= frame->code_size)
			return branch >> 26 == 2 || (knows_sp && knows_ra);
		branch = word;
	}
	return knows_sp && knows_ra;
}

/* The caller's address, or 0. `regs` is NULL unless the code was stopped at `pc`, by a trap. */
static inline unsigned long tap_mips_unwind(struct tap_stack_walk *walk, unsigned long pc,
					    unsigned long *sp, const struct pt_regs *regs)
{
	struct tap_mips_frame frame = { .is_open = !regs, .holds_ra = !regs };
	unsigned long ra = regs ? regs->regs[TAP_MIPS_RA] : 0;

	frame.start = tap_stack_function(walk, regs ? pc : pc - 4, &frame.code_size);
	if (regs && pc == frame.start)
		return ra;
	if (!frame.start || !tap_mips_read_frame(&frame) ||
	    (regs ? !tap_mips_look_ahead(&frame, pc) : !frame.saves_ra))
		return 0;
	*sp += frame.is_open ? frame.size : 0;
	/* A probe may hide the load of ra, which then still points into this function. */
	if (frame.holds_ra ||
	    (frame.saves_ra && frame.is_open && ra - frame.start < frame.code_size))
		return tap_stack_word(*sp - sizeof(long));
	return ra;
}

/* The top word of an interrupt's stack points at the registers of what it interrupted. */
static inline struct pt_regs *tap_mips_interrupted(unsigned long sp)
{
	struct pt_regs *regs = (struct pt_regs *)tap_stack_word(sp);

	return sp % THREAD_SIZE == IRQ_STACK_START && object_is_on_stack(regs) &&
			       !object_is_on_stack((void *)sp) && !user_mode(regs)
		       ? regs
		       : NULL;
}

static inline void tap_arch_walk_stack(struct tap_stack_walk *walk, struct pt_regs *regs,
				       enum tap_frame_kind kind)
{
	unsigned long pc = regs->cp0_epc, sp = regs->regs[TAP_MIPS_SP];

	if (kind == TAP_FRAME_KERNEL_RETURN)
		regs = NULL;
	while ((pc = tap_stack_add(walk, tap_mips_unwind(walk, pc, &sp, regs)))) {
		regs = tap_mips_interrupted(sp);
		if (regs) {
			pc = tap_stack_add(walk, regs->cp0_epc);
			sp = regs->regs[TAP_MIPS_SP];
		}
	}
}

static __always_inline void tap_mips_own_frame(struct pt_regs *regs)
{
	asm volatile("la %0, 1f\n1:" : "=r"(regs->cp0_epc));
	regs->regs[TAP_MIPS_SP] = current_stack_pointer;
}

#define tap_arch_own_frame tap_mips_own_frame

/* A delay slot cannot have a probe, but its branch changes no register other than ra. */
#define tap_arch_statement_address(address) \
	((address) - (tap_mips_has_delay_slot(tap_stack_word((address)-4)) ? 4 : 0))

/*
 * After a probe on a branch whose delay slot it need not run, the kernel leaves interrupts off,
 * and skips the instruction under each later probe. So where the slot has a nop, the kernel's copy
 * becomes another instruction that does nothing.
 */
#define tap_arch_missteps(address) tap_mips_is_likely_branch(tap_stack_word(address))

#ifdef CONFIG_KPROBES
static inline void tap_mips_mend_step(struct kprobe *probe)
{
	kprobe_opcode_t *copy = probe->ainsn.insn;

	if (!copy->word)
		copy->word = 0x25; /* or zero, zero, zero */
	flush_icache_range((unsigned long)copy, (unsigned long)(copy + 2));
}

#define tap_arch_mend_step tap_mips_mend_step
#endif

#define TAP_ARCH_CHECKS_KPROBES 1

/*
 * A module's call of _mcount starts with a lui, or while it is off with a branch over the rest. It
 * is the first thing in a function that needs no frame.
 */
static inline unsigned tap_arch_ftrace_site_size(unsigned long address)
{
	const u32 jalr_v1 = 0x0060f809;

	if (tap_stack_word(address + 8) != TAP_MIPS_MOVE_AT_RA)
		return 0;
	for (unsigned at = 12; at <= 16; at += 4)
		if (tap_stack_word(address + at) == jalr_v1)
			return at + 8;
	return 0;
}

#ifdef CONFIG_KPROBES
#define TAP_ARCH_TRAPS_UNMASK 1
#define tap_arch_has_interrupts_off(regs) (!((regs)->cp0_status & ST0_IE))

/*
 * The kernel runs a copy of the probed instruction and then traps again. If an interrupt comes
 * meanwhile and frees a task, kprobe_flush_task() makes it forget the probe, and it would die at
 * that second trap. This is what it takes to finish the step in its place.
 */
struct tap_arch_step {
	unsigned long trap, resume, interrupts;
};

static inline void tap_arch_note_step(struct tap_arch_step *step, const struct kprobe *probe,
				      struct pt_regs *regs)
{
	unsigned long ra = regs->regs[TAP_MIPS_RA];

	step->trap = (unsigned long)(probe->ainsn.insn + 1);
	step->resume = (unsigned long)(probe->addr + 1);
	step->interrupts = regs->cp0_status & ST0_IE;
	if (!tap_mips_has_delay_slot(probe->opcode.word))
		return;
	__compute_return_epc_for_insn(regs, probe->opcode);
	step->resume = regs->cp0_epc;

	/* A return probe on a function that is only a return has yet to replace the address. */
	if (probe->opcode.word == (TAP_MIPS_RA << 21 | 8))
		step->resume = 0;
	regs->cp0_epc = (unsigned long)probe->addr;
	regs->regs[TAP_MIPS_RA] = ra;
}

/* For a notification of the die chain that kprobes have passed on. */
static inline bool tap_arch_finish_step(struct tap_arch_step *step, unsigned long event,
					struct pt_regs *regs)
{
	if (event != DIE_SSTEPBP || regs->cp0_epc != step->trap)
		return false;
	regs->cp0_epc = step->resume ?: regs->regs[TAP_MIPS_RA];
	regs->cp0_status |= step->interrupts;
	if (IS_ENABLED(CONFIG_PREEMPT_COUNT))
		preempt_count_dec();
	return true;
}

static inline bool tap_mips_page_faults(unsigned long address, bool is_write)
{
	if (address >= TASK_SIZE)
		return address >= KSEG2 && (address < VMALLOC_START || address >= VMALLOC_END);

	pmd_t *middle = pmd_off(current->active_mm, address);

	if (pmd_none(*middle) || pmd_trans_huge(*middle))
		return pmd_none(*middle);

	pte_t entry = *pte_offset_kernel(middle, address);

	return !pte_present(entry) ||
	       (is_write ? !pte_write(entry) : pte_val(entry) & _PAGE_NO_READ);
}

/*
 * An interrupt can come while a kprobe's instruction is being stepped over. The kernel takes any
 * fault then for that instruction's, and sends the faulting code on into the probed function.
 */
static inline bool tap_mips_must_not_fault(unsigned long address, size_t size, bool is_write)
{
	for (size_t at = 0; in_interrupt() && at < size;
	     at += PAGE_SIZE - offset_in_page(address + at))
		if (tap_mips_page_faults(address + at, is_write))
			return true;
	return false;
}

#define tap_arch_must_not_fault tap_mips_must_not_fault
#endif

/* KSEG0 and KSEG1 show the whole bus, the second uncached for the sake of devices. */
#define tap_arch_is_unmapped_device(address) \
	(KSEGX(address) == KSEG1 ||          \
	 (KSEGX(address) == KSEG0 && !pfn_valid(PFN_DOWN(CPHYSADDR(address)))))

#define TAP_ARCH_BUILT_IN_STACK 1472
#define TAP_ARCH_TRAP_STACK 768

#define TAP_ARCH_ABIS &tap_abi_mips_o32
#define tap_arch_call_abi(number) (&tap_abi_mips_o32)
#define tap_arch_task_is_32bit() true

/* The error's flag overwrites the fourth argument. */
#define TAP_ARCH_KEEPS_DENIED_CALLS 0

/* syscall() passes the number of the call that it means as the first argument of another. */
#define tap_mips_is_indirect(regs) ((regs)->regs[TAP_MIPS_V0] == __NR_O32_Linux)
#define tap_arch_syscall_number(regs, number) ((void)(number), current_thread_info()->syscall)

/* The entry code copies the arguments that are on the user's stack to the start of `regs`. */
static inline unsigned long *tap_mips_syscall_register(struct pt_regs *regs, unsigned index)
{
	index += tap_mips_is_indirect(regs);
	return index < TAP_MIPS_REGISTER_ARGUMENTS ? &regs->regs[TAP_MIPS_A0 + index]
						   : (unsigned long *)regs + index;
}

/* A pair that has to skip a register can take a seventh. */
#define TAP_ARCH_SYSCALL_REGISTERS 7

static inline void tap_mips_syscall_registers(struct pt_regs *regs, unsigned long *registers)
{
	for (unsigned i = 0; i < TAP_ARCH_SYSCALL_REGISTERS; i++)
		registers[i] = *tap_mips_syscall_register(regs, i);
}

#define tap_arch_syscall_registers tap_mips_syscall_registers

static inline void tap_arch_set_syscall_register(struct pt_regs *regs, unsigned register_size,
						 unsigned index, unsigned long value)
{
	*tap_mips_syscall_register(regs, index) = value;
}

static inline unsigned long tap_arch_thread_pointer(struct task_struct *task)
{
	return task_thread_info(task)->tp_value;
}

/* A uprobe keeps one record of where its branch goes, for all the threads that step over it. */
static inline unsigned long tap_mips_return_destination(unsigned long address)
{
	u32 instruction;

	if (address % 4 || get_user(instruction, (u32 __user *)address))
		return 0;
	return tap_mips_has_delay_slot(instruction) && atomic_read(&current->signal->live) > 1
		       ? 0
		       : address;
}
#define tap_arch_return_destination tap_mips_return_destination

// SPDX-License-Identifier: GPL-2.0-or-later
/* 32-bit ARM. See arch.h. */
#pragma once

#include <asm/stacktrace.h>

#include "arch/arm_eabi.h"
#include "arch/arm_ftrace.h"
#include "compat/arm_stack.h"

static inline unsigned long *tap_arch_register(struct pt_regs *regs, bool is_compat,
					       unsigned number)
{
	return number < 16 ? &regs->uregs[number] : NULL;
}

#define TAP_ARCH_LINK_REGISTER 14

static inline bool tap_arch_is_compat(struct pt_regs *regs)
{
	return false;
}

static inline const struct tap_convention *tap_arch_convention(bool is_user, bool is_compat)
{
	return &tap_arm_eabi;
}

#define TAP_NUMBERED(number, other_name) TAP_REGISTER("r" #number, other_name, uregs[number])

static const struct tap_named_register tap_arch_named_registers[] = {
	TAP_NUMBERED(0, "a1"),
	TAP_NUMBERED(1, "a2"),
	TAP_NUMBERED(2, "a3"),
	TAP_NUMBERED(3, "a4"),
	TAP_NUMBERED(4, "v1"),
	TAP_NUMBERED(5, "v2"),
	TAP_NUMBERED(6, "v3"),
	TAP_NUMBERED(7, "v4"),
	TAP_NUMBERED(8, "v5"),
	TAP_NUMBERED(9, "v6"),
	TAP_NUMBERED(10, "v7"),
	TAP_REGISTER("fp", "r11", ARM_fp),
	TAP_REGISTER("ip", "r12", ARM_ip),
	TAP_REGISTER("sp", "r13", ARM_sp),
	TAP_REGISTER("lr", "r14", ARM_lr),
	TAP_REGISTER("pc", "r15", ARM_pc),
	TAP_REGISTER("cpsr", NULL, ARM_cpsr),
	TAP_REGISTER("orig_r0", NULL, ARM_ORIG_r0),
};

struct tap_arm_walk {
	struct stackframe frame;
	struct tap_stack_walk *walk;
	bool is_past_start;
};

/* Puts the true return address in the frame, as the unwinder cannot pass a trampoline. */
static inline bool tap_arm_visit(struct tap_arm_walk *state)
{
	if (state->is_past_start)
		state->frame.pc = tap_stack_add(state->walk, state->frame.pc);
	state->is_past_start = true;
	return state->frame.pc;
}

TAP_ARM_STACK_VISITOR(tap_arm_stack_visitor, tap_arm_visit)

static inline void tap_arch_walk_stack(struct tap_stack_walk *walk, struct pt_regs *regs,
				       enum tap_frame_kind kind)
{
	struct tap_arm_walk state = { .walk = walk };

	arm_get_current_stackframe(regs, &state.frame);
	if (kind == TAP_FRAME_KERNEL_ENTRY) {
		/* The tables describe a function's frame as its prologue leaves it. */
		state.frame.pc = regs->ARM_lr;
		state.is_past_start = true;
	}
	walk_stackframe(&state.frame, tap_arm_stack_visitor, &state);
}

struct tap_arm_sleeper {
	struct stackframe frame;
	unsigned long *addresses, stack;
	unsigned count, room;
};

/*
 * The unwinder stays within the stack that it is given, which must be the sleeper's even if it
 * wakes.
 */
static inline bool tap_arm_note(struct tap_arm_sleeper *state)
{
	state->addresses[state->count++] = state->frame.pc;
	return state->count < state->room && state->frame.sp - state->stack < THREAD_SIZE;
}

TAP_ARM_STACK_VISITOR(tap_arm_sleeper_visitor, tap_arm_note)

/* An SMP kernel's own calls give nothing for another task. */
static inline int tap_arm_sleeping_stack(struct task_struct *task, unsigned long *addresses,
					 unsigned room)
{
	struct tap_arm_sleeper state = { .addresses = addresses, .room = room };

	state.stack = (unsigned long)READ_ONCE(task->stack);
	state.frame.fp = thread_saved_fp(task);
	state.frame.sp = thread_saved_sp(task);
	state.frame.pc = thread_saved_pc(task);
	tap_arm_frame_belongs_to(&state.frame, task);
	walk_stackframe(&state.frame, tap_arm_sleeper_visitor, &state);
	return state.count;
}

#define tap_arch_sleeping_stack tap_arm_sleeping_stack

#define tap_arch_code_address(function) ((unsigned long)(function) & ~1UL)

/*
 * The return trampoline saves only r0 to r11, in a block that is shorter than a pt_regs. The
 * rest of that is the caller's stack.
 */
static inline struct pt_regs *tap_arm_open_return(struct pt_regs *regs, struct pt_regs *spare)
{
	tap_arm_copy_low_registers(spare, regs);
	spare->ARM_ip = spare->ARM_lr = spare->ARM_ORIG_r0 = 0;
	spare->ARM_sp = (unsigned long)regs + TAP_ARM_RETURN_BLOCK_SIZE;
	spare->ARM_cpsr = SVC_MODE;
	return spare;
}

#define tap_arch_open_return tap_arm_open_return
#define tap_arch_close_return(regs, opened) memcpy(regs, opened, offsetof(struct pt_regs, ARM_ip))

#define TAP_ARCH_KPROBE_HAS_ADDRESS (!IS_ENABLED(CONFIG_THUMB2_KERNEL))

#define TAP_ARCH_WATCHPOINT_NEEDS_STEP 1
#define tap_arch_watchpoint_is_stepping(event) ((event)->hw.info.step_ctrl.enabled)

static inline bool tap_arch_is_at_exclusive_access(struct pt_regs *regs)
{
	__le32 word;

	return tap_peek(user_mode(regs) ? TAP_USER : TAP_KERNEL, &word, regs->ARM_pc,
			sizeof(word)) &&
	       tap_a32_is_exclusive_access(le32_to_cpu(word), thumb_mode(regs));
}

#define TAP_ARCH_BUILT_IN_STACK 1088
#define TAP_ARCH_TRAP_STACK 512

#define TAP_ARCH_ABIS &tap_abi_arm
#define tap_arch_call_abi(number) (&tap_abi_arm)
#define tap_arch_task_is_32bit() true

static inline void tap_arch_set_syscall_register(struct pt_regs *regs, unsigned register_size,
						 unsigned index, unsigned long value)
{
	regs->uregs[index] = value;
	if (index == 0)
		regs->ARM_ORIG_r0 = value;
}

static inline unsigned long tap_arch_thread_pointer(struct task_struct *task)
{
	return task_thread_info(task)->tp_value[0];
}

/* The kernel would write an ARM instruction over Thumb code. */
#define tap_arch_return_destination(address) ((address) % 4 ? 0 : (address))

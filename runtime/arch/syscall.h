// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Each architecture's system-call ABIs:
 *
 *	TAP_ARCH_ABIS                the list, the native one first
 *	tap_arch_call_abi(number)    the ABI of the call that the current task is making
 *	tap_arch_task_is_32bit()     what the current user task is, in a call or out of one
 *	tap_arch_set_syscall_register(regs, abi, index, value)
 */
#pragma once

#include <linux/compat.h>
#include <linux/ptrace.h>
#include <linux/sched/task_stack.h>

#include <asm/syscall.h>

#include "tap/syscall/abis.h"

#define TAP_CALL_ABI(expression)                                           \
	static inline const struct tap_abi *tap_arch_call_abi(long number) \
	{                                                                  \
		return expression;                                         \
	}
#define TAP_TASK_IS_32BIT(expression)                   \
	static inline bool tap_arch_task_is_32bit(void) \
	{                                               \
		return expression;                      \
	}
#define TAP_SET_REGISTER(statement)                                                           \
	static inline void tap_arch_set_syscall_register(struct pt_regs *regs,                \
							 const struct tap_abi *abi,           \
							 unsigned index, unsigned long value) \
	{                                                                                     \
		statement;                                                                    \
	}

#if defined(CONFIG_X86)
static inline unsigned long *tap_x86_syscall_register(struct pt_regs *regs,
						      const struct tap_abi *abi, unsigned index)
{
#ifdef CONFIG_X86_64
	if (abi->register_size == 8)
		return (unsigned long *[]){ &regs->di,	&regs->si, &regs->dx,
					    &regs->r10, &regs->r8, &regs->r9 }[index];
#endif
	return (unsigned long *[]){
		&regs->bx, &regs->cx, &regs->dx, &regs->si, &regs->di, &regs->bp
	}[index];
}

TAP_SET_REGISTER(*tap_x86_syscall_register(regs, abi, index) = value)
#endif

#if defined(CONFIG_X86_64)
#define TAP_ARCH_ABIS &tap_abi_x86_64, &tap_abi_i386, &tap_abi_x32
TAP_CALL_ABI(unlikely(in_ia32_syscall())		  ? &tap_abi_i386
	     : unlikely((unsigned long)number >> 30 == 1) ? &tap_abi_x32
							  : &tap_abi_x86_64)
TAP_TASK_IS_32BIT(in_ia32_syscall() || test_thread_flag(TIF_ADDR32))

#elif defined(CONFIG_X86_32)
#define TAP_ARCH_ABIS &tap_abi_i386
TAP_CALL_ABI(&tap_abi_i386)
TAP_TASK_IS_32BIT(true)

#elif defined(CONFIG_ARM)
#define TAP_ARCH_ABIS &tap_abi_arm
TAP_CALL_ABI(&tap_abi_arm)
TAP_TASK_IS_32BIT(true)
TAP_SET_REGISTER(regs->uregs[index] = value; if (index == 0) regs->ARM_ORIG_r0 = value)

#elif defined(CONFIG_ARM64)
#define TAP_ARCH_ABIS &tap_abi_arm64, &tap_abi_arm
TAP_CALL_ABI(is_compat_task() ? &tap_abi_arm : &tap_abi_arm64)
TAP_TASK_IS_32BIT(is_compat_task())
TAP_SET_REGISTER(regs->regs[index] = value; if (index == 0) regs->orig_x0 = value)

#elif defined(CONFIG_PPC64)
#define TAP_ARCH_ABIS &tap_abi_ppc64, &tap_abi_ppc32
TAP_CALL_ABI(is_32bit_task() ? &tap_abi_ppc32 : &tap_abi_ppc64)
TAP_TASK_IS_32BIT(is_32bit_task())
TAP_SET_REGISTER(regs->gpr[3 + index] = value; if (index == 0) regs->orig_gpr3 = value)

#elif defined(CONFIG_S390)
#define TAP_ARCH_ABIS &tap_abi_s390x, &tap_abi_s390
TAP_CALL_ABI(is_compat_task() ? &tap_abi_s390 : &tap_abi_s390x)
TAP_TASK_IS_32BIT(is_compat_task())
TAP_SET_REGISTER(regs->gprs[2 + index] = value; if (index == 0) regs->orig_gpr2 = value)

#else
#error "this architecture's system-call ABIs are not listed in runtime/arch/syscall.h"
#endif

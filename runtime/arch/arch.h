// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What the runtime knows about an architecture. Each one's header defines:
 *
 *	tap_arch_register(regs, is_compat, n)	where DWARF's register n is saved, or NULL
 *	TAP_ARCH_LINK_REGISTER			where a native call leaves its return address, or -1
 *	tap_arch_is_compat(regs)		whether user registers are a 32-bit program's
 *	tap_arch_convention(is_user, is_compat)	how functions are called
 *	tap_arch_named_registers[]		for register() and print_regs()
 *	tap_arch_walk_stack(walk, regs, kind)	the callers of the code that `regs` describes
 *	tap_arch_thread_pointer(task)		what its thread-local storage is found by
 *	TAP_ARCH_ABIS				those of tap/syscall/abis.h, the native one first
 *	tap_arch_call_abi(number)		that of the call which the current task is making
 *	tap_arch_task_is_32bit()		of the current user task, in a call or out of one
 *	tap_arch_set_syscall_register(regs, register_size, index, value)
 *
 * and, if the default at the end of this file does not suit it, any of the hooks listed there.
 */
#pragma once

#include <linux/mm.h>
#include <linux/ptrace.h>
#include <linux/sched.h>
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>

#include "tap/context.h"

/* Registers go by their DWARF numbers. */
struct tap_convention {
	unsigned char word_size;
	unsigned char register_count;
	unsigned char registers[8];
	unsigned char stack_pointer;
	unsigned char stack_offset; /* of the first argument there, at the first instruction */
	unsigned char result, result_second;
	bool aligns_pairs; /* a value of two words starts in an odd slot, counting from 1 */
	bool has_regparm; /* the compiler may have been told to use fewer registers, or more */
};

struct tap_named_register {
	const char *name;
	const char *other_name; /* or NULL */
	unsigned short offset;
	unsigned char size;
	bool is_part; /* of another register, so left out of a dump */
};

#define TAP_REGISTER(name, other_name, field)                      \
	{                                                          \
		name, other_name, offsetof(struct pt_regs, field), \
			sizeof_field(struct pt_regs, field)        \
	}

struct tap_stack_walk;

/*
 * Adds a return address, and gives it back; where a return probe has replaced it, the true one.
 * 0 ends the walk. Defined by services/stack.
 */
unsigned long tap_stack_add(struct tap_stack_walk *walk, unsigned long address);

/* The start of the function that holds an address, or 0. Defined by services/stack. */
unsigned long tap_stack_function(struct tap_stack_walk *walk, unsigned long address,
				 unsigned long *size);

/* 0 if it cannot be read. */
static inline unsigned long tap_stack_word(unsigned long address)
{
	unsigned long word;

	return tap_peek(TAP_KERNEL, &word, address, sizeof(word)) ? word : 0;
}

#if defined(CONFIG_X86)
#include "arch/x86.h"
#elif defined(CONFIG_ARM)
#include "arch/arm.h"
#elif defined(CONFIG_ARM64)
#include "arch/arm64.h"
#elif defined(CONFIG_PPC64)
#include "arch/ppc64.h"
#elif defined(CONFIG_S390)
#include "arch/s390.h"
#elif defined(CONFIG_ARCH_RV64I)
#include "arch/riscv.h"
#elif defined(CONFIG_MIPS) && defined(CONFIG_32BIT)
#include "arch/mips.h"
#else
#error "this architecture is not supported"
#endif

/* The address of a function's first instruction. */
#ifndef tap_arch_code_address
#define tap_arch_code_address(function) ((unsigned long)(function))
#endif

/* The first instruction that every call of the function at this address runs. */
#ifndef tap_arch_common_entry
#define tap_arch_common_entry(address) (address)
#endif

/* Whole registers for a return handler, made in `spare` if need be; and their way back. */
#ifndef tap_arch_open_return
#define tap_arch_open_return(regs, spare) ((void)(spare), (regs))
#define tap_arch_close_return(regs, opened) ((void)0)
#endif

/* Called at each hit of a uprobe, before the kernel steps over its instruction. */
#ifndef tap_arch_on_uprobe
#define tap_arch_on_uprobe() ((void)0)
#endif

/* Where a uprobe goes to see a call return to this user address; 0 if none can go safely. */
#ifndef tap_arch_return_destination
#define tap_arch_return_destination(address) (address)
#endif

/* Whether that is so of most addresses here. It may sleep. */
#ifndef tap_arch_steps_badly
#define tap_arch_steps_badly() false
#endif

/*
 * Whether ftrace can give a function's registers as they were at its entry. If so:
 *
 *	tap_arch_ftrace_registers(saved, spare, prologue)  gives them, made in `spare` if need be
 *	tap_arch_ftrace_redirect(saved, regs, prologue)    takes back a return register
 *
 * Where ftrace calls after a prologue, tap_arch_read_prologue() says whether that can be undone.
 */
#ifndef TAP_ARCH_FTRACE_AT_ENTRY
#define TAP_ARCH_FTRACE_AT_ENTRY 0
#endif
#ifndef TAP_FTRACE_NEEDS_SPARE
#define TAP_FTRACE_NEEDS_SPARE 1
#endif
#ifndef tap_arch_ftrace_redirect
#define tap_arch_ftrace_redirect(saved, regs, prologue) ((void)0)
#endif
#ifndef tap_arch_read_prologue
struct tap_arch_prologue {
};
#define tap_arch_read_prologue(address, prologue) true
#define tap_arch_prologue_size(prologue) 0
#define TAP_ARCH_FTRACE_FLAGS 0
#endif

/* Where a hit costs more through ftrace, that is used only for so many probes at once. */
#ifndef TAP_ARCH_FEWEST_FOR_FTRACE
#define TAP_ARCH_FEWEST_FOR_FTRACE 1
#endif

/*
 * Whether return probes can catch calls from there too. The kernel's trampoline forgets any kprobe
 * that is running, so tap_arch_is_in_kprobe_trap() must hold wherever that would do harm.
 */
#ifndef TAP_FTRACE_CATCHES_RETURNS
#define TAP_FTRACE_CATCHES_RETURNS 0
#endif
#ifndef tap_arch_is_in_kprobe_trap
#define tap_arch_is_in_kprobe_trap() false
#endif

/* Whether the registers of a kprobe's hit hold the address of the probed instruction. */
#ifndef TAP_ARCH_KPROBE_HAS_ADDRESS
#define TAP_ARCH_KPROBE_HAS_ADDRESS 0
#endif

/*
 * Where kprobes need care, which TAP_ARCH_CHECKS_KPROBES says. By the code at `address`:
 *
 *	tap_arch_ftrace_site_size	the bytes there that ftrace patches, so that a kprobe must
 *					go after them, where the registers are still the same
 *	tap_arch_missteps		whether the kernel would step over a kprobe there wrongly
 *	tap_arch_statement_address	where the kprobe for a statement goes
 *
 * With tap_arch_mend_step(probe), a kprobe is passed to that before it is enabled.
 */
#ifndef TAP_ARCH_CHECKS_KPROBES
#define TAP_ARCH_CHECKS_KPROBES 0
#define tap_arch_ftrace_site_size(address) 0
#endif
#ifndef tap_arch_missteps
#define tap_arch_missteps(address) false
#define tap_arch_statement_address(address) (address)
#endif
#ifndef tap_arch_mend_step
#define tap_arch_mend_step(probe) ((void)0)
#endif

/*
 * Whether a kprobe's traps enable interrupts, even in code that had them off. Such an architecture
 * also has struct tap_arch_step and its functions, and tap_arch_has_interrupts_off(regs).
 */
#ifndef TAP_ARCH_TRAPS_UNMASK
#define TAP_ARCH_TRAPS_UNMASK 0
#endif

/*
 * Where the kernel's unwinder is misled by probes: tap_arch_own_frame(regs) describes the place
 * where it is called, for tap_arch_walk_stack().
 */

/* The call that the current task is entering, given the number that the tracepoint reports. */
#ifndef tap_arch_syscall_number
#define tap_arch_syscall_number(regs, number) (number)
#endif

/* Whether the number and the arguments of a call that seccomp has denied can still be read. */
#ifndef TAP_ARCH_KEEPS_DENIED_CALLS
#define TAP_ARCH_KEEPS_DENIED_CALLS 1
#endif

/* The words that hold its arguments. The default needs <asm/syscall.h>. */
#ifndef tap_arch_syscall_registers
#define TAP_ARCH_SYSCALL_REGISTERS 6
#define tap_arch_syscall_registers(regs, registers) syscall_get_arguments(current, regs, registers)
#endif

/* Whether a kernel address reaches a device without passing through the page tables. */
#ifndef tap_arch_is_unmapped_device
#define tap_arch_is_unmapped_device(address) false
#endif

/* Whether a guarded access must not even be tried, since the kernel would mishandle its fault. */
#ifndef tap_arch_must_not_fault
#define tap_arch_must_not_fault(address, size, is_write) false
#endif

/*
 * Whether a watchpoint stops before the access, so that the kernel must step over it. Then
 * tap_arch_is_at_exclusive_access(regs) tells whether that is half of an atomic update.
 */
#ifndef TAP_ARCH_WATCHPOINT_NEEDS_STEP
#define TAP_ARCH_WATCHPOINT_NEEDS_STEP 0
#endif

/* Whether the kernel has taken a watchpoint away for that step, and still waits for its end. */
#ifndef tap_arch_watchpoint_is_stepping
#define tap_arch_watchpoint_is_stepping(event) false
#endif

/*
 * The bytes of stack that the deepest built-in takes, with the exception of a read that faults; and
 * those that the kernel takes to reach a probe. The defaults suit large frames.
 * testsuite/shell/safety/low-stack.sh holds them to a margin.
 */
#ifndef TAP_ARCH_BUILT_IN_STACK
#define TAP_ARCH_BUILT_IN_STACK 3072
#define TAP_ARCH_TRAP_STACK 1536
#endif

/*
 * The lowest address of the stack that `pointer` is in, when that is an interrupt's or an
 * exception's. `remembered` is a word for this CPU alone.
 */
#ifndef tap_arch_stack_floor
#define tap_arch_stack_floor(pointer, remembered) ((pointer) & ~(THREAD_SIZE - 1UL))
#endif

/* For a machine on which nothing tells: half of the stack is taken to be free. */
#define TAP_UNKNOWN_STACK_FLOOR(pointer, remembered) ((pointer)-THREAD_SIZE / 2)

/* False if the check of types before the one indirect call in `caller` would trap on `callee`. */
#ifndef tap_arch_may_call
#define tap_arch_may_call(caller, callee) true
#endif

// SPDX-License-Identifier: GPL-2.0-or-later
/* A 32-bit ARM program, as a 32-bit kernel and a 64-bit one each see it. */
#pragma once

#include <linux/smp.h>
#include <asm/cacheflush.h>

#include "arch/arch.h"

#ifdef CONFIG_ARM64

#define tap_a32_is_running(regs) compat_user_mode(regs)
#define tap_a32_core_registers(saved) ((saved)->regs)
#define tap_a32_status(regs) ((regs)->pstate)
#define tap_a32_is_in_system_call(regs) in_syscall(regs)

static inline void tap_a32_note_fault(unsigned long address, bool is_write)
{
	current->thread.fault_address = address;
	current->thread.fault_code = is_write ? ESR_ELx_WNR : 0;
}

/* After each write to code, through the kernel's mapping of it; and once after all of them. */
static inline void tap_a32_publish_code(void *code)
{
	asm volatile("dc civac, %0\n dsb ish" : : "r"(code) : "memory");
}

static inline void tap_a32_refetch_code(void)
{
	asm volatile("ic ialluis\n dsb ish\n isb" : : : "memory");
	kick_all_cpus_sync();
}

#else

#define tap_a32_is_running(regs) user_mode(regs)
#define tap_a32_core_registers(regs) ((regs)->uregs)
#define tap_a32_status(regs) ((regs)->ARM_cpsr)
#define tap_a32_is_in_system_call(regs) ((regs)->ARM_ORIG_r0 != -1UL)

static inline void tap_a32_note_fault(unsigned long address, bool is_write)
{
	enum {
		DATA_ABORT = 14,
		BY_A_WRITE = 1 << 11
	};

	current->thread.address = address;
	current->thread.error_code = is_write ? BY_A_WRITE : 0;
	current->thread.trap_no = DATA_ABORT;
}

static inline void tap_a32_publish_code(void *code)
{
	__cpuc_flush_dcache_area(code, sizeof(u32));
}

/* Before ARMv7 the data cache may go by virtual address, and hold the program's view apart. */
static inline void tap_a32_refetch_here(void *unused)
{
	if (__LINUX_ARM_ARCH__ < 7)
		flush_cache_all();
	else
		__flush_icache_all_generic();
	dsb();
	isb();
}

static inline void tap_a32_refetch_code(void)
{
	on_each_cpu(tap_a32_refetch_here, NULL, true);
}

#endif

// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The current task's floating-point registers are either still in the processor or saved in memory.
 * With interrupts off that cannot change, so each architecture looks in the right one:
 *
 *	const char *tap_arch_read_float(is_compat, dwarf_number, size, room, &bits)
 *
 * returns NULL or why not. `room` is 512 aligned bytes. A `float` is in the low half of `bits`.
 */
#pragma once

#include <linux/sched.h>

#include "compat/float_state.h"

#if defined(CONFIG_X86)

/* Rounds x87's 80 bits to the nearest number with so many bits of fraction and of exponent. */
static inline u64 tap_x87_narrow(u64 digits, u16 top, int fraction_bits, int exponent_bits)
{
	int highest = (1 << exponent_bits) - 1, exponent = (top & 0x7fff) - 0x3fff + highest / 2;
	int dropped = 63 - fraction_bits + (exponent < 1 ? 1 - exponent : 0);
	u64 sign = (u64)(top >> 15) << (fraction_bits + exponent_bits);
	bool is_not_number = (top & 0x7fff) == 0x7fff && digits << 1;

	if (exponent >= highest)
		return sign | (u64)highest << fraction_bits |
		       (u64)is_not_number << (fraction_bits - 1);
	if (dropped > 64)
		return sign;

	u64 kept = digits >> (dropped - 1) >> 1, rest = digits << (64 - dropped);

	/* The leading digit, and any carry out of the rounding, add to the exponent. */
	kept += rest > 1ULL << 63 || (rest == 1ULL << 63 && kept % 2);
	return sign | (((u64)max(exponent - 1, 0) << fraction_bits) + kept);
}

static inline const char *tap_arch_read_float(bool is_compat, unsigned number, unsigned size,
					      void *room, u64 *bits)
{
	enum {
		FIRST_X87 = 11,
		X87_COUNT = 8
	};
	bool is_narrow = is_compat || !IS_ENABLED(CONFIG_X86_64);
	unsigned index = number - (is_narrow ? 21 : 17);
	const struct xregs_state *saved = tap_saved_float_state();
	const struct fxregs_state *state = &saved->i387;
	u64 present = ~0ULL;

	if (!boot_cpu_has(X86_FEATURE_FXSR))
		return "the processor lacks FXSAVE";
	if (!test_thread_flag(TIF_NEED_FPU_LOAD)) {
		asm volatile("fxsave (%0)" : : "r"(room) : "memory");
		state = room;
	} else if (boot_cpu_has(X86_FEATURE_OSXSAVE)) {
		/* XSAVE leaves out the registers that are all as they were at the start. */
		present = saved->header.xfeatures;
	}
	if (!is_narrow || number - FIRST_X87 >= X87_COUNT) {
		if (present & XFEATURE_MASK_SSE)
			memcpy(bits, state->xmm_space + 4 * (index % 16), sizeof(*bits));
		return NULL;
	}
	index = number - FIRST_X87;
	if (!(present & XFEATURE_MASK_FP) ||
	    !(state->twd >> (index + (state->swd >> 11)) % X87_COUNT & 1))
		return "it is empty";

	const u32 *words = state->st_space + 4 * index;
	u64 digits = words[0] | (u64)words[1] << 32;

	*bits = size == 4 ? tap_x87_narrow(digits, words[2], 23, 8)
			  : tap_x87_narrow(digits, words[2], 52, 11);
	return NULL;
}

#elif defined(CONFIG_ARM64) || (defined(CONFIG_ARM) && defined(CONFIG_VFP))

/* 32-bit code sees one row of words. DWARF numbers them singly from 64, and in pairs from 256. */
static inline unsigned tap_a32_float_offset(unsigned number)
{
	return number < 256 ? 4 * (number % 32) : 8 * (number % 32);
}

#ifdef CONFIG_ARM64

static inline const char *tap_arch_read_float(bool is_compat, unsigned number, unsigned size,
					      void *room, u64 *bits)
{
	const void *registers = current->thread.uw.fpsimd_state.vregs;
	unsigned length = 16;

	if (!test_thread_flag(TIF_FOREIGN_FPSTATE)) {
		asm volatile(
			".arch_extension fp\n"
			".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"
			"str q\\n, [%0, #16 * \\n]\n.endr"
			:
			: "r"(room)
			: "memory");
		registers = room;
	} else if (tap_floats_are_in_sve_state()) {
		registers = current->thread.sve_state;
		length = tap_sve_length();
	}
	if (!length)
		return "the kernel has just put it away as a vector";
	memcpy(bits, registers + (is_compat ? tap_a32_float_offset(number) : number % 32 * length),
	       sizeof(*bits));
	return NULL;
}

#else

#include <asm/hwcap.h>
#include <asm/vfp.h>

/* The unit is turned off when tasks change, and only an SMP kernel saves it then and there. */
static inline const char *tap_arch_read_float(bool is_compat, unsigned number, unsigned size,
					      void *room, u64 *bits)
{
	const void *registers = current_thread_info()->vfpstate.hard.fpregs;
	unsigned offset = tap_a32_float_offset(number);
	bool is_upper = offset >= 128;
	u32 control;

	if (!(elf_hwcap & (is_upper ? HWCAP_VFPD32 : HWCAP_VFP)))
		return "the processor has no such register";
	asm volatile(".fpu vfpv2\n vmrs %0, fpexc" : "=r"(control));
	if (control & FPEXC_EN ? control & FPEXC_EX : !IS_ENABLED(CONFIG_SMP))
		return "the kernel has just taken the unit away";
	if (control & FPEXC_EN) {
		if (is_upper)
			asm volatile(".fpu vfpv3\n vstmia %0, {d16-d31}"
				     :
				     : "r"(room + 128)
				     : "memory");
		else
			asm volatile(".fpu vfpv2\n vstmia %0, {d0-d15}" : : "r"(room) : "memory");
		registers = room;
	}
	memcpy(bits, registers + offset, sizeof(*bits));
	return NULL;
}

#endif

#else

#define tap_arch_read_float(is_compat, number, size, room, bits) \
	"this kernel has no support for them"

#endif

// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A 32-bit ARM program's floating-point registers, and the processor's arithmetic. All of this is
 * for use between tap_neon_begin(), which saves the registers, and tap_neon_end(). A status is
 * laid out as the program's FPSCR.
 */
#pragma once

#include <asm/hwcap.h>

#include "arch/aarch32.h"
#include "compat/neon.h"
#include "tap/aarch32.h"

/* Everything but traps and short vectors, which must not take effect in the kernel. */
#define TAP_A32_STATUS_IN_FORCE 0xffc8009fU

#ifdef CONFIG_ARM64

#define TAP_A32_CONTROL_BITS 0x07f79f00U

#define tap_a32_has_float_unit() system_supports_fpsimd()
#define tap_a32_float_words() ((u32 *)current->thread.uw.fpsimd_state.vregs)

static inline u32 tap_a32_float_status(void)
{
	const struct user_fpsimd_state *state = &current->thread.uw.fpsimd_state;

	return (state->fpsr & ~TAP_A32_CONTROL_BITS) | (state->fpcr & TAP_A32_CONTROL_BITS);
}

static inline void tap_a32_set_float_status(u32 status)
{
	current->thread.uw.fpsimd_state.fpsr = status & ~TAP_A32_CONTROL_BITS;
}

#define TAP_A32_RUN(code)                                                                   \
	asm volatile(".arch_extension fp\n msr fpcr, %4\n msr fpsr, %1\n"                   \
		     "fmov d1, %2\n fmov d2, %3\n" code "\n fmov %0, d0\n mrs %1, fpsr"     \
		     : "=&r"(result), "+&r"(state)                                          \
		     : "r"(left), "r"(right),                                               \
		       "r"((u64)(*status & TAP_A32_STATUS_IN_FORCE & TAP_A32_CONTROL_BITS)) \
		     : "cc")

/* A comparison sets the processor's own flags here, so they are moved to where AArch32 has them. */
#define TAP_A32_KEEP_FLAGS "\n mrs %0, nzcv\n fmov d0, %0"
#define TAP_A32_FLAGS_OF(result, state) ((u32)(result))

#define TAP_A32_OPERATIONS(r, other, t, other_type)                                    \
	TAP_A32_CASE(SUM, "fadd " r "0, " r "1, " r "2")                               \
	TAP_A32_CASE(DIFFERENCE, "fsub " r "0, " r "1, " r "2")                        \
	TAP_A32_CASE(PRODUCT, "fmul " r "0, " r "1, " r "2")                           \
	TAP_A32_CASE(QUOTIENT, "fdiv " r "0, " r "1, " r "2")                          \
	TAP_A32_CASE(ROOT, "fsqrt " r "0, " r "1")                                     \
	TAP_A32_CASE(COMPARISON, "fcmp " r "1, " r "2" TAP_A32_KEEP_FLAGS)             \
	TAP_A32_CASE(SIGNALLING_COMPARISON, "fcmpe " r "1, " r "2" TAP_A32_KEEP_FLAGS) \
	TAP_A32_CASE(TO_OTHER_WIDTH, "fcvt " other "0, " r "1")                        \
	TAP_A32_CASE(FROM_SIGNED, "scvtf " r "0, %w2")                                 \
	TAP_A32_CASE(FROM_UNSIGNED, "ucvtf " r "0, %w2")                               \
	TAP_A32_CASE(TO_SIGNED, "fcvtzs %w0, " r "1\n fmov d0, %0")                    \
	TAP_A32_CASE(TO_UNSIGNED, "fcvtzu %w0, " r "1\n fmov d0, %0")

#else

#define TAP_A32_CONTROL_BITS 0U

#define tap_a32_has_float_unit() (elf_hwcap & HWCAP_VFP)
#define tap_a32_float_words() ((u32 *)current_thread_info()->vfpstate.hard.fpregs)
#define tap_a32_float_status() (current_thread_info()->vfpstate.hard.fpscr)
#define tap_a32_set_float_status(status) (tap_a32_float_status() = (status))

/* The operands are in d2 and d4, or in s2 and s4, which are parts of d1 and d2. */
#define TAP_A32_RUN(code)                                                                    \
	asm volatile(".fpu vfpv2\n vmsr fpscr, %1\n vmov d1, %Q2, %R2\n vmov d2, %Q4, %R4\n" \
		     "vmov d4, %Q3, %R3\n" code "\n vmov %Q0, %R0, d0\n vmrs %1, fpscr"      \
		     : "=r"(result), "+&r"(state)                                            \
		     : "r"(left), "r"(right), "r"(is_double ? left : right))

#define TAP_A32_FLAGS_OF(result, state) (state)

#define TAP_A32_OPERATIONS(r, other, t, other_type)                                  \
	TAP_A32_CASE(SUM, "vadd." t " " r "0, " r "2, " r "4")                       \
	TAP_A32_CASE(DIFFERENCE, "vsub." t " " r "0, " r "2, " r "4")                \
	TAP_A32_CASE(PRODUCT, "vmul." t " " r "0, " r "2, " r "4")                   \
	TAP_A32_CASE(QUOTIENT, "vdiv." t " " r "0, " r "2, " r "4")                  \
	TAP_A32_CASE(ROOT, "vsqrt." t " " r "0, " r "2")                             \
	TAP_A32_CASE(COMPARISON, "vcmp." t " " r "2, " r "4")                        \
	TAP_A32_CASE(SIGNALLING_COMPARISON, "vcmpe." t " " r "2, " r "4")            \
	TAP_A32_CASE(TO_OTHER_WIDTH, "vcvt." other_type "." t " " other "0, " r "2") \
	TAP_A32_CASE(FROM_SIGNED, "vcvt." t ".s32 " r "0, s2")                       \
	TAP_A32_CASE(FROM_UNSIGNED, "vcvt." t ".u32 " r "0, s2")                     \
	TAP_A32_CASE(TO_SIGNED, "vcvt.s32." t " s0, " r "2")                         \
	TAP_A32_CASE(TO_UNSIGNED, "vcvt.u32." t " s0, " r "2")

#endif

#define TAP_A32_CASE(name, code)   \
	case TAP_A32_##name:       \
		TAP_A32_RUN(code); \
		break;

/* A single number is in the low half. The exceptions that are raised are added to `status`. */
static inline u64 tap_a32_calculate(enum tap_a32_arithmetic arithmetic, bool is_double, u64 left,
				    u64 right, u32 *status)
{
	enum {
		EXCEPTIONS = 0x9f
	};
	const u32 flags = 0xf0000000;
	unsigned long state = *status & TAP_A32_STATUS_IN_FORCE & ~TAP_A32_CONTROL_BITS;
	u64 result = 0;

	if (is_double) {
		switch (arithmetic) {
			TAP_A32_OPERATIONS("d", "s", "f64", "f32")
		}
	} else {
		switch (arithmetic) {
			TAP_A32_OPERATIONS("s", "d", "f32", "f64")
		}
	}
	*status |= state & EXCEPTIONS;
	if (arithmetic == TAP_A32_COMPARISON || arithmetic == TAP_A32_SIGNALLING_COMPARISON)
		*status = (*status & ~flags) | (TAP_A32_FLAGS_OF(result, state) & flags);
	return result;
}

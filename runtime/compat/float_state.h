// SPDX-License-Identifier: GPL-2.0-or-later
/* Where the kernel saves the current task's floating-point registers. */
#pragma once

#include <linux/sched.h>

#ifdef CONFIG_X86
#if defined(TAP_HAS_FPU_AFTER_TASK)
#define tap_saved_float_state() (&((struct fpu *)(current + 1))->fpstate->regs.xsave)
#elif defined(TAP_HAS_FPSTATE)
#define tap_saved_float_state() (&current->thread.fpu.fpstate->regs.xsave)
#else
#define tap_saved_float_state() (&current->thread.fpu.state.xsave)
#endif
#endif

/* The length is 0 if it is not known. */
#if defined(CONFIG_ARM64) && defined(TAP_HAS_FP_TYPE)
#define tap_floats_are_in_sve_state() (current->thread.fp_type == FP_STATE_SVE)
#define tap_sve_length() thread_get_cur_vl(&current->thread)
#elif defined(CONFIG_ARM64)
#define tap_floats_are_in_sve_state() test_thread_flag(TIF_SVE)
#define tap_sve_length() 0
#endif

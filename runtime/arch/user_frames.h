// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What is known of user-space frames where no table describes them. Each architecture defines
 *
 *	tap_arch_user_frames(is_compat)		its registers, and its frame records
 *
 * and may define
 *
 *	tap_arch_bare_rule(regs, pc, is_vdso)	the rule for an instruction that shows it; or NULL
 *	tap_arch_is_in_leaf(pc, link, is_compat)	whether code has been called from `link`,
 *and has made no frame record since
 */
#pragma once

#include "arch/arch.h"
#include "tap/user_tables.h"

/* Distances from where a frame pointer points, in words. */
struct tap_frame_record {
	enum tap_followed pointer; /* TAP_FOLLOW_RETURN ends a list */
	signed char outer_pointer, return_address;
	signed char end; /* the caller's stack pointer */
};

struct tap_user_frames {
	signed char followed[TAP_FOLLOWED]; /* DWARF numbers, or -1 */
	struct tap_frame_record records[4];
	bool has_locals_above; /* the record, so that `end` is only a least value */
	bool only_in_generated_code; /* since compilers use those registers for other things */
};

#define TAP_USER_FRAMES(...)                                                  \
	({                                                                    \
		static const struct tap_user_frames frames = { __VA_ARGS__ }; \
		&frames;                                                      \
	})

#define TAP_AARCH32_FRAMES                                        \
	TAP_USER_FRAMES({ 14, 7, 11 },                            \
			{ { TAP_FOLLOW_FRAME, 0, 1, 2 },          \
			  { TAP_FOLLOW_OTHER_FRAME, 0, 1, 2 },    \
			  { TAP_FOLLOW_OTHER_FRAME, -1, 0, 1 } }, \
			.only_in_generated_code = true)

#if defined(CONFIG_X86)

/* rbx is followed for the sake of the loader's resolver of symbols. */
#define tap_arch_user_frames(is_compat)                                              \
	(IS_ENABLED(CONFIG_X86_32) || (is_compat)                                    \
		 ? TAP_USER_FRAMES({ -1, 5, -1 }, { { TAP_FOLLOW_FRAME, 0, 1, 2 } }) \
		 : TAP_USER_FRAMES({ -1, 6, 3 }, { { TAP_FOLLOW_FRAME, 0, 1, 2 } }))

static inline const struct tap_unwind_rule *tap_x86_bare_rule(struct pt_regs *regs,
							      unsigned long pc, bool is_vdso)
{
	enum {
		SAME = TAP_UNWIND_UNCHANGED,
		PUSH_FRAME_POINTER = 0x55,
		RETURN = 0xc3
	};
	/* Before the frame pointer is pushed or after it is popped; and just after the push. */
	static const struct tap_unwind_rule rules[2][2] = {
		{ { 4, 4, { -4, SAME, SAME } }, { 4, 8, { -4, -8, SAME } } },
		{ { 7, 8, { -8, SAME, SAME } }, { 7, 16, { -8, -16, SAME } } },
	};
	/* __kernel_vsyscall has pushed ecx, edx and ebp. */
	static const struct tap_unwind_rule system_call = { 4, 16, { -4, -16, SAME } };
	bool is_wide = user_64bit_mode(regs);
	u8 code[3];

	if (is_vdso && !is_wide && (int)regs->orig_ax >= 0)
		return &system_call;
	if (!tap_peek(TAP_USER, code, pc, sizeof(code)))
		return NULL;
	if (code[0] == PUSH_FRAME_POINTER || code[0] == RETURN || !memcmp(code, "\xf3\x0f\x1e", 3))
		return &rules[is_wide][0];
	return !memcmp(code + is_wide, "\x89\xe5", 2) ? &rules[is_wide][1] : NULL;
}
#define tap_arch_bare_rule tap_x86_bare_rule

#elif defined(CONFIG_ARM64)

#define tap_arch_user_frames(is_compat)                                                   \
	((is_compat) ? TAP_AARCH32_FRAMES                                                 \
		     : TAP_USER_FRAMES({ 30, 29, -1 }, { { TAP_FOLLOW_FRAME, 0, 1, 2 } }, \
				       .has_locals_above = true))

/* The link register may be left from a call that this code has made, so the callee is read. */
static inline bool tap_arm64_is_in_leaf(unsigned long pc, unsigned long link, bool is_compat)
{
	enum {
		LONGEST_LEAF = 256
	};
	__le32 word;

	if (is_compat || !tap_peek(TAP_USER, &word, link - 4, 4) || le32_to_cpu(word) >> 26 != 0x25)
		return false;

	unsigned long at = link - 4 + 4L * sign_extend32(le32_to_cpu(word), 25);

	if (pc - at > LONGEST_LEAF)
		return false;
	for (; at < pc; at += 4)
		if (!tap_peek(TAP_USER, &word, at, 4) ||
		    (le32_to_cpu(word) & 0xffc003ff) == 0x910003fd) /* add x29, sp, #n */
			return false;
	return true;
}
#define tap_arch_is_in_leaf tap_arm64_is_in_leaf

#elif defined(CONFIG_ARM)
#define tap_arch_user_frames(is_compat) TAP_AARCH32_FRAMES
#elif defined(CONFIG_RISCV)
#define tap_arch_user_frames(is_compat) \
	TAP_USER_FRAMES({ 1, 8, -1 }, { { TAP_FOLLOW_FRAME, -2, -1, 0 } })
#elif defined(CONFIG_PPC64)
#define tap_arch_user_frames(is_compat) TAP_USER_FRAMES({ 65, 31, -1 })
#elif defined(CONFIG_S390)
#define tap_arch_user_frames(is_compat) TAP_USER_FRAMES({ 14, 11, -1 })
#else
#define tap_arch_user_frames(is_compat) TAP_USER_FRAMES({ 31, 30, -1 })
#endif

#ifndef tap_arch_bare_rule
#define tap_arch_bare_rule(regs, pc, is_vdso) NULL
#endif
#ifndef tap_arch_is_in_leaf
#define tap_arch_is_in_leaf(pc, link, is_compat) false
#endif

// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Our breakpoints in ARM and Thumb code are undefined instructions, and not those that debuggers
 * use. Each has a bit for every script that wants it. One for a wide Thumb instruction is wide too,
 * since an IT block may skip it, and is undefined by its first half alone, so that a single store
 * places it while other threads run.
 */
#pragma once

#include <linux/uaccess.h>

#include "probes/user/place.h"

enum {
	TAP_A32_SCRIPTS = 6,
	TAP_A32_ALL_SCRIPTS = (1 << TAP_A32_SCRIPTS) - 1,
};

/* The low half of an instruction, or in ARM code all of it. */
static inline u32 tap_a32_breakpoint(bool is_thumb, bool is_wide, unsigned scripts)
{
	if (!is_thumb)
		return 0xe7f7c0f0 | scripts << 8;
	return is_wide ? 0xf870 | (scripts & 15) | scripts >> 4 << 7 : 0xde80 | scripts;
}

/* 0 if it is no breakpoint of ours. */
static inline unsigned tap_a32_scripts_of(bool is_thumb, u32 code)
{
	bool is_wide = code >= 0xe800;
	unsigned scripts = !is_thumb ? code >> 8 : is_wide ? (code & 15) | code >> 7 << 4 : code;

	scripts &= TAP_A32_ALL_SCRIPTS;
	return code == tap_a32_breakpoint(is_thumb, is_wide, scripts) ? scripts : 0;
}

/* The same for an address of the current process. */
static inline unsigned tap_a32_scripts_at(unsigned long address, bool is_thumb)
{
	u32 code;

	if (is_thumb ? get_user(code, (u16 __user *)address)
		     : get_user(code, (u32 __user *)address))
		return 0;
	return tap_a32_scripts_of(is_thumb, code);
}

/* trap.c. Between these, this script's breakpoints are served. The first chooses its bit. */
int tap_a32_traps_start(void);
void tap_a32_traps_stop(void);
unsigned tap_a32_own_bit(void);

/* patch.c */
extern bool tap_a32_is_removing;
void tap_a32_patch_current(void);

/* stragglers.c. For when all breakpoints are gone. */
void tap_a32_wait_for_stragglers(void);

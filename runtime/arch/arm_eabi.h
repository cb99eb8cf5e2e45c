// SPDX-License-Identifier: GPL-2.0-or-later
/* How 32-bit ARM code calls functions, whichever kernel runs it. */
#pragma once

static const struct tap_convention tap_arm_eabi = {
	.word_size = 4,
	.register_count = 4,
	.registers = { 0, 1, 2, 3 },
	.stack_pointer = 13,
	.result_second = 1,
	.aligns_pairs = true,
};

/* LDREX and STREX in all their sizes and orderings. Instructions are always little-endian. */
static inline bool tap_a32_is_exclusive_access(uint32_t word, bool is_thumb)
{
	uint32_t thumb = word << 16 | word >> 16;

	if (!is_thumb)
		return (word & 0x0f8002f0) == 0x01800290;
	return (thumb & 0xffe00000) == 0xe8400000 || (thumb & 0xffe00040) == 0xe8c00040;
}

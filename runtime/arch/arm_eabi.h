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

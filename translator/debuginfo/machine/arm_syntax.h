// SPDX-License-Identifier: GPL-2.0-or-later
/* Reads the pieces of an ARM or Thumb instruction's text. */
#pragma once

#include "debuginfo/machine/disassemble.h"
#include "tap/aarch32.h"

struct arm_reader {
	const struct assembly *assembly;
	const char *at; /* in its operands */
	const char *types; /* what follows the mnemonic's first dot, or "" */
	bool has_failed;
	struct tap_a32_instruction *instruction;
};

/* Whether the mnemonic is `name`, with any condition and, if allowed, an "s". It notes both. */
bool arm_read_mnemonic(struct arm_reader *reader, const char *name, bool may_set_flags);

/* These move on, past any comma too, only if the thing is there. */
bool arm_accept(struct arm_reader *reader, const char *text);
bool arm_accept_register(struct arm_reader *reader, uint8_t *number);
/* s3, d3 or q3: its first word and how many it has. */
bool arm_accept_float_register(struct arm_reader *reader, uint8_t *word, uint8_t *width);

/* These mark the reader as failed if it is not. */
void arm_expect(struct arm_reader *reader, const char *text);
uint8_t arm_register(struct arm_reader *reader);
uint32_t arm_number(struct arm_reader *reader);

/* Into the instruction: an immediate or a shifted register; and the same after a base, in [ ]. */
void arm_read_operand(struct arm_reader *reader);
void arm_read_address(struct arm_reader *reader);

/* arm_float.c: false if the mnemonic is not that of a floating-point instruction it knows. */
bool arm_read_float_instruction(struct arm_reader *reader);

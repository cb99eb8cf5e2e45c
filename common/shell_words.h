// SPDX-License-Identifier: GPL-2.0-or-later
/* Splits simple shell commands, so that they can be run without a shell. */
#pragma once

#include "common/vec.h"

typedef VEC(string_vec) command_vec;

/*
 * False if the line is more than commands joined by ';' whose words are plain or quoted text, or if
 * it has one of the characters of `refused` outside quotes.
 */
bool shell_words_split(struct arena *arena, const char *line, const char *refused,
		       command_vec *commands);

// SPDX-License-Identifier: GPL-2.0-or-later
/* Splits the shell commands that kbuild records, so that they can be run without a shell. */
#pragma once

#include "common/vec.h"

typedef VEC(string_vec) command_vec;

/* False if the line is more than commands joined by ';' whose words are plain or quoted text. */
bool shell_words_split(struct arena *arena, const char *line, command_vec *commands);

// SPDX-License-Identifier: GPL-2.0-or-later
/* The table of intrinsics, and the words that describe a tapset's built-in. */
#include "ast/builtin.h"

#include <stddef.h>

#define PURE BUILTIN_PURE
#define FAILS BUILTIN_FAILS
#define GURU BUILTIN_GURU

const struct builtin intrinsics[INTRINSIC_COUNT] = {
#define INTRINSIC(id, name, result, traits, needs) \
	[INTRINSIC_##id] = { name, INTRINSIC_##id, TYPE_##result, traits, needs },
#include "ast/intrinsics.def"
};

const struct builtin_word builtin_words[] = {
	{ "pure", .trait = BUILTIN_PURE },
	{ "fails", .trait = BUILTIN_FAILS },
	{ "guru", .trait = BUILTIN_GURU },
	{ "prints", .trait = BUILTIN_PRINTS },
	{ "all_registers", .need = NEEDS_ALL_REGISTERS },
	{ "result_sizes", .need = NEEDS_RESULT_SIZES },
	{ "kernel_lines", .need = NEEDS_KERNEL_LINES },
	{ "user_unwinding", .need = NEEDS_USER_UNWINDING },
	{ "user_symbols", .need = NEEDS_USER_SYMBOLS },
	{ "user_lines", .need = NEEDS_USER_LINES },
	{ 0 },
};

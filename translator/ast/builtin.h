// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A built-in is an operation that the language cannot express, and that each back end supplies.
 * Most are declared by a tapset, and are known by their function's name:
 *
 *	function substr:string(s:string, start:long, length:long) = builtin(pure)
 *
 * The others are intrinsics, which elaboration and the providers put in a tree themselves.
 */
#pragma once

#include <stdbool.h>

enum value_type {
	TYPE_UNKNOWN,
	TYPE_VOID,
	TYPE_LONG,
	TYPE_STRING,
	TYPE_STATS
};

/* What a program needs beyond its sites and handlers. Each is costly, so none is had unasked. */
enum need {
	NEEDS_ALL_REGISTERS = 1 << 0, /* at a kernel function's entry, not only its arguments' */
	NEEDS_RESULT_SIZES = 1 << 1, /* of the kernel functions whose returns are probed */
	NEEDS_COUNTERS = 1 << 2,
	NEEDS_KERNEL_LINES = 1 << 3,
	NEEDS_USER_MAPS = 1 << 4, /* where a process has each of the program's user images */
	NEEDS_USER_UNWINDING = 1 << 5,
	NEEDS_USER_SYMBOLS = 1 << 6,
	NEEDS_USER_LINES = 1 << 7,
	NEEDS_RISKY_PROBES = 1 << 8, /* kept armed where they turn out to endanger the kernel */

	NEEDS_USER_TABLES = NEEDS_USER_UNWINDING | NEEDS_USER_SYMBOLS | NEEDS_USER_LINES,
};

enum builtin_trait {
	BUILTIN_PURE = 1, /* a call whose value is unused may be dropped */
	BUILTIN_FAILS = 2, /* it may raise an error */
	BUILTIN_GURU = 4,
	BUILTIN_PRINTS = 8,
};

enum intrinsic {
	INTRINSIC_NONE,
#define INTRINSIC(id, ...) INTRINSIC_##id,
#include "ast/intrinsics.def"
	INTRINSIC_COUNT
};

struct builtin {
	const char *name;
	enum intrinsic intrinsic;
	enum value_type result;
	unsigned traits, needs;
};

extern const struct builtin intrinsics[INTRINSIC_COUNT];

/* A word between the parentheses of `= builtin()`. */
struct builtin_word {
	const char *word;
	unsigned trait, need;
};

/* Ends with a NULL word. */
extern const struct builtin_word builtin_words[];

// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The basic types, spelt so that they agree with the kernel's headers, with libc's and with none.
 */
#pragma once

#if defined(TAP_FREESTANDING)
typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long long int64_t;
typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef unsigned int uint32_t;
typedef unsigned long long uint64_t;
typedef unsigned long uintptr_t;
typedef __SIZE_TYPE__ size_t;
typedef _Bool bool;
enum {
	false,
	true
};
#define NULL ((void *)0)
#elif defined(__KERNEL__)
#include <linux/types.h>
#include <linux/stddef.h>
#else
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#endif

#define TAP_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define TAP_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

union tap_value {
	int64_t number;
	const char *string;
};

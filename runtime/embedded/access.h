// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Guarded reads and writes for embedded C. A fault raises a catchable error and jumps to the label
 * deref_fault, which CATCH_DEREF_FAULT() provides.
 */
#pragma once

#include "embedded/support.h"

#define TAP_LABEL(name) \
	if (0) {        \
name:;                  \
	}
#define CATCH_DEREF_FAULT() TAP_LABEL(deref_fault)
#define TAP_OR_FAULT(attempt)             \
	({                                \
		if (!(attempt))           \
			goto deref_fault; \
	})

/* The comma drops the type's qualifiers. */
#define TAP_READ(space, pointer)                                                           \
	({                                                                                 \
		__typeof__((void)0, *(pointer)) tap_read;                                  \
		TAP_OR_FAULT(tap_embedded_read(space, &tap_read, (unsigned long)(pointer), \
					       sizeof(tap_read)));                         \
		tap_read;                                                                  \
	})
#define TAP_WRITE(space, pointer, value)                                                       \
	({                                                                                     \
		__typeof__((void)0, *(pointer)) tap_written = (value);                         \
		TAP_OR_FAULT(tap_embedded_write(space, (unsigned long)(pointer), &tap_written, \
						sizeof(tap_written)));                         \
	})

#define TAP_READ_SIZED(space, size, address)                                 \
	({                                                                   \
		unsigned long tap_at = (unsigned long)(address);             \
		(size) == 1   ? (int64_t)TAP_READ(space, (uint8_t *)tap_at)  \
		: (size) == 2 ? (int64_t)TAP_READ(space, (uint16_t *)tap_at) \
		: (size) == 4 ? (int64_t)TAP_READ(space, (uint32_t *)tap_at) \
			      : TAP_READ(space, (int64_t *)tap_at);          \
	})
#define TAP_WRITE_SIZED(space, size, address, value)                           \
	({                                                                     \
		unsigned long tap_at = (unsigned long)(address);               \
		int64_t tap_wide = (int64_t)(value);                           \
		(size) == 1   ? TAP_WRITE(space, (uint8_t *)tap_at, tap_wide)  \
		: (size) == 2 ? TAP_WRITE(space, (uint16_t *)tap_at, tap_wide) \
		: (size) == 4 ? TAP_WRITE(space, (uint32_t *)tap_at, tap_wide) \
			      : TAP_WRITE(space, (int64_t *)tap_at, tap_wide); \
	})

#define kread(pointer) TAP_READ(TAP_KERNEL, pointer)
#define uread(pointer) TAP_READ(TAP_USER, pointer)
#define kwrite(pointer, value) TAP_WRITE(TAP_KERNEL, pointer, value)
#define uwrite(pointer, value) TAP_WRITE(TAP_USER, pointer, value)

#define kderef(size, address) TAP_READ_SIZED(TAP_KERNEL, size, address)
#define uderef(size, address) TAP_READ_SIZED(TAP_USER, size, address)
#define store_kderef(size, address, value) TAP_WRITE_SIZED(TAP_KERNEL, size, address, value)
#define store_uderef(size, address, value) TAP_WRITE_SIZED(TAP_USER, size, address, value)
#define deref kderef
#define store_deref store_kderef

#define kderef_buffer(buffer, address, size) \
	TAP_OR_FAULT(tap_embedded_read(TAP_KERNEL, buffer, (unsigned long)(address), size))
#define kderef_string(buffer, address, size) \
	TAP_OR_FAULT(tap_embedded_read_string(TAP_KERNEL, buffer, (unsigned long)(address), size))
#define uderef_string(buffer, address, size) \
	TAP_OR_FAULT(tap_embedded_read_string(TAP_USER, buffer, (unsigned long)(address), size))
#define deref_string kderef_string

/* These two report a fault by their result alone, as the kernel's own do. */
#define _stp_copy_from_user(to, from, size) \
	(tap_peek(TAP_USER, to, (unsigned long)(from), size) ? 0ul : (unsigned long)(size))
#define _stp_strncpy_from_user(to, from, size)                                                \
	({                                                                                    \
		long tap_length = tap_peek_string(TAP_USER, to, (unsigned long)(from), size); \
		tap_length < 0 ? -EFAULT : tap_length;                                        \
	})

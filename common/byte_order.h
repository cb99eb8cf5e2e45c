// SPDX-License-Identifier: GPL-2.0-or-later
/* Reads numbers that are in either byte order, and need not be aligned. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define HOST_IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

static inline uint16_t load16(const void *from, bool big_endian)
{
	uint16_t value;
	memcpy(&value, from, sizeof value);
	return big_endian == HOST_IS_BIG_ENDIAN ? value : __builtin_bswap16(value);
}

static inline uint32_t load32(const void *from, bool big_endian)
{
	uint32_t value;
	memcpy(&value, from, sizeof value);
	return big_endian == HOST_IS_BIG_ENDIAN ? value : __builtin_bswap32(value);
}

static inline uint64_t load64(const void *from, bool big_endian)
{
	uint64_t value;
	memcpy(&value, from, sizeof value);
	return big_endian == HOST_IS_BIG_ENDIAN ? value : __builtin_bswap64(value);
}

// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Reading strings a word at a time, for copying, comparing and hashing. A word may reach past the
 * string's NUL, but never into another page. Words are held with their first byte lowest.
 */
#pragma once

#include "tap/types.h"

#define WORD_BYTES sizeof(unsigned long)
#define SMALLEST_PAGE 4096
#define EACH_BYTE(byte) (~0ul / 0xff * (byte))
#define INLINED static inline __attribute__((always_inline))

struct unaligned_word {
	unsigned long bits;
} __attribute__((packed, may_alias));

INLINED unsigned long first_byte_lowest(unsigned long word)
{
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
	return WORD_BYTES == 8 ? __builtin_bswap64(word) : __builtin_bswap32(word);
#else
	return word;
#endif
}

INLINED unsigned long load_bytes(const char *string)
{
	unsigned long word = 0;

	for (unsigned i = 0; i < WORD_BYTES && string[i]; i++)
		word |= (unsigned long)(unsigned char)string[i] << (8 * i);
	return word;
}

/* For a buffer that is known to hold the whole word. */
INLINED unsigned long load_whole_word(const char *string)
{
	return first_byte_lowest(((const struct unaligned_word *)string)->bits);
}

/* Whether so many bytes may be read there, however short the string is. */
INLINED bool may_read(const char *string, unsigned size)
{
#ifdef __SANITIZE_ADDRESS__
	(void)string, (void)size;
	return false;
#else
	return TAP_LIKELY(((unsigned long)string + size - 1) % SMALLEST_PAGE >= size - 1);
#endif
}

INLINED unsigned long load_word(const char *string)
{
	return may_read(string, WORD_BYTES) ? load_whole_word(string) : load_bytes(string);
}

INLINED void store_word(char *out, unsigned long word)
{
	((struct unaligned_word *)out)->bits = first_byte_lowest(word);
}

/* 0 if no byte is less than `bound`; else the lowest bit that is set lies in the first that is. */
INLINED unsigned long find_below(unsigned long word, unsigned char bound)
{
	return (word - EACH_BYTE(bound)) & ~word & EACH_BYTE(0x80);
}

INLINED unsigned long find_nul(unsigned long word)
{
	return find_below(word, 1);
}

/* The bits up to and including that NUL; all bits if there is none. */
INLINED unsigned long through_nul(unsigned long nul)
{
	return nul ^ (nul - 1);
}

INLINED unsigned bytes_before_nul(unsigned long nul)
{
	return __builtin_ctzl(nul) / 8;
}

INLINED bool words_equal(const char *a, const char *b)
{
	for (;; a += WORD_BYTES, b += WORD_BYTES) {
		unsigned long word = load_word(a), difference = word ^ load_word(b);
		unsigned long nul = find_nul(word);

		if (nul)
			return !(difference & through_nul(nul));
		if (difference)
			return false;
	}
}

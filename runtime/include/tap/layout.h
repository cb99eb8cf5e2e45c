// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The sizes of a script's data. The translator and the runtime share these, so that a script's
 * memory cost is known before it is loaded.
 */
#pragma once

#define TAP_MAX_KEYS 9

/* A string's buffer has room for a task's name, and whatever follows it is aligned. */
#define TAP_SHORT_STRING 16
#define TAP_STRING_BYTES(string_size) \
	((string_size) < TAP_SHORT_STRING ? TAP_SHORT_STRING : ((string_size) + 7) / 8 * 8)
#define TAP_STAT_BYTES(buckets, has_variance) (8 * (4 + (buckets) + ((has_variance) ? 5 : 0)))

/* An array's entry is a header, the value, then the keys. */
#define TAP_ENTRY_HEADER_BYTES(word_size) (4 * (word_size))

/* For an array that is mostly added to, each CPU keeps this many running totals of its own. */
#define TAP_PARTIAL_BITS 5
#define TAP_PARTIALS (1 << TAP_PARTIAL_BITS)
#define TAP_PARTIAL_BYTES(value_bytes) (16 + TAP_SHORT_STRING + (value_bytes))

/* No less than the size of a struct tap_cursor, on any target. */
#define TAP_CURSOR_BYTES (8 * (TAP_MAX_KEYS + 5))

/* No less than the size of embedded C's `struct context`. */
#define TAP_EMBEDDED_CONTEXT_BYTES 640

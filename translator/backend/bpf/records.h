// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The records in a script's memory that staprun does not read, and the numbers that go with them.
 * The runtime's functions reach a member as `address->name`, so no two members share a name.
 */
#pragma once

#include "ast/script.h"
#include "tap/bpf.h"

/* clang-format off */

/* An array. This is constant, so that code for one array is worked out for it alone. */
#define MAP_RECORD(X) \
	X(state) X(buckets) X(hash_shift) X(entries) X(entry_bytes) X(capacity) X(value_bytes) \
	X(key_count) X(string_keys) X(value_type) X(shape) X(wraps) X(keeps_order) X(overflow) \
	X(key_offsets) X(entry_count) X(shortcuts)

/* An array's element is this, its value, and then its keys. */
#define ENTRY_RECORD(X) X(chain) X(older) X(newer) X(sorted) X(bucket) X(rank) X(source)

/* It begins like an element, and lies between the newest and the oldest. */
#define STATE_RECORD(X) ENTRY_RECORD(X) X(free) X(population) X(handed_out) X(sorts)

#define CURSOR_RECORD(X) \
	X(entry) X(most) X(remaining) X(sort) X(given) X(direction) X(column) X(extractor) \
	X(merged) X(slice)

#define SHAPE_RECORD(X) \
	X(low) X(high) X(step) X(bucket_count) X(has_variance) X(has_extremes) X(stat_bytes)

/* Its buckets follow, and then the sums for the variance. */
#define STAT_RECORD(X) X(count) X(sum) X(coded_min) X(coded_max)

#define REGEX_RECORD(X) X(steps) X(sets) X(step_count) X(wait_count) X(fork_count) X(group_count)

/* A call that is waiting to return. The values of @entry follow it. */
#define CALL_RECORD(X) \
	X(owner) X(bias) X(is_whole) X(call_route) X(call_outer_route) X(call_abi) X(call_number) \
	X(call_stack) X(call_identity)

#define ABI_RECORD(X) \
	X(routes) X(first_number) X(first_private) X(pointer_size) X(register_size) X(time_size) \
	X(aligns_pairs) X(packs_epoll_event) X(abi_index)

/* One form of a system call, in the ABIs that pass its arguments alike. */
#define ROUTE_RECORD(X) \
	X(at_entry) X(at_return) X(form) X(call) X(call_name) X(kernel_name) X(form_flags) \
	X(result_kind) X(arguments) X(subroutes) X(word_layout)

#define SECTION_RECORD(X) X(base) X(module_name) X(section_name) X(next_section)

#define CONSTANT_SET_RECORD(X) X(choices) X(flag_names) X(choice_mask) X(set_name)

/* What a listener does with a hit. */
#define ROLES(X) \
	X(ROLE_HIT) X(ROLE_CALL) X(ROLE_BODY) X(ROLE_RETURN) X(ROLE_LOOP_HEAD) X(ROLE_TURN) \
	X(ROLE_LOOP_EXIT)

/* Bits of a listener's quirks. */
#define QUIRKS(X) \
	X(QUIRK_CLONE) X(QUIRK_OWN_CONVENTION) X(QUIRK_AT_EXIT) \
	X(QUIRK_COMPAT_ONLY) X(QUIRK_MULTIPLEXER) X(QUIRK_SAYS_RETURN) X(QUIRK_AWAITS_BODY) \
	X(QUIRK_HAS_TURNS) X(QUIRK_CHECKS_CALLER) X(QUIRK_IS_FILTERED)

/* clang-format on */

#define ENUMERATOR(name) name,
#define BIT_NUMBER(name) name##_BIT,
#define BIT_VALUE(name) name = 1 << name##_BIT,

enum role {
	ROLES(ENUMERATOR)
};

enum {
	QUIRKS(BIT_NUMBER)
};

enum quirk {
	QUIRKS(BIT_VALUE)
};

#define DECLARE_RECORD(name, members) \
	struct name {                 \
		members(TAP_BPF_WORD) \
	}

DECLARE_RECORD(map_record, MAP_RECORD);
DECLARE_RECORD(entry_record, ENTRY_RECORD);
DECLARE_RECORD(state_record, STATE_RECORD);
DECLARE_RECORD(cursor_record, CURSOR_RECORD);
DECLARE_RECORD(shape_record, SHAPE_RECORD);
DECLARE_RECORD(stat_record, STAT_RECORD);
DECLARE_RECORD(regex_record, REGEX_RECORD);
DECLARE_RECORD(call_record, CALL_RECORD);
DECLARE_RECORD(abi_record, ABI_RECORD);
DECLARE_RECORD(route_record, ROUTE_RECORD);
DECLARE_RECORD(section_record, SECTION_RECORD);
DECLARE_RECORD(constant_set_record, CONSTANT_SET_RECORD);

enum {
	/* Adders that race to create one element each take an entry, and the losers return it. */
	SPARE_ENTRIES = 64,
	MOST_CAPTURED = 34, /* words of the kernel's argument to a program */
	CALL_WAYS = 8,
	SHORTCUT_BYTES = 1 << 13,
	CALLER_MARK_COUNT = 1 << 14,
	ENTRY_VALUE_BITS = 13,

	/* A directive of printf is its conversion's letter, these bits, and any sign above them. */
	STYLE_LEFT = 1 << 8,
	STYLE_ZERO = 1 << 9,
	STYLE_ALTERNATE = 1 << 10,
	STYLE_SIGN_SHIFT = 16,
};

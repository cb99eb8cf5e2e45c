// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What a script that is compiled to BPF shares with staprun: its file, and the records in its
 * memory. That memory is one block, which both sides map. An address in it is an offset, and every
 * member of a record is a little-endian word of 64 bits.
 */
#pragma once

#include "tap/user.h"

#define TAP_BPF_MAGIC "tap-bpf"
#define TAP_BPF_SUFFIX ".bo"
#define TAP_BPF_VERSION 1

/* The file is this header and then entries, of which the last is TAP_BPF_END. */
struct tap_bpf_header {
	char magic[sizeof(TAP_BPF_MAGIC)];
	uint64_t version;
};

/* `size` bytes follow, padded to a multiple of eight: texts that end with NULs, or data. */
struct tap_bpf_entry {
	uint64_t kind, size;
	uint64_t numbers[8];
};

/* Each comment lists the numbers, and after a semicolon what follows them. */
enum tap_bpf_entry_kind {
	TAP_BPF_END, /* the checksum of all that comes before */
	TAP_BPF_IDENTITY, /* ; release, build-id, where that came from, architecture */
	TAP_BPF_NAME, /* ; name, and perhaps the names of its fields, as in the description */
	TAP_BPF_LAYOUT, /* by enum tap_bpf_layout */
	TAP_BPF_DATA, /* address; bytes */
	TAP_BPF_FORMAT, /* ; text, signature */
	TAP_BPF_GLOBAL, /* address, whether it is a string; name */
	TAP_BPF_SITES, /* the address of the first struct tap_bpf_site, their count */
	TAP_BPF_PROGRAM, /* the kernel's type, attach type and BTF id; instructions */
	TAP_BPF_SECTION, /* address of its word, distance from the symbol; module, name, build-id */
	TAP_BPF_FILTER, /* address of a struct tap_bpf_filter; path */
	TAP_BPF_USER_FILE, /* offset, size and checksum of a sample; two paths to try */
	TAP_BPF_TABLES, /* by enum tap_bpf_tables; those that it carries, as a module does */

	/* The numbers of the rest are those of enum tap_bpf_hook, and then those listed. */
	TAP_BPF_SET_UP,
	TAP_BPF_LIFECYCLE, /* moment; in the order in which they run */
	TAP_BPF_TIMER, /* address of a struct tap_bpf_timer */
	TAP_BPF_TRACEPOINT, /* ; name */
	TAP_BPF_KPROBE, /* offset, most calls at once, fentry program; module, symbol */
	TAP_BPF_UPROBE, /* offset, its semaphore's, the file's number, process */
	TAP_BPF_PERF, /* type, config, period */
	TAP_BPF_ENTRY_KINDS
};

static inline uint32_t tap_bpf_checksum(const void *bytes, size_t size)
{
	return tap_user_hash(TAP_USER_HASH_START, bytes, size);
}

enum tap_bpf_layout {
	TAP_BPF_MEMORY_USED, /* contexts and rings go after this */
	TAP_BPF_BUFFER_BYTES, /* before each context */
	TAP_BPF_CONTEXT_BYTES,
	TAP_BPF_LARGEST_RECORD,
	TAP_BPF_STRING_SIZE,
	TAP_BPF_MOST_SKIPPED,
	TAP_BPF_MOST_MEMORY_KB, /* or 0 */
	TAP_BPF_TRAITS, /* enum tap_bpf_trait */
};

enum tap_bpf_tables {
	TAP_BPF_TABLE_KINDS,
	TAP_BPF_FILE_RECORDS, /* the address of a hash table of struct tap_bpf_file */
	TAP_BPF_STACK_COUNTS, /* of a word for each enum tap_cut, and one for overflows */
	TAP_BPF_TABLE_ROOM,
	TAP_BPF_TABLE_ROOM_SIZE,
	TAP_BPF_TABLE_WAIT_MS,
	TAP_BPF_FIRES_ANYWHERE,
	TAP_BPF_MOST_STACK_FRAMES,
};

enum {
	TAP_BPF_FILE_BITS = 12,
	TAP_BPF_FILE_TRIES = 64,
	TAP_BPF_VDSO_KEY = 2,
};

#define TAP_BPF_KEY_FACTOR 0x9e3779b97f4a7c15

static inline uint64_t tap_bpf_file_key(uint64_t inode, uint64_t size, uint64_t modified)
{
	return ((inode * TAP_BPF_KEY_FACTOR + size) * TAP_BPF_KEY_FACTOR + modified) *
		       TAP_BPF_KEY_FACTOR |
	       1;
}

enum tap_bpf_trait {
	TAP_BPF_PRINTS_WHEN_ARMED = 1,
	TAP_BPF_IS_TIMED = 2,
	TAP_BPF_USES_KERNEL_BASE = 4,
};

enum tap_bpf_hook {
	TAP_BPF_HOOK_PROGRAM, /* programs count from 1 */
	TAP_BPF_HOOK_LISTENER, /* the address of the first struct tap_bpf_listener, or 0 */
	TAP_BPF_HOOK_FLAGS,
	TAP_BPF_HOOK_OWN,
};

enum tap_bpf_hook_flag {
	TAP_BPF_AT_RETURN = 1,
	TAP_BPF_IS_OPTIONAL = 2,
	TAP_BPF_IS_EARLY = 4, /* it is attached before the begin probes */
	TAP_BPF_IS_FREQUENCY = 8,
	TAP_BPF_FOLLOWS_TARGET = 16,
	TAP_BPF_MAY_BE_MISSING = 32, /* worth a warning, and no more */
	TAP_BPF_MAY_SHARE_LINK = 64, /* with many others, where the kernel has such links */
};

/* Addresses in the kernel count from this symbol, which comes early in /proc/kallsyms. */
#define TAP_BPF_KERNEL_BASE "_stext"

/* An ALU instruction with a constant has no source register. One there asks for this constant. */
enum tap_bpf_patch {
	TAP_BPF_PATCH_MASK = 1, /* keeps an address within the memory */
	TAP_BPF_PATCH_WORD_MASK, /* and aligns it */
	TAP_BPF_PATCH_CONTEXTS, /* the address of the first one */
	TAP_BPF_PATCH_STRIDE, /* from one context to the next */
	TAP_BPF_PATCH_CPU_STRIDE,
	TAP_BPF_PATCH_LONE_CONTEXT, /* for handlers that run alone */
	TAP_BPF_PATCHES
};

/* An instruction that loads a map has one of these for its descriptor. */
enum tap_bpf_map {
	TAP_BPF_MEMORY,
	TAP_BPF_WAKER, /* a ring buffer of the kernel's, which carries nothing but wake-ups */
	TAP_BPF_SYMBOL_FORMAT, /* read-only, and holds "%pS" */
	TAP_BPF_MAPS
};

enum {
	/* Zeros lie below this, so address 0 is an empty string, a zero and an empty statistic. */
	TAP_BPF_RUN_ADDRESS = 1280,
	TAP_BPF_LARGEST_COPY = 0xffff, /* so many bytes of padding follow the memory */
	TAP_BPF_LARGEST_MEMORY = 256 << 20,
	TAP_BPF_LEVELS = 4, /* contexts for each CPU, since handlers can interrupt each other */
	TAP_BPF_RING_RESERVE = 1024, /* beside one string, this much of a ring is kept for errors */
	/* A format's address, a place's, a site's and two numbers, then a string. */
	TAP_BPF_RECORD_FAILURE = 15,
};

/* clang-format off */

/* There is one, at TAP_BPF_RUN_ADDRESS. The runtime's functions know a member as run_NAME. */
#define TAP_BPF_RUN(X) \
	X(is_open) X(is_stopping) X(is_aborting) X(has_failed) X(has_origins) \
	X(loader_pid) X(staprun_pid) X(target_pid) X(namespace_pid) X(remote_id) \
	X(seconds_west) X(tai_offset) X(online_cpus) X(page_size) X(context_stride) \
	X(name) X(zone_name) X(remote_uri) X(cgroup_is_known) X(kernel_base) X(possible_cpus) \
	X(errors) X(limited_skips) X(crowded_hits) X(overloaded_context) X(missing_process) \
	X(next_due) X(is_in_timer) X(is_waking) X(wake_at) X(wants_tables) X(order)

/* What one run of a handler has to itself. The runtime's functions know a member as my_NAME. */
#define TAP_BPF_CONTEXT(X) \
	X(is_busy) X(resume) X(self) X(cpu) X(level) X(listener) X(steps) X(spent) X(answer) \
	X(ring) X(ring_size) X(head) X(tail) X(cursor) \
	X(lost_lines) X(lost_prints) X(lost_messages) X(truncations)

#define TAP_BPF_SITE(X) \
	X(point) X(alias) X(function_name) \
	X(reentered) X(contended) X(unpaired) \
	X(hits) X(total_time) X(least_time) X(most_time)

/* One handler at one hook. It is constant. */
#define TAP_BPF_LISTENER(X) \
	X(site) X(following) X(handler) X(role) X(frame) X(filter) X(locks) X(identity) \
	X(saved_offset) X(place) X(section) X(result_size) X(caller) X(caller_size) X(quirks) \
	X(stack_register) X(stack_offset)

#define TAP_BPF_FILTER(X) X(process) X(inode) X(file_size)

/* A file that a process has mapped. To ask for its tables, a handler says who has it where. */
#define TAP_BPF_FILE(X) \
	X(file_key) X(asker) X(asked_start) X(asked_end) X(file_path) X(file_tables)

#define TAP_BPF_TIMER(X) X(next_timer) X(due) X(period) X(spread) X(tick) X(timer_listener)

/* clang-format on */

#define TAP_BPF_WORD(name) uint64_t name;

struct tap_bpf_run {
	TAP_BPF_RUN(TAP_BPF_WORD)
};

struct tap_bpf_context {
	TAP_BPF_CONTEXT(TAP_BPF_WORD)
};

struct tap_bpf_site {
	TAP_BPF_SITE(TAP_BPF_WORD)
};

struct tap_bpf_listener {
	TAP_BPF_LISTENER(TAP_BPF_WORD)
};

struct tap_bpf_filter {
	TAP_BPF_FILTER(TAP_BPF_WORD)
};

struct tap_bpf_file {
	TAP_BPF_FILE(TAP_BPF_WORD)
};

struct tap_bpf_timer {
	TAP_BPF_TIMER(TAP_BPF_WORD)
};

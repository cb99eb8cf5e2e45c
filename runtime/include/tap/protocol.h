// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What a module and staprun share: the module's identity, its control requests, its rings and the
 * records in them. Every field has a fixed size and offset, so a 32-bit staprun can drive a 64-bit
 * kernel and a workstation can read a board's records. Numbers are in the target's byte order.
 */
#pragma once

#include "tap/types.h"

#define TAP_PROTOCOL_VERSION 1

/*
 * The identity, which staprun checks before loading, is a section of NUL-terminated fields: the
 * magic, the protocol version, the kernel's release, its build-id (or ""), the file that the
 * build-id came from, and the architecture.
 */
#define TAP_IDENTITY_SECTION ".tap.identity"
#define TAP_IDENTITY_MAGIC "tap-module"

/* The channel is this followed by the module's name, in /proc. */
#define TAP_CHANNEL_PREFIX "tap-"

enum {
	TAP_NAME_SIZE = 56, /* of a module's name, on every word size */
	TAP_MAX_BUFFER_MEGABYTES = 1024,
};

/* The part of the machine's available memory that one script may take. */
static inline uint64_t tap_memory_to_spare(uint64_t available)
{
	return available / 4 * 3;
}

/* ioctl numbers. A run is CLAIM, SET_UP, SET_GLOBAL..., DESCRIBE, ATTACH, mmap, START, FINISH. */
enum tap_request {
	TAP_GET_STATUS = 0x7a9000, /* struct tap_status; the only one that needs no CLAIM */
	TAP_CLAIM, /* EBUSY if another staprun has the module */
	TAP_SET_UP, /* struct tap_set_up */
	TAP_SET_GLOBAL, /* struct tap_assignment */
	TAP_DESCRIBE, /* struct tap_span; returns the size that the description needs */
	TAP_ATTACH, /* struct tap_attachment */
	TAP_START, /* runs the begin probes and arms the rest */
	TAP_FINISH, /* waits for the end of the run, disarms and runs the end probes */
	TAP_STOP, /* asks for the end of the run; returns 1 if the script had already */
	TAP_DETACH, /* lets the run go on without a reader, and makes FINISH return */

	/* These fail with ENOTTY in a module that needs no tables of programs. */
	TAP_OFFER_TABLES, /* before START; returns the kinds that are wanted */
	TAP_NEXT_WANTED, /* has done with the last file; waits for another, and returns it open */
	TAP_GIVE_TABLES, /* struct tap_tables_gift, for that file */
	TAP_END_SUPPLY, /* makes NEXT_WANTED fail */
};

enum {
	TAP_TABLES_KEY_SIZE = 96
};

/* Without tables, the module is to use those that it has under this key. ENOENT if it has none. */
struct tap_tables_gift {
	char key[TAP_TABLES_KEY_SIZE];
	uint64_t address, size;
};

/*
 * The tables of the files that a script names travel in a section of the module that is not
 * loaded. Each has a line "IDENTITY SIZE" before it.
 */
#define TAP_TABLES_SECTION ".tap.tables"

enum tap_phase {
	TAP_LOADED,
	TAP_READY,
	TAP_STARTED,
	TAP_FINISHED,
};

/* This layout, like TAP_GET_STATUS and TAP_CLAIM, holds for every version. */
struct tap_status {
	uint32_t version;
	uint32_t phase;
	uint32_t is_detached;
	uint32_t is_abandoned; /* its staprun has gone without detaching */
	uint32_t has_failed;
};

enum tap_run_flags {
	TAP_WITH_ORIGINS = 1, /* start each batch with a struct tap_origin */
	TAP_TRACE_SELF = 2,
	TAP_BE_VERBOSE = 4,
};

struct tap_set_up {
	uint32_t flags;
	uint32_t ring_size; /* in bytes, or 0 to let the module choose */
	int32_t target_pid, namespace_pid; /* as the caller sees them */
	int32_t remote_id;
	int32_t seconds_west; /* of UTC */
	char zone_name[16];
	char remote_uri[256];
	char failure[256]; /* out */
};

struct tap_span {
	uint64_t address;
	uint64_t size;
};

struct tap_assignment {
	uint64_t index; /* among the description's globals */
	int64_t number;
	struct tap_span string;
};

struct tap_loss {
	uint64_t lines;
	uint64_t prints;
	uint64_t messages; /* warnings, errors and system() commands */
};

/*
 * The mapping starts with a struct tap_shared. Each ring's memory then appears twice in a row, so a
 * batch is contiguous even where it wraps.
 */
struct tap_attachment {
	uint32_t flags; /* in */
	uint32_t ring_count;
	uint64_t mapping_size;
	struct tap_loss overwritten; /* while detached */
	uint32_t first_order; /* no batch from this one on has been overwritten */
	uint32_t unused;
};

/*
 * The description is a list of entries, each a tag and its fields, all NUL-terminated text:
 *
 *	module	name, "big" or "little", nanoseconds from the records' clock to Unix time
 *	format	text, signature
 *	fields	the names of the values; only with --named-events
 *	global	name, "long" or "string"
 *	site	pp(), pn(), ppfunc(); only with TAP_WITH_ORIGINS
 *
 * The names are lines: TAP_FIELD_NAMES_VERSION, then one for each format, with spaces between them.
 */

#define TAP_CACHE_LINE __attribute__((aligned(128)))

/* The head and the tail count bytes, and wrap at 2^32. */
struct tap_shared_ring {
	uint32_t head TAP_CACHE_LINE;
	uint32_t size; /* a power of two */
	uint64_t offset; /* in the mapping */
	uint32_t tail TAP_CACHE_LINE;
};

/*
 * To be woken, the reader sets `wake_at`. When that many 256ths of a ring are in use, the module
 * resets it to TAP_WOKEN, and the channel polls as readable.
 */
struct tap_shared {
	uint32_t wake_at;
	struct tap_shared_ring rings[];
};

enum {
	TAP_WAKE_AT_ONCE = 0,
	TAP_WAKE_AT_QUARTER = 64,
	TAP_WOKEN = 511,
};

/*
 * A batch is the records of one run of a handler. Batches are numbered without gaps across all
 * rings, so the reader always knows which comes next.
 */
struct tap_batch {
	uint32_t size; /* with this header; sizes are multiples of 4 */
	uint32_t order;
	uint32_t lines;
	uint16_t cpu;
	uint16_t flags;
};

enum tap_batch_flags {
	TAP_BATCH_IS_CUT =
		1, /* the handler's later output was lost, perhaps with the end of a line */
	TAP_BATCH_HAS_COMMANDS = 2,
};

struct tap_record {
	uint32_t size; /* with this header */
	uint32_t kind;
};

/* A number is 8 bytes. A string is a 32-bit length, the bytes, a NUL and padding. */
enum tap_record_kind {
	TAP_RECORD_ORIGIN, /* struct tap_origin */
	TAP_RECORD_LOSS, /* struct tap_loss */
	TAP_RECORD_TEXT, /* a string */
	TAP_RECORD_HISTOGRAM, /* numbers: low, high, step, then the buckets */
	TAP_RECORD_ERROR, /* this and the next four: a string */
	TAP_RECORD_WARNING,
	TAP_RECORD_NOTE,
	TAP_RECORD_SYSTEM,
	TAP_RECORD_SWITCH_FILE,
	TAP_RECORD_PRINT = 16, /* plus a format's index: the values of its signature */
};

enum {
	TAP_HISTOGRAM_FIELDS = 3
};

struct tap_origin {
	uint64_t time; /* monotonic nanoseconds */
	int32_t pid, tid;
	uint32_t site;
	char command[20];
};

static inline size_t tap_encoded_string_size(size_t length)
{
	return (length + 8) & ~(size_t)3;
}

static inline bool tap_conversion_is_memory(char conversion)
{
	return conversion == 'm' || conversion == 'M';
}

static inline bool tap_conversion_is_string(char conversion)
{
	return conversion == 's' || tap_conversion_is_memory(conversion);
}

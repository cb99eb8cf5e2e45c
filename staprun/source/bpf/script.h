// SPDX-License-Identifier: GPL-2.0-or-later
/* A script that runs as BPF, as the files of this folder share it. */
#pragma once

#include "common/vec.h"
#include "staprun/base/options.h"
#include "staprun/source/bpf/calls.h"
#include "staprun/source/bpf/file.h"
#include "tap/protocol.h"

#include <time.h>

typedef VEC(const struct entry *) entry_vec;

struct program {
	int descriptors[2]; /* as it is, and for a link to many places; 0 until loaded */
};

/* Hits that never reached a handler. */
struct missed {
	const char *what;
	uint64_t count;
	bool may_lack_slots;
};

struct probed_file {
	const char *path;
	uint64_t device, inode;
};

struct script {
	struct arena *arena; /* one thread uses it at a time */
	const struct options *options;
	const struct module *file;
	int target_pid;
	entry_vec entries[TAP_BPF_ENTRY_KINDS];
	const uint64_t *layout;

	int maps[TAP_BPF_MAPS];
	char *memory;
	uint64_t memory_size;
	struct tap_bpf_run *run;
	uint32_t patches[TAP_BPF_PATCHES];
	unsigned cpu_count, context_count; /* the last context is for handlers that run alone */

	int types;
	struct program *programs;
	VEC(int) attachments;
	int tracefs; /* 0 unless kprobes have been defined there */
	uint64_t started_at; /* which tells this run's kprobes from others' */
	entry_vec waiting_kprobes; /* for their modules */
	VEC(struct probed_file) probed_files;
	VEC(struct missed) missed;
};

#define EACH_ENTRY(each, script, kind) VEC_EACH(each, &(script)->entries[kind])

/*
 * Words that the programs use too. Some 32-bit boards have no atomic operations of this width, and
 * staprun must build for them, though they run no BPF.
 */
static inline uint64_t shared_load(const uint64_t *word)
{
	uint64_t value = *(const volatile uint64_t *)word;

	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	return value;
}

static inline void shared_store(uint64_t *word, uint64_t value)
{
	__atomic_thread_fence(__ATOMIC_RELEASE);
	*(volatile uint64_t *)word = value;
	__atomic_thread_fence(__ATOMIC_SEQ_CST);
}

/* For a word that is 0 or 1. Returns what it was. */
static inline bool swap_flag(uint64_t *word, bool value)
{
	return __atomic_exchange_n((uint32_t *)word, value, __ATOMIC_SEQ_CST);
}

/* Whatever the address, what is there lies within the mapping. */
static inline void *memory_at(const struct script *script, uint64_t address)
{
	return script->memory + (address & (script->memory_size - 1));
}

static inline struct tap_bpf_context *context_at(const struct script *script, unsigned number)
{
	return memory_at(script, script->patches[TAP_BPF_PATCH_CONTEXTS] +
					 (uint64_t)number * script->patches[TAP_BPF_PATCH_STRIDE]);
}

static inline const char *listener_point(const struct script *script, uint64_t address)
{
	const struct tap_bpf_listener *listener = memory_at(script, address);

	return memory_at(script, ((struct tap_bpf_site *)memory_at(script, listener->site))->point);
}

static inline const char *hook_point(const struct script *script, const struct entry *hook)
{
	uint64_t listener = hook->numbers[TAP_BPF_HOOK_LISTENER];

	return listener ? listener_point(script, listener) : hook->texts[0];
}

static inline bool hook_is(const struct entry *hook, enum tap_bpf_hook_flag flag)
{
	return hook->numbers[TAP_BPF_HOOK_FLAGS] & flag;
}

static inline uint64_t clock_nanoseconds(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

static inline bool is_stopping(const struct script *script)
{
	return shared_load(&script->run->is_stopping);
}

/* Functions that return bool have reported the cause of a failure. */

/* memory.c. Makes the maps, and gives the memory its first contents. */
bool memory_create(struct script *script, const struct tap_set_up *settings);
void memory_destroy(struct script *script);

/*
 * facts.c. Checks the machine against what the script was compiled for, and notes where things are.
 */
bool facts_gather(struct script *script);
/* At the end: what has come or changed meanwhile could not be checked at the time. */
bool facts_recheck(struct script *script);
/* The path at which a probed file is found, or NULL. */
const char *facts_user_file(struct script *script, const struct entry *file);
/* "" if it cannot be read. */
const char *file_text(struct script *script, const char *path);

/* programs.c. The first returns -1 in silence, and the second after a report. */
int program_try(struct script *script, uint64_t number, uint32_t shared_attach_type);
int program_of(struct script *script, const struct entry *hook);
void programs_close(struct script *script);
bool explain_refusal(const char *action);

/* attach.c */
bool attach_early_hooks(struct script *script);
bool attach_hooks(struct script *script);
void count_missed(struct script *script);
void detach_hooks(struct script *script);
/* Keeps a descriptor until the hooks are detached. False if it is none. */
bool keep_attachment(struct script *script, int descriptor);
struct perf_event_attr;
bool attach_event(struct script *script, const struct entry *hook, struct perf_event_attr *event,
		  int pid, int cpu);
/* Attaches the hooks by as few links as the kernel allows, and returns those that it refuses. */
entry_vec attach_together(struct script *script, const entry_vec *hooks, struct places common,
			  uint64_t base);

/* kprobes.c and uprobes.c */
bool attach_kprobes(struct script *script);
void count_missed_kprobes(struct script *script);
void remove_kprobes(struct script *script);
bool attach_uprobes(struct script *script);

/* messages.c. Each adds whole records, or whole batches. */
void add_failure(struct script *script, const char *record, struct buffer *out);
void add_totals(struct script *script, struct buffer *out);

/* rings.c */
struct rings {
	uint32_t next_order;
	unsigned current;
	uint16_t seen_flags; /* of the batches that the last call collected */
};

/* Moves batches to `out`, in order. Returns true if it stopped because that holds `enough`. */
bool rings_collect(struct script *script, struct rings *rings, struct buffer *out, size_t enough);

// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The bpf() system call. A board's toolchain may have headers from before these commands, so their
 * numbers and arguments are declared here. Each function returns -1 with errno set if it fails.
 */
#pragma once

#include "staprun/base/bytes.h"

enum {
	MAP_ARRAY = 2,
	MAP_RING = 27,
	MAP_READ_ONLY_TO_PROGRAMS = 1 << 7,
	MAP_MAPPABLE = 1 << 10,

	ATTACH_PERF_EVENT = 41,
	ATTACH_MANY_KPROBES = 42,
	ATTACH_MANY_UPROBES = 48,
};

struct program_request {
	uint32_t type, attach_type, attach_btf_id;
	const void *instructions;
	size_t instruction_count;
	int btf;
	const uint32_t *functions; /* for each, its first instruction and its type */
	size_t function_count;
	char *log; /* or NULL */
	size_t log_size;
};

/* For a link to many places. A path and semaphores are for uprobes. */
struct places {
	const uint64_t *addresses, *semaphores, *cookies;
	size_t count;
	bool at_return;
	const char *path;
	int pid;
};

int bpf_create_map(uint32_t type, uint32_t value_size, uint32_t count, uint32_t flags);
/* Sets the one element of an array for good. */
int bpf_fill_and_freeze(int map, const void *value);
int bpf_load_types(const void *types, size_t size);
int bpf_load_program(const struct program_request *request);
int bpf_run_once(int program);
/* Without a name, to the function for which the program was loaded. */
int bpf_attach_tracepoint(int program, const char *name);
int bpf_attach_event(int program, int event, uint64_t cookie);
int bpf_attach_many(int program, const struct places *places);
/* The runs that the kernel has skipped, because one program was interrupting another. */
uint64_t bpf_missed_runs(int program);

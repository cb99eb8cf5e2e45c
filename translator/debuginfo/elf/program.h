// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What the file of a program or shared library says about it. Addresses are those of its symbols.
 */
#pragma once

#include "debuginfo/image.h"

struct segment {
	uint64_t address, file_offset, file_size;
	bool is_code;
};

typedef VEC(struct segment) segment_vec;

segment_vec program_segments(struct image *program);

/* False if nothing in the file is loaded there. */
bool program_file_offset(struct image *program, uint64_t address, uint64_t *offset);

/* The end of the section that holds an address; the address itself if there is none. */
uint64_t program_section_end(struct image *program, uint64_t address);

/* A number of `size` bytes that the file loads at an address. */
bool program_read(struct image *program, uint64_t address, unsigned size, uint64_t *value);

/* Bytes that tell this build from others: its build-id, or else its code. */
struct fingerprint {
	uint64_t file_offset, size;
	const unsigned char *bytes;
	bool is_build_id;
};

struct fingerprint program_fingerprint(struct image *program);

struct linkage {
	string_vec needed;
	const char *search_path; /* RUNPATH or RPATH, or NULL */
	const char *interpreter; /* or NULL */
	bool is_library;
	uint64_t start; /* its first code to run once it is loaded, with any Thumb bit; or 0 */
};

struct linkage program_linkage(struct image *program);

/* Where the kernel starts it, with any Thumb bit. 0 for a library other than the loader. */
uint64_t program_entry(struct image *program);

bool program_is_go(struct image *program);

/* go_table.c. The room that a function's arguments and results take on the stack; or -1. */
int64_t go_arguments_size(struct image *program, const struct symbol *function);

/* For struct tap_uprobe_site: where a program in Go keeps the running goroutine; 0 if not known. */
unsigned go_goroutine_register(struct image *program);

/* Whether it defines a function of this name, or takes one from a library. */
bool program_names_function(struct image *program, const char *name);

/* A <sys/sdt.h> marker. */
struct marker {
	const char *provider, *name;
	const char *arguments; /* "-4@%edi 8@16(%rsp)" */
	uint64_t address;
	uint64_t semaphore; /* or 0 */
};

typedef VEC(struct marker) marker_vec;

marker_vec program_markers(struct image *program);

struct plt_entry {
	const char *name;
	uint64_t address;
};

typedef VEC(struct plt_entry) plt_entry_vec;

plt_entry_vec program_plt(struct image *program);

/* Whether the code at an address is Thumb. False if that cannot be told. */
bool program_code_kind(struct image *program, uint64_t address, bool *is_thumb);

/* Where a probe for this address goes: if that is in a branch's delay slot, on the branch. */
uint64_t program_probe_address(struct image *program, uint64_t address);

/* The name of a kind of code in it that cannot be probed, or told from the rest; else NULL. */
const char *program_unprobeable_code(struct image *program);

/* Whether the loader chooses one of several functions for this name, as it does for strlen. */
bool program_has_indirect_function(struct image *program, const char *name);

/*
 * The image's thread-local block is at the thread pointer, plus `offset`, plus any word at `slot`.
 */
struct thread_block {
	int64_t offset;
	uint64_t slot; /* an address in the image, or 0 */
};

/* False for a library whose block each thread allocates as it needs it. */
bool program_thread_block(struct image *program, struct thread_block *block);

/* The offset of a thread-local symbol in that block. */
bool program_thread_symbol(struct image *program, const char *name, uint64_t *offset,
			   uint64_t *size);

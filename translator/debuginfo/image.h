// SPDX-License-Identifier: GPL-2.0-or-later
/* Code that can be probed: the kernel, a module, a program or a library, and the places in it. */
#pragma once

#include "debuginfo/types/ctype.h"
#include "target/target.h"

/* Opens each image once, and closes them all with the target's arena. */
struct debuginfo;

struct debuginfo *debuginfo_new(struct diag *log, const struct target *target,
				bool ignore_kernel_dwarf);

enum image_kind {
	IMAGE_KERNEL,
	IMAGE_MODULE,
	IMAGE_USER
};

struct image {
	enum image_kind kind;
	const char *name; /* "kernel", a module's name with `_` for `-`, or a path on the target */
	const char *path; /* the local file; NULL for a kernel known only by its symbols */
	const char *build_id; /* hexadecimal, or NULL */
	const struct arch *arch;
};

typedef VEC(struct image *) image_vec;

/* Each reports to `diag` and returns NULL, or nothing, if there is none. */
struct image *debuginfo_kernel(struct debuginfo *debuginfo, struct diag *diag);
struct image *debuginfo_program(struct debuginfo *debuginfo, struct diag *diag, const char *path);
/* The same from a local copy that the caller has found. */
struct image *debuginfo_program_from(struct debuginfo *debuginfo, struct diag *diag,
				     const char *path, const char *local);
/* By name, pattern or path. */
image_vec debuginfo_modules(struct debuginfo *debuginfo, struct diag *diag, const char *pattern);

static inline bool module_is_path(const char *pattern)
{
	return strchr(pattern, '/') || strstr(pattern, ".ko");
}

/* target_user_file(), asked only once for each path. */
const char *debuginfo_user_file(struct debuginfo *debuginfo, const char *path);

bool image_has_dwarf(struct image *image);
/* The local file that holds its DWARF, or NULL. */
const char *image_debug_path(struct image *image);
/* Where DWARF was looked for and how to get it, for a note. */
const char *image_dwarf_advice(struct image *image);

/*
 * In a module, an offset into the named section. Elsewhere `section` is NULL and the offset is an
 * address as the image's symbols give it. The Thumb bit is never part of it.
 */
struct image_address {
	const char *section;
	uint64_t offset;
};

struct symbol {
	const char *name;
	struct image_address address;
	uint64_t size;
	bool is_function, is_global, is_thumb;
	/* an old version of a name for which the loader now chooses a function */
	bool is_superseded;
	uint8_t local_entry; /* how far in every call passes, where some skip the start */
};

typedef VEC(struct symbol) symbol_vec;

/* Symbols that match a pattern. Never ARM's mapping symbols. */
symbol_vec image_symbols(struct image *image, const char *pattern);

/* Where the first symbol of that name was linked, or 0 if there is none. */
uint64_t image_symbol_address(struct image *image, const char *name);

/* The function that holds an address, or NULL. */
const struct symbol *image_symbol_at(struct image *image, struct image_address address);

/* A C++ or Rust symbol as its source spells it, without parameters; any other, unchanged. */
const char *symbol_demangle(struct arena *arena, const char *name);

/* From `address` up to the next row's, the code is of this line. `file` is NULL in a gap. */
struct line_row {
	struct image_address address;
	const char *file;
	unsigned line;
};

typedef VEC(struct line_row) line_row_vec;

/*
 * The whole line table, in order within each unit; empty without DWARF. Equal files are one
 * pointer.
 */
line_row_vec image_lines(struct image *image);

/* A place where a probe can go. */
struct code_point {
	struct image *image;
	struct image_address address;
	const char *function; /* as in the source: "f" for f.isra.0 */
	const struct symbol *symbol; /* the out-of-line code that holds the address */
	const char *file; /* NULL without DWARF */
	unsigned line;
	const char *label;
	bool is_entry; /* the symbol's first instruction */
	bool is_start; /* of the function or of its inlined copy, so that no statement has run */
	bool is_inlined;
	bool is_clone; /* .isra, .constprop or .part: arguments may have moved */
	bool is_exported; /* external linkage */
	bool is_known_arm, is_known_thumb; /* where no symbol tells */
	const struct code_point *caller; /* of a point from code_point_callees() */
	struct dwarf_scope *scope; /* debuginfo's own */
};

typedef VEC(struct code_point) code_point_vec;

/* "function@file:lines" taken apart. Each name is a pattern. */
struct code_query {
	const char *function;
	const char *file; /* or NULL */
	const char *lines; /* with its lead: ":12", ":12-20,25", ":*", "+3"; or NULL */
	bool skip_inlined; /* .call and .return: spares the whole-image index */
	bool nearest;
	bool symbols_only; /* as if there were no DWARF */
};

/*
 * These find nothing without a word when nothing matches, and report what is malformed or needs
 * DWARF. Functions come from DWARF where there is any, else from the symbols; there is one point
 * for each call, so a .part or .cold piece that is reached from a listed point is left out.
 */
code_point_vec image_functions(struct image *image, struct diag *diag,
			       const struct code_query *query);
code_point_vec image_statements(struct image *image, struct diag *diag,
				const struct code_query *query);
code_point_vec code_point_labels(const struct code_point *function, const char *pattern);
code_point_vec code_point_callees(const struct code_point *function, const char *pattern);
/*
 * Moves an unoptimised function's entry to where its parameters are in memory, if that is better
 * or, with `must`, the only way. Returns whether it did.
 */
bool code_point_skip_prologue(struct code_point *function, bool must);
/* The stack pointer as it was at the function's entry: a register at this point, plus a number. */
bool code_point_entry_stack(const struct code_point *point, int *number, int64_t *offset);
/* Whether int_arg() and its kin would find the function's arguments by C's convention. */
bool code_point_has_positions(const struct code_point *function);
/* Moves an inlined copy to where the kernel takes a kprobe, if it must. False if it cannot. */
bool code_point_fit_kprobe(struct code_point *copy);
bool image_point_at(struct image *image, struct image_address address, struct code_point *point);
/*
 * The same for an address that a user has given, which needs no symbol, but must be an
 * instruction's or, with `is_function`, within a function that can be found. Returns NULL, or what
 * is wrong with it.
 */
const char *program_point_at(struct image *program, struct image_address address, bool is_function,
			     struct code_point *point);

/*
 * A type by its C name ("struct file", "file", "size_t"). `where` is @cast's third argument:
 * "kernel", a module, a path, "<x.h>" or "kernel<x.h>", several joined by `:`. If it is NULL the
 * search starts at `near`, which may be NULL too, and ends with the kernel and its headers.
 */
const struct ctype *debuginfo_type(struct debuginfo *debuginfo, struct diag *diag, const char *name,
				   const char *where, const struct code_point *near);

/* An enumerator's value, searched for in the same way. */
bool debuginfo_enumerator(struct debuginfo *debuginfo, struct diag *diag, const char *name,
			  const char *where, const struct code_point *near, int64_t *value);

/* A kernel function as its BTF has it, for fentry. */
struct btf_function {
	unsigned id;
	unsigned parameter_count, parameter_sizes[6];
	unsigned result_size;
};

/* False unless there is one of that name, and each of its values is a number or a pointer. */
bool image_btf_function(struct image *kernel, const char *name, struct btf_function *function);

/* Whether @cast's or @var's last argument names a program or library, rather than a module. */
bool image_name_is_user(const char *name);

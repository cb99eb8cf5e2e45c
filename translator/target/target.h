// SPDX-License-Identifier: GPL-2.0-or-later
/* The kernel that a script is built for: its release, configuration, build tree and files. */
#pragma once

#include "cache/cache.h"
#include "target/arch/arch.h"

/* A key is that of common/elf_identity.h, or else this and whatever changes with the file. */
#define MACHINE_OTHER_KEY "other-"

struct machine_file {
	const char *real_path; /* without links */
	const char *key; /* a file name for its contents; NULL if they may not be cached */
};

/* The machine that will run the script, where it is known: a launcher provides this. */
struct machine {
	const char *name; /* for messages */
	bool is_local;
	const char *build_id; /* of its kernel, if already known */
	const char *release; /* likewise; a tree of another release is then refused */

	/*
	 * Copies one of its files to `destination`. False, with nothing reported, if there is none.
	 */
	bool (*fetch)(struct machine *machine, const char *path, const char *destination);

	/*
	 * These two are a board's, and may be NULL. False and NULL if there is no such file or
	 * link.
	 */
	bool (*identify)(struct arena *arena, struct machine *machine, const char *path,
			 struct machine_file *file);
	const char *(*read_link)(struct arena *arena, struct machine *machine, const char *path);
};

/* What the user asked for; a launcher fills in what is left open. */
struct target_request {
	const char *arch; /* -a */
	const char *release_or_tree; /* -r */
	const char *sysroot; /* --sysroot, or tap-prep's directory */
	string_vec make_variables; /* -B */
	struct machine *machine; /* or NULL */
	bool tree_is_optional; /* for -p1 and BPF, which work without kernel headers */
};

struct target {
	struct arena *arena;
	const struct installation *installation;
	const struct cache *cache;
	const struct arch *arch;
	const char *release; /* "6.1.0-18-armmp" */
	const char *version; /* "6.1.0" */
	const char *sysroot; /* "" for none */
	string_vec
		kernel_roots; /* where the kernel may be installed, the sysroot first; "" is ours */
	const char *build_tree;
	const char *identity; /* a digest that changes with the kernel's build, for cache keys */
	string_vec make_variables;
	struct machine *machine;
	struct target_state *state; /* what has been read so far */
};

/* NULL after an error. */
struct target *target_open(struct diag *diag, const struct installation *installation,
			   const struct cache *cache, const struct target_request *request);

/* Whether some machine at hand runs this kernel, so that its /proc and /sys describe it. */
bool target_is_running(const struct target *target);

/* Whether there is a configuration to ask. There always is with a build tree. */
bool target_has_config(const struct target *target);

/* The value of "CONFIG_X" without quotes, or NULL if it is not set. */
const char *target_config(const struct target *target, const char *name);

/* The oldest processor that the kernel runs on, if the usual toolchain is unfit for it; or NULL. */
const struct older_processor *target_older_processor(const struct target *target);

/* The module that exports a symbol ("vmlinux" for the kernel), or NULL. */
const char *target_exporter(const struct target *target, const char *symbol);

/* The kernel's build-id in hexadecimal and the file it came from; NULL if it cannot be known. */
const char *target_build_id(const struct target *target, const char **origin);

/*
 * A local path with the contents of one of the machine's files, or NULL. Kernel files (kallsyms,
 * BTF, modules) are fetched once for each kernel build, and a board's programs once for each of
 * theirs. Two paths that lead to one file give the same copy.
 */
const char *target_kernel_file(const struct target *target, const char *path);
const char *target_user_file(const struct target *target, const char *path);

/* The same for a file whose key is known. */
const char *target_keyed_file(const struct target *target, const char *path, const char *key);

/* Where a link on the machine leads. NULL if it is none, or the machine is not at hand. */
const char *target_read_link(const struct target *target, const char *path);

/* Whether the machine is another, with files of its own that are cheap to ask about. */
bool target_is_board(const struct target *target);

/* A local path, with its links followed within the sysroot or kernel root that holds it, if any. */
const char *target_confine(const struct target *target, const char *local);

/* The directory with the kernel's own headers. There must be a build tree. */
const char *target_source_tree(const struct target *target);

/* A line of Module.symvers. */
struct kernel_export {
	const char *module; /* NULL if the symbol is not exported */
	uint32_t crc;
};

/* Looks up many symbols in one pass. The map's values are the `struct kernel_export`s to fill. */
void target_find_exports(const struct target *target, const struct map *symbols);

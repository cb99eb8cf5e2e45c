// SPDX-License-Identifier: GPL-2.0-or-later
/* An architecture is one table. Nothing else in the translator tests for one. */
#pragma once

#include "common/vec.h"

/* Registers go by their DWARF numbers. */
struct calling_convention {
	const int *argument_registers;
	unsigned argument_register_count;
	int stack_pointer;
	int stack_arguments_offset; /* from the stack pointer, at a function's first instruction */
	int return_register;
	int return_register_second; /* holds the other half of a value of two words */
	bool aligns_pairs; /* such a value starts in an even register, or on an 8-byte boundary */
};

struct arch {
	const char
		*name; /* as --vm spells it: "x86_64", "arm", "arm64", "i386", "ppc64le", "s390x" */
	const char *script_name; /* `arch` in conditionals */
	const char *kbuild_name; /* ARCH= */
	const char *toolchain; /* Debian's prefix: "arm-linux-gnueabihf-" */
	const char *const *aliases; /* patterns for other spellings; ends with NULL */
	const char *config_symbol; /* set in its kernels only: "CONFIG_X86_64" */
	const char *compiler_package; /* the Debian package with that toolchain */
	const char *const *compiler_options; /* added to kbuild's; ends with NULL, or is NULL */
	unsigned elf_machine;
	unsigned word_size; /* in bytes */
	bool is_big_endian;
	unsigned call_frame_bytes; /* of stack, for a call that saves every register it must keep */
	struct calling_convention kernel_calls;
	struct calling_convention user_calls;
	const char *const *syscall_abis; /* the native one first; ends with NULL */
	const char *const *denied_functions; /* patterns; ends with NULL */
};

/* By any usual spelling: ours, kbuild's, Debian's or uname's. NULL if unknown. */
const struct arch *arch_find(const char *name);
const struct arch *arch_for_elf(unsigned elf_machine, unsigned word_size);
const struct arch *arch_of_host(void);

/* Every supported architecture; ends with NULL. */
extern const struct arch *const all_arches[];

/* "x86_64, arm, ...", for messages. */
const char *arch_names(struct arena *arena);

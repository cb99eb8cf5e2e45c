// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * An architecture is one table, in a file of its own. Nothing else in the translator tests for one.
 */
#pragma once

#include "common/vec.h"

/* How structs and floating-point numbers are passed. */
enum passing_rules {
	PASSING_WORDS_ONLY, /* nothing is known but integers, pointers and small structs of those */
	PASSING_BY_EIGHTBYTES, /* System V's, for x86_64 */
	PASSING_ON_STACK, /* System V's, for i386 */
	PASSING_AAPCS32,
	PASSING_AAPCS64,
};

/* Floating-point registers with consecutive DWARF numbers. */
struct float_bank {
	const char *prefixes; /* of their names, between spaces; NULL ends a list of banks */
	int first;
	unsigned count;
	bool is_stack; /* its numbers count from the top of a stack */
};

/* Registers go by their DWARF numbers. */
struct calling_convention {
	enum passing_rules rules;
	const int *argument_registers;
	unsigned argument_register_count;
	int stack_pointer;
	int stack_arguments_offset; /* from the stack pointer, at a function's first instruction */
	int return_register;
	int return_register_second; /* holds the other half of a value of two words */
	bool aligns_pairs; /* such a value starts in an even register, or on an 8-byte boundary */
	int float_register; /* the first of those for arguments and results; 0 if not known */
	int single_register; /* the same for a `float`, where that has registers of its own */
	unsigned float_argument_count;
	int result_address_register; /* for a result in memory; 0 if that is the first argument */
	bool returns_result_address;
	/* Where arguments go on the stack: LLVM's register for a static function's first. */
	int private_register;
};

/*
 * The code that a signal's handler returns to, and where the kernel has saved the interrupted
 * registers, as distances from the stack pointer there.
 */
struct signal_return {
	const char *code; /* NULL ends a list */
	unsigned length;
	int pc, sp, frame, other_frame, link; /* 0 for one that there is not */
	unsigned holds_for; /* so many bytes, if the code then moves the stack pointer */
};

/* What its ELF files and user-space frames look like, by its processor supplement. */
struct arch_elf {
	const char *multiarch; /* Debian's directory for its libraries */
	const char *other_multiarch; /* that of a second ABI, or NULL */

	/* By DWARF number: the assembler's names for each general register, between spaces. */
	const char *const *register_names;
	unsigned register_count;
	const int
		*second_registers; /* by register: the one that GCC pairs it with, or -1; or NULL */
	const char *high_bytes; /* names for the second byte of the first registers, in order */
	const struct float_bank *float_banks; /* those that a probe can read, or NULL */
	unsigned soft_float_flag; /* in e_flags: such numbers are passed as integers are */
	bool registers_are_bare_numbers; /* and a marker's constants start with `i` */
	bool marks_constants; /* with `$`, so that a bare number is an address */
	int frame_pointers[2]; /* what a frame may be based on, beside the stack pointer; or -1 */
	int resolver_frame_pointer; /* one more, in the loader's resolver; or 0 */
	const struct signal_return *signal_returns;
	int link_register; /* -1 where a call pushes its return address */

	/* How far DWARF's address of a frame is above the caller's stack pointer. */
	int frame_address_bias;

	/*
	 * For a machine that elfutils may not know: another whose relocations in DWARF have the
	 * same numbers, and one whose CFI starts with the frame at a register's address. Or 0.
	 */
	unsigned relocates_like, unwinds_like;
	bool has_procedure_descriptors; /* .pdr describes the frames that CFI leaves out */

	bool has_thumb; /* an odd function address stands for Thumb code */
	bool has_mapping_symbols; /* $a, $t, $x and $d mark kinds of code and name nothing */
	/* From a symbol's st_other: how far in the callers of its own file enter it. Or NULL. */
	unsigned (*local_entry)(unsigned other);
	/* Whether the next instruction runs with this one, and so can have no probe. Or NULL. */
	bool (*has_delay_slot)(uint32_t instruction);
	unsigned unprobeable_flags; /* in e_flags: code that the kernel's probes would corrupt */
	const char *unprobeable_code; /* what such code is called */

	/* Four-byte instructions that may stand before a function's first real one; or zeroes. */
	uint32_t entry_padding[2];

	bool small_structs_by_reference; /* a struct of two words is not passed in two registers */
	bool returns_structs_in_memory; /* however small they are */

	unsigned plt_header_size, plt_entry_size; /* 0 if calls do not pass through .plt */
	uint32_t plt_entry_mask, plt_entry_start; /* an entry's first word, where there are gaps */

	/* A program's thread-local block follows a header of this size, or precedes it if 0. */
	int tls_header_size;
	bool tls_starts_at_pointer; /* it follows, although there is no header */
	unsigned tls_offset_relocation; /* gives a variable's distance from the thread pointer */

	/* The other architecture whose programs can be probed under this kernel, or NULL. */
	const char *probeable_guest;
};

enum instruction_set {
	INSTRUCTIONS_UNKNOWN, /* to the disassembler */
	INSTRUCTIONS_X86_32,
	INSTRUCTIONS_X86_64,
	INSTRUCTIONS_AARCH32,
	INSTRUCTIONS_AARCH64,
	INSTRUCTIONS_POWER,
};

/*
 * How its instructions pass control on. Each list has patterns for a mnemonic, a space and the
 * operands, and ends with NULL. The first list that matches counts.
 */
struct arch_flow {
	enum instruction_set instruction_set;
	const char *const *returns, *const *stops, *const *unclear, *const *calls;
	const char *const *jumps, *const *branches; /* the second kind may go on instead */
	const char *const *padding;
	const char *const *makes_frame; /* so that no loop can lead back to before it */
	const char *const *reads_first; /* its first operand, which the others only write */
	const char *const
		*writes_more; /* than its first operand, or registers that it does not name */
	const char *const *widens_result; /* reads the result's register without naming it */
	/* Where there is no decoder: an instruction's size, and its target if it branches. */
	unsigned (*read_branch)(const unsigned char *code, int64_t *distance);
	unsigned char
		doubtful_prefix; /* a first byte after which Capstone misjudges lengths; or 0 */
	bool ends_with_table; /* a function's code is followed by a zero word, and then data */
	bool leaves_return_address; /* on the stack, where a longjmp does not disturb it */
	bool may_step_badly; /* under emulation, so that few instructions can take a probe */
	unsigned goroutine_register; /* where Go keeps the running goroutine, or 0 */
};

/* A processor that lacks instructions which the usual toolchain takes for granted. */
struct older_processor {
	const char *name; /* for messages */
	const char *config_symbol; /* set in the kernels that run on it */
	const char *too_new; /* a condition for #if, true in a compiler that is unfit for it */
	const char *toolchain; /* Debian's prefix for it */
	const char *compiler_package, *library_package;
};

/* The virtual machine that QEMU provides for it. */
struct machine_model {
	const char *flavour; /* what follows the architecture in --vm, if not its usual machine */
	const struct older_processor *older_processor; /* or NULL */
	const char *qemu;
	const char *qemu_package;
	const char *board; /* -machine */
	const char *cpu;
	const char *virtio_bus; /* the suffix of QEMU's device names; NULL if it has only USB */
	const char *virtio_module; /* the kernel's driver for that bus */
	const char *kernel_arguments;
	const char *share_options; /* more for mounting the host's directories, or NULL */
	const char *built_image; /* where kbuild leaves the kernel that boots */
	const char *device_tree; /* the name of its file, unless QEMU makes one */
	unsigned most_cpus; /* 0 if QEMU alone limits them */
	unsigned fixed_memory_mib; /* 0 if it can have any size */
	unsigned initramfs_mib; /* in fixed memory, where QEMU puts it and the device tree */
	const char *icount; /* -icount, for a clock that must follow the guest's instructions */
	/*
	 * Before 8.1, QEMU can keep a translation of code that another CPU's thread was rewriting.
	 * x86 patches through a breakpoint, and a CPU that keeps that one traps for ever.
	 */
	bool needs_one_thread;
	const char *kvm_flags; /* /proc/cpuinfo must show one of these, if any are given */
	/* Freeing a module flushes the TLB page by page, which takes QEMU most of a second. */
	bool unloads_slowly;
	bool cannot_resume; /* from a saved state */
	/*
	 * The address of each CPU's 64-bit deadline in turn, for a timer that QEMU does not restart
	 * when it loads a saved state. One that was set beforehand still goes off.
	 */
	unsigned timer_deadlines;
};

struct arch {
	const char *name; /* as --vm spells it */
	const char *script_name; /* `arch` in conditionals */
	const char *kbuild_name; /* ARCH= */
	const char *toolchain; /* Debian's prefix: "arm-linux-gnueabihf-" */
	const char *const *aliases; /* patterns for other spellings; ends with NULL */
	const char *config_symbol; /* set in its kernels only: "CONFIG_X86_64" */
	const char *compiler_package; /* the Debian package with that toolchain */
	const char *const *compiler_options; /* added to kbuild's; ends with NULL, or is NULL */
	bool links_in_two_steps; /* as kbuild does, even where no tool runs between them */
	unsigned elf_machine;
	unsigned word_size; /* in bytes */
	bool is_big_endian;
	unsigned call_frame_bytes; /* of stack, for a call that saves every register it must keep */
	struct calling_convention kernel_calls;
	const struct calling_convention *user_calls;
	const struct calling_convention
		*go_calls; /* where Go passes values in registers; or NULL */
	const char *const *syscall_abis; /* the native one first; ends with NULL */
	const char *const *denied_functions; /* patterns; ends with NULL */
	struct arch_elf elf;
	struct arch_flow flow;
	struct machine_model guest;
	const struct machine_model *other_guest; /* or NULL */
	const struct older_processor *older_processors; /* the oldest first */
	unsigned older_processor_count;
};

/* By any usual spelling: ours, kbuild's, Debian's or uname's. NULL if unknown. */
const struct arch *arch_find(const char *name);
const struct arch *arch_for_elf(unsigned elf_machine, unsigned word_size);
const struct arch *arch_of_host(void);

/* The DWARF number of the register that the assembler calls `name`, or -1. */
int arch_register_named(const struct arch *arch, const char *name, size_t length);

/* The bank of a floating-point register that a probe can read, or NULL. */
const struct float_bank *arch_float_bank(const struct arch *arch, uint64_t number);

/* Every supported architecture; ends with NULL. */
extern const struct arch *const all_arches[];

/* "x86_64, arm, ...", for messages. */
const char *arch_names(struct arena *arena);

// SPDX-License-Identifier: GPL-2.0-or-later
/* 64-bit ARM, little-endian. */
#include "target/arch_tables.h"

#define CALLS                                                                                   \
	{                                                                                       \
		ARGUMENT_REGISTERS(0, 1, 2, 3, 4, 5, 6, 7),                                     \
			.stack_pointer = 31, .return_register = 0, .return_register_second = 1, \
			.aligns_pairs = true                                                    \
	}

const struct arch arch_arm64 = {
	.name = "arm64",
	.script_name = "arm64",
	.kbuild_name = "arm64",
	.toolchain = "aarch64-linux-gnu-",
	.aliases = NAMES("aarch64"),
	.config_symbol = "CONFIG_ARM64",
	.compiler_package = "gcc-aarch64-linux-gnu",
	.compiler_options = NAMES("-mno-outline-atomics"), /* those call into libgcc */
	.elf_machine = EM_AARCH64,
	.word_size = 8,
	.call_frame_bytes = 96,
	.kernel_calls = CALLS,
	.user_calls = CALLS,
	.syscall_abis = NAMES("arm64", "arm"),
	.denied_functions = NAMES(
		"el0*", "el1*", "__el0*", "vectors", "ret_to_*", "ret_from_fork", "cpu_switch_to",
		"__switch_to", "call_on_irq_stack", "do_debug_exception", "do_el1_*", "brk_handler",
		"call_break_hook", "call_step_hook", "single_step_handler", "debug_exception_*",
		"*watchpoint_*", "breakpoint_handler", "reinstall_suspended_bps", "aarch64_insn_*",
		"__aarch64_insn_*", "patch_map", "__set_fixmap", "caches_clean_inval_pou",
		"__kvm_nvhe_*", "__pi_*", "cpu_resume*", "__cpu_suspend_*", "cpu_do_*",
		"secondary_start*", "return_to_handler"),
};

// SPDX-License-Identifier: GPL-2.0-or-later
/* 32-bit ARM, little-endian EABI. */
#include "target/arch_tables.h"

#define CALLS                                                                                     \
	{                                                                                         \
		ARGUMENT_REGISTERS(0, 1, 2, 3), .stack_pointer = 13, .return_register = 0,        \
						.return_register_second = 1, .aligns_pairs = true \
	}

const struct arch arch_arm = {
	.name = "arm",
	.script_name = "arm",
	.kbuild_name = "arm",
	.toolchain = "arm-linux-gnueabihf-",
	.aliases = NAMES("armhf", "armel", "armv[5-7]*"),
	.config_symbol = "CONFIG_ARM",
	.compiler_package = "gcc-arm-linux-gnueabihf",
	.elf_machine = EM_ARM,
	.word_size = 4,
	.call_frame_bytes = 48,
	.kernel_calls = CALLS,
	.user_calls = CALLS,
	.syscall_abis = NAMES("arm"),
	/* The kernel accepts probes on some of these, and then oopses or hangs. */
	.denied_functions = NAMES(
		"optprobe_template_*", "optimized_callback", "do_DataAbort", "do_PrefetchAbort",
		"do_undefinstr", "do_translation_fault", "call_undef_hook", "__und_*", "__dabt_*",
		"__pabt_*", "__irq_*svc*", "__irq_usr*", "__fiq_*", "vector_*", "ret_*",
		"__switch_to*", "call_with_stack", "__gnu_mcount_nc", "return_to_handler", "v7_*",
		"cpu_v7*", "cpu_ca*", "__patch_text*", "patch_text*", "__set_fixmap",
		"arm_check_condition", "__check_??", "emulate_*", "simulate_*", "arm_singlestep",
		"*unwind_*", "__aeabi_*", "cpu_resume*", "__cpu_suspend*", "secondary_start*",
		"hw_breakpoint_pending"),
};

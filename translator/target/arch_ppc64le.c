// SPDX-License-Identifier: GPL-2.0-or-later
/* 64-bit POWER, little-endian ELFv2. */
#include "target/arch_tables.h"

/* The stack has a 32-byte header, then a slot for each argument that came in a register. */
#define CALLS                                                                                   \
	{                                                                                       \
		ARGUMENT_REGISTERS(3, 4, 5, 6, 7, 8, 9, 10),                                    \
			.stack_pointer = 1, .stack_arguments_offset = 96, .return_register = 3, \
			.return_register_second = 4                                             \
	}

const struct arch arch_ppc64le = {
	.name = "ppc64le",
	.script_name = "powerpc",
	.kbuild_name = "powerpc",
	.toolchain = "powerpc64le-linux-gnu-",
	.aliases = NAMES("ppc64el", "powerpc", "powerpc64le"),
	.config_symbol = "CONFIG_PPC64",
	.compiler_package = "gcc-powerpc64le-linux-gnu",
	.elf_machine = EM_PPC64,
	.word_size = 8,
	.call_frame_bytes = 208,
	.kernel_calls = CALLS,
	.user_calls = CALLS,
	.syscall_abis = NAMES("ppc64", "ppc32"),
	.denied_functions = NAMES(
		"exc_*", "system_reset_common", "machine_check_*common", "data_access_*common",
		"instruction_*_common", "hardware_interrupt_common", "alignment_common",
		"program_check_common", "*_unavailable_common", "*decrementer_common",
		"doorbell_super_common", "h_*_common", "single_step_common",
		"emulation_assist_common", "*_exception_*common", "performance_monitor_common",
		"altivec_assist_common", "soft_nmi_common", "*_common_virt", "*_common_real",
		"system_call_*", "interrupt_*", "program_check_exception", "single_step_exception",
		"emulate_step", "analyse_instr", "_switch", "__switch_to", "ret_from_*",
		"arch_local_irq_restore", "replay_soft_interrupts", "*patch_instruction",
		"do_slb_fault", "do_hash_fault", "*hash_page*", "opal_*", "plpar_hcall*",
		"enter_rtas", "optprobe_template_*", "optimized_callback", "_savegpr*", "_restgpr*",
		"return_to_handler"),
};

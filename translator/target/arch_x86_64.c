// SPDX-License-Identifier: GPL-2.0-or-later
/* 64-bit x86. */
#include "target/arch_tables.h"

/* rdi, rsi, rdx, rcx, r8, r9; results in rax and rdx. */
#define CALLS                                                                                  \
	{                                                                                      \
		ARGUMENT_REGISTERS(5, 4, 1, 2, 8, 9),                                          \
			.stack_pointer = 7, .stack_arguments_offset = 8, .return_register = 0, \
			.return_register_second = 1                                            \
	}

const char *const x86_denied_functions[] = { "asm_*",
					     "entry_*",
					     "exc_*",
					     "common_interrupt",
					     "error_entry",
					     "paranoid_*",
					     "ret_from_fork*",
					     "__switch_to*",
					     "do_int3*",
					     "do_trap*",
					     "poke_int3_handler",
					     "text_poke*",
					     "__text_poke",
					     "do_sync_core",
					     "native_*",
					     "__x86_*",
					     "*_return_thunk",
					     "srso_*",
					     "retbleed_*",
					     "__SCT__*",
					     "optprobe_template_*",
					     "optimized_callback",
					     "fixup_exception",
					     "ex_handler_*",
					     "do_nmi",
					     "default_do_nmi",
					     "nmi_handle",
					     "hw_breakpoint_*",
					     "__fentry__",
					     "return_to_handler",
					     "sync_regs",
					     "xen_*",
					     "__pfx_*",
					     "clear_bhb_loop",
					     NULL };

const struct arch arch_x86_64 = {
	.name = "x86_64",
	.script_name = "x86_64",
	.kbuild_name = "x86",
	.toolchain = "x86_64-linux-gnu-",
	.aliases = NAMES("amd64", "x86", "x86-64"),
	.config_symbol = "CONFIG_X86_64",
	.compiler_package = "gcc-x86-64-linux-gnu",
	.elf_machine = EM_X86_64,
	.word_size = 8,
	.call_frame_bytes = 64,
	.kernel_calls = CALLS,
	.user_calls = CALLS,
	.syscall_abis = NAMES("x86_64", "i386", "x32"),
	.denied_functions = x86_denied_functions,
};

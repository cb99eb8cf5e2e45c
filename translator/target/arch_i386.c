// SPDX-License-Identifier: GPL-2.0-or-later
/* 32-bit x86. The kernel is built with -mregparm=3; programs pass everything on the stack. */
#include "target/arch_tables.h"

const struct arch arch_i386 = {
	.name = "i386",
	.script_name = "i386",
	.kbuild_name = "x86",
	.toolchain = "i686-linux-gnu-",
	.aliases = NAMES("i[4-6]86"),
	.config_symbol = "CONFIG_X86_32",
	.compiler_package = "gcc-i686-linux-gnu",
	.elf_machine = EM_386,
	.word_size = 4,
	.call_frame_bytes = 40,
	.kernel_calls = {
		ARGUMENT_REGISTERS(0, 2, 1), /* eax, edx, ecx */
		.stack_pointer = 4,
		.stack_arguments_offset = 4,
		.return_register = 0,
		.return_register_second = 2,
	},
	.user_calls = {
		.stack_pointer = 4,
		.stack_arguments_offset = 4,
		.return_register = 0,
		.return_register_second = 2,
	},
	.syscall_abis = NAMES("i386"),
	.denied_functions = x86_denied_functions,
};

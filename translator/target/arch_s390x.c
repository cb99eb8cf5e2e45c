// SPDX-License-Identifier: GPL-2.0-or-later
/* 64-bit IBM Z, big-endian. */
#include "target/arch_tables.h"

#define CALLS                                                                                     \
	{                                                                                         \
		ARGUMENT_REGISTERS(2, 3, 4, 5, 6),                                                \
			.stack_pointer = 15, .stack_arguments_offset = 160, .return_register = 2, \
			.return_register_second = 3                                               \
	}

const struct arch arch_s390x = {
	.name = "s390x",
	.script_name = "s390",
	.kbuild_name = "s390",
	.toolchain = "s390x-linux-gnu-",
	.aliases = NAMES("s390"),
	.config_symbol = "CONFIG_S390",
	.compiler_package = "gcc-s390x-linux-gnu",
	.elf_machine = EM_S390,
	.word_size = 8,
	.is_big_endian = true,
	.call_frame_bytes = 232,
	.kernel_calls = CALLS,
	.user_calls = CALLS,
	.syscall_abis = NAMES("s390x", "s390"),
	.denied_functions = NAMES("*_int_handler", "pgm_check_handler", "__do_pgm_check",
				  "do_per_trap", "illegal_op", "system_call", "__switch_to*",
				  "ret_from_fork", "psw_idle*", "s390_kernel_write*",
				  "text_poke_sync*", "__s390_indirect_jump*", "return_to_handler"),
};

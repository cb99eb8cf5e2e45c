// SPDX-License-Identifier: GPL-2.0-or-later
/* 64-bit IBM Z, big-endian. */
#include "target/arch/tables.h"

static const char *const registers[] = {
	"r0", "r1", "r2",  "r3",  "r4",	 "r5",	"r6",  "r7",
	"r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15",
};

static unsigned read_branch(const unsigned char *code, int64_t *distance)
{
	static const unsigned char sizes[] = { 2, 4, 4, 6 };
	static const unsigned char comparisons[] = { 0x44, 0x45, 0x64, 0x65, 0x76,
						     0x77, 0x7c, 0x7d, 0x7e, 0x7f };
	unsigned kind = code[1] & 15;

	/* brc, brct and brctg; brxh and brxle; and those that compare and branch. */
	if ((code[0] == 0xa7 && (kind == 4 || kind == 6 || kind == 7)) || code[0] == 0x84 ||
	    code[0] == 0x85 ||
	    (code[0] == 0xec && memchr(comparisons, code[5], sizeof(comparisons))))
		*distance = 2 * (int64_t)(int16_t)(code[2] << 8 | code[3]);
	return sizes[code[0] >> 6];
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
	.kernel_calls = {
		ARGUMENT_REGISTERS(2, 3, 4, 5, 6),
		.stack_pointer = 15,
		.stack_arguments_offset = 160,
		.return_register = 2,
		.return_register_second = 3,
	},
	.user_calls = &arch_s390x.kernel_calls,
	.syscall_abis = NAMES("s390x", "s390"),
	.denied_functions = NAMES("*_int_handler", "pgm_check_handler", "__do_pgm_check",
				  "do_per_trap", "illegal_op", "system_call", "__switch_to*",
				  "ret_from_fork", "psw_idle*", "s390_kernel_write*",
				  "text_poke_sync*", "__s390_indirect_jump*", "return_to_handler"),
	.elf = {
		.multiarch = "s390x-linux-gnu",
		.register_names = registers,
		.register_count = ARRAY_LENGTH(registers),
		.frame_pointers = { 11, -1 },
		.signal_returns = SIGNAL_RETURNS(
			/* svc 119 */
			{ CODE("\x0a\x77"), .pc = 184, .sp = 312, .frame = 280, .link = 304 },
			/* svc 173 */
			{ CODE("\x0a\xad"), .pc = 344, .sp = 472, .frame = 440, .link = 464 }),
		.link_register = 14,
		.frame_address_bias = 160,
		.small_structs_by_reference = true,
		.returns_structs_in_memory = true,
		.plt_header_size = 32,
		.plt_entry_size = 32,
		.tls_offset_relocation = R_390_TLS_TPOFF,
	},
	/* Under QEMU 7.2, a return instruction that has a uprobe does not return. */
	.flow = { .may_step_badly = true, .read_branch = read_branch },
	.guest = {
		.qemu = "qemu-system-s390x",
		.qemu_package = "qemu-system-misc",
		.board = "s390-ccw-virtio",
		.cpu = "qemu",
		.virtio_bus = "ccw",
		.virtio_module = "virtio_ccw",
		.kernel_arguments = "console=ttysclp0",
		.built_image = "arch/s390/boot/bzImage",
		.kvm_flags = "sie",
	},
};

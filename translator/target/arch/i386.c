// SPDX-License-Identifier: GPL-2.0-or-later
/* 32-bit x86. The kernel is built with -mregparm=3; programs pass everything on the stack. */
#include "tap/terms.h"
#include "target/arch/tables.h"

static const char *const registers[] = {
	"eax ax al", "ecx cx cl", "edx dx dl", "ebx bx bl", "esp sp",
	"ebp bp",    "esi si",	  "edi di",    "eip",
};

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
	.user_calls = &(const struct calling_convention){
		.rules = PASSING_ON_STACK,
		.float_register = 11,
		.returns_result_address = true,
		.private_register = 1,
		.stack_pointer = 4,
		.stack_arguments_offset = 4,
		.return_register = 0,
		.return_register_second = 2,
	},
	.syscall_abis = NAMES("i386"),
	.denied_functions = x86_denied_functions,
	.elf = {
		.multiarch = "i386-linux-gnu",
		.register_names = registers,
		.register_count = ARRAY_LENGTH(registers),
		.second_registers = (const int[]){ 2, 3, 1, 6, -1, -1, 7, 5, -1 },
		.high_bytes = "ah ch dh bh",
		.float_banks = FLOAT_BANKS({ "st", 11, 8, true }, { "xmm", 21, 8, false }),
		.frame_pointers = { 5, -1 },
		.signal_returns = SIGNAL_RETURNS(
			/* pop %eax; mov $119, %eax; int $0x80 */
			{ CODE("\x58\xb8\x77\x00\x00\x00\xcd\x80"), .pc = 60, .sp = 32, .frame = 28, .holds_for = 1 },
			/* mov $173, %eax; int $0x80 */
			{ CODE("\xb8\xad\x00\x00\x00\xcd\x80"), .pc = 216, .sp = 188, .frame = 184 }),
		.link_register = -1,
		.marks_constants = true,
		.returns_structs_in_memory = true,
		.plt_header_size = 16,
		.plt_entry_size = 16,
		.tls_offset_relocation = R_386_TLS_TPOFF,
	},
	.flow = {
		.instruction_set = INSTRUCTIONS_X86_32,
		X86_FLOW,
		.goroutine_register = TAP_GOROUTINE_IN_THREAD,
	},
	.guest = {
		.qemu = "qemu-system-i386",
		.qemu_package = "qemu-system-x86",
		.board = "pc",
		.cpu = "qemu32,+nx,+smep,+smap,+rdrand",
		.virtio_bus = "pci",
		.virtio_module = "virtio_pci",
		.kernel_arguments = "console=ttyS0 no_timer_check unknown_nmi_panic pti=off",
		.built_image = "arch/x86/boot/bzImage",
		.needs_one_thread = true,
		.kvm_flags = "vmx svm",
	},
};

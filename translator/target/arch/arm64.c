// SPDX-License-Identifier: GPL-2.0-or-later
/* 64-bit ARM, little-endian. */
#include "target/arch/tables.h"

static const char *const registers[] = {
	"x0 w0",   "x1 w1",	 "x2 w2",      "x3 w3",	  "x4 w4",   "x5 w5",	"x6 w6",
	"x7 w7",   "x8 w8",	 "x9 w9",      "x10 w10", "x11 w11", "x12 w12", "x13 w13",
	"x14 w14", "x15 w15",	 "x16 w16",    "x17 w17", "x18 w18", "x19 w19", "x20 w20",
	"x21 w21", "x22 w22",	 "x23 w23",    "x24 w24", "x25 w25", "x26 w26", "x27 w27",
	"x28 w28", "x29 w29 fp", "x30 w30 lr", "sp",
};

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
	.kernel_calls = {
		.rules = PASSING_AAPCS64,
		ARGUMENT_REGISTERS(0, 1, 2, 3, 4, 5, 6, 7),
		.stack_pointer = 31,
		.return_register = 0,
		.return_register_second = 1,
		.aligns_pairs = true,
		.float_register = 64,
		.float_argument_count = 8,
		.result_address_register = 8,
	},
	.user_calls = &arch_arm64.kernel_calls,
	.go_calls = &(const struct calling_convention){
		ARGUMENT_REGISTERS(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15),
		.float_register = 64,
		.float_argument_count = 16,
	},
	.syscall_abis = NAMES("arm64", "arm"),
	.denied_functions = NAMES(
		"el0*", "el1*", "__el0*", "vectors", "ret_to_*", "ret_from_fork", "cpu_switch_to",
		"__switch_to", "call_on_irq_stack", "do_debug_exception", "do_el1_*", "brk_handler",
		"call_break_hook", "call_step_hook", "single_step_handler", "debug_exception_*",
		"*watchpoint_*", "breakpoint_handler", "reinstall_suspended_bps", "aarch64_insn_*",
		"__aarch64_insn_*", "patch_map", "__set_fixmap", "caches_clean_inval_pou",
		"__kvm_nvhe_*", "__pi_*", "cpu_resume*", "__cpu_suspend_*", "cpu_do_*",
		"secondary_start*", "return_to_handler"),
	.elf = {
		.multiarch = "aarch64-linux-gnu",
		.register_names = registers,
		.register_count = ARRAY_LENGTH(registers),
		.float_banks = FLOAT_BANKS({ "v q d s", 64, 32, false }),
		.frame_pointers = { 29, -1 },
		.signal_returns = SIGNAL_RETURNS(
			/* mov x8, #139; svc #0 */
			{ CODE("\x68\x11\x80\xd2\x01\x00\x00\xd4"), .pc = 568, .sp = 560, .frame = 544, .link = 552 }),
		.link_register = 30,
		.has_mapping_symbols = true,
		.entry_padding = { 0xd503201f, 0xd503245f }, /* nop; bti c */
		.plt_header_size = 32,
		.plt_entry_size = 16,
		.tls_header_size = 16,
		.tls_offset_relocation = R_AARCH64_TLS_TPREL,
		.probeable_guest = "arm",
	},
	.flow = {
		.instruction_set = INSTRUCTIONS_AARCH64,
		.returns = NAMES("ret "),
		.stops = NAMES("brk *", "hlt *", "udf *"),
		.unclear = NAMES("ret*", "br *", "bra[ab]*"),
		.calls = NAMES("bl *", "blr*"),
		.jumps = NAMES("b *"),
		.branches = NAMES("b.*", "bc.*", "[ct]bz *", "[ct]bnz *"),
		.padding = NAMES("nop *"),
		.makes_frame = NAMES("st[pr] *[[]sp, *]!", "sub sp, *", "hint *", "pac*", "bti *"),
		.reads_first = NAMES("cm[pn] *", "ccm[pn] *", "tst *", "[ct]bz *", "[ct]bnz *", "st[pru]*",
				     "fcmp*"),
		.writes_more = NAMES("ld*p*", "ld[1-4]*", "ldadd*", "ldclr*", "ldeor*", "ldset*", "swp*", "svc *"),
		.goroutine_register = 28,
	},
	.guest = {
		.qemu = "qemu-system-aarch64",
		.qemu_package = "qemu-system-arm",
		/* The board's device tree carries a seed for KASLR, and this CPU runs AArch32. */
		.board = "virt",
		.cpu = "cortex-a72",
		.virtio_bus = "device",
		.virtio_module = "virtio_mmio",
		/* KASLR would bring page-table isolation, which is very slow to emulate. */
		.kernel_arguments = "console=ttyAMA0 kpti=0",
		.built_image = "arch/arm64/boot/Image",
	},
};

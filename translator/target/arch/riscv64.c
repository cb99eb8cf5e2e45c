// SPDX-License-Identifier: GPL-2.0-or-later
/* 64-bit RISC-V, LP64. */
#include "target/arch/tables.h"

static const char *const registers[] = {
	"x0 zero",  "x1 ra",  "x2 sp",	 "x3 gp",   "x4 tp",  "x5 t0",	"x6 t1",  "x7 t2",
	"x8 s0 fp", "x9 s1",  "x10 a0",	 "x11 a1",  "x12 a2", "x13 a3", "x14 a4", "x15 a5",
	"x16 a6",   "x17 a7", "x18 s2",	 "x19 s3",  "x20 s4", "x21 s5", "x22 s6", "x23 s7",
	"x24 s8",   "x25 s9", "x26 s10", "x27 s11", "x28 t3", "x29 t4", "x30 t5", "x31 t6",
};

/* The bits of a distance lie scattered: `places` has, from bit `top` down, where each belongs. */
static int64_t gather(uint32_t word, unsigned top, const signed char *places, size_t count)
{
	int64_t distance = 0;

	for (size_t i = 0; i < count; i++)
		if (places[i] > 0 && word >> (top - i) & 1)
			distance += (i ? 1 : -1) * (INT64_C(1) << places[i]);
	return distance;
}

#define GATHER(word, top, ...)                                  \
	gather(word, top, (const signed char[]){ __VA_ARGS__ }, \
	       sizeof((signed char[]){ __VA_ARGS__ }))

static unsigned read_branch(const unsigned char *code, int64_t *distance)
{
	uint32_t word = code[0] | code[1] << 8;

	if ((word & 0xe003) == 0xa001) /* c.j */
		*distance = GATHER(word, 12, 11, 4, 9, 8, 10, 6, 7, 3, 2, 1, 5);
	if ((word & 0xc003) == 0xc001) /* c.beqz, c.bnez */
		*distance = GATHER(word, 12, 8, 4, 3, 0, 0, 0, 7, 6, 2, 1, 5);
	if ((word & 3) != 3)
		return 2;
	word |= code[2] << 16 | (uint32_t)code[3] << 24;
	if ((word & 0xfff) == 0x06f) /* j */
		*distance = GATHER(word, 31, 20, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 11, 19, 18, 17, 16,
				   15, 14, 13, 12);
	if ((word & 0x7f) == 0x63)
		*distance = GATHER(word, 31, 12, 10, 9, 8, 7, 6, 5) +
			    GATHER(word & 0xfff, 12, 0, 4, 3, 2, 1, 11);
	return 4;
}

const struct arch arch_riscv64 = {
	.name = "riscv64",
	.script_name = "riscv",
	.kbuild_name = "riscv",
	.toolchain = "riscv64-linux-gnu-",
	.aliases = NAMES("riscv"),
	.config_symbol = "CONFIG_ARCH_RV64I",
	.compiler_package = "gcc-riscv64-linux-gnu",
	.elf_machine = EM_RISCV,
	.word_size = 8,
	.call_frame_bytes = 112,
	.kernel_calls = {
		ARGUMENT_REGISTERS(10, 11, 12, 13, 14, 15, 16, 17),
		.stack_pointer = 2,
		.return_register = 10,
		.return_register_second = 11,
	},
	.user_calls = &arch_riscv64.kernel_calls,
	.syscall_abis = NAMES("riscv64", "riscv32"),
	.denied_functions = NAMES(
		"handle_exception", "ret_from_*", "do_trap_break", "handle_break", "do_page_fault",
		"handle_page_fault", "fixup_exception", "handle_bad_stack",
		"handle_kernel_stack_overflow", "call_on_irq_stack", "__switch_to", "simulate_*",
		"patch_*", "__patch_*", "__set_fixmap", "flush_icache_*", "ipi_remote_fence_i",
		"riscv_v_context_nesting_*", "__sbi_ecall", "__cpu_suspend_enter", "__cpu_resume_enter",
		"secondary_start*", "return_to_handler"),
	.elf = {
		.multiarch = "riscv64-linux-gnu",
		.register_names = registers,
		.register_count = ARRAY_LENGTH(registers),
		.frame_pointers = { 8, -1 },
		.signal_returns = SIGNAL_RETURNS(
			/* li a7, 139; ecall */
			{ CODE("\x93\x08\xb0\x08\x73\x00\x00\x00"), .pc = 304, .sp = 320, .frame = 368, .link = 312 }),
		.link_register = 1,
		.has_mapping_symbols = true,
		.plt_header_size = 32,
		.plt_entry_size = 16,
		.tls_starts_at_pointer = true,
		.tls_offset_relocation = R_RISCV_TLS_TPREL64,
	},
	.flow = { .read_branch = read_branch },
	.guest = {
		.qemu = "qemu-system-riscv64",
		.qemu_package = "qemu-system-misc",
		.board = "virt",
		/* With Sstc the timer is the CPU's own, which nothing can start from outside. */
		.cpu = "rv64,sstc=off",
		.virtio_bus = "pci",
		.virtio_module = "virtio_pci",
		.kernel_arguments = "console=ttyS0",
		.built_image = "arch/riscv/boot/Image",
		.timer_deadlines = 0x2004000,
	},
};

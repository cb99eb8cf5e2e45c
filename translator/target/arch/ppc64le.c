// SPDX-License-Identifier: GPL-2.0-or-later
/* 64-bit POWER, little-endian ELFv2. */
#include "target/arch/tables.h"

static const char *const registers[] = {
	"r0",  "r1",  "r2",  "r3",  "r4",  "r5",  "r6",	 "r7",	"r8",  "r9",  "r10",
	"r11", "r12", "r13", "r14", "r15", "r16", "r17", "r18", "r19", "r20", "r21",
	"r22", "r23", "r24", "r25", "r26", "r27", "r28", "r29", "r30", "r31",
};

/* Such callers skip the instructions that set the table of contents. */
static unsigned local_entry(unsigned other)
{
	return PPC64_LOCAL_ENTRY_OFFSET(other);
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
	/* The stack has a 32-byte header, then a slot for each argument that came in a register. */
	.kernel_calls = {
		ARGUMENT_REGISTERS(3, 4, 5, 6, 7, 8, 9, 10),
		.stack_pointer = 1,
		.stack_arguments_offset = 96,
		.return_register = 3,
		.return_register_second = 4,
	},
	.user_calls = &arch_ppc64le.kernel_calls,
	.go_calls = &(const struct calling_convention){
		ARGUMENT_REGISTERS(3, 4, 5, 6, 7, 8, 9, 10, 14, 15, 16, 17),
		.stack_arguments_offset = 32,
	},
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
	.elf = {
		.multiarch = "powerpc64le-linux-gnu",
		.register_names = registers,
		.register_count = ARRAY_LENGTH(registers),
		.frame_pointers = { 31, -1 },
		.signal_returns = SIGNAL_RETURNS(
			/* addi r1, r1, 128; li r0, 172; sc */
			{ CODE("\x80\x00\x21\x38\xac\x00\x00\x38\x02\x00\x00\x44"), .pc = 616, .sp = 368, .frame = 608, .link = 648, .holds_for = 4 }),
		.link_register = 65,
		.local_entry = local_entry,
		.registers_are_bare_numbers = true,
		.tls_header_size = -0x7000,
		.tls_offset_relocation = R_PPC64_TPREL64,
	},
	.flow = {
		.instruction_set = INSTRUCTIONS_POWER,
		.returns = NAMES("blr "),
		.stops = NAMES("trap *"),
		.unclear = NAMES("b*lr[ +-]*", "b*ctr[ +-]*", "ba *"),
		.calls = NAMES("bl *", "bla *", "bctrl *", "blrl *"),
		.jumps = NAMES("b *"),
		.branches = NAMES("b[cdeglnsu]*"),
		.padding = NAMES("nop *", "ori r2, r2, 0"),
		.makes_frame = NAMES("stdu r1, *", "mflr *", "addis r2, *", "lis r2, *"),
		.reads_first = NAMES("cmp*", "st*"),
		.ends_with_table = true,
		.goroutine_register = 30,
	},
	.guest = {
		.qemu = "qemu-system-ppc64",
		.qemu_package = "qemu-system-ppc",
		.board = "pseries,x-vof=on",
		.cpu = "power9",
		.virtio_bus = "pci",
		.virtio_module = "virtio_pci",
		.kernel_arguments = "console=hvc0",
		.built_image = "vmlinux",
		/* QEMU 7 does not restart an emulated decrementer. */
		.cannot_resume = true,
	},
};

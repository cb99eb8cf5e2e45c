// SPDX-License-Identifier: GPL-2.0-or-later
/* 32-bit MIPS, little-endian o32. */
#include "tap/mips_branch.h"
#include "target/arch/tables.h"

static const char *const registers[] = {
	"$0",  "$1",  "$2",  "$3",  "$4",  "$5",  "$6",	     "$7",	"$8",	   "$9",      "$10",
	"$11", "$12", "$13", "$14", "$15", "$16", "$17",     "$18",	"$19",	   "$20",     "$21",
	"$22", "$23", "$24", "$25", "$26", "$27", "$28 $gp", "$29 $sp", "$30 $fp", "$31 $ra",
};

enum {
	USES_MICROMIPS = 0x02000000,
	USES_MIPS16 = 0x04000000,
};

static unsigned read_branch(const unsigned char *code, int64_t *distance)
{
	uint32_t word = code[0] | code[1] << 8 | code[2] << 16 | (uint32_t)code[3] << 24;
	unsigned opcode = word >> 26;

	/* The others go by a register, or by an address of their own. */
	if (tap_mips_has_delay_slot(word) && !tap_mips_is_call(word) && opcode != 0 && opcode != 2)
		*distance = 4 + 4 * (int64_t)(int16_t)word;
	return 4;
}

const struct arch arch_mipsel = {
	.name = "mipsel",
	.script_name = "mips",
	.kbuild_name = "mips",
	.toolchain = "mipsel-linux-gnu-",
	.aliases = NAMES("mips"),
	.config_symbol = "CONFIG_CPU_MIPS32",
	.compiler_package = "gcc-mipsel-linux-gnu",
	.elf_machine = EM_MIPS,
	.word_size = 4,
	.call_frame_bytes = 72,
	/* The stack has a slot for each argument that came in a register. */
	.kernel_calls = {
		ARGUMENT_REGISTERS(4, 5, 6, 7),
		.stack_pointer = 29,
		.stack_arguments_offset = 16,
		.return_register = 2,
		.return_register_second = 3,
		.aligns_pairs = true,
	},
	.user_calls = &arch_mipsel.kernel_calls,
	.syscall_abis = NAMES("mips_o32"),
	.denied_functions = NAMES(
		"except_vec*", "handle_int", "handle_bp*", "handle_sys", "handle_tlb*", "handle_ade*",
		"handle_ri*", "tlb_do_page_fault_*", "tlbmiss_handler_*", "ret_from_*", "resume",
		"resume_*", "restore_all", "restore_partial", "work_*sig*", "work_pending", "work_resched", "syscall_exit*", "do_bp",
		"do_page_fault", "__do_page_fault", "fixup_exception", "__compute_return_epc*",
		"__insn_*", "arch_local_irq_*", "__r4k_wait", "rollback_*", "*flush_icache_range*",
		"return_to_handler",
		/* A probe's trap lets interrupts in, and a tick within these never ends. */
		"__schedule", "schedule_tail", "finish_task_switch", "*sched*_tick", "load_balance",
		"sched_balance_*", "newidle_balance", "*_task_fair", "*_task_rt", "*_task_dl",
		"*queue_entity", "*_next_entity", "put_prev_*", "pick_next_task*", "*activate_task",
		"*queue_task", "ttwu_*", "check_preempt_*", "resched_curr", "update_curr*",
		"update_rq_clock", "*update_load_avg*", "psi_*_change", "psi_task_switch", "tick_*",
		"update_process_times", "update_wall_time", "timekeeping_*", "hrtimer_interrupt",
		"__hrtimer_run_queues", "*queue_hrtimer", "__remove_hrtimer", "clockevents_program_*",
		"mips_next_event", "c0_compare_interrupt", "plat_irq_dispatch", "do_IRQ", "do_domain_IRQ",
		"*handle_*irq*", "irq_enter*", "irq_exit*"),
	.elf = {
		.multiarch = "mipsel-linux-gnu",
		.register_names = registers,
		.register_count = ARRAY_LENGTH(registers),
		.frame_pointers = { 30, -1 },
		.signal_returns = SIGNAL_RETURNS(
			/* li v0, 4119; syscall */
			{ CODE("\x17\x10\x02\x24\x0c\x00\x00\x00"), .pc = 32, .sp = 272, .frame = 280, .link = 288 },
			/* li v0, 4193; syscall */
			{ CODE("\x61\x10\x02\x24\x0c\x00\x00\x00"), .pc = 184, .sp = 424, .frame = 432, .link = 440 }),
		.link_register = 31,
		.relocates_like = EM_ARM,
		.unwinds_like = EM_RISCV,
		.has_procedure_descriptors = true,
		.has_delay_slot = tap_mips_has_delay_slot,
		.unprobeable_flags = USES_MICROMIPS | USES_MIPS16,
		.unprobeable_code = "MIPS16 or microMIPS",
		.returns_structs_in_memory = true,
		.plt_header_size = 32,
		.plt_entry_size = 16,
		.tls_header_size = -0x7000,
		.tls_offset_relocation = R_MIPS_TLS_TPREL32,
	},
	.flow = { .read_branch = read_branch },
	.guest = {
		.qemu = "qemu-system-mipsel",
		.qemu_package = "qemu-system-mips",
		.board = "malta",
		/* Its only CPU with threads, the 34K, loses interrupts in QEMU 7. */
		.cpu = "24Kf",
		.most_cpus = 1,
		.virtio_bus = "pci",
		.virtio_module = "virtio_pci",
		.kernel_arguments = "console=ttyS0",
		/* QEMU answers with the host's error numbers, so a look for capabilities fails exec. */
		.share_options = ",nosuid",
		.built_image = "vmlinux",
		/* QEMU 7 does not restart the timer, so a guest that awaits a tick hangs. */
		.cannot_resume = true,
	},
};

// SPDX-License-Identifier: GPL-2.0-or-later
/* 32-bit ARM, little-endian EABI. */
#include "target/arch/tables.h"

static const char *const registers[] = {
	"r0", "r1", "r2",     "r3",	"r4",	  "r5",	    "r6",     "r7",
	"r8", "r9", "r10 sl", "r11 fp", "r12 ip", "r13 sp", "r14 lr", "r15 pc",
};

#define ARMEL "arm-linux-gnueabi-", "gcc-arm-linux-gnueabi", "libc6-dev-armel-cross"

static const struct older_processor older_processors[] = {
	{ "ARMv5", "CONFIG_CPU_32v5", "__ARM_ARCH > 5", ARMEL },
	{ "ARMv6", "CONFIG_CPU_32v6", "__ARM_ARCH > 6", ARMEL },
};

static const struct machine_model raspberry_pi_zero = {
	.flavour = "-rpi",
	.older_processor = &older_processors[1],
	.qemu = "qemu-system-arm",
	.qemu_package = "qemu-system-arm",
	.board = "raspi0",
	.cpu = "arm1176",
	/* QEMU lacks the registers that these drivers read. */
	.kernel_arguments = "console=ttyAMA0 "
			    "initcall_blacklist=bcm2835_power_driver_init,bcm2835_i2c_driver_init",
	.built_image = "arch/arm/boot/zImage",
	.device_tree = "bcm2835-rpi-zero.dtb",
	.most_cpus = 1,
	.fixed_memory_mib = 512,
	.initramfs_mib = 128,
	/*
	 * The timer fires when its counter equals the deadline. If the host delays QEMU while the
	 * kernel sets a near one, a clock in real time is past it, and the next tick is in 71
	 * minutes.
	 */
	.icount = "shift=2",
	.timer_deadlines = 0x20003018,
};

#define SAVED_AT(start)                                                \
	.pc = (start) + 92, .sp = (start) + 84, .frame = (start) + 60, \
	.other_frame = (start) + 76, .link = (start) + 88

const struct arch arch_arm = {
	.name = "arm",
	.script_name = "arm",
	.kbuild_name = "arm",
	.toolchain = "arm-linux-gnueabihf-",
	.aliases = NAMES("armhf", "armel", "armv[5-7]*"),
	.config_symbol = "CONFIG_ARM",
	.compiler_package = "gcc-arm-linux-gnueabihf",
	/* Unwind tables joined under the linker script can get relocations that the kernel refuses. */
	.links_in_two_steps = true,
	.elf_machine = EM_ARM,
	.word_size = 4,
	.call_frame_bytes = 48,
	.kernel_calls = {
		.rules = PASSING_AAPCS32,
		ARGUMENT_REGISTERS(0, 1, 2, 3),
		.stack_pointer = 13,
		.return_register = 0,
		.return_register_second = 1,
		.aligns_pairs = true,
		.float_register = 256,
		.single_register = 64,
		.float_argument_count = 8,
	},
	.user_calls = &arch_arm.kernel_calls,
	.syscall_abis = NAMES("arm"),
	/* The kernel accepts probes on some of these, and then oopses or hangs. */
	.denied_functions = NAMES(
		/* A CPU runs these while another patches, and a trap whose cause is gone oopses. */
		"rcu_momentary_*", "rcu_preempt_deferred_qs", "touch_softlockup_watchdog*",
		"*touch_nmi_watchdog", "wq_watchdog_touch", "ack_state",
		/* Exceptions, and the machinery of probes. */
		"optprobe_template_*", "optimized_callback", "do_DataAbort", "do_PrefetchAbort",
		"do_undefinstr", "do_translation_fault", "call_undef_hook", "__und_*", "__dabt_*",
		"__pabt_*", "__irq_*svc*", "__irq_usr*", "__fiq_*", "vector_*", "ret_*",
		"__switch_to*", "call_with_stack", "__gnu_mcount_nc", "return_to_handler", "v7_*",
		"cpu_v7*", "cpu_ca*", "__patch_text*", "patch_text*", "__set_fixmap",
		"arm_check_condition", "__check_??", "emulate_*", "simulate_*", "arm_singlestep",
		"*unwind_*", "__aeabi_*", "cpu_resume*", "__cpu_suspend*", "secondary_start*",
		"hw_breakpoint_pending"),
	.elf = {
		.multiarch = "arm-linux-gnueabihf",
		.other_multiarch = "arm-linux-gnueabi",
		.register_names = registers,
		.register_count = ARRAY_LENGTH(registers),
		.float_banks = FLOAT_BANKS({ "s", 64, 32, false }, { "d", 256, 32, false }),
		.soft_float_flag = EF_ARM_ABI_FLOAT_SOFT,
		.frame_pointers = { 7, 11 },
		.signal_returns = SIGNAL_RETURNS(
			/* mov r7, #119; svc #0, in ARM and in two forms of Thumb */
			{ CODE("\x77\x70\xa0\xe3\x00\x00\x00\xef"), SAVED_AT(0) },
			{ CODE("\x4f\xf0\x77\x07\x00\xdf"), SAVED_AT(0) },
			{ CODE("\x77\x27\x00\xdf"), SAVED_AT(0) },
			/* The same with 173, for a frame that begins with a siginfo_t */
			{ CODE("\xad\x70\xa0\xe3\x00\x00\x00\xef"), SAVED_AT(128) },
			{ CODE("\x4f\xf0\xad\x07\x00\xdf"), SAVED_AT(128) },
			{ CODE("\xad\x27\x00\xdf"), SAVED_AT(128) }),
		.link_register = 14,
		.has_thumb = true,
		.has_mapping_symbols = true,
		.plt_header_size = 20,
		.plt_entry_size = 12,
		.tls_header_size = 8,
		.tls_offset_relocation = R_ARM_TLS_TPOFF32,
		.plt_entry_mask = 0xfffff000,
		.plt_entry_start = 0xe28fc000, /* add ip, pc, #n */
	},
	.flow = {
		/* These are for the instructions that tap cannot carry out itself. */
		.instruction_set = INSTRUCTIONS_AARCH32,
		.stops = NAMES("udf*", "trap *", "bkpt *"),
		.unclear = NAMES("* pc, *", "*pc}*", "*[[]pc*", "b[lx]*", "eret *", "rfe*"),
		.makes_frame = NAMES("push *", "push.w *", "vpush *", "sub* sp, *", "str* *[[]sp, *]!"),
		.reads_first = NAMES("cm[pn]*", "tst*", "teq*", "cbz *", "cbnz *", "str*", "vstr*", "vcmp*",
				     "adds r?, #*", "subs r?, #*", "add r?, r?", "ands r?, r?", "orrs r?, r?"),
		.writes_more = NAMES("ldrd*", "ldrexd*", "*ldm*", "*pop*", "*push*", "?mull*", "?mlal*",
				     "vmov r*, r*", "svc*", "mr*c*"),
		.leaves_return_address = true,
		.goroutine_register = 10,
	},
	.guest = {
		.qemu = "qemu-system-arm",
		.qemu_package = "qemu-system-arm",
		.board = "virt,highmem=off",
		.cpu = "cortex-a15",
		.virtio_bus = "device",
		.virtio_module = "virtio_mmio",
		.kernel_arguments = "console=ttyAMA0",
		.built_image = "arch/arm/boot/zImage",
		.unloads_slowly = true,
	},
	.other_guest = &raspberry_pi_zero,
	.older_processors = older_processors,
	.older_processor_count = ARRAY_LENGTH(older_processors),
};

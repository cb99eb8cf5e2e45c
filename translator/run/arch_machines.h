// SPDX-License-Identifier: GPL-2.0-or-later
/* The virtual machine that QEMU provides for each architecture. */
#pragma once

#include "target/arch.h"

struct machine_model {
	const char *arch;
	const char *qemu;
	const char *qemu_package;
	const char *board; /* -machine */
	const char *cpu;
	const char *virtio_bus; /* the suffix of QEMU's device names */
	const char *virtio_module; /* the kernel's driver for that bus */
	const char *kernel_arguments;
	const char *built_image; /* where kbuild leaves the kernel that boots */
	/*
	 * Before 8.1, QEMU can keep a translation of code that another CPU's thread was rewriting.
	 * x86 patches through a breakpoint, and a CPU that keeps that one traps for ever.
	 */
	bool needs_one_thread;
	const char *kvm_flags; /* /proc/cpuinfo must show one of these, if any are given */
	bool cannot_resume; /* from a saved state */
};

/* NULL if there is none. */
const struct machine_model *machine_model_find(const struct arch *arch);

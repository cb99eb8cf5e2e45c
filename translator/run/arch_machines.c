// SPDX-License-Identifier: GPL-2.0-or-later
/* One row for each architecture that can be a guest. */
#include "run/arch_machines.h"

#include "common/text.h"

static const struct machine_model models[] = {
	{
		.arch = "x86_64",
		.qemu = "qemu-system-x86_64",
		.qemu_package = "qemu-system-x86",
		.board = "pc",
		/* SMEP and SMAP make a stray access to user memory fault, as on real machines. */
		.cpu = "qemu64,+smep,+smap,+rdrand,+ssse3,+sse4.1,+sse4.2,+popcnt",
		.virtio_bus = "pci",
		.virtio_module = "virtio_pci",
		/* The kernel's check of its timer fails at random on a busy host. */
		.kernel_arguments = "console=ttyS0 no_timer_check unknown_nmi_panic syscall.x32=y",
		.built_image = "arch/x86/boot/bzImage",
		.needs_one_thread = true,
		.kvm_flags = "vmx svm",
	},
	{
		.arch = "i386",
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
	{
		.arch = "arm",
		.qemu = "qemu-system-arm",
		.qemu_package = "qemu-system-arm",
		.board = "virt,highmem=off",
		.cpu = "cortex-a15",
		.virtio_bus = "device",
		.virtio_module = "virtio_mmio",
		.kernel_arguments = "console=ttyAMA0",
		.built_image = "arch/arm/boot/zImage",
	},
	{
		.arch = "arm64",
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
	{
		.arch = "ppc64le",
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
	{
		.arch = "s390x",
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

const struct machine_model *machine_model_find(const struct arch *arch)
{
	for (size_t i = 0; arch && i < ARRAY_LENGTH(models); i++) {
		if (text_equal(models[i].arch, arch->name))
			return &models[i];
	}
	return NULL;
}

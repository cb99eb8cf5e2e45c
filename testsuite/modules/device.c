// SPDX-License-Identifier: GPL-2.0-or-later
/* Maps a harmless device of QEMU's board, and shows its address and that of ordinary memory. */
#include <linux/io.h>
#include <linux/module.h>
#include <linux/vmalloc.h>

MODULE_LICENSE("GPL");

/* The PC's HPET, or the virt board's real-time clock. */
#define REGISTERS (IS_ENABLED(CONFIG_X86) ? 0xfed00000 : 0x09010000)

void device_show(void __iomem *registers, int *memory);

noinline void device_show(void __iomem *registers, int *memory)
{
	asm volatile("" : : "r"(registers), "r"(memory) : "memory");
}

static int __init start(void)
{
	void __iomem *registers = ioremap(REGISTERS, PAGE_SIZE);
	int *memory = vmalloc(PAGE_SIZE);

	if (registers && memory) {
		*memory = 4711;
		device_show(registers, memory);
	}
	vfree(memory);
	iounmap(registers);
	return 0;
}

module_init(start);

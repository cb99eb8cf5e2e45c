// SPDX-License-Identifier: GPL-2.0-or-later
/* A module whose last function is one byte shorter than last_even's. */
#include <linux/module.h>

static void __exit stop(void)
{
	asm volatile("nop; nop; nop; nop; nop; nop");
}

module_exit(stop);
MODULE_DESCRIPTION("An exit function of known length");
MODULE_LICENSE("GPL");

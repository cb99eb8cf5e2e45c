// SPDX-License-Identifier: GPL-2.0-or-later
/* The memory of a loaded module. Linux 6.4 replaced its two layouts with an array of regions. */
#pragma once

#include <linux/module.h>

static inline void tap_module_sizes(const struct module *module, unsigned *text, unsigned *whole)
{
#ifdef for_class_mod_mem_type
	*text = module->mem[MOD_TEXT].size;
	*whole = 0;
	for_class_mod_mem_type(type, core)
	{
		*whole += module->mem[type].size;
	}
#else
	*text = module->core_layout.text_size;
	*whole = module->core_layout.size;
#endif
}

static inline void tap_module_read_only(const struct module *module, unsigned long *start,
					unsigned long *size)
{
#ifdef for_class_mod_mem_type
	*start = (unsigned long)module->mem[MOD_RODATA].base;
	*size = module->mem[MOD_RODATA].size;
#else
	*start = (unsigned long)module->core_layout.base + module->core_layout.text_size;
	*size = module->core_layout.ro_size - module->core_layout.text_size;
#endif
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* Parts of the module loader and of sysfs that have no stable interface. */
#pragma once

#include <linux/module.h>
#include <linux/sysfs.h>
#include <linux/version.h>

/* The memory that holds a module's notes. */
static inline const void *tap_module_constants(const struct module *module, size_t *size)
{
#ifdef for_each_mod_mem_type
	*size = module->mem[MOD_RODATA].size;
	return module->mem[MOD_RODATA].base;
#else
	*size = module->core_layout.size - module->core_layout.text_size;
	return module->core_layout.base + module->core_layout.text_size;
#endif
}

/* What a file of /sys/module/NAME/sections would show. */
static inline unsigned long tap_section_file_address(const struct bin_attribute *file)
{
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 14, 0)
	return (unsigned long)file->private;
#else
	return *(const unsigned long *)(file + 1);
#endif
}

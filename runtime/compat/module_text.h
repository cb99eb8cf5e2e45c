// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * To see whether a kprobe can become a jump, x86 decodes its function up to the next symbol or, for
 * the last one, to the end of the module's code. The padding there is zeros, two to an instruction.
 * Since Linux 6.4 nothing is mapped after it, so an odd byte left over crashes the kernel.
 */
#pragma once

#include <linux/module.h>
#include <linux/string.h>

#if defined(CONFIG_X86) && defined(CONFIG_OPTPROBES) && defined(for_each_mod_mem_type)

/* The end of the function at `address`; `limit` if a symbol follows it, and 0 if it is unknown. */
static inline unsigned long tap_last_function_end(struct module *module, unsigned long address,
						  unsigned long limit)
{
	const struct mod_kallsyms *table;
	unsigned long end = 0;

	rcu_read_lock();
	table = rcu_dereference_raw(module->kallsyms);
	for (unsigned i = 1; i < table->num_symtab && end != limit; i++) {
		const Elf_Sym *symbol = &table->symtab[i];

		if (ELF_ST_TYPE(symbol->st_info) != STT_FUNC)
			continue;
		if (symbol->st_value > address && symbol->st_value < limit)
			end = limit;
		else if (address - symbol->st_value < symbol->st_size)
			end = symbol->st_value + symbol->st_size;
	}
	rcu_read_unlock();
	return end;
}

static inline bool tap_decoder_would_overrun(struct module *module, unsigned long address)
{
	const struct module_memory *code =
		&module->mem[within_module_init(address, module) ? MOD_INIT_TEXT : MOD_TEXT];
	unsigned long limit = (unsigned long)code->base + code->size, end;

	if (address - (unsigned long)code->base >= code->size || *(const char *)(limit - 1))
		return false;
	end = tap_last_function_end(module, address, limit);
	return !end || (limit - end) % 2 || memchr_inv((const void *)end, 0, limit - end);
}

#else
#define tap_decoder_would_overrun(module, address) false
#endif

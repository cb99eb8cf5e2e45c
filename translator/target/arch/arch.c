// SPDX-License-Identifier: GPL-2.0-or-later
/* The list of architectures, and ways to find one in it. */
#include "target/arch/tables.h"

#include <ctype.h>
#include <sys/utsname.h>

#include "common/text.h"

const struct arch *const all_arches[] = {
	&arch_x86_64, &arch_arm,     &arch_arm64,  &arch_i386, &arch_ppc64le,
	&arch_s390x,  &arch_riscv64, &arch_mipsel, NULL,
};

static bool is_called(const struct arch *arch, const char *name)
{
	for (const char *const *alias = arch->aliases; *alias; alias++) {
		if (text_matches(*alias, name))
			return true;
	}
	return text_equal(arch->name, name);
}

const struct arch *arch_find(const char *name)
{
	for (const struct arch *const *arch = all_arches; *arch; arch++) {
		if (is_called(*arch, name))
			return *arch;
	}
	return NULL;
}

const struct arch *arch_for_elf(unsigned elf_machine, unsigned word_size)
{
	for (const struct arch *const *arch = all_arches; *arch; arch++) {
		if ((*arch)->elf_machine == elf_machine && (*arch)->word_size == word_size)
			return *arch;
	}
	return NULL;
}

const struct arch *arch_of_host(void)
{
	struct utsname host;

	return uname(&host) == 0 ? arch_find(host.machine) : NULL;
}

const char *arch_names(struct arena *arena)
{
	string_vec names = { 0 };

	for (const struct arch *const *arch = all_arches; *arch; arch++)
		VEC_PUSH(arena, &names, (*arch)->name);
	return text_join(arena, &names, ", ");
}

int arch_register_named(const struct arch *arch, const char *name, size_t length)
{
	for (unsigned number = 0; number < arch->elf.register_count; number++)
		if (text_has_word(arch->elf.register_names[number], name, length))
			return (int)number;

	size_t letters = length;
	unsigned index = 0;

	for (unsigned weight = 1;
	     letters && weight <= 10 && isdigit((unsigned char)name[letters - 1]); weight *= 10)
		index += weight * (unsigned)(name[--letters] - '0');
	for (const struct float_bank *bank = arch->elf.float_banks; bank && bank->prefixes; bank++)
		if (letters < length && index < bank->count &&
		    text_has_word(bank->prefixes, name, letters))
			return bank->first + (int)index;
	return -1;
}

const struct float_bank *arch_float_bank(const struct arch *arch, uint64_t number)
{
	for (const struct float_bank *bank = arch->elf.float_banks; bank && bank->prefixes; bank++)
		if (number - (uint64_t)bank->first < bank->count)
			return bank;
	return NULL;
}

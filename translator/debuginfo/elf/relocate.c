// SPDX-License-Identifier: GPL-2.0-or-later
/* The only user of libdwfl. */
#include "debuginfo/elf/relocate.h"

#include <elfutils/libdwfl.h>

/*
 * Some ARM toolchains leave overlapping addresses in a module's section headers. The kernel ignores
 * them, but libdwfl keeps them, and then finds no section for most of .text. With none, it chooses
 * its own.
 */
static void forget_section_addresses(struct elf_file *file)
{
	bool is_wide = file->header.e_ident[EI_CLASS] == ELFCLASS64;
	size_t field = is_wide ? offsetof(Elf64_Shdr, sh_addr) : offsetof(Elf32_Shdr, sh_addr);
	char *table = file->bytes + file->header.e_shoff;

	for (size_t i = 0; i < file->header.e_shnum; i++)
		memset(table + i * file->header.e_shentsize + field, 0,
		       is_wide ? sizeof(Elf64_Addr) : sizeof(Elf32_Addr));
}

static int no_other_file(UNUSED Dwfl_Module *module, UNUSED void **data, UNUSED const char *name,
			 UNUSED Dwarf_Addr base, UNUSED const char *path, UNUSED const char *link,
			 UNUSED GElf_Word checksum, UNUSED char **found)
{
	return -1;
}

static void end_session(void *session)
{
	dwfl_end(session);
}

Dwarf *relocate_dwarf(struct diag *diag, struct elf_file *file)
{
	static const Dwfl_Callbacks callbacks = {
		.find_debuginfo = no_other_file,
		.section_address = dwfl_offline_section_address,
	};
	Dwfl *session = dwfl_begin(&callbacks);
	Dwfl_Module *module = NULL;
	Dwarf *dwarf = NULL;
	Dwarf_Addr bias;

	if (session) {
		arena_on_free(diag->arena, end_session, session);
		forget_section_addresses(file);
		elf_file_suit_elfutils(file, TO_RELOCATE);
		module = dwfl_report_offline_memory(session, file->path, file->path, file->bytes,
						    file->size);
	}
	if (module && dwfl_report_end(session, NULL, NULL) == 0)
		dwarf = dwfl_module_getdwarf(module, &bias);
	if (!dwarf)
		diag_error(diag, NULL, "cannot read the DWARF in %s: %s", file->path,
			   dwfl_errmsg(-1));
	return dwarf;
}

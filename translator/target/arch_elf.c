// SPDX-License-Identifier: GPL-2.0-or-later
/* The table of ELF conventions, from each architecture's processor supplement. */
#include "target/arch_elf.h"

#include <elf.h>

#include "common/text.h"

static const char *const x86_64_registers[] = {
	"rax eax ax al",
	"rdx edx dx dl",
	"rcx ecx cx cl",
	"rbx ebx bx bl",
	"rsi esi si sil",
	"rdi edi di dil",
	"rbp ebp bp bpl",
	"rsp esp sp spl",
	"r8 r8d r8w r8b",
	"r9 r9d r9w r9b",
	"r10 r10d r10w r10b",
	"r11 r11d r11w r11b",
	"r12 r12d r12w r12b",
	"r13 r13d r13w r13b",
	"r14 r14d r14w r14b",
	"r15 r15d r15w r15b",
	"rip",
};

static const char *const i386_registers[] = {
	"eax ax al", "ecx cx cl", "edx dx dl", "ebx bx bl", "esp sp",
	"ebp bp",    "esi si",	  "edi di",    "eip",
};

static const char *const arm_registers[] = {
	"r0", "r1", "r2",     "r3",	"r4",	  "r5",	    "r6",     "r7",
	"r8", "r9", "r10 sl", "r11 fp", "r12 ip", "r13 sp", "r14 lr", "r15 pc",
};

static const char *const arm64_registers[] = {
	"x0 w0",   "x1 w1",	 "x2 w2",      "x3 w3",	  "x4 w4",   "x5 w5",	"x6 w6",
	"x7 w7",   "x8 w8",	 "x9 w9",      "x10 w10", "x11 w11", "x12 w12", "x13 w13",
	"x14 w14", "x15 w15",	 "x16 w16",    "x17 w17", "x18 w18", "x19 w19", "x20 w20",
	"x21 w21", "x22 w22",	 "x23 w23",    "x24 w24", "x25 w25", "x26 w26", "x27 w27",
	"x28 w28", "x29 w29 fp", "x30 w30 lr", "sp",
};

static const char *const numbered_registers[] = {
	"r0",  "r1",  "r2",  "r3",  "r4",  "r5",  "r6",	 "r7",	"r8",  "r9",  "r10",
	"r11", "r12", "r13", "r14", "r15", "r16", "r17", "r18", "r19", "r20", "r21",
	"r22", "r23", "r24", "r25", "r26", "r27", "r28", "r29", "r30", "r31",
};

static const struct arch_elf table[] = {
	{
		.arch = "x86_64",
		.multiarch = "x86_64-linux-gnu",
		.register_names = x86_64_registers,
		.register_count = ARRAY_LENGTH(x86_64_registers),
		.frame_pointers = { 6, -1 },
		.link_register = -1,
		.marks_constants = true,
		.plt_header_size = 16,
		.plt_entry_size = 16,
		.probeable_guest = "i386",
		.tls_offset_relocation = R_X86_64_TPOFF64,
	},
	{
		.arch = "i386",
		.multiarch = "i386-linux-gnu",
		.register_names = i386_registers,
		.register_count = ARRAY_LENGTH(i386_registers),
		.frame_pointers = { 5, -1 },
		.link_register = -1,
		.marks_constants = true,
		.returns_structs_in_memory = true,
		.plt_header_size = 16,
		.plt_entry_size = 16,
		.tls_offset_relocation = R_386_TLS_TPOFF,
	},
	{
		.arch = "arm",
		.multiarch = "arm-linux-gnueabihf",
		.register_names = arm_registers,
		.register_count = ARRAY_LENGTH(arm_registers),
		.frame_pointers = { 7, 11 },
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
	{
		.arch = "arm64",
		.multiarch = "aarch64-linux-gnu",
		.register_names = arm64_registers,
		.register_count = ARRAY_LENGTH(arm64_registers),
		.frame_pointers = { 29, -1 },
		.link_register = 30,
		.has_mapping_symbols = true,
		.plt_header_size = 32,
		.plt_entry_size = 16,
		.tls_header_size = 16,
		.tls_offset_relocation = R_AARCH64_TLS_TPREL,
	},
	{
		.arch = "ppc64le",
		.multiarch = "powerpc64le-linux-gnu",
		.register_names = numbered_registers,
		.register_count = 32,
		.frame_pointers = { 31, -1 },
		.link_register = 65,
		.has_local_entries = true,
		.registers_are_bare_numbers = true,
		.tls_header_size = -0x7000,
		.tls_offset_relocation = R_PPC64_TPREL64,
	},
	{
		.arch = "s390x",
		.multiarch = "s390x-linux-gnu",
		.register_names = numbered_registers,
		.register_count = 16,
		.frame_pointers = { 11, -1 },
		.link_register = 14,
		.frame_address_bias = 160,
		.small_structs_by_reference = true,
		.returns_structs_in_memory = true,
		.plt_header_size = 32,
		.plt_entry_size = 32,
		.tls_offset_relocation = R_390_TLS_TPOFF,
	},
};

const struct arch_elf *arch_elf(const struct arch *arch)
{
	static const struct arch_elf unknown = { .frame_pointers = { -1, -1 },
						 .link_register = -1 };

	for (size_t i = 0; i < ARRAY_LENGTH(table); i++)
		if (text_equal(table[i].arch, arch->name))
			return &table[i];
	return &unknown;
}

int arch_register_named(const struct arch *arch, const char *name, size_t length)
{
	const struct arch_elf *elf = arch_elf(arch);

	for (unsigned number = 0; number < elf->register_count; number++) {
		for (const char *word = elf->register_names[number]; *word;) {
			size_t word_length = strcspn(word, " ");

			if (word_length == length && memcmp(word, name, length) == 0)
				return (int)number;
			word += word_length + (word[word_length] == ' ');
		}
	}
	return -1;
}

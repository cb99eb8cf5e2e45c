// SPDX-License-Identifier: GPL-2.0-or-later
/* Finds an image's code, and has Capstone spell out its instructions. */
#include "debuginfo/machine/disassemble.h"

#include <capstone/capstone.h>
#include <dlfcn.h>
#include <stdio.h>

#include "debuginfo/elf/symbols.h"
#include "debuginfo/machine/state.h"

static struct {
	typeof(cs_open) *open;
	typeof(cs_close) *close;
	typeof(cs_disasm) *disasm;
	typeof(cs_free) *free;
} capstone;

/* Relocating Capstone's tables doubles tap's time to start, and few scripts need it. */
static bool load_capstone(struct debuginfo *debuginfo)
{
	char name[32];

	if (capstone.open || debuginfo->lacks_decoder)
		return capstone.open;
	snprintf(name, sizeof(name), "libcapstone.so.%d", CS_API_MAJOR);
	void *library = dlopen(name, RTLD_LAZY);

	debuginfo->lacks_decoder = !library;
	if (!library)
		return diag_error(
			debuginfo->log, NULL,
			"cannot decode instructions: %s; install the package libcapstone%d",
			dlerror(), CS_API_MAJOR);
	capstone.open = dlsym(library, "cs_open");
	capstone.close = dlsym(library, "cs_close");
	capstone.disasm = dlsym(library, "cs_disasm");
	capstone.free = dlsym(library, "cs_free");
	return true;
}

static void close_decoders(void *data)
{
	struct machine_code *code = data;

	for (size_t i = 0; i < ARRAY_LENGTH(code->decoders); i++)
		if (code->decoders[i])
			capstone.close(&code->decoders[i]);
}

struct machine_code *machine_code_of(struct image *public)
{
	struct image_state *image = image_state(public);
	const struct elf_file *file = image->file;
	GElf_Shdr header;

	if (image->machine_code)
		return image->machine_code;
	image->machine_code = ARENA_NEW(image->arena, struct machine_code);
	arena_on_free(image->arena, close_decoders, image->machine_code);
	for (Elf_Scn *section = NULL; file && (section = elf_nextscn(file->elf, section));) {
		if (!gelf_getshdr(section, &header) || header.sh_type != SHT_PROGBITS ||
		    !(header.sh_flags & SHF_EXECINSTR) || header.sh_offset > file->size ||
		    header.sh_size > file->size - header.sh_offset)
			continue;

		struct image_address start = { .offset = header.sh_addr };

		if (file->header.e_type == ET_REL)
			start = (struct image_address){ elf_section_name(file->elf, &header), 0 };
		VEC_PUSH(image->arena, &image->machine_code->sections,
			 (struct code_section){ .start = start,
						.bytes = (unsigned char *)file->bytes +
							 header.sh_offset,
						.size = header.sh_size });
	}
	return image->machine_code;
}

struct code_section *code_section_at(struct image *image, struct image_address address)
{
	VEC_EACH(section, &machine_code_of(image)->sections)
		if (address.offset - section->start.offset < section->size &&
		    address_equal((struct image_address){ address.section, section->start.offset },
				  section->start))
			return section;
	return NULL;
}

const unsigned char *code_bytes(struct image *image, struct image_address address, size_t *length)
{
	const struct code_section *section = code_section_at(image, address);

	if (!section)
		return NULL;
	*length = section->size - (address.offset - section->start.offset);
	return section->bytes + (address.offset - section->start.offset);
}

static csh decoder_for(struct image *image, bool is_thumb)
{
	static const struct {
		cs_arch arch;
		cs_mode mode;
	} kinds[] = {
		[INSTRUCTIONS_X86_32] = { CS_ARCH_X86, CS_MODE_32 },
		[INSTRUCTIONS_X86_64] = { CS_ARCH_X86, CS_MODE_64 },
		[INSTRUCTIONS_AARCH32] = { CS_ARCH_ARM, CS_MODE_ARM },
		[INSTRUCTIONS_AARCH64] = { CS_ARCH_ARM64, CS_MODE_ARM },
		[INSTRUCTIONS_POWER] = { CS_ARCH_PPC, CS_MODE_64 },
	};
	enum instruction_set set = image->arch->flow.instruction_set;
	csh *decoder = &machine_code_of(image)->decoders[is_thumb];

	if (*decoder || set == INSTRUCTIONS_UNKNOWN ||
	    !load_capstone(image_state(image)->debuginfo))
		return *decoder;
	capstone.open(kinds[set].arch, is_thumb ? CS_MODE_THUMB : kinds[set].mode, decoder);
	return *decoder;
}

bool disassemble(struct image *image, struct image_address address, bool is_thumb,
		 struct assembly *assembly)
{
	csh decoder = decoder_for(image, is_thumb);
	size_t length;
	const unsigned char *bytes = code_bytes(image, address, &length);
	cs_insn *found;

	/* Unlike cs_disasm_iter(), this forgets any IT instruction that came before. */
	if (!decoder || !bytes ||
	    !capstone.disasm(decoder, bytes, length, address.offset, 1, &found))
		return false;
	*assembly = (struct assembly){
		.address = address.offset,
		.size = found->size,
		.encoding = number_from_bytes(false, bytes, found->size < 4 ? found->size : 4),
		.is_thumb = is_thumb,
	};
	snprintf(assembly->mnemonic, sizeof(assembly->mnemonic), "%s", found->mnemonic);
	snprintf(assembly->operands, sizeof(assembly->operands), "%s", found->op_str);
	snprintf(assembly->text, sizeof(assembly->text), "%s %s", found->mnemonic, found->op_str);
	capstone.free(found, 1);
	return true;
}

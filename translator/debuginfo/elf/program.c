// SPDX-License-Identifier: GPL-2.0-or-later
/* Segments, dynamic linkage, markers and the PLT of a program or shared library. */
#include "debuginfo/elf/program.h"

#include <elfutils/libdwelf.h>

#include "common/text.h"
#include "debuginfo/image_state.h"
#include "tap/aarch32.h"

static Elf *elf_of(struct image *program)
{
	return image_state(program)->file->elf;
}

static bool segment_of_type(struct image *program, unsigned type, GElf_Phdr *header)
{
	for (int i = 0; gelf_getphdr(elf_of(program), i, header); i++)
		if (header->p_type == type)
			return true;
	return false;
}

static bool is_within_file(struct image *program, const GElf_Phdr *header)
{
	size_t size = image_state(program)->file->size;

	return header->p_offset <= size && header->p_filesz <= size - header->p_offset;
}

segment_vec program_segments(struct image *program)
{
	segment_vec segments = { 0 };
	GElf_Phdr header;

	for (int i = 0; gelf_getphdr(elf_of(program), i, &header); i++)
		if (header.p_type == PT_LOAD && is_within_file(program, &header))
			VEC_PUSH(image_state(program)->arena, &segments,
				 (struct segment){ header.p_vaddr, header.p_offset, header.p_filesz,
						   header.p_flags & PF_X });
	return segments;
}

bool program_file_offset(struct image *program, uint64_t address, uint64_t *offset)
{
	GElf_Phdr header;

	for (int i = 0; gelf_getphdr(elf_of(program), i, &header); i++) {
		if (header.p_type == PT_LOAD && is_within_file(program, &header) &&
		    address - header.p_vaddr < header.p_filesz) {
			*offset = address - header.p_vaddr + header.p_offset;
			return true;
		}
	}
	return false;
}

uint64_t program_section_end(struct image *program, uint64_t address)
{
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf_of(program), section));)
		if (gelf_getshdr(section, &header) && (header.sh_flags & SHF_ALLOC) &&
		    address - header.sh_addr < header.sh_size)
			return header.sh_addr + header.sh_size;
	return address;
}

bool program_read(struct image *program, uint64_t address, unsigned size, uint64_t *value)
{
	const struct elf_file *file = image_state(program)->file;
	uint64_t offset;

	if (!program_file_offset(program, address, &offset) || size > file->size - offset)
		return false;
	*value = number_from_bytes(program->arch->is_big_endian, file->bytes + offset, size);
	return true;
}

struct fingerprint program_fingerprint(struct image *program)
{
	const struct elf_file *file = image_state(program)->file;
	const unsigned char *start = (const unsigned char *)file->bytes;
	segment_vec segments = program_segments(program);
	const void *id;
	GElf_Shdr text;
	ssize_t length = dwelf_elf_gnu_build_id(file->elf, &id);
	const unsigned char *found =
		length > 0 ? memmem(start, file->size, id, (size_t)length) : NULL;

	if (found)
		return (struct fingerprint){ (uint64_t)(found - start), (uint64_t)length, found,
					     true };

	/*
	 * Go loads its section headers with its code, and unpacking DWARF changes our copy of them.
	 */
	if (elf_section_named(file->elf, ".text", &text) && text.sh_type == SHT_PROGBITS &&
	    text.sh_offset < file->size && text.sh_size <= file->size - text.sh_offset &&
	    program_is_go(program))
		return (struct fingerprint){ text.sh_offset, text.sh_size, start + text.sh_offset,
					     false };
	VEC_EACH(segment, &segments) {
		/* Our copy of the file's header may name another machine. */
		uint64_t first = segment->file_offset ?: file->header.e_ehsize;
		uint64_t end = segment->file_offset + segment->file_size;

		if (segment->is_code && first < end)
			return (struct fingerprint){ first, end - first, start + first, false };
	}
	return (struct fingerprint){ .size = EI_NIDENT, .bytes = start };
}

static const char *interpreter_of(struct image *program)
{
	struct image_state *image = image_state(program);
	GElf_Phdr header;

	if (!segment_of_type(program, PT_INTERP, &header) || !is_within_file(program, &header))
		return NULL;
	return arena_strndup(image->arena, image->file->bytes + header.p_offset, header.p_filesz);
}

struct linkage program_linkage(struct image *program)
{
	struct image_state *image = image_state(program);
	Elf *elf = elf_of(program);
	GElf_Shdr header;
	Elf_Scn *section = elf_section_of_type(elf, SHT_DYNAMIC, &header);
	Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
	struct linkage linkage = { .interpreter = interpreter_of(program) };
	bool is_pie = false, has_name = false;
	GElf_Dyn entry;

	for (int i = 0; data && gelf_getdyn(data, i, &entry) && entry.d_tag != DT_NULL; i++) {
		const char *text = elf_strptr(elf, header.sh_link, entry.d_un.d_val);

		if (entry.d_tag == DT_NEEDED && text)
			VEC_PUSH(image->arena, &linkage.needed, text);
		else if (entry.d_tag == DT_RUNPATH ||
			 (entry.d_tag == DT_RPATH && !linkage.search_path))
			linkage.search_path = text;
		else if (entry.d_tag == DT_INIT)
			linkage.start = entry.d_un.d_ptr;
		is_pie |= entry.d_tag == DT_FLAGS_1 && (entry.d_un.d_val & DF_1_PIE);
		has_name |= entry.d_tag == DT_SONAME;
	}
	linkage.is_library = image->file->header.e_type == ET_DYN && !is_pie &&
			     (has_name || !linkage.interpreter);
	if (!linkage.is_library)
		linkage.start = image->file->header.e_entry;
	return linkage;
}

uint64_t program_entry(struct image *program)
{
	struct linkage linkage = program_linkage(program);
	bool is_loader = !linkage.interpreter && !linkage.needed.count &&
			 image_symbol_address(program, "_r_debug") +
				 image_symbol_address(program, "_dl_debug_addr");

	return !linkage.is_library || is_loader ? image_state(program)->file->header.e_entry : 0;
}

bool program_is_go(struct image *program)
{
	return elf_section_named(elf_of(program), ".go.buildinfo", NULL) ||
	       elf_section_named(elf_of(program), ".gopclntab", NULL);
}

/* Three addresses, then three strings. The second address shows whether prelink moved the file. */
static bool parse_marker(struct image *program, const char *note, size_t size,
			 struct marker *marker)
{
	const char **texts[] = { &marker->provider, &marker->name, &marker->arguments };
	size_t word = program->arch->word_size, at = 3 * word;
	bool is_big_endian = program->arch->is_big_endian;
	GElf_Shdr base;

	for (size_t i = 0; i < ARRAY_LENGTH(texts); i++) {
		if (at >= size || !memchr(note + at, '\0', size - at))
			return false;
		*texts[i] = note + at;
		at += strlen(note + at) + 1;
	}

	uint64_t shift =
		elf_section_named(elf_of(program), ".stapsdt.base", &base)
			? base.sh_addr - number_from_bytes(is_big_endian, note + word, word)
			: 0;

	marker->address = number_from_bytes(is_big_endian, note, word) + shift;
	marker->semaphore = number_from_bytes(is_big_endian, note + 2 * word, word);
	marker->semaphore += marker->semaphore ? shift : 0;
	return true;
}

marker_vec program_markers(struct image *program)
{
	enum {
		MARKER_NOTE = 3
	};
	Elf_Data *data = (Elf_Data *)elf_section_contents(elf_of(program), ".note.stapsdt");
	marker_vec markers = { 0 };
	size_t name, contents;
	struct marker marker;
	GElf_Nhdr note;

	for (size_t at = 0; data && (at = gelf_getnote(data, at, &note, &name, &contents));)
		if (note.n_type == MARKER_NOTE &&
		    parse_marker(program, (char *)data->d_buf + contents, note.n_descsz, &marker))
			VEC_PUSH(image_state(program)->arena, &markers, marker);
	return markers;
}

static bool relocation_at(Elf_Data *data, const GElf_Shdr *header, int index, GElf_Rela *relocation)
{
	GElf_Rel plain;

	if (header->sh_type == SHT_RELA)
		return gelf_getrela(data, index, relocation) != NULL;
	if (header->sh_type != SHT_REL || !gelf_getrel(data, index, &plain))
		return false;
	*relocation = (GElf_Rela){ plain.r_offset, plain.r_info, 0 };
	return true;
}

/* NULL if the relocation has no symbol. */
static const char *relocation_symbol(Elf *elf, const GElf_Shdr *header, const GElf_Rela *relocation,
				     GElf_Sym *symbol)
{
	Elf_Scn *section = elf_getscn(elf, header->sh_link);
	GElf_Shdr table;

	if (!GELF_R_SYM(relocation->r_info) || !gelf_getshdr(section, &table) ||
	    !gelf_getsym(elf_getdata(section, NULL), (int)GELF_R_SYM(relocation->r_info), symbol))
		return NULL;
	return elf_strptr(elf, table.sh_link, symbol->st_name);
}

/* ARM puts a stub for Thumb callers before some entries. */
static uint64_t next_plt_entry(struct image *program, uint64_t address, uint64_t end)
{
	const struct arch_elf *conventions = &program->arch->elf;
	uint64_t word;

	while (address < end && program_read(program, address, 4, &word) &&
	       (word & conventions->plt_entry_mask) != conventions->plt_entry_start)
		address += 4;
	return address;
}

/* The n-th entry uses the n-th slot of the table of addresses, whatever the relocations' order. */
plt_entry_vec program_plt(struct image *program)
{
	const struct arch_elf *conventions = &program->arch->elf;
	struct arena *arena = image_state(program)->arena;
	Elf *elf = elf_of(program);
	plt_entry_vec entries = { 0 };
	GElf_Shdr header, code;
	Elf_Scn *section = elf_section_named(elf, ".rela.plt", &header)
				   ?: elf_section_named(elf, ".rel.plt", &header);
	Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
	bool has_header = !elf_section_named(elf, ".plt.sec", &code);
	uint64_t first_slot = UINT64_MAX;
	GElf_Rela relocation;
	GElf_Sym symbol;
	int count = 0;

	if (!data || !conventions->plt_entry_size ||
	    (has_header && !elf_section_named(elf, ".plt", &code)))
		return entries;
	for (; relocation_at(data, &header, count, &relocation); count++)
		first_slot = relocation.r_offset < first_slot ? relocation.r_offset : first_slot;

	const char **names = ARENA_ARRAY(arena, const char *, (size_t)count);
	uint64_t address = code.sh_addr + (has_header ? conventions->plt_header_size : 0),
		 end = code.sh_addr + code.sh_size;

	for (int i = 0; relocation_at(data, &header, i, &relocation); i++) {
		uint64_t slot = (relocation.r_offset - first_slot) / program->arch->word_size;

		if (slot < (uint64_t)count)
			names[slot] = relocation_symbol(elf, &header, &relocation, &symbol);
	}
	for (int i = 0; i < count && (address = next_plt_entry(program, address, end)) < end; i++) {
		if (names[i])
			VEC_PUSH(arena, &entries, (struct plt_entry){ names[i], address });
		address += conventions->plt_entry_size;
	}
	return entries;
}

bool program_code_kind(struct image *program, uint64_t address, bool *is_thumb)
{
	const struct arch_elf *conventions = &program->arch->elf;
	uint64_t word = 0;

	*is_thumb = false;
	if (!conventions->has_thumb)
		return true;

	const struct symbol *symbol =
		image_symbol_at(program, (struct image_address){ .offset = address });

	if (symbol) {
		*is_thumb = symbol->is_thumb;
		return address % (*is_thumb ? 2 : 4) == 0;
	}

	/* Without a symbol, only a marker or an entry of the PLT can be recognised. */
	program_read(program, address, 4, &word);
	if (address % 4 == 0 &&
	    (word == TAP_A32_ARM_NOP || word == TAP_A32_OLD_ARM_NOP ||
	     (word & conventions->plt_entry_mask) == conventions->plt_entry_start))
		return true;
	*is_thumb = true;
	return address % 2 == 0 &&
	       ((uint16_t)word == TAP_A32_THUMB_NOP || (uint16_t)word == TAP_A32_OLD_THUMB_NOP);
}

uint64_t program_probe_address(struct image *program, uint64_t address)
{
	bool (*has_delay_slot)(uint32_t) = program->arch->elf.has_delay_slot;
	uint64_t before;

	return has_delay_slot && program_read(program, address - 4, 4, &before) &&
			       has_delay_slot((uint32_t)before)
		       ? address - 4
		       : address;
}

const char *program_unprobeable_code(struct image *program)
{
	const struct arch_elf *conventions = &program->arch->elf;

	return image_state(program)->file->header.e_flags & conventions->unprobeable_flags
		       ? conventions->unprobeable_code
		       : NULL;
}

static bool find_symbol(struct image *program, const char *name, unsigned type, GElf_Sym *symbol)
{
	static const unsigned tables[] = { SHT_DYNSYM, SHT_SYMTAB };
	Elf *elf = elf_of(program);
	GElf_Shdr header;

	for (size_t i = 0; i < ARRAY_LENGTH(tables); i++) {
		Elf_Scn *section = elf_section_of_type(elf, tables[i], &header);
		Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;

		for (int at = 1; data && gelf_getsym(data, at, symbol); at++)
			if (GELF_ST_TYPE(symbol->st_info) == type &&
			    (symbol->st_shndx != SHN_UNDEF || type == STT_FUNC) &&
			    text_equal(elf_strptr(elf, header.sh_link, symbol->st_name) ?: "",
				       name))
				return true;
	}
	return false;
}

bool program_names_function(struct image *program, const char *name)
{
	GElf_Sym symbol;

	return find_symbol(program, name, STT_FUNC, &symbol) || image_symbol_address(program, name);
}

bool program_has_indirect_function(struct image *program, const char *name)
{
	GElf_Sym symbol;

	return find_symbol(program, name, STT_GNU_IFUNC, &symbol);
}

bool program_thread_symbol(struct image *program, const char *name, uint64_t *offset,
			   uint64_t *size)
{
	GElf_Sym symbol;

	if (!find_symbol(program, name, STT_TLS, &symbol))
		return false;
	*offset = symbol.st_value;
	*size = symbol.st_size;
	return true;
}

/* The loader has written the distance of one of the library's own variables; the rest follow. */
static bool library_thread_block(struct image *library, struct thread_block *block)
{
	Elf *elf = elf_of(library);
	GElf_Shdr header;
	Elf_Scn *section = elf_section_named(elf, ".rela.dyn", &header)
				   ?: elf_section_named(elf, ".rel.dyn", &header);
	Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
	GElf_Rela relocation;

	for (int i = 0; data && relocation_at(data, &header, i, &relocation); i++) {
		uint64_t addend = (uint64_t)relocation.r_addend;
		GElf_Sym symbol = { 0 };

		if (GELF_R_TYPE(relocation.r_info) != library->arch->elf.tls_offset_relocation ||
		    (relocation_symbol(elf, &header, &relocation, &symbol) &&
		     symbol.st_shndx == SHN_UNDEF) ||
		    (header.sh_type == SHT_REL && !program_read(library, relocation.r_offset,
								library->arch->word_size, &addend)))
			continue;
		*block = (struct thread_block){ -(int64_t)(addend + symbol.st_value),
						relocation.r_offset };
		return true;
	}
	return false;
}

bool program_thread_block(struct image *program, struct thread_block *block)
{
	int64_t header_size = program->arch->elf.tls_header_size;
	GElf_Phdr segment;

	if (!segment_of_type(program, PT_TLS, &segment))
		return false;
	if (program_linkage(program).is_library)
		return library_thread_block(program, block);

	uint64_t alignment = segment.p_align ?: 1;

	*block = (struct thread_block){ .offset = header_size };
	if (header_size > 0)
		block->offset +=
			(int64_t)((segment.p_vaddr - (uint64_t)header_size) & (alignment - 1));
	else if (header_size == 0 && !program->arch->elf.tls_starts_at_pointer)
		block->offset = -(int64_t)(segment.p_memsz + (-(segment.p_vaddr + segment.p_memsz) &
							      (alignment - 1)));
	return true;
}

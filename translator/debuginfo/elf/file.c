// SPDX-License-Identifier: GPL-2.0-or-later
/* Opens ELF files. libelf trusts a file's tables, so they are checked against its size here. */
#include "debuginfo/elf/file.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/file.h"
#include "common/text.h"
#include "debuginfo/elf/decompress.h"
#include "target/arch/arch.h"

static void close_file(void *data)
{
	struct elf_file *file = data;

	elf_end(file->elf);
	if (file->is_mapped)
		munmap(file->bytes, file->size);
}

/* NULL, or why not. */
static const char *map_descriptor(struct elf_file *file, int descriptor)
{
	struct stat status;

	if (fstat(descriptor, &status) != 0)
		return strerror(errno);
	if (status.st_size == 0)
		return "it is empty";
	file->size = (size_t)status.st_size;
	file->bytes = mmap(NULL, file->size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE,
			   descriptor, 0);
	file->is_mapped = file->bytes != MAP_FAILED;
	return file->is_mapped ? NULL : strerror(errno);
}

static const char *unpack(struct arena *arena, struct elf_file *file, const void *packed,
			  size_t packed_size)
{
	size_t size;
	char *plain = decompress(arena, packed, packed_size, &size);

	if (!plain)
		return "its compressed data is truncated or damaged";
	if (file->is_mapped)
		munmap(file->bytes, file->size);
	file->is_mapped = false;
	file->bytes = plain;
	file->size = size;
	return NULL;
}

static const char *load(struct arena *arena, struct elf_file *file)
{
	/* Any program on the machine can name a file, and opening a device may do something. */
	if (file_exists(file->path) && !file_is_regular(file->path))
		return "it is not a regular file";

	int descriptor = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	if (descriptor < 0)
		return strerror(errno);
	const char *problem = map_descriptor(file, descriptor);

	close(descriptor);
	if (problem || !is_compressed(file->bytes, file->size))
		return problem;
	return unpack(arena, file, file->bytes, file->size);
}

static bool holds(const struct elf_file *file, uint64_t offset, uint64_t length)
{
	return offset <= file->size && length <= file->size - offset;
}

static bool is_whole(const struct elf_file *file)
{
	const GElf_Ehdr *header = &file->header;

	if (!holds(file, header->e_shoff, (uint64_t)header->e_shnum * header->e_shentsize) ||
	    !holds(file, header->e_phoff, (uint64_t)header->e_phnum * header->e_phentsize))
		return false;
	if (header->e_shnum &&
	    header->e_shentsize != gelf_fsize(file->elf, ELF_T_SHDR, 1, EV_CURRENT))
		return false;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
		GElf_Shdr entry;

		if (!gelf_getshdr(section, &entry))
			return false;
		if (entry.sh_type != SHT_NOBITS && !holds(file, entry.sh_offset, entry.sh_size))
			return false;
	}
	return true;
}

static const char *parse(struct elf_file *file)
{
	if (file->size < SELFMAG || memcmp(file->bytes, ELFMAG, SELFMAG) != 0)
		return "it is not an ELF file";
	elf_version(EV_CURRENT);
	file->elf = elf_memory(file->bytes, file->size);
	if (!file->elf || !gelf_getehdr(file->elf, &file->header) || !is_whole(file))
		return "it is truncated or damaged";
	return NULL;
}

/* From `section`, or without one from the path. */
static struct elf_file *open_file(struct diag *diag, const char *path, const Elf_Data *section)
{
	struct elf_file *file = ARENA_NEW(diag->arena, struct elf_file);

	file->path = path;
	arena_on_free(diag->arena, close_file, file);
	const char *problem = section ? unpack(diag->arena, file, section->d_buf, section->d_size)
				      : load(diag->arena, file);

	if (problem || (problem = parse(file))) {
		diag_error(diag, NULL, "cannot read %s: %s", path, problem);
		return NULL;
	}

	const void *id;
	ssize_t length = dwelf_elf_gnu_build_id(file->elf, &id);

	if (length > 0)
		file->build_id = text_hex(diag->arena, id, (size_t)length);
	return file;
}

struct elf_file *elf_file_open(struct diag *diag, const char *path)
{
	return open_file(diag, path, NULL);
}

struct elf_file *elf_file_unpack(struct diag *diag, const char *name, const Elf_Data *section)
{
	return open_file(diag, name, section);
}

const char *elf_section_name(Elf *elf, const GElf_Shdr *header)
{
	size_t names;

	if (elf_getshdrstrndx(elf, &names) != 0)
		return "";
	return elf_strptr(elf, names, header->sh_name) ?: "";
}

Elf_Scn *elf_section_named(Elf *elf, const char *name, GElf_Shdr *header)
{
	GElf_Shdr unwanted;

	header = header ?: &unwanted;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
		if (gelf_getshdr(section, header) &&
		    text_equal(elf_section_name(elf, header), name))
			return section;
	return NULL;
}

Elf_Scn *elf_section_of_type(Elf *elf, unsigned type, GElf_Shdr *header)
{
	GElf_Shdr unwanted;

	header = header ?: &unwanted;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
		if (gelf_getshdr(section, header) && header->sh_type == type)
			return section;
	return NULL;
}

const Elf_Data *elf_section_contents(Elf *elf, const char *name)
{
	Elf_Scn *section = elf_section_named(elf, name, NULL);
	Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;

	return data && data->d_buf && data->d_size ? data : NULL;
}

bool elf_file_has_dwarf(const struct elf_file *file)
{
	GElf_Shdr header;

	return (elf_section_named(file->elf, ".debug_info", &header) ||
		elf_section_named(file->elf, ".zdebug_info", &header)) &&
	       header.sh_type != SHT_NOBITS && header.sh_size > 0;
}

void elf_file_release_pages(const struct elf_file *file, const void *start, size_t length)
{
	uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
	uintptr_t first = ((uintptr_t)start + page - 1) & -page;
	uintptr_t end = ((uintptr_t)start + length) & -page;

	/* A relocatable file's pages have been written to, and dropping them would undo that. */
	if (file->is_mapped && file->header.e_type != ET_REL && first < end &&
	    holds(file, first - (uintptr_t)file->bytes, end - first))
		madvise((void *)first, end - first, MADV_DONTNEED);
}

void elf_file_suit_elfutils(const struct elf_file *file, enum elfutils_job job)
{
	GElf_Ehdr header = file->header;
	const struct arch *arch =
		arch_for_elf(header.e_machine, header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4);

	if (!arch || !arch->elf.relocates_like)
		return;
	header.e_machine = job == TO_RELOCATE ? arch->elf.relocates_like : arch->elf.unwinds_like;
	gelf_update_ehdr(file->elf, &header);
}

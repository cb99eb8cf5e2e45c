// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Split DWARF. The program keeps a skeleton of each unit, and the rest is in a .dwo file, or with
 * the other units in a .dwp package.
 *
 * libdw joins the two halves itself, but looks only for the file that the skeleton names, and
 * before 0.191 knows no packages. So the file is found here, and for the moment in which libdw
 * reads the name, it is shown a table of strings that has our path in that name's place. A package
 * is shown to it as a copy whose sections have been narrowed to the one unit.
 */
#include <stddef.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/file.h"
#include "common/text.h"
#include "debuginfo/dwarf/file.h"

struct split_units {
	struct map joined; /* by skeleton, to its contents */
	struct elf_file *package; /* or NULL */
	int package_copy;
	bool has_warned;
};

/* The sections that a column of a package's index stands for, in its versions 2 and 5. */
static const char *const columns[][2] = {
	[1] = { ".debug_info.dwo", ".debug_info.dwo" },
	[3] = { ".debug_abbrev.dwo", ".debug_abbrev.dwo" },
	[4] = { ".debug_line.dwo", ".debug_line.dwo" },
	[5] = { ".debug_loc.dwo", ".debug_loclists.dwo" },
	[6] = { ".debug_str_offsets.dwo", ".debug_str_offsets.dwo" },
	[8] = { NULL, ".debug_rnglists.dwo" },
};

bool unit_is_skeleton(Dwarf_Die *unit)
{
	uint8_t type;

	return dwarf_cu_info(unit->cu, NULL, &type, NULL, NULL, NULL, NULL, NULL) == 0 &&
	       type == DW_UT_skeleton;
}

static void close_copy(void *split)
{
	close(((struct split_units *)split)->package_copy);
}

static struct split_units *split_units_of(struct dwarf_file *file)
{
	if (file->split)
		return file->split;

	struct split_units *split = file->split = ARENA_NEW(file->arena, struct split_units);
	const char *const owners[] = { image_host_path(file->image), file->file->path };

	for (size_t i = 0; i < ARRAY_LENGTH(owners) && !split->package; i++)
		split->package = debug_file_try(
			file->image, arena_printf(file->arena, "%s.dwp", owners[i]), NULL);
	if (!split->package)
		return split;
	split->package_copy = memfd_create("dwp", MFD_CLOEXEC);
	arena_on_free(file->arena, close_copy, split);
	if (!file_write_descriptor(split->package_copy, split->package->bytes,
				   split->package->size))
		split->package = NULL;
	return split;
}

static bool is_big_endian(const struct elf_file *file)
{
	return file->header.e_ident[EI_DATA] == ELFDATA2MSB;
}

static bool change_header(const struct split_units *split, Elf_Scn *section, size_t field,
			  const void *bytes, size_t size)
{
	const GElf_Ehdr *header = &split->package->header;

	return pwrite(split->package_copy, bytes, size,
		      (off_t)(header->e_shoff + elf_ndxscn(section) * header->e_shentsize +
			      field)) > 0;
}

/* Takes its name away. With an index in sight, libdw does not take the file for a split one. */
static bool hide(const struct split_units *split, const char *name)
{
	Elf_Scn *section = elf_section_named(split->package->elf, name, NULL);

	return !section || change_header(split, section, offsetof(Elf32_Shdr, sh_name),
					 &(Elf32_Word){ 0 }, sizeof(Elf32_Word));
}

/* Has a section of the copy stand for a part of the original. */
static bool narrow(const struct split_units *split, const char *name, uint64_t start, uint64_t size)
{
	const struct elf_file *package = split->package;
	size_t word = package->header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
	unsigned char fields[2 * sizeof(uint64_t)];
	GElf_Shdr header;
	Elf_Scn *section = name ? elf_section_named(package->elf, name, &header) : NULL;

	if (!section)
		return true;
	if (start > header.sh_size || size > header.sh_size - start)
		return false;
	for (size_t i = 0; i < 2 * word; i++)
		fields[is_big_endian(package) ? i ^ (word - 1) : i] =
			(i < word ? header.sh_offset + start : size) >> 8 * (i % word);

	size_t field =
		word == 8 ? offsetof(Elf64_Shdr, sh_offset) : offsetof(Elf32_Shdr, sh_offset);

	return change_header(split, section, field, fields, 2 * word);
}

/* 0 past its end. */
static uint64_t index_number(const struct elf_file *package, const Elf_Data *index, uint64_t at,
			     size_t size)
{
	if (at + size > index->d_size)
		return 0;
	return number_from_bytes(is_big_endian(package), (char *)index->d_buf + at, size);
}

/* The index is a header, the units' ids, their rows, the columns' kinds, offsets, and sizes. */
static bool narrow_to_unit(const struct split_units *split, uint64_t id)
{
	enum {
		IDS_AT = 16
	};
	const struct elf_file *package = split->package;
	const Elf_Data *index = elf_section_contents(package->elf, ".debug_cu_index");

	if (!index)
		return false;

	bool is_version_5 = index_number(package, index, 0, 2) == 5;
	uint64_t width = index_number(package, index, 4, 4),
		 units = index_number(package, index, 8, 4),
		 slots = index_number(package, index, 12, 4), kinds = IDS_AT + 12 * slots, row = 0;

	if (kinds > index->d_size || width > ARRAY_LENGTH(columns))
		return false;
	for (uint64_t slot = 0; slot < slots && !row; slot++)
		if (index_number(package, index, IDS_AT + 8 * slot, 8) == id)
			row = index_number(package, index, IDS_AT + 8 * slots + 4 * slot, 4);
	for (uint64_t column = 0; row && column < width; column++) {
		uint64_t kind = index_number(package, index, kinds + 4 * column, 4);
		uint64_t cell = kinds + 4 * (row * width + column);

		if (kind < ARRAY_LENGTH(columns) &&
		    !narrow(split, columns[kind][is_version_5],
			    index_number(package, index, cell, 4),
			    index_number(package, index, cell + 4 * units * width, 4)))
			return false;
	}
	return row && hide(split, ".debug_cu_index") && hide(split, ".debug_tu_index");
}

/* Where it was built, and then beside the program. */
static const char *find_own_file(struct dwarf_file *file, Dwarf_Die *skeleton, const char *name)
{
	struct arena *arena = file->arena;
	const char *directory = path_directory(arena, image_host_path(file->image));
	const char *const candidates[] = { source_path(arena, skeleton, name),
					   path_join(arena, directory, name),
					   path_join(arena, directory, path_base(name)) };

	for (size_t i = 0; i < ARRAY_LENGTH(candidates); i++)
		if (file_is_regular(candidates[i]))
			return path_resolve(arena, candidates[i]);
	return NULL;
}

static Dwarf_Die join(struct dwarf_file *file, Dwarf_Die *skeleton, const char *name,
		      const char *path)
{
	Elf_Scn *section = elf_section_named(dwarf_getelf(file->dwarf), ".debug_str", NULL);
	Elf_Data *strings = elf_getdata(section, NULL), *raw = elf_rawdata(section, NULL);
	char *original = strings ? strings->d_buf : NULL;
	size_t at = (uintptr_t)name - (uintptr_t)original;
	char *shown = original && raw && raw->d_buf == original && at < strings->d_size
			      ? calloc(strings->d_size + strlen(path) + 1, 1)
			      : NULL;
	Dwarf_Die contents = { 0 };

	if (shown) {
		memcpy(shown + at, path, strlen(path) + 1);
		/* Which of the two libdw reads depends on its version. */
		strings->d_buf = raw->d_buf = shown;
	}
	dwarf_cu_info(skeleton->cu, NULL, NULL, NULL, &contents, NULL, NULL, NULL);
	if (shown)
		strings->d_buf = raw->d_buf = original;
	free(shown);
	return contents;
}

static Dwarf_Die find_contents(struct dwarf_file *file, Dwarf_Die *skeleton)
{
	struct split_units *split = file->split;
	Dwarf_Attribute attribute;
	const char *name =
		dwarf_formstring(dwarf_attr(skeleton, DW_AT_dwo_name, &attribute)
					 ?: dwarf_attr(skeleton, DW_AT_GNU_dwo_name, &attribute));
	uint64_t id = 0;

	if (!name)
		return *skeleton;
	dwarf_cu_info(skeleton->cu, NULL, NULL, NULL, NULL, &id, NULL, NULL);

	const char *path =
		split->package && narrow_to_unit(split, id)
			? arena_printf(file->arena, "/proc/self/fd/%d", split->package_copy)
			: find_own_file(file, skeleton, name);
	Dwarf_Die contents = path ? join(file, skeleton, name, path) : (Dwarf_Die){ 0 };

	if (contents.addr)
		return contents;
	if (!split->has_warned)
		diag_warning(
			file->image->debuginfo->log, NULL,
			"part of the DWARF of %s is in %s, which is %s; put the right one, or %s.dwp, beside the program",
			file->image->image.name, source_path(file->arena, skeleton, name),
			path ? "damaged or of another build" : "missing",
			path_base(file->image->image.name));
	split->has_warned = true;
	return *skeleton;
}

bool dwarf_file_unit(struct dwarf_file *file, Dwarf_Off offset, Dwarf_Die *unit)
{
	if (!dwarf_file_die(file, offset, unit))
		return false;
	if (!unit_is_skeleton(unit))
		return true;

	struct split_units *split = split_units_of(file);
	Dwarf_Die *contents = number_map_get(&split->joined, (uintptr_t)unit->addr);

	if (!contents) {
		contents = ARENA_NEW(file->arena, Dwarf_Die);
		*contents = find_contents(file, unit);
		number_map_put(file->arena, &split->joined, (uintptr_t)unit->addr, contents);
	}
	*unit = *contents;
	return true;
}

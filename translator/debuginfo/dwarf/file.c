// SPDX-License-Identifier: GPL-2.0-or-later
/* Opens an image's DWARF, and converts between its addresses and the image's. */
#include "debuginfo/dwarf/file.h"

#include <elfutils/libdwelf.h>
#include <stdlib.h>

#include "common/file.h"
#include "common/text.h"
#include "debuginfo/elf/relocate.h"

static void end_dwarf(void *dwarf)
{
	dwarf_end(dwarf);
}

static void end_cfi(void *cfi)
{
	dwarf_cfi_end(cfi);
}

static Dwarf *begin(struct diag *diag, struct elf_file *file)
{
	Dwarf *dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);

	if (dwarf)
		arena_on_free(diag->arena, end_dwarf, dwarf);
	else
		diag_error(diag, NULL, "cannot read the DWARF in %s: %s", file->path,
			   dwarf_errmsg(-1));
	return dwarf;
}

static bool attach_shared_file(struct diag *diag, struct dwarf_file *file)
{
	struct image_state *image = file->image;
	struct arena *arena = file->arena;
	const char *name;
	const void *id;
	ssize_t length = dwelf_dwarf_gnu_debugaltlink(file->dwarf, &name, &id);

	if (length <= 0)
		return true;

	const char *build_id = text_hex(arena, id, (size_t)length);
	const char *own_path = file->file == image->file ? image_host_path(image) : path_resolve(arena, file->file->path) ?: file->file->path;
	const char *path = name[0] == '/' ? arena_printf(arena, "%s%s",
							 image->debuginfo->target->sysroot, name)
					  : path_join(arena, path_directory(arena, own_path), name);
	struct elf_file *shared = debug_file_try(image, path, build_id);

	if (!shared && name[0] == '/')
		shared = debug_file_try(image, name, build_id)
				 ?: debug_file_on_board(image, name, build_id);
	shared = shared ?: debug_file_by_id(image, build_id);
	if (!shared)
		return diag_error(diag, NULL,
				  "cannot use the DWARF in %s: it refers to %s, which is missing",
				  file->file->path, name);
	file->shared = begin(diag, shared);
	if (file->shared)
		dwarf_setalt(file->dwarf, file->shared);
	return file->shared != NULL;
}

static void list_sections(struct dwarf_file *file)
{
	Elf *elf = dwarf_getelf(file->dwarf);
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
		if (gelf_getshdr(section, &header) && (header.sh_flags & SHF_ALLOC) &&
		    header.sh_size)
			VEC_PUSH(file->arena, &file->sections,
				 (struct placed_section){ elf_section_name(elf, &header),
							  header.sh_addr, header.sh_size,
							  header.sh_flags & SHF_EXECINSTR });
}

static struct dwarf_file *open_dwarf(struct diag *diag, struct image_state *image,
				     struct elf_file *elf)
{
	struct dwarf_file *file = ARENA_NEW(image->arena, struct dwarf_file);

	file->image = image;
	file->arena = image->arena;
	file->file = elf;
	file->dwarf = elf->header.e_type == ET_REL ? relocate_dwarf(diag, elf) : begin(diag, elf);
	if (!file->dwarf || !attach_shared_file(diag, file))
		return NULL;
	elf_file_suit_elfutils(elf, TO_UNWIND);
	list_sections(file);
	return file;
}

struct dwarf_file *image_dwarf(struct image_state *image)
{
	struct diag held = { .arena = image->arena };

	if (!image->opened_dwarf && image_debug_file(image)) {
		image->dwarf = open_dwarf(&held, image, image->debug_file);
		debuginfo_warn_of(image->debuginfo, &held);
	}
	image->opened_dwarf = true;
	return image->dwarf;
}

bool image_has_dwarf(struct image *image)
{
	return image_dwarf(image_state(image)) != NULL;
}

static const struct placed_section *section_at(const struct dwarf_file *file, Dwarf_Addr pc)
{
	VEC_EACH(section, &file->sections)
		if (pc - section->start < section->size)
			return section;
	return NULL;
}

bool dwarf_file_is_code(const struct dwarf_file *file, Dwarf_Addr pc)
{
	const struct placed_section *section = section_at(file, pc);

	return section && section->is_code;
}

bool dwarf_file_address(const struct dwarf_file *file, Dwarf_Addr pc, struct image_address *address)
{
	const struct placed_section *section = section_at(file, pc);

	*address = (struct image_address){ .offset = pc };
	if (section && file->file->header.e_type == ET_REL)
		*address = (struct image_address){ section->name, pc - section->start };
	return section != NULL;
}

bool dwarf_file_pc(const struct dwarf_file *file, struct image_address address, Dwarf_Addr *pc)
{
	*pc = address.offset;
	if (!address.section)
		return true;
	VEC_EACH(section, &file->sections) {
		if (text_equal(section->name, address.section)) {
			*pc += section->start;
			return true;
		}
	}
	return false;
}

static int by_start(const void *left_range, const void *right_range)
{
	const struct unit_range *left = left_range, *right = right_range;

	return (left->start > right->start) - (left->start < right->start);
}

static void add_unit_range(struct dwarf_file *file, Dwarf_Addr start, Dwarf_Addr end,
			   Dwarf_Off unit)
{
	if (start < end && dwarf_file_is_code(file, start))
		VEC_PUSH(file->arena, &file->unit_ranges, (struct unit_range){ start, end, unit });
}

static void add_listed_set(struct dwarf_file *file, const unsigned char *set, size_t size)
{
	enum {
		UNIT_AT = 6,
		WORD_SIZE_AT = 10,
		PAIRS_AT = 16
	};
	const struct arch *arch = file->image->image.arch;
	size_t word = arch->word_size;

	if (size < PAIRS_AT || set[WORD_SIZE_AT] != word)
		return;

	Dwarf_Off header = number_from_bytes(arch->is_big_endian, set + UNIT_AT, 4);

	for (size_t at = PAIRS_AT; at + 2 * word <= size; at += 2 * word) {
		Dwarf_Addr start = number_from_bytes(arch->is_big_endian, set + at, word);

		add_unit_range(
			file, start,
			start + number_from_bytes(arch->is_big_endian, set + at + word, word),
			header);
	}
}

/*
 * dwarf_getaranges() would also visit every unit, and bring most of a kernel's DWARF into memory.
 */
static void add_listed_ranges(struct dwarf_file *file)
{
	const Elf_Data *data = elf_section_contents(dwarf_getelf(file->dwarf), ".debug_aranges");

	for (size_t at = 0; data && data->d_size - at > 4;) {
		const unsigned char *set = (const unsigned char *)data->d_buf + at;
		uint64_t size =
			4 + number_from_bytes(file->image->image.arch->is_big_endian, set, 4);

		if (size > data->d_size - at)
			break;
		add_listed_set(file, set, size);
		at += size;
	}
}

static void add_ranges_of_units(struct dwarf_file *file)
{
	Dwarf_CU *unit = NULL;
	Dwarf_Die die;

	while (dwarf_get_units(file->dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0) {
		Dwarf_Addr base, start, end;

		for (ptrdiff_t at = 0;
		     die.addr && (at = dwarf_ranges(&die, at, &base, &start, &end)) > 0;)
			add_unit_range(file, start, end,
				       dwarf_dieoffset(&die) - dwarf_cuoffset(&die));
	}
}

/* Clang leaves its units out of the list, so it is trusted only where it saves much. */
static void read_unit_ranges(struct dwarf_file *file)
{
	file->read_unit_ranges = true;
	if (file->image->image.kind == IMAGE_KERNEL &&
	    !target_config(file->image->debuginfo->target, "CONFIG_CC_IS_CLANG"))
		add_listed_ranges(file);
	if (!file->unit_ranges.count)
		add_ranges_of_units(file);
	if (file->unit_ranges.count)
		qsort(file->unit_ranges.items, file->unit_ranges.count, sizeof(struct unit_range),
		      by_start);
}

static int holding_pc(const void *key, const void *item)
{
	const struct unit_range *range = item;
	Dwarf_Addr pc = *(const Dwarf_Addr *)key;

	return pc < range->start ? -1 : pc >= range->end;
}

bool dwarf_file_unit_at(struct dwarf_file *file, Dwarf_Addr pc, Dwarf_Off *unit)
{
	if (!file->read_unit_ranges)
		read_unit_ranges(file);

	const struct unit_range *range =
		file->unit_ranges.count
			? bsearch(&pc, file->unit_ranges.items, file->unit_ranges.count,
				  sizeof(*range), holding_pc)
			: NULL;

	size_t header_size;
	Dwarf_Off next;

	if (!range ||
	    dwarf_nextcu(file->dwarf, range->unit, &next, &header_size, NULL, NULL, NULL) != 0)
		return false;
	*unit = range->unit + header_size;
	return true;
}

/*
 * libdw reads the header of every unit before the one it wants, and the system maps many pages
 * around each. Going there in steps, and giving those pages back, keeps the resident size small.
 */
bool dwarf_file_die(struct dwarf_file *file, Dwarf_Off offset, Dwarf_Die *die)
{
	enum {
		STEP = 8 << 20
	};

	while (file->units_seen_up_to + STEP < offset &&
	       dwarf_offdie(file->dwarf, file->units_seen_up_to + STEP, die)) {
		file->units_seen_up_to += STEP;
		elf_file_release_pages(file->file, (char *)die->addr - STEP, STEP);
	}
	return dwarf_offdie(file->dwarf, offset, die) != NULL;
}

Dwarf_Frame *dwarf_file_frame(struct dwarf_file *file, Dwarf_Addr pc)
{
	Dwarf_CFI *debug_frame = dwarf_getcfi(file->dwarf);
	struct elf_file *code = file->image->file;
	Dwarf_Frame *frame;

	if (debug_frame && dwarf_cfi_addrframe(debug_frame, pc, &frame) == 0)
		return frame;
	if (!file->eh_frame && code && code->header.e_type != ET_REL) {
		elf_file_suit_elfutils(code, TO_UNWIND);
		file->eh_frame = dwarf_getcfi_elf(code->elf);
		if (file->eh_frame)
			arena_on_free(file->arena, end_cfi, file->eh_frame);
	}
	return file->eh_frame && dwarf_cfi_addrframe(file->eh_frame, pc, &frame) == 0 ? frame
										      : NULL;
}

bool frame_rule_at(struct dwarf_file *file, Dwarf_Addr pc, struct frame_rule *rule)
{
	Dwarf_Frame *rules = dwarf_file_frame(file, pc);
	Dwarf_Op *ops;
	size_t count;
	bool is_known = rules && dwarf_frame_cfa(rules, &ops, &count) == 0 && count == 1 &&
			ops->atom == DW_OP_bregx;

	if (is_known)
		*rule = (struct frame_rule){ (int)ops->number, (int64_t)ops->number2 };
	free(rules);
	return is_known;
}

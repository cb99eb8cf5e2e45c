// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * libdw knows nothing of views. They are a list of their own, with two numbers for each location.
 */
#include "debuginfo/dwarf/views.h"

#include "common/text.h"

struct view_reader {
	const unsigned char *at, *end;
};

struct moment {
	Dwarf_Addr pc;
	unsigned view;
};

static struct view_reader open_views(Dwarf_Die *variable)
{
	Dwarf_Attribute attribute;
	Dwarf_Half version;
	Dwarf_Word offset;
	GElf_Shdr header;

	if (!dwarf_attr(variable, DW_AT_GNU_locviews, &attribute) ||
	    dwarf_formudata(&attribute, &offset) != 0 ||
	    dwarf_cu_info(attribute.cu, &version, NULL, NULL, NULL, NULL, NULL, NULL) != 0)
		return (struct view_reader){ 0 };

	Elf *elf = dwarf_getelf(dwarf_cu_getdwarf(attribute.cu));
	const char *const *names =
		version < 5
			? (const char *const[]){ ".*debug_loc", ".*debug_loc.dwo", NULL }
			: (const char *const[]){ ".*debug_loclists", ".*debug_loclists.dwo", NULL };

	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		if (!gelf_getshdr(section, &header) || header.sh_type != SHT_PROGBITS ||
		    !text_matches_any(names, elf_section_name(elf, &header)))
			continue;

		const Elf_Data *data = elf_getdata(section, NULL);

		if (data && data->d_buf && offset < data->d_size)
			return (struct view_reader){ (unsigned char *)data->d_buf + offset,
						     (unsigned char *)data->d_buf + data->d_size };
	}
	return (struct view_reader){ 0 };
}

/* An unsigned LEB128 number; 0 where there are no views. */
static unsigned next_view(struct view_reader *reader)
{
	unsigned view = 0;

	for (unsigned shift = 0; reader->at != reader->end && shift < 32; shift += 7) {
		view |= (*reader->at & 0x7fU) << shift;
		if (!(*reader->at++ & 0x80))
			break;
	}
	return view;
}

static bool is_before(struct moment left, struct moment right)
{
	return left.pc < right.pc || (left.pc == right.pc && left.view < right.view);
}

bool locations_at(struct arena *arena, Dwarf_Die *variable, Dwarf_Attribute *location,
		  Dwarf_Addr pc, unsigned view, bool takes_next, listed_location_vec *found)
{
	struct view_reader views = open_views(variable);
	struct moment now = { pc, view }, start, end;
	struct listed_location each, next = { 0 };
	Dwarf_Addr base;
	ptrdiff_t at = 0;

	while ((at = dwarf_getlocations(location, at, &base, &start.pc, &end.pc, &each.ops,
					&each.count)) > 0) {
		start.view = next_view(&views);
		end.view = next_view(&views);

		/* Without views, an empty range at a function's start still describes its entry. */
		if (!views.at && takes_next && start.pc == end.pc)
			end.view = 1;
		if (!is_before(now, start) && is_before(now, end))
			VEC_PUSH(arena, found, each);
		else if (start.pc == pc && is_before(now, start) && !next.ops)
			next = each;
	}
	if (!found->count && takes_next && next.ops)
		VEC_PUSH(arena, found, next);
	if (at == 0 || found->count)
		return true;

	/*
	 * The walk stops at an operation that libdw lacks, whereas this reads only the one it
	 * needs.
	 */
	int count = dwarf_getlocation_addr(location, pc, &each.ops, &each.count, 1);

	if (count > 0)
		VEC_PUSH(arena, found, each);
	return count >= 0;
}

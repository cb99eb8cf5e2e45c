// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Describes the kernel and the modules in which a script has addresses, so that the runtime can
 * find them in memory and check that they are the same builds.
 */
#include "backend/module/records/parts.h"
#include "tap/images.h"

#define HEADER "tap/images.h"

/* For each section, a symbol that the module's own table will name without doubt. */
static struct map section_anchors(struct arena *arena, struct image *module)
{
	symbol_vec symbols = image_symbols(module, "*");
	struct map seen = { 0 }, repeated = { 0 }, anchors = { 0 };

	VEC_EACH(symbol, &symbols)
		if (!map_add(arena, &seen, symbol->name))
			map_add(arena, &repeated, symbol->name);
	VEC_EACH(symbol, &symbols) {
		const char *section = symbol->address.section;
		const struct symbol *best = section ? map_get(&anchors, section) : NULL;

		if (!section || map_get(&repeated, symbol->name) || strchr(".$", symbol->name[0]))
			continue;
		if (!best || symbol->is_function > best->is_function)
			map_put(arena, &anchors, section, symbol);
	}
	return anchors;
}

static const struct datum *describe_kernel(const struct records *records, struct image *kernel)
{
	const char *origin = kernel->path, *build_id = kernel->build_id;
	uint64_t anchor = records->program->kernel_anchor;
	uint64_t landmark = image_symbol_address(kernel, TAP_NAME_OF(TAP_KERNEL_LANDMARK));
	RECORD(record, records->arena, HEADER, struct tap_image);

	if (!build_id || !origin)
		build_id = target_build_id(records->target, &origin);
	if (!anchor || !landmark)
		diag_error(
			records->diag, NULL,
			"the kernel's symbol table lacks %s or %s; it needs CONFIG_MODULES and CONFIG_KALLSYMS",
			TAP_NAME_OF(TAP_KERNEL_ANCHOR), TAP_NAME_OF(TAP_KERNEL_LANDMARK));
	SET(record, build_id, build_id);
	SET(record, origin, origin ? origin : "the kernel's symbol table");
	SET(record, landmark_offset, landmark - anchor);
	return record.datum;
}

static const struct datum *describe_module(struct arena *arena, const struct image *module)
{
	RECORD(record, arena, HEADER, struct tap_image);

	SET(record, module, module->name);
	SET(record, build_id, module->build_id);
	SET(record, origin, module->path);
	return record.datum;
}

static const struct datum *describe_section(struct arena *arena, unsigned image, const char *name,
					    const struct symbol *anchor)
{
	RECORD(record, arena, HEADER, struct tap_section);

	SET(record, image, image);
	SET(record, name, name);
	if (anchor) {
		SET(record, anchor, anchor->name);
		SET(record, anchor_offset, anchor->address.offset);
	}
	return record.datum;
}

const struct datum *describe_kernel_layout(const struct records *records)
{
	struct arena *arena = records->arena;
	const kernel_section_vec *all = &records->program->kernel_sections;
	struct datum *images = ARRAY_OF(arena, HEADER, struct tap_image);
	struct datum *sections = ARRAY_OF(arena, HEADER, struct tap_section);
	const struct datum **by_index = ARENA_ARRAY(arena, const struct datum *, all->count);
	RECORD(table, arena, HEADER, struct tap_layout);

	datum_append(arena, images, describe_module(arena, &(struct image){ 0 }));
	by_index[TAP_ABSOLUTE] = describe_section(arena, TAP_ABSOLUTE, "", NULL);
	VEC_EACH(image, &records->program->kernel_images) {
		bool is_module = (*image)->kind == IMAGE_MODULE;
		struct map anchors = is_module ? section_anchors(arena, *image) : (struct map){ 0 };

		VEC_EACH(section, all)
			if (section->image == *image)
				by_index[section - all->items] =
					describe_section(arena, images->fields.count, section->name,
							 map_get(&anchors, section->name));
		datum_append(arena, images,
			     is_module ? describe_module(arena, *image)
				       : describe_kernel(records, *image));
	}
	for (size_t i = 0; i < all->count; i++)
		datum_append(arena, sections, by_index[i]);
	SET_LINK(table, images, images);
	SET(table, image_count, images->fields.count);
	SET_LINK(table, sections, sections);
	SET(table, section_count, sections->fields.count);
	return table.datum;
}

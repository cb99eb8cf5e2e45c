// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Collects the images and sections in which a script has addresses, and describes them so that the
 * runtime can find them in memory and check that they are the same builds.
 */
#include "provider/kernel_layout.h"

#include "common/text.h"
#include "tap/images.h"

#define QUOTE(name) #name
#define NAME_OF(macro) QUOTE(macro)

struct known_section {
	unsigned index;
	const char *name;
};

struct known_image {
	struct image *image;
	struct map sections; /* of struct known_section */
	uint64_t anchor, text_start; /* of the kernel */
};

struct layout {
	bool is_used;
	unsigned section_count; /* without TAP_ABSOLUTE */
	struct map images; /* of struct known_image, by file */
};

static const struct builtin address_builtin = {
	.symbol = "tap_kernel_address",
	.unit = "probes/images",
	.header = "tap/images.h",
	.result = TYPE_LONG,
	.is_pure = true,
	.can_fail = true,
};

static struct layout *layout_of(struct probe_environment *environment)
{
	return provider_state(environment, "kernel layout", sizeof(struct layout));
}

bool kernel_symbol_address(struct image *kernel, const char *name, uint64_t *address)
{
	symbol_vec symbols = image_symbols(kernel, name);

	if (symbols.count)
		*address = symbols.items[0].address.offset;
	return symbols.count;
}

static struct known_image *know_image(struct probe_environment *environment, struct image *image)
{
	struct layout *layout = layout_of(environment);
	const char *key = image->kind == IMAGE_KERNEL || !image->path ? image->name : image->path;
	struct known_image *known = map_get(&layout->images, key);

	if (known)
		return known;
	known = ARENA_NEW(environment->arena, struct known_image);
	known->image = image;
	if (image->kind == IMAGE_KERNEL) {
		kernel_symbol_address(image, NAME_OF(TAP_KERNEL_ANCHOR), &known->anchor);
		kernel_symbol_address(image, "_text", &known->text_start);
	}
	map_put(environment->arena, &layout->images, key, known);
	return known;
}

struct kernel_location kernel_locate_absolute(struct probe_environment *environment,
					      uint64_t address)
{
	layout_of(environment)->is_used = true;
	return (struct kernel_location){ TAP_ABSOLUTE, address };
}

struct kernel_location kernel_locate(struct probe_environment *environment, struct image *image,
				     struct image_address address)
{
	struct layout *layout = layout_of(environment);
	struct known_image *known = know_image(environment, image);
	const char *name = address.section ? address.section : "";
	struct known_section *section = map_get(&known->sections, name);

	/* Per-CPU variables may be linked at 0, and are not moved with the rest. */
	if (address.offset < known->text_start)
		return kernel_locate_absolute(environment, address.offset);
	layout->is_used = true;
	if (!section) {
		section = ARENA_NEW(environment->arena, struct known_section);
		*section = (struct known_section){ ++layout->section_count, name };
		map_put(environment->arena, &known->sections, name, section);
	}
	return (struct kernel_location){ section->index, address.offset - known->anchor };
}

void kernel_location_store(struct arena *arena, struct datum *record,
			   struct kernel_location location)
{
	datum_set_number(arena, record, "section", location.section);
	datum_set_number(arena, record, "offset", location.offset);
}

struct node *kernel_address(struct probe_environment *environment, struct node_maker maker,
			    struct image *image, struct image_address address)
{
	struct kernel_location location = kernel_locate(environment, image, address);
	struct node *section = node_number(maker, location.section);
	struct node *offset = node_number(maker, location.offset);

	return node_builtin(maker, &address_builtin, NODE_KIDS(section, offset));
}

void kernel_add_modules(struct probe_environment *environment, const char *name, image_vec *modules)
{
	struct diag held = { .arena = environment->arena };
	image_vec named = debuginfo_modules(environment->debuginfo, &held, name);

	VEC_EACH(module, &named) {
		bool is_new = true;

		VEC_EACH(earlier, modules)
			is_new &= *earlier != *module;
		if (is_new)
			VEC_PUSH(environment->arena, modules, *module);
	}
}

void kernel_add_named_modules(struct probe_environment *environment, image_vec *modules)
{
	VEC_EACH(name, &environment->symbol_images)
		if (!image_name_is_user(*name))
			kernel_add_modules(environment, *name, modules);
}

image_vec kernel_located_modules(struct probe_environment *environment)
{
	image_vec modules = { 0 };

	MAP_EACH(entry, &layout_of(environment)->images) {
		struct known_image *known = entry->value;

		if (known->image->kind == IMAGE_MODULE)
			VEC_PUSH(environment->arena, &modules, known->image);
	}
	return modules;
}

image_vec kernel_likely_modules(struct probe_environment *environment, const char *name,
				const char *exported_name)
{
	const char *exporter = target_exporter(environment->target, exported_name);
	const char *start = name + strspn(name, "_");
	size_t literal = strcspn(start, "*?[/");
	image_vec modules = { 0 };

	if (exporter && !text_equal(exporter, "vmlinux"))
		kernel_add_modules(environment,
				   strrchr(exporter, '/') ? strrchr(exporter, '/') + 1 : exporter,
				   &modules);
	for (size_t length = literal; length > 1; length--)
		if (length == literal || start[length] == '_')
			kernel_add_modules(environment,
					   arena_strndup(environment->arena, start, length),
					   &modules);
	return modules;
}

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

static struct datum *describe_kernel(struct probe_environment *environment, struct diag *diag,
				     const struct known_image *known)
{
	struct arena *arena = environment->arena;
	struct datum *record = datum_record(arena, "tap/images.h", "struct tap_image");
	const char *origin = known->image->path;
	const char *build_id = known->image->build_id;
	uint64_t landmark = 0;

	if (!build_id || !origin)
		build_id = target_build_id(environment->target, &origin);
	if (!known->anchor ||
	    !kernel_symbol_address(known->image, NAME_OF(TAP_KERNEL_LANDMARK), &landmark))
		diag_error(
			diag, NULL,
			"the kernel's symbol table lacks %s or %s; it needs CONFIG_MODULES and CONFIG_KALLSYMS",
			NAME_OF(TAP_KERNEL_ANCHOR), NAME_OF(TAP_KERNEL_LANDMARK));
	datum_set_string(arena, record, "build_id", build_id);
	datum_set_string(arena, record, "origin", origin ? origin : "the kernel's symbol table");
	datum_set_number(arena, record, "landmark_offset", landmark - known->anchor);
	return record;
}

static struct datum *describe_module(struct arena *arena, const struct image *module)
{
	struct datum *record = datum_record(arena, "tap/images.h", "struct tap_image");

	datum_set_string(arena, record, "module", module->name);
	datum_set_string(arena, record, "build_id", module->build_id);
	datum_set_string(arena, record, "origin", module->path);
	return record;
}

static struct datum *describe_section(struct arena *arena, unsigned image, const char *name,
				      const struct symbol *anchor)
{
	struct datum *record = datum_record(arena, "tap/images.h", "struct tap_section");

	datum_set_number(arena, record, "image", image);
	datum_set_string(arena, record, "name", name);
	if (anchor) {
		datum_set_string(arena, record, "anchor", anchor->name);
		datum_set_number(arena, record, "anchor_offset", anchor->address.offset);
	}
	return record;
}

void kernel_layout_finish(struct probe_environment *environment, struct diag *diag,
			  struct program *program)
{
	struct arena *arena = environment->arena;
	struct layout *layout = layout_of(environment);

	if (!layout->is_used)
		return;
	struct datum *table = datum_record(arena, "tap/images.h", "struct tap_layout");
	struct datum *images = datum_array(arena, "tap/images.h", "struct tap_image");
	struct datum *sections = datum_array(arena, "tap/images.h", "struct tap_section");
	struct datum **by_index = ARENA_ARRAY(arena, struct datum *, layout->section_count + 1);

	datum_append(arena, images, describe_module(arena, &(struct image){ 0 }));
	by_index[TAP_ABSOLUTE] = describe_section(arena, TAP_ABSOLUTE, "", NULL);
	MAP_EACH(entry, &layout->images) {
		struct known_image *known = entry->value;
		bool is_module = known->image->kind == IMAGE_MODULE;
		struct map anchors =
			is_module ? section_anchors(arena, known->image) : (struct map){ 0 };

		MAP_EACH(named, &known->sections) {
			const struct known_section *section = named->value;

			by_index[section->index] =
				describe_section(arena, images->fields.count, section->name,
						 map_get(&anchors, section->name));
		}
		datum_append(arena, images,
			     is_module ? describe_module(arena, known->image)
				       : describe_kernel(environment, diag, known));
	}
	for (unsigned i = 0; i <= layout->section_count; i++)
		datum_append(arena, sections, by_index[i]);
	datum_set(arena, table, "images", images);
	datum_set_number(arena, table, "image_count", images->fields.count);
	datum_set(arena, table, "sections", sections);
	datum_set_number(arena, table, "section_count", sections->fields.count);
	VEC_PUSH(arena, &program->tables, (struct table){ "tap_layout", table });
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* Collects the images and sections in which a script has addresses. */
#include "provider/kernel/layout.h"

#include "common/text.h"

struct known_image {
	struct image *image;
	struct map sections; /* by name, to their positions */
	uint64_t anchor, text_start; /* of the kernel */
};

struct layout {
	kernel_section_vec sections;
	struct map images; /* of struct known_image, by file */
};

static struct layout *layout_of(struct probe_environment *environment)
{
	return provider_state(environment, "kernel layout", sizeof(struct layout));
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
		known->anchor = image_symbol_address(image, TAP_NAME_OF(TAP_KERNEL_ANCHOR));
		known->text_start = image_symbol_address(image, "_text");
	}
	map_put(environment->arena, &layout->images, key, known);
	return known;
}

struct kernel_location kernel_locate_absolute(struct probe_environment *environment,
					      uint64_t address)
{
	struct layout *layout = layout_of(environment);

	if (!layout->sections.count)
		VEC_PUSH(environment->arena, &layout->sections,
			 (struct kernel_section){ .name = "" });
	return (struct kernel_location){ TAP_ABSOLUTE, address };
}

struct kernel_location kernel_locate(struct probe_environment *environment, struct image *image,
				     struct image_address address)
{
	struct layout *layout = layout_of(environment);
	struct known_image *known = know_image(environment, image);
	struct kernel_location absolute = kernel_locate_absolute(environment, address.offset);
	const char *name = address.section ? address.section : "";
	uintptr_t section = (uintptr_t)map_get(&known->sections, name);

	/* Per-CPU variables may be linked at 0, and are not moved with the rest. */
	if (address.offset < known->text_start)
		return absolute;
	if (!section) {
		section = layout->sections.count;
		map_put(environment->arena, &known->sections, name, (void *)section);
		VEC_PUSH(environment->arena, &layout->sections,
			 (struct kernel_section){ known->image, name });
	}
	return (struct kernel_location){ section, address.offset - known->anchor };
}

struct node *kernel_address(struct probe_environment *environment, struct node_maker maker,
			    struct image *image, struct image_address address)
{
	struct kernel_location location = kernel_locate(environment, image, address);
	struct node *section = node_number(maker, location.section);
	struct node *offset = node_number(maker, location.offset);

	return node_intrinsic(maker, INTRINSIC_KERNEL_ADDRESS, NODE_KIDS(section, offset));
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

void kernel_layout_finish(struct probe_environment *environment, struct program *program)
{
	struct layout *layout = layout_of(environment);

	program->kernel_sections = layout->sections;
	MAP_EACH(entry, &layout->images) {
		const struct known_image *known = entry->value;

		VEC_PUSH(environment->arena, &program->kernel_images, known->image);
		if (known->image->kind == IMAGE_KERNEL)
			program->kernel_anchor = known->anchor;
	}
}

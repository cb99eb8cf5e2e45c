// SPDX-License-Identifier: GPL-2.0-or-later
/* Variables outside functions: `$name` beyond the locals, and @var. */
#include "common/text.h"
#include "debuginfo/elf/program.h"
#include "debuginfo/elf/symbols.h"
#include "debuginfo/values/locations.h"

struct named {
	const char *name;
	Dwarf_Die definition, declaration;
};

static bool is_definition_named(Dwarf_Die *die, void *data)
{
	struct named *named = data;

	if (dwarf_tag(die) != DW_TAG_variable || !text_equal(dwarf_diename(die) ?: "", named->name))
		return false;
	if (!dwarf_hasattr(die, DW_AT_location) && !dwarf_hasattr(die, DW_AT_const_value)) {
		named->declaration = *die;
		return false;
	}
	named->definition = *die;
	return true;
}

static const struct ctype *type_by_size(struct image_state *image, uint64_t size)
{
	if (size != 1 && size != 2 && size != 4 && size != 8)
		return NULL;
	return ctype_integer(image->arena, (unsigned)size, true, image->image.kind == IMAGE_USER);
}

static bool at_symbol(struct image_state *image, const struct frame *frame,
		      const struct symbol *symbol, const struct ctype *type, struct place *place,
		      const char **why_not)
{
	*place = (struct place){ .kind = PLACE_MEMORY, .type = type };
	place->node = frame->address(frame, &image->image, symbol->address);
	*why_not = place->node ? NULL : "its address cannot be worked out at run time";
	return place->node != NULL;
}

/* Some compilers give thread-local variables no location. `type` is NULL if it is not known. */
static bool at_thread_symbol(struct image_state *image, const struct frame *frame, const char *name,
			     const struct ctype *type, struct place *place)
{
	uint64_t offset, size;

	if (image->image.kind != IMAGE_USER || !frame->thread_address ||
	    !program_thread_symbol(&image->image, name, &offset, &size))
		return false;
	*place = (struct place){
		.kind = PLACE_MEMORY,
		.type = type ?: type_by_size(image, size),
		.node = frame->thread_address(frame, &image->image, offset),
	};
	return place->type && place->node;
}

static const char *unit_path(struct dwarf_file *file, Dwarf_Die *die)
{
	Dwarf_Die unit;

	return dwarf_diecu(die, &unit, NULL, NULL)
		       ? dwarf_file_path(file, &unit, dwarf_diename(&unit))
		       : NULL;
}

/* With a file, the one in the unit with the shortest such path; without, the external one. */
static bool find_definition(struct dwarf_file *file, const char *name, const char *source,
			    Dwarf_Die *best)
{
	size_t best_rank = SIZE_MAX;
	Dwarf_Die die;

	for (size_t i = 0; name_index_find(file, NAME_VARIABLE, name, i, &die); i++) {
		size_t rank = !die_flag(&die, DW_AT_external);

		if (source) {
			const char *path = unit_path(file, &die);

			if (!source_path_matches(source, path) &&
			    !source_path_matches(source,
						 dwarf_file_path(file, &die, die_file(&die))))
				continue;
			rank = strlen(path ?: "");
		}
		if (rank < best_rank) {
			best_rank = rank;
			*best = die;
		}
	}
	return best_rank != SIZE_MAX;
}

static const struct ctype *type_from_headers(struct image_state *image, const char *name)
{
	struct image_state *headers = headers_default(image->debuginfo);
	struct named named = { .name = name };
	Dwarf_CU *cursor = NULL;
	Dwarf_Die unit;

	while (headers && dwarf_get_units(headers->dwarf->dwarf, cursor, &cursor, NULL, NULL, &unit,
					  NULL) == 0)
		unit_search(&unit, is_definition_named, &named);
	return named.declaration.addr ? dwarf_type_of(headers->dwarf, &named.declaration) : NULL;
}

/* Where no definition is described: an alias such as jiffies, or an image without DWARF. */
static const struct ctype *type_of_symbol(struct image_state *image, const struct symbol *symbol)
{
	const struct ctype *type = btf_type_named(image, NAME_VARIABLE, symbol->name);

	if (!type && symbol->is_global && image->image.kind != IMAGE_USER)
		type = type_from_headers(image, symbol->name);
	return type ?: type_by_size(image, symbol->size);
}

static bool in_image(struct image_state *image, const struct frame *frame, const char *name,
		     const char *source, struct place *place, const char **why_not)
{
	struct dwarf_file *file = image_dwarf(image);
	Dwarf_Die die;

	if (file && find_definition(file, name, source, &die))
		return !(*why_not = variable_place(file, NULL, frame, &die, place));

	const struct symbol *symbol = source && file ? NULL : data_symbol(image, name);

	if (!symbol)
		return at_thread_symbol(image, frame, name, NULL, place);
	if (!symbol->is_global && image_symbols(&image->image, name).count > 1) {
		*why_not =
			"several files have a static of that name, and only DWARF tells them apart";
		return false;
	}

	const struct ctype *type = type_of_symbol(image, symbol);

	*why_not = "its type is not known without DWARF";
	return type && at_symbol(image, frame, symbol, type, place, why_not);
}

/* A unit's declaration has the type, and the symbol has the address, so no index is needed. */
static bool declared_elsewhere(struct image_state *image, const struct frame *frame,
			       struct named *named, struct place *place, const char **why_not)
{
	const struct ctype *type = dwarf_type_of(image->dwarf, &named->declaration);

	if (at_thread_symbol(image, frame, named->name, type, place))
		return true;
	*why_not = "it has been optimised out";
	if (!die_flag(&named->declaration, DW_AT_external))
		return false;

	const struct symbol *symbol = data_symbol(image, named->name);

	if (!symbol && image->image.kind == IMAGE_MODULE) {
		image = kernel_image(image->debuginfo);
		symbol = data_symbol(image, named->name);
	}
	*why_not = "it is defined in another file: name that with @var";
	if (symbol)
		return at_symbol(image, frame, symbol, type, place, why_not);
	return in_image(image, frame, named->name, NULL, place, why_not);
}

bool global_in_scope(const struct code_point *point, const struct frame *frame, const char *name,
		     struct place *place, const char **why_not)
{
	struct image_state *image = image_state(point->image);
	struct named named = { .name = name };
	Dwarf_Die unit;
	int64_t value;

	if (point->scope && dwarf_diecu(&point->scope->frame, &unit, NULL, NULL) &&
	    unit_search(&unit, is_definition_named, &named))
		return !(*why_not = variable_place(image->dwarf, point, frame, &named.definition,
						   place));
	if (named.declaration.addr)
		return declared_elsewhere(image, frame, &named, place, why_not);
	if (unit_enumerator(point, name, &value)) {
		*place = (struct place){ .kind = PLACE_VALUE,
					 .node = node_number(frame->maker, value) };
		return true;
	}

	/* A misspelt local must not find some other file's static. */
	const struct symbol *symbol = data_symbol(image, name);

	return symbol && symbol->is_global && in_image(image, frame, name, NULL, place, why_not);
}

bool scope_find_global(struct diag *diag, struct image *image, const struct frame *frame,
		       const char *name, const char *file, struct place *place)
{
	const char *why_not = NULL;

	if (in_image(image_state(image), frame, name, file, place, &why_not))
		return true;
	if (why_not)
		diag_error(diag, NULL, "variable '%s' of %s cannot be read: %s", name, image->name,
			   why_not);
	else
		diag_error(diag, NULL, "%s has no variable '%s'%s%s", image->name, name,
			   file ? " in " : "", file ?: "");
	if (!why_not && image->kind == IMAGE_KERNEL && !image->path &&
	    !target_config(image_state(image)->debuginfo->target, "CONFIG_KALLSYMS_ALL"))
		diag_note(
			diag, NULL,
			"without CONFIG_KALLSYMS_ALL, only vmlinux or a complete System.map lists the kernel's variables");
	if (!image_has_dwarf(image))
		diag_note(diag, NULL, "%s", image_dwarf_advice(image));
	return false;
}

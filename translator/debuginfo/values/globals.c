// SPDX-License-Identifier: GPL-2.0-or-later
/* Variables outside functions: `$name` beyond the locals, and @var. */
#include "common/file.h"
#include "common/text.h"
#include "debuginfo/dwarf/qualified.h"
#include "debuginfo/elf/program.h"
#include "debuginfo/elf/symbols.h"
#include "debuginfo/values/locations.h"

struct named {
	const char *name; /* without its scopes */
	struct name_choice choice;
	Dwarf_Die definition, declaration;
};

static struct named named_variable(struct arena *arena, const char *name,
				   const struct code_point *near)
{
	return (struct named){ .name = name_without_scopes(name),
			       .choice = { .arena = arena,
					   .written = name,
					   .function = near && near->scope ? &near->scope->function
									   : NULL } };
}

/* True if there is no need to look further. */
static bool consider(Dwarf_Die *die, void *data)
{
	struct named *named = data;
	int tag = dwarf_tag(die);

	if ((tag != DW_TAG_variable &&
	     (tag != DW_TAG_member || !dwarf_hasattr(die, DW_AT_declaration))) ||
	    !text_equal(dwarf_diename(die) ?: "", named->name))
		return false;

	enum name_offer offer = name_choice_offer(&named->choice, die);

	if (offer == NAME_BETTER)
		named->definition = named->declaration = (Dwarf_Die){ 0 };
	if (offer == NAME_WORSE)
		return false;
	*(die_defines_variable(die) ? &named->definition : &named->declaration) = *die;
	return named->definition.addr && !die_may_have_scopes(die);
}

/* NULL if only one variable has the name. */
static const char *ambiguity(const struct name_choice *choice)
{
	if (choice->best.count < 2)
		return NULL;
	return arena_printf(choice->arena, "the name is ambiguous; give @var one of: %s",
			    text_join(choice->arena, &choice->best, ", "));
}

static const struct ctype *type_by_size(struct image_state *image, uint64_t size)
{
	if (size != 1 && size != 2 && size != 4 && size != 8)
		return NULL;
	return ctype_integer(image->arena, (unsigned)size, true, image->image.kind == IMAGE_USER);
}

void choose_this_cpu(struct image *image, struct image_address address, struct node_maker maker,
		     struct place *place)
{
	if (image->kind == IMAGE_USER || !place->node)
		return;
	if (address.section
		    ? text_equal(address.section, ".data..percpu")
		    : address.offset < image_symbol_address(image, "__per_cpu_end") &&
			      address.offset >= image_symbol_address(image, "__per_cpu_start"))
		place->node =
			node_intrinsic(maker, INTRINSIC_THIS_CPU_ADDRESS, NODE_KIDS(place->node));
}

static bool at_symbol(struct image_state *image, const struct frame *frame,
		      const struct symbol *symbol, const struct ctype *type, struct place *place,
		      const char **why_not)
{
	*place = (struct place){ .kind = PLACE_MEMORY, .type = type };
	place->node = frame->address(frame, &image->image, symbol->address);
	choose_this_cpu(&image->image, symbol->address, frame->maker, place);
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

static bool is_in_source(struct dwarf_file *file, Dwarf_Die *die, const char *source)
{
	return source_path_matches(source, unit_path(file, die)) ||
	       source_path_matches(source, dwarf_file_path(file, die, die_file(die)));
}

/* A header's constant is described again in each unit that includes it. */
static bool is_same_constant(Dwarf_Die *left, Dwarf_Die *right)
{
	Dwarf_Die type;

	return die_reference(left, DW_AT_type, &type) && dwarf_tag(&type) == DW_TAG_const_type &&
	       die_number(left, DW_AT_decl_line, 0) == die_number(right, DW_AT_decl_line, 0) &&
	       text_equal(path_base(die_file(left) ?: ""), path_base(die_file(right) ?: ""));
}

/*
 * Of those with one qualified name: with a file, the one in the unit with the shortest such path;
 * without, the external one, or the only one. Returns NULL, or why there is no telling.
 */
static const char *find_definition(struct dwarf_file *file, struct named *named, const char *source)
{
	size_t best_rank = SIZE_MAX;
	string_vec rivals = { 0 };
	Dwarf_Die die;

	for (size_t i = 0; name_index_find(file, NAME_VARIABLE, named->name, i, &die); i++) {
		const char *path = unit_path(file, &die) ?: "";
		size_t rank = source ? strlen(path) : !die_flag(&die, DW_AT_external);
		enum name_offer offer = source && !is_in_source(file, &die, source)
						? NAME_WORSE
						: name_choice_offer(&named->choice, &die);

		if (offer == NAME_BETTER || (offer == NAME_AS_GOOD && rank < best_rank)) {
			best_rank = rank;
			named->definition = die;
			rivals.count = 0;
		} else if (offer == NAME_WORSE || source || !rank || rank > best_rank ||
			   is_same_constant(&die, &named->definition)) {
			continue;
		}
		VEC_PUSH(file->arena, &rivals,
			 arena_printf(file->arena, "%s@%s", named->choice.written,
				      dwarf_file_path(file, &die, die_file(&die)) ?: path));
	}
	return ambiguity(&named->choice)
		       ?: ambiguity(&(struct name_choice){ .arena = file->arena, .best = rivals });
}

static const struct ctype *type_from_headers(struct image_state *image, const char *name)
{
	struct image_state *headers = headers_default(image->debuginfo);
	struct named named = named_variable(image->arena, name, NULL);
	Dwarf_CU *cursor = NULL;
	Dwarf_Die unit;

	while (headers && dwarf_get_units(headers->dwarf->dwarf, cursor, &cursor, NULL, NULL, &unit,
					  NULL) == 0)
		unit_search(&unit, consider, &named);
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
	struct named named = named_variable(image->arena, name, NULL);
	const char *doubt = file ? find_definition(file, &named, source) : NULL;

	if (named.definition.addr)
		return !(*why_not = doubt
					    ?: variable_place(file, NULL, frame, &named.definition,
							      place));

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
	const char *name = named->choice.best.items[0];

	if (at_thread_symbol(image, frame, name, type, place))
		return true;
	*why_not = "it has been optimised out";
	if (!die_flag(&named->declaration, DW_AT_external))
		return false;

	const struct symbol *symbol = data_symbol(image, name);

	if (!symbol && image->image.kind == IMAGE_MODULE) {
		image = kernel_image(image->debuginfo);
		symbol = data_symbol(image, name);
	}
	*why_not = "it is defined in another file: name that with @var";
	if (symbol)
		return at_symbol(image, frame, symbol, type, place, why_not);
	return in_image(image, frame, name, NULL, place, why_not);
}

bool global_in_scope(const struct code_point *point, const struct frame *frame, const char *name,
		     struct place *place, const char **why_not)
{
	struct image_state *image = image_state(point->image);
	struct named named = named_variable(image->arena, name, point);
	Dwarf_Die unit;
	int64_t value;

	if (point->scope && dwarf_diecu(&point->scope->frame, &unit, NULL, NULL))
		unit_search(&unit, consider, &named);
	if ((*why_not = ambiguity(&named.choice)))
		return false;
	if (named.definition.addr)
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

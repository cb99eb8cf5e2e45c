// SPDX-License-Identifier: GPL-2.0-or-later
/* Finds a type or an enumerator by name, in the best source at hand: DWARF, BTF, the headers. */
#include "common/text.h"
#include "debuginfo/dwarf/qualified.h"
#include "debuginfo/types/reader.h"

struct wanted {
	const char *name; /* without its scopes */
	unsigned kinds; /* a bit for each enum name_kind */
	struct name_choice choice;
	Dwarf_Die found;
};

static struct wanted wanted_name(struct arena *arena, const char *written, unsigned kinds)
{
	return (struct wanted){ .name = name_without_scopes(written),
				.kinds = kinds,
				.choice = { .arena = arena, .written = written } };
}

void types_tell_source(struct image_state *image, enum type_source source, const char *path)
{
	static const char *const names[] = { "DWARF in", "BTF in", "the headers in" };

	if (!image->told_type_source[source])
		diag_verbose(image->debuginfo->log, 1, "types of %s: from %s %s", image->image.name,
			     names[source], path);
	image->told_type_source[source] = true;
}

static bool has_name(Dwarf_Die *die, const char *name)
{
	return text_equal(dwarf_diename(die) ?: "", name);
}

/* True if there is no need to look further. */
static bool consider(Dwarf_Die *die, void *data)
{
	struct wanted *wanted = data;
	enum name_kind kind = name_kind_of_type(dwarf_tag(die));
	Dwarf_Die named = { 0 };

	if (kind == NAME_ENUM && (wanted->kinds & 1u << NAME_ENUMERATOR))
		DIE_EACH_CHILD(child, die)
			if (has_name(&child, wanted->name))
				named = child;
	if ((wanted->kinds & 1u << kind) && has_name(die, wanted->name) &&
	    !dwarf_hasattr(die, DW_AT_declaration))
		named = *die;
	if (!named.addr || name_choice_offer(&wanted->choice, &named) != NAME_BETTER)
		return false;
	wanted->found = *die;
	return !die_may_have_scopes(die);
}

/* A tag may mean different things in different units, and the probe's own has the last word. */
static const struct ctype *in_unit(const struct code_point *point, struct wanted *wanted)
{
	Dwarf_Die unit;

	if (!point || !point->scope || !dwarf_diecu(&point->scope->frame, &unit, NULL, NULL))
		return NULL;
	wanted->choice.function = &point->scope->function;
	unit_search(&unit, consider, wanted);
	if (!name_choice_is_in_scope(&wanted->choice))
		return NULL;
	return dwarf_type_at(image_state(point->image)->dwarf, &wanted->found);
}

static const struct ctype *in_dwarf(struct dwarf_file *file, struct wanted *wanted)
{
	Dwarf_Die die;

	wanted->choice.rank = 0;
	for (enum name_kind kind = 0; kind < NAME_KINDS; kind++)
		for (size_t i = 0; (wanted->kinds & 1u << kind) &&
				   name_index_find(file, kind, wanted->name, i, &die);
		     i++)
			consider(&die, wanted);
	if (!wanted->choice.rank)
		return NULL;
	types_tell_source(file->image, TYPES_FROM_DWARF, file->file->path);
	return dwarf_type_at(file, &wanted->found);
}

static const struct ctype *in_image(struct image_state *image, struct wanted *wanted)
{
	const struct ctype *type = NULL;

	if (image && image_dwarf(image))
		return in_dwarf(image->dwarf, wanted);
	for (enum name_kind kind = 0; image && !type && kind < NAME_KINDS; kind++)
		if (wanted->kinds & 1u << kind)
			type = btf_type_named(image, kind, wanted->choice.written);
	return type;
}

/* The headers also have the types of much that is built as modules. */
static const struct ctype *in_kernel(struct debuginfo *debuginfo, struct wanted *wanted)
{
	struct image_state *kernel = kernel_image(debuginfo);
	const struct ctype *type = in_image(kernel, wanted);

	if (!type && (type = in_image(headers_default(debuginfo), wanted)))
		types_tell_source(kernel, TYPES_FROM_HEADERS, debuginfo->target->build_tree);
	return type;
}

static const struct ctype *in_image_or_kernel(struct image_state *image, struct wanted *wanted)
{
	const struct ctype *type = in_image(image, wanted);

	return type || image->image.kind == IMAGE_USER ? type : in_kernel(image->debuginfo, wanted);
}

const struct ctype *types_complete(struct image_state *image, enum name_kind kind, const char *tag)
{
	struct wanted wanted = wanted_name(image->arena, tag, 1u << kind);

	/* Compiling the headers is not worth it for what a kernel's own DWARF or BTF lacks. */
	if (image->image.kind == IMAGE_KERNEL)
		return in_image(image, &wanted);
	return in_image_or_kernel(image, &wanted);
}

bool image_name_is_user(const char *name)
{
	if (text_ends_with(name, ".ko") || text_matches("*.ko.*", name))
		return false;
	return strchr(name, '/') || text_matches("*.so*", name);
}

static const struct ctype *in_named_place(struct debuginfo *debuginfo, struct diag *diag,
					  const char *where, struct wanted *wanted)
{
	const struct ctype *type = NULL;

	if (text_equal(where, "kernel") || text_equal(where, "kernel<vmlinux.h>"))
		return in_kernel(debuginfo, wanted);
	if (strchr(where, '<'))
		return in_image(headers_named(debuginfo, diag, where), wanted);
	if (image_name_is_user(where)) {
		struct image *program = debuginfo_program(debuginfo, diag, where);

		if (program && !image_has_dwarf(program)) {
			diag_error(diag, NULL, "%s has no DWARF", where);
			diag_note(diag, NULL, "%s", image_dwarf_advice(program));
		}
		return in_image(image_state(program), wanted);
	}

	image_vec modules = debuginfo_modules(debuginfo, diag, where);

	VEC_EACH(module, &modules)
		type = type ?: in_image(image_state(*module), wanted);

	/* The module may be built in here, or its BTF may leave the type to the kernel's. */
	return type ?: in_kernel(debuginfo, wanted);
}

static const struct ctype *search(struct debuginfo *debuginfo, struct diag *held, const char *where,
				  const struct code_point *near, struct wanted *wanted)
{
	const struct ctype *type = NULL;

	if (!where || !*where) {
		type = in_unit(near, wanted);
		if (!type && near && near->image->kind != IMAGE_KERNEL)
			type = in_image(image_state(near->image), wanted);
		return type ?: in_kernel(debuginfo, wanted);
	}

	string_vec places = text_split(debuginfo->arena, where, ":");

	VEC_EACH(place, &places)
		type = type ?: in_named_place(debuginfo, held, *place, wanted);
	return type;
}

static void report_missing(struct diag *diag, const struct diag *held, const char *what,
			   const char *name, const char *where, const struct code_point *near)
{
	if (where && *where) {
		diag_error(diag, NULL, "there is no %s '%s' in %s", what, name, where);
	} else {
		bool has_own = near && near->image->kind != IMAGE_KERNEL;

		diag_error(diag, NULL, "there is no %s '%s' in %s%sthe kernel or its usual headers",
			   what, name, has_own ? near->image->name : "", has_own ? ", " : "");
		diag_note(
			diag, NULL,
			"name its module, program or header in a further argument, such as \"ext4\" or \"kernel<linux/x.h>\"");
	}
	VEC_EACH(message, &held->messages)
		diag_note(diag, NULL, "%s", message->message);
}

static bool is_unambiguous(struct diag *diag, const char *what, const struct wanted *wanted)
{
	if (wanted->choice.best.count < 2)
		return true;
	return diag_error(diag, NULL, "the %s '%s' is ambiguous; write one of: %s", what,
			  wanted->choice.written,
			  text_join(diag->arena, &wanted->choice.best, ", "));
}

static struct wanted parse_type_name(struct arena *arena, const char *name)
{
	static const struct {
		const char *keyword;
		enum name_kind kind;
	} keywords[] = {
		{ "struct ", NAME_STRUCT },
		{ "class ", NAME_STRUCT },
		{ "union ", NAME_UNION },
		{ "enum ", NAME_ENUM },
	};

	for (size_t i = 0; i < ARRAY_LENGTH(keywords); i++) {
		if (text_starts_with(name, keywords[i].keyword)) {
			name += strlen(keywords[i].keyword);
			return wanted_name(arena, name + strspn(name, " "), 1u << keywords[i].kind);
		}
	}
	return wanted_name(arena, name,
			   1u << NAME_STRUCT | 1u << NAME_UNION | 1u << NAME_ENUM |
				   1u << NAME_TYPEDEF);
}

/* GCC's names for the integer types that people spell otherwise. */
static const char *compilers_spelling(const char *name)
{
	static const char *const spellings[][2] = {
		{ "unsigned", "unsigned int" },
		{ "short", "short int" },
		{ "unsigned short", "short unsigned int" },
		{ "long", "long int" },
		{ "unsigned long", "long unsigned int" },
		{ "long long", "long long int" },
		{ "unsigned long long", "long long unsigned int" },
	};

	for (size_t i = 0; i < ARRAY_LENGTH(spellings); i++)
		if (text_equal(name, spellings[i][0]))
			return spellings[i][1];
	return NULL;
}

const struct ctype *debuginfo_type(struct debuginfo *debuginfo, struct diag *diag, const char *name,
				   const char *where, const struct code_point *near)
{
	struct diag held = { .arena = debuginfo->arena };
	struct wanted wanted = parse_type_name(debuginfo->arena, compilers_spelling(name) ?: name);
	const struct ctype *type = search(debuginfo, &held, where, near, &wanted);

	if (!type && compilers_spelling(name)) {
		wanted = parse_type_name(debuginfo->arena, name);
		type = search(debuginfo, &held, where, near, &wanted);
	}
	if (!type)
		report_missing(diag, &held, "type", name, where, near);
	return is_unambiguous(diag, "type", &wanted) ? type : NULL;
}

static bool enumerator_value(const struct ctype *type, const char *name, int64_t *value)
{
	const ctype_enumerator_vec *enumerators = type ? ctype_enumerators(type) : NULL;

	for (size_t i = 0; enumerators && i < enumerators->count; i++) {
		if (text_equal(enumerators->items[i].name, name)) {
			*value = enumerators->items[i].value;
			return true;
		}
	}
	return false;
}

bool unit_enumerator(const struct code_point *point, const char *name, int64_t *value)
{
	struct image_state *image = image_state(point->image);
	struct wanted wanted = wanted_name(image->arena, name, 1u << NAME_ENUMERATOR);

	in_unit(point, &wanted);
	return wanted.choice.best.count == 1 &&
	       enumerator_value(dwarf_type_at(image->dwarf, &wanted.found), wanted.name, value);
}

bool debuginfo_enumerator(struct debuginfo *debuginfo, struct diag *diag, const char *name,
			  const char *where, const struct code_point *near, int64_t *value)
{
	struct diag held = { .arena = debuginfo->arena };
	struct wanted wanted = wanted_name(debuginfo->arena, name, 1u << NAME_ENUMERATOR);

	if (enumerator_value(search(debuginfo, &held, where, near, &wanted), wanted.name, value))
		return is_unambiguous(diag, "enumerator", &wanted);
	report_missing(diag, &held, "enumerator", name, where, near);
	return false;
}

// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Whether C++ passes a class as its bytes or by a hidden pointer. clang says which. For GCC the
 * answer follows from the Itanium ABI's rule: a pointer is passed if the class, or any part of it,
 * has a virtual table, or a destructor or a copying or moving constructor that somebody wrote, or
 * if all such constructors are deleted.
 */
#include "common/text.h"
#include "debuginfo/dwarf/producer.h"
#include "debuginfo/types/reader.h"

enum {
	MOST_PARTS = 4096
};

/*
 * The tag of the reference by which a member function takes its own class, and nothing else; or 0.
 */
static int takes_own_class(Dwarf_Die *function, Dwarf_Die *class)
{
	Dwarf_Die reference, target;
	unsigned count = 0;
	int tag = 0;

	DIE_EACH_CHILD(child, function) {
		if (dwarf_tag(&child) != DW_TAG_formal_parameter ||
		    die_flag(&child, DW_AT_artificial))
			continue;
		if (!count++ && die_reference(&child, DW_AT_type, &reference) &&
		    dwarf_peel_type(&reference, &reference) == 0 &&
		    die_reference(&reference, DW_AT_type, &target) &&
		    dwarf_peel_type(&target, &target) == 0 && target.addr == class->addr)
			tag = dwarf_tag(&reference);
	}
	if (tag != DW_TAG_reference_type && tag != DW_TAG_rvalue_reference_type)
		return 0;
	/* DWARF does not show whether further parameters have defaults. */
	return count == 1 ? tag : -1;
}

/* A template's constructor has the class's name without its arguments. */
static bool is_constructor(const char *name, Dwarf_Die *class)
{
	const char *class_name = dwarf_diename(class) ?: "<lambda>";
	size_t length = strcspn(class_name + 1, "<") + 1;

	return strlen(name) == length && strncmp(name, class_name, length) == 0;
}

static bool is_written(Dwarf_Die *function)
{
	return !die_flag(function, DW_AT_artificial) && !die_flag(function, DW_AT_deleted) &&
	       die_number(function, DW_AT_defaulted, 0) != DW_DEFAULTED_in_class;
}

static enum class_passing by_own_functions(Dwarf_Die *class)
{
	bool has_deleted = false, can_be_copied = false, is_in_doubt = false;

	DIE_EACH_CHILD(child, class) {
		const char *name = dwarf_diename(&child) ?: "";

		if (die_number(&child, DW_AT_virtuality, DW_VIRTUALITY_none) != DW_VIRTUALITY_none)
			return CLASS_BY_REFERENCE;
		if (dwarf_tag(&child) != DW_TAG_subprogram)
			continue;

		int reference = is_constructor(name, class) ? takes_own_class(&child, class) : 0;

		if ((*name == '~' || reference > 0) && is_written(&child))
			return CLASS_BY_REFERENCE;
		is_in_doubt |= reference < 0;
		if (reference > 0)
			*(die_flag(&child, DW_AT_deleted) ? &has_deleted : &can_be_copied) = true;

		/* Declaring an assignment that moves takes the implicit constructors away. */
		has_deleted |= text_equal(name, "operator=") &&
			       !die_flag(&child, DW_AT_artificial) &&
			       takes_own_class(&child, class) == DW_TAG_rvalue_reference_type;
	}
	if (has_deleted && !can_be_copied)
		return CLASS_BY_REFERENCE;
	return is_in_doubt ? CLASS_UNKNOWN : CLASS_BY_VALUE;
}

static enum class_passing passing_of(const struct ctype *type, unsigned *parts)
{
	if (++*parts > MOST_PARTS)
		return CLASS_UNKNOWN;
	if (type->kind == CTYPE_ARRAY)
		return passing_of(ctype_target(type), parts);
	if (type->kind != CTYPE_STRUCT && type->kind != CTYPE_UNION)
		return CLASS_BY_VALUE;

	const ctype_member_vec *members = ctype_members(type);
	Dwarf_Die *class = ctype_die(type);

	if (!members)
		return CLASS_UNKNOWN;
	if (!class || die_language(class) == LANGUAGE_C)
		return CLASS_BY_VALUE;
	switch (die_number(class, DW_AT_calling_convention, 0)) {
	case DW_CC_pass_by_reference:
		return CLASS_BY_REFERENCE;
	case DW_CC_pass_by_value:
		return CLASS_BY_VALUE;
	}

	enum class_passing passing = by_own_functions(class);

	for (size_t i = 0; i < members->count && passing != CLASS_BY_REFERENCE; i++)
		passing = passing_of(members->items[i].type, parts) ?: passing;
	return passing;
}

enum class_passing ctype_class_passing(const struct ctype *type)
{
	return passing_of(type, &(unsigned){ 0 });
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* Entries have no links to their parents, so scopes are found by going down from the unit. */
#include "debuginfo/dwarf/qualified.h"

#include "common/buffer.h"
#include "common/text.h"
#include "debuginfo/dwarf/producer.h"

enum {
	RANK_OUT_OF_SCOPE = 1,
	RANK_GLOBAL,
};

bool die_may_have_scopes(Dwarf_Die *die)
{
	enum language language = die_language(die);

	return language != LANGUAGE_C && language != LANGUAGE_GO;
}

/* A definition may stand outside the scope that declares it. */
static Dwarf_Die declaration_of(Dwarf_Die *die)
{
	Dwarf_Die declaration = die_origin(die);
	Dwarf_Attribute attribute;

	if (dwarf_attr(&declaration, DW_AT_specification, &attribute))
		dwarf_formref_die(&attribute, &declaration);
	return declaration;
}

/* Moves `parent` to its child that is, or holds, the entry. */
static bool descend(Dwarf_Die *parent, const Dwarf_Die *die)
{
	Dwarf_Die holder = { 0 };

	DIE_EACH_CHILD(child, parent) {
		if (child.addr > die->addr)
			break;
		holder = child;
	}
	*parent = holder;
	return holder.addr != NULL;
}

static bool may_be_left_out(Dwarf_Die *scope)
{
	if (dwarf_tag(scope) == DW_TAG_enumeration_type)
		return !die_flag(scope, DW_AT_enum_class);
	return die_flag(scope, DW_AT_export_symbols);
}

static void add_scopes(struct buffer *out, Dwarf_Die *die, bool is_full, int *steps)
{
	Dwarf_Die declaration = declaration_of(die), scope;

	if (!die_may_have_scopes(die) || !dwarf_diecu(&declaration, &scope, NULL, NULL))
		return;
	while (++*steps < DIE_MAX_DEPTH && descend(&scope, &declaration) &&
	       scope.addr != declaration.addr) {
		if (declaration_of(&scope).addr != scope.addr) {
			buffer_truncate(out, 0);
			add_scopes(out, &scope, is_full, steps);
		}
		if (dwarf_diename(&scope) && (is_full || !may_be_left_out(&scope)))
			buffer_printf(out, "%s::", dwarf_diename(&scope));
	}
}

static const char *qualified_name(struct arena *arena, Dwarf_Die *die, bool is_full)
{
	struct buffer out = { .arena = arena };

	add_scopes(&out, die, is_full, &(int){ 0 });
	buffer_add_text(&out, dwarf_diename(die) ?: "");
	return buffer_text(&out);
}

const char *die_qualified_name(struct arena *arena, Dwarf_Die *die)
{
	return qualified_name(arena, die, false);
}

const char *name_without_scopes(const char *name)
{
	int depth = 0;

	for (const char *at = name; *at; at++) {
		depth += !!strchr("<([", *at) - !!strchr(">)]", *at);
		if (depth <= 0 && text_starts_with(at, "::"))
			name = at + 2;
	}
	return name;
}

static size_t rank_of(const struct name_choice *choice, Dwarf_Die *die, bool is_full)
{
	const char *name = qualified_name(choice->arena, die, is_full);

	if (text_starts_with(choice->written, "::"))
		return text_equal(name, choice->written + 2) ? RANK_GLOBAL : 0;
	if (!text_ends_with(name, choice->written))
		return 0;

	size_t unwritten = strlen(name) - strlen(choice->written);

	if (!unwritten)
		return RANK_GLOBAL;
	if (name[unwritten - 1] != ':')
		return 0;
	if (choice->function &&
	    strncmp(qualified_name(choice->arena, choice->function, is_full), name, unwritten) == 0)
		return RANK_GLOBAL + unwritten;
	return RANK_OUT_OF_SCOPE;
}

enum name_offer name_choice_offer(struct name_choice *choice, Dwarf_Die *die)
{
	size_t rank = rank_of(choice, die, false) ?: rank_of(choice, die, true);
	bool is_better = rank > choice->rank;

	if (!rank || rank < choice->rank)
		return NAME_WORSE;
	if (is_better)
		choice->best = (string_vec){ 0 };
	choice->rank = rank;

	const char *name = die_qualified_name(choice->arena, die);

	if (!string_vec_contains(&choice->best, name))
		VEC_PUSH(choice->arena, &choice->best, name);
	return is_better ? NAME_BETTER : NAME_AS_GOOD;
}

bool name_choice_is_in_scope(const struct name_choice *choice)
{
	return choice->rank >= RANK_GLOBAL;
}

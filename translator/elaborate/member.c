// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Which member a name means. As in C++, a class's own member hides those of its bases, and a name
 * that two bases have is ambiguous. A base's own name selects that base.
 */
#include "common/text.h"
#include "elaborate/object.h"

enum {
	MOST_BASES = 4096
};

/* A class within the object. Every way to a virtual base leads to the same one. */
struct subobject {
	const struct subobject *outer;
	const struct ctype_member *base; /* NULL for the whole object */
	const struct ctype *type;
	const char *virtual_base; /* the nearest one around it, or "" */
	uint64_t bit_offset; /* within that */
};

struct finding {
	struct subobject owner;
	struct ctype_member member; /* without a type if it is static */
};

struct search {
	struct arena *arena;
	const char *name;
	bool wants_base;
	VEC(struct finding) findings;
	string_vec hidden; /* the virtual bases of the classes that have the name themselves */
	string_vec others; /* the names that were passed over */
	unsigned base_count;
};

/* A struct that is being searched, and where it lies in the outermost. */
struct open_record {
	const ctype_member_vec *members;
	size_t next;
	uint64_t bit_offset;
};

/* Looks into each anonymous struct once, however often it is included. */
static bool find_own(struct search *search, const struct ctype *record, struct ctype_member *found)
{
	VEC(struct open_record) outer = { 0 };
	struct open_record open = { ctype_members(record), 0, 0 };
	struct arena *arena = search->arena;
	struct map entered = { 0 };

	while (open.next < open.members->count || outer.count) {
		if (open.next == open.members->count) {
			open = outer.items[--outer.count];
			continue;
		}
		*found = open.members->items[open.next++];
		found->bit_offset += open.bit_offset;

		const char *name = search->wants_base ? found->base_name : found->name;

		if (name && text_equal(name, search->name))
			return true;
		if (name && !search->wants_base)
			VEC_PUSH(arena, &search->others, name);

		const ctype_member_vec *inner =
			found->name || found->base_name ? NULL : ctype_members(found->type);

		if (inner && map_add(arena, &entered, arena_printf(arena, "%p", (void *)inner))) {
			VEC_PUSH(arena, &outer, open);
			open = (struct open_record){ inner, 0, found->bit_offset };
		}
	}
	*found = (struct ctype_member){ 0 };
	return ctype_has_static(record, search->name);
}

static void search_class(struct search *search, const struct subobject *class, bool is_hidden)
{
	const ctype_member_vec *members = ctype_members(class->type);
	struct ctype_member member;

	if (!members || ++search->base_count > MOST_BASES)
		return;
	if (!is_hidden && (is_hidden = find_own(search, class->type, &member)))
		VEC_PUSH(search->arena, &search->findings, (struct finding){ *class, member });
	VEC_EACH(base, members) {
		if (!base->base_name)
			continue;

		struct subobject inner = { arena_copy(search->arena, class, sizeof(*class)), base,
					   base->type, class->virtual_base,
					   class->bit_offset + base->bit_offset };

		if (base->virtual_slot) {
			inner.virtual_base = base->base_name;
			inner.bit_offset = 0;
		}
		if (base->virtual_slot && is_hidden)
			VEC_PUSH(search->arena, &search->hidden, base->base_name);
		search_class(search, &inner, is_hidden);
	}
}

static bool is_same_member(const struct finding *left, const struct finding *right)
{
	if (left->member.virtual_slot && right->member.virtual_slot)
		return true;
	return text_equal(left->owner.virtual_base, right->owner.virtual_base) &&
	       left->owner.bit_offset + left->member.bit_offset ==
		       right->owner.bit_offset + right->member.bit_offset &&
	       left->owner.type == right->owner.type;
}

static void add_bases(struct arena *arena, const struct subobject *class, ctype_member_vec *path)
{
	if (!class->base)
		return;
	add_bases(arena, class->outer, path);
	VEC_PUSH(arena, path, *class->base);
}

/* As a script would write it: "Middle->Left->name". */
static const char *path_text(const struct search *search, const struct finding *finding)
{
	ctype_member_vec bases = { 0 };
	string_vec names = { 0 };

	add_bases(search->arena, &finding->owner, &bases);
	VEC_EACH(base, &bases)
		VEC_PUSH(search->arena, &names, base->base_name);
	VEC_PUSH(search->arena, &names, search->name);
	return text_join(search->arena, &names, "->");
}

static bool report_missing(const struct access *access, const struct ctype *record,
			   const struct search *search)
{
	diag_error(access->diag, access->maker.location, "'%s' has no member '%s'",
		   ctype_spelling(record), search->name);
	diag_suggest(access->diag, search->name, &search->others);
	diag_note(access->diag, NULL, "its members are: %s",
		  text_join(search->arena, &search->others, " "));
	return false;
}

bool member_path(const struct access *access, const struct ctype *record, const char *name,
		 ctype_member_vec *path)
{
	struct search search = { .arena = access->maker.arena, .name = name };
	struct subobject whole = { .type = record, .virtual_base = "" };
	const struct finding *chosen = NULL;

	search_class(&search, &whole, false);
	search.wants_base = !search.findings.count;
	if (search.wants_base)
		search_class(&search, &whole, false);
	VEC_EACH(finding, &search.findings) {
		if (string_vec_contains(&search.hidden, finding->owner.virtual_base))
			continue;
		if (chosen && !is_same_member(chosen, finding))
			return diag_error(access->diag, access->maker.location,
					  "'%s' is ambiguous in '%s'; write ->%s or ->%s", name,
					  ctype_spelling(record), path_text(&search, chosen),
					  path_text(&search, finding));
		chosen = chosen ?: finding;
	}
	if (!chosen)
		return report_missing(access, record, &search);
	if (!chosen->member.type)
		return diag_error(
			access->diag, access->maker.location,
			"'%s' is a static member of '%s'; read it with @var(\"CLASS::%s\")", name,
			ctype_spelling(chosen->owner.type), name);
	add_bases(search.arena, &chosen->owner, path);
	VEC_PUSH(search.arena, path, chosen->member);
	return true;
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* Builds the tree of probe points. Providers and tapsets join it when a point may name them. */
#include "elaborate/point_tree.h"

#include "common/text.h"

/* A provider's form that is spelled out only as far as its first component. */
struct folded_form {
	const char *text; /* NULL once it is unfolded */
	const struct provider *provider;
	const char *first_name;
};

struct point_tree {
	struct diag *diag;
	struct library *library;
	struct point_branch root;
	VEC(struct folded_form) folded;
	script_vec added;
	struct map patterns_loaded;
};

const char *branch_label(struct arena *arena, const char *name, enum argument_kind argument)
{
	if (argument == ARGUMENT_NONE)
		return name;
	return arena_printf(arena, "%s(%s)", name,
			    argument == ARGUMENT_NUMBER ? "number" : "string");
}

enum argument_kind argument_kind_of(const struct component *component)
{
	if (!component->argument)
		return ARGUMENT_NONE;
	return component->argument->kind == NODE_NUMBER ? ARGUMENT_NUMBER : ARGUMENT_STRING;
}

static struct point_branch *branch_child(struct arena *arena, struct point_branch *parent,
					 const char *name, enum argument_kind argument)
{
	const char *label = branch_label(arena, name ? name : "*", argument);
	struct point_branch *child = map_get(&parent->children, label);

	if (!child) {
		child = ARENA_NEW(arena, struct point_branch);
		child->name = name;
		child->argument = argument;
		map_put(arena, &parent->children, label, child);
	}
	return child;
}

/* The `,` or closing bracket that ends the alternative which starts at `text`. */
static const char *alternative_end(const char *text)
{
	for (int depth = 0; *text; text++) {
		if (depth == 0 && strchr(",]}", *text))
			break;
		depth += (*text == '[' || *text == '{') - (*text == ']' || *text == '}');
	}
	return text;
}

/* Expands the brackets that come before any of the characters in `stops`. */
static void expand_form(struct arena *arena, const char *form, const char *stops, string_vec *forms)
{
	const char *open = strpbrk(form, "[{");

	if (!open || open > form + strcspn(form, stops)) {
		VEC_PUSH(arena, forms, form);
		return;
	}
	const char *close = alternative_end(open + 1);
	int head = (int)(open - form);

	while (*close == ',')
		close = alternative_end(close + 1);
	if (*open == '[')
		expand_form(arena, arena_printf(arena, "%.*s%s", head, form, close + 1), stops,
			    forms);
	for (const char *start = open + 1; start < close; start = alternative_end(start) + 1) {
		int length = (int)(alternative_end(start) - start);

		expand_form(arena,
			    arena_printf(arena, "%.*s%.*s%s", head, form, length, start, close + 1),
			    stops, forms);
	}
}

/* The child for the component that `form` starts with. */
static struct point_branch *form_child(struct arena *arena, struct point_branch *branch,
				       const char *form)
{
	size_t length = strcspn(form, "(.");
	const char *name = arena_strndup(arena, form, length);
	enum argument_kind argument = ARGUMENT_NONE;

	if (form[length] == '(')
		argument = form[length + 1] == 'N' ? ARGUMENT_NUMBER : ARGUMENT_STRING;
	return branch_child(arena, branch, text_equal(name, "NAME") ? NULL : name, argument);
}

static void add_form(struct arena *arena, struct point_branch *branch, const char *form,
		     const struct provider *provider)
{
	string_vec components = text_split(arena, form, ".");

	VEC_EACH(component, &components)
		branch = form_child(arena, branch, *component);
	if (!branch->providers.count ||
	    branch->providers.items[branch->providers.count - 1] != provider)
		VEC_PUSH(arena, &branch->providers, provider);
}

static void add_providers(struct arena *arena, struct point_tree *tree)
{
	for (size_t i = 0; i < provider_count; i++) {
		string_vec forms = { 0 };

		for (const char *const *form = providers[i]->forms; form && *form; form++)
			expand_form(arena, *form, ".", &forms);
		VEC_EACH(form, &forms)
			VEC_PUSH(arena, &tree->folded,
				 (struct folded_form){
					 *form, providers[i],
					 form_child(arena, &tree->root, *form)->name });
	}
}

static void unfold_forms(struct arena *arena, struct point_tree *tree, const char *pattern)
{
	VEC_EACH(folded, &tree->folded) {
		string_vec forms = { 0 };

		if (!folded->text ||
		    (folded->first_name && !text_matches(pattern, folded->first_name)))
			continue;
		expand_form(arena, folded->text, "", &forms);
		VEC_EACH(form, &forms)
			add_form(arena, &tree->root, *form, folded->provider);
		folded->text = NULL;
	}
}

static void add_alias(struct point_tree *tree, struct probe *alias, const struct probe_point *name)
{
	struct arena *arena = tree->diag->arena;
	struct point_branch *branch = &tree->root;

	/* So that wildcards meet the providers' points before the aliases. */
	unfold_forms(arena, tree, name->components.items[0].name);
	VEC_EACH(component, &name->components) {
		if (component->argument) {
			diag_error(
				tree->diag, component->location,
				"an alias's name cannot hold an argument; use plain names joined by '.'");
			return;
		}
		branch = branch_child(arena, branch, component->name, ARGUMENT_NONE);
	}
	VEC_PUSH(arena, &branch->aliases, alias);
}

static void add_script(struct point_tree *tree, struct script *script)
{
	VEC_EACH(added, &tree->added) {
		if (*added == script)
			return;
	}
	VEC_PUSH(tree->diag->arena, &tree->added, script);
	VEC_EACH(alias, &script->aliases) {
		VEC_EACH(name, &(*alias)->names)
			add_alias(tree, *alias, *name);
	}
}

struct point_tree *point_tree_new(struct diag *diag, struct library *library,
				  const script_vec *scripts)
{
	struct point_tree *tree = ARENA_NEW(diag->arena, struct point_tree);

	tree->diag = diag;
	tree->library = library;
	add_providers(diag->arena, tree);
	VEC_EACH(script, scripts)
		add_script(tree, *script);
	return tree;
}

static void add_family(struct point_tree *tree, const char *first_component)
{
	script_vec scripts = library_find(tree->library, LIBRARY_ALIAS, first_component);

	VEC_EACH(script, &scripts)
		add_script(tree, *script);
}

const struct point_branch *point_tree_root(struct point_tree *tree, const char *pattern)
{
	const char *spanning = strstr(pattern, "**");

	if (spanning)
		pattern = arena_strndup(tree->diag->arena, pattern, spanning + 1 - pattern);
	if (!map_add(tree->diag->arena, &tree->patterns_loaded, pattern))
		return &tree->root;
	unfold_forms(tree->diag->arena, tree, pattern);
	if (!text_is_glob(pattern)) {
		add_family(tree, pattern);
		return &tree->root;
	}
	string_vec families = library_names(tree->library, LIBRARY_ALIAS);

	VEC_EACH(family, &families) {
		if (text_matches(pattern, *family))
			add_family(tree, *family);
	}
	return &tree->root;
}

static void list_branch(struct arena *arena, const struct point_branch *branch, const char *path,
			string_vec *forms)
{
	if (branch->providers.count)
		VEC_PUSH(arena, forms, path + 1);
	MAP_EACH(child, &branch->children)
		list_branch(arena, child->value, arena_printf(arena, "%s.%s", path, child->key),
			    forms);
}

string_vec elaborate_probe_types(struct arena *arena)
{
	struct point_tree tree = { 0 };
	string_vec forms = { 0 };

	add_providers(arena, &tree);
	unfold_forms(arena, &tree, "*");
	list_branch(arena, &tree.root, "", &forms);
	string_vec_sort(&forms);
	return forms;
}

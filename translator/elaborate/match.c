// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Follows each probe point down the tree of points, through wildcards and aliases, to the
 * providers. Failures are held until it is known whether a `?`, a `!` or a wildcard forgives them.
 */
#include "elaborate/elaboration.h"
#include "elaborate/point_tree.h"

enum {
	MAX_ALIAS_DEPTH = 100,
	MAX_EXPANSIONS = 100000
};

struct search {
	struct elaboration *work;
	const struct step *step;
	const char *name; /* pn(), once an alias has settled it */
	bool is_optional;
	struct diag *failures;
};

/* A point on its way down the tree. Components before `position` have lost their wildcards. */
struct descent {
	const struct point_branch *branch;
	struct probe_point point;
	size_t position;
	bool is_spanning; /* has met `**`, which stops at aliases */
};

static bool follow_points(const struct search *outer, const struct probe *probe,
			  const struct component *suffix, size_t suffix_count);
static bool descend(const struct search *search, struct descent at);

/* A copy of `point` with `removed` components at `position` replaced by `count` others. */
static struct probe_point splice(struct arena *arena, const struct probe_point *point,
				 size_t position, size_t removed,
				 const struct component *components, size_t count)
{
	struct probe_point result = *point;

	result.components = (typeof(result.components)){ 0 };
	for (size_t i = 0; i < position; i++)
		VEC_PUSH(arena, &result.components, point->components.items[i]);
	for (size_t i = 0; i < count; i++)
		VEC_PUSH(arena, &result.components, components[i]);
	for (size_t i = position + removed; i < point->components.count; i++)
		VEC_PUSH(arena, &result.components, point->components.items[i]);
	return result;
}

static bool ask_provider(const struct search *search, const struct provider *provider,
			 const struct probe_point *point)
{
	struct elaboration *work = search->work;
	struct diag said = { .arena = work->arena };
	match_vec matches = { 0 };

	provider->resolve(work->environment, &said, arena_copy(work->arena, point, sizeof(*point)),
			  &matches);
	diag_replay(matches.count && !said.error_count ? work->diag : search->failures, &said,
		    point->location);
	VEC_EACH(match, &matches) {
		const struct step *outermost = search->step;

		while (outermost->outer)
			outermost = outermost->outer;
		(*match)->site.name = search->name ? search->name : (*match)->site.point;
		(*match)->site.location = outermost->point->location;
		VEC_PUSH(work->arena, &work->derivations,
			 (struct derivation){ search->step, *match, NULL });
	}
	return matches.count && !said.error_count;
}

/* Whatever follows `at->position` is a suffix, which goes onto each of the alias's points. */
static bool expand_alias(const struct search *search, const struct probe *alias,
			 const struct descent *at)
{
	struct elaboration *work = search->work;
	struct search inner = *search;
	size_t before = work->derivations.count;
	unsigned depth = 0;

	for (const struct step *step = search->step; step; step = step->outer) {
		if (step->probe == alias || ++depth > MAX_ALIAS_DEPTH)
			return diag_error(
				search->failures, at->point.location,
				"the alias '%s' leads back to itself, or through more than %d others",
				point_text(work->arena, &at->point), MAX_ALIAS_DEPTH);
	}
	if (++work->aliases_expanded > MAX_EXPANSIONS)
		return work->aliases_expanded == MAX_EXPANSIONS + 1 &&
		       diag_error(work->diag, at->point.location,
				  "aliases expand more than %d times; narrow the script",
				  MAX_EXPANSIONS);
	if (!inner.name)
		inner.name = point_text(work->arena, &at->point);
	bool ok = follow_points(&inner, alias, at->point.components.items + at->position,
				at->point.components.count - at->position);

	if (work->derivations.count > before)
		use_script(work, alias->script);
	if (!ok)
		diag_note(search->failures, at->point.location, "reached through the alias '%s'",
			  point_text(work->arena, &at->point));
	return ok;
}

static bool expand_aliases(const struct search *search, const struct descent *at)
{
	bool ok = true;

	/* By index: expanding one may add tapsets, and so aliases, to the tree. */
	for (size_t i = 0; i < at->branch->aliases.count; i++)
		ok &= expand_alias(search, at->branch->aliases.items[i], at);
	return ok;
}

static string_vec labels_below(const struct search *search, const struct descent *at)
{
	struct elaboration *work = search->work;
	string_vec labels = { 0 };

	if (at->position == 0)
		labels = library_names(work->request->library, LIBRARY_ALIAS);
	MAP_EACH(child, &at->branch->children) {
		if (!string_vec_contains(&labels, child->key))
			VEC_PUSH(work->arena, &labels, child->key);
	}
	string_vec_sort(&labels);
	return labels;
}

static bool arrive(const struct search *search, const struct descent *at)
{
	struct arena *arena = search->work->arena;

	if (!at->branch->providers.count && !at->branch->aliases.count) {
		string_vec labels = labels_below(search, at);

		return diag_error(search->failures, at->point.location,
				  "the probe point '%s' is incomplete; follow it with: %s",
				  point_text(arena, &at->point), text_join(arena, &labels, ", "));
	}
	bool ok = true;

	VEC_EACH(provider, &at->branch->providers)
		ok &= ask_provider(search, *provider, &at->point);
	return expand_aliases(search, at) && ok;
}

static bool report_mismatch(const struct search *search, const struct descent *at)
{
	struct arena *arena = search->work->arena;
	const struct component *component = &at->point.components.items[at->position];
	const char *label = branch_label(arena, component->name, argument_kind_of(component));
	/* Hints take time, and an optional point is expected to miss. */
	string_vec labels = search->is_optional ? (string_vec){ 0 } : labels_below(search, at);
	struct probe_point head = at->point;

	head.components.count = at->position;
	if (at->position == 0)
		diag_error(search->failures, component->location, "no probe point starts with '%s'",
			   label);
	else
		diag_error(search->failures, component->location,
			   "no probe point has '%s' after '%s'", label, point_text(arena, &head));
	diag_suggest(search->failures, label, &labels);
	if (at->position && labels.count)
		diag_note(search->failures, NULL, "it may be followed by: %s",
			  text_join(arena, &labels, ", "));
	return false;
}

static bool fits_child(const struct point_branch *child, const struct component *component)
{
	return child->argument == argument_kind_of(component) &&
	       (!child->name || text_matches(component->name, child->name));
}

static bool fits_any_child(const struct point_branch *branch, const struct component *component)
{
	MAP_EACH(child, &branch->children) {
		if (fits_child(child->value, component))
			return true;
	}
	return false;
}

/* Where a name can be divided in two: at a run of stars. */
struct division {
	size_t head_length;
	const char *tail;
};

/* `a**b` is `a*b`, or `a*` followed by `**b`. More stars in a row mean no more than two. */
static bool descend_spanning(const struct search *search, struct descent at)
{
	struct arena *arena = search->work->arena;
	const struct probe_point point = at.point;
	const struct component *component = &point.components.items[at.position];
	char *head = arena_alloc(arena, strlen(component->name) + 1);
	struct component one = *component, two[] = { *component, *component };
	VEC(struct division) divisions = { 0 };
	size_t before = search->work->derivations.count, length = 0;

	for (const char *next = component->name; *next;) {
		size_t stars = strspn(next, "*");

		head[length++] = *next;
		next += stars ? stars : 1;
		if (stars > 1)
			VEC_PUSH(arena, &divisions, (struct division){ length, next - 2 });
	}
	at.is_spanning = true;
	one.name = arena_strdup(arena, head);
	at.point = splice(arena, &point, at.position, 1, &one, 1);
	descend(search, at);
	for (size_t i = divisions.count; at.branch->children.entries.count && i--;) {
		head[divisions.items[i].head_length] = '\0';
		two[0] = (struct component){ head, NULL, component->location };
		/* The shortest head says all that there is to say about a mismatch. */
		if (i && !fits_any_child(at.branch, &two[0]))
			continue;
		two[0].name = arena_strdup(arena, head);
		two[1].name = divisions.items[i].tail;
		at.point = splice(arena, &point, at.position, 1, two, 2);
		descend(search, at);
	}
	return search->work->derivations.count > before;
}

static bool has_wildcard(const struct component *components, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (text_is_glob(components[i].name))
			return true;
	}
	return false;
}

static bool descend(const struct search *search, struct descent at)
{
	struct elaboration *work = search->work;

	if (at.position == at.point.components.count)
		return arrive(search, &at);
	const struct component *component = &at.point.components.items[at.position];
	size_t before = work->derivations.count;
	bool has_child = false, ok = true;

	if (strstr(component->name, "**"))
		return descend_spanning(search, at);
	for (size_t i = 0; i < at.branch->children.entries.count; i++) {
		const struct point_branch *child = at.branch->children.entries.items[i].value;
		struct component exact = *component;

		if (!fits_child(child, component))
			continue;
		has_child = true;
		if (child->name)
			exact.name = child->name;
		struct descent below = { child,
					 splice(work->arena, &at.point, at.position, 1, &exact, 1),
					 at.position + 1, at.is_spanning };

		/* Only a branch that was named outright has to succeed. */
		ok &= descend(search, below) || !child->name || text_is_glob(component->name);
	}
	if (has_child)
		return ok && (work->derivations.count > before || search->is_optional);
	if (at.branch->aliases.count && !at.is_spanning)
		return expand_aliases(search, &at);
	return report_mismatch(search, &at);
}

static bool follow_point(const struct search *search, const struct probe_point *point)
{
	struct elaboration *work = search->work;
	struct diag failures = { .arena = work->arena };
	struct search holding = *search;
	size_t before = work->derivations.count;

	holding.failures = &failures;
	bool ok = descend(
		&holding,
		(struct descent){ point_tree_root(work->points, point->components.items[0].name),
				  *point, 0, false });
	bool found = work->derivations.count > before;

	if (found && (ok || search->is_optional))
		return true;
	/* One reason is enough where a wildcard tried many things. */
	if (!failures.error_count ||
	    (failures.error_count > 1 &&
	     has_wildcard(point->components.items, point->components.count)))
		diag_error(search->failures, point->location, "no match for the probe point '%s'",
			   point_text(work->arena, point));
	else
		diag_replay(search->failures, &failures, point->location);
	return search->is_optional;
}

static bool follow_points(const struct search *outer, const struct probe *probe,
			  const struct component *suffix, size_t suffix_count)
{
	struct elaboration *work = outer->work;
	struct diag forgiven = { .arena = work->arena };
	size_t at_start = work->derivations.count;
	bool ok = true;

	VEC_EACH(point, &probe->points) {
		struct step step = { outer->step, probe, *point };
		struct search search = *outer;
		struct probe_point whole = splice(work->arena, *point, (*point)->components.count,
						  0, suffix, suffix_count);
		size_t before = work->derivations.count;

		search.step = arena_copy(work->arena, &step, sizeof(step));
		search.is_optional |= (*point)->is_optional;
		if (search.is_optional)
			search.failures = &forgiven;
		ok &= follow_point(&search, &whole);
		if ((*point)->is_sufficient && work->derivations.count > before)
			break;
	}
	/* An alias that found nothing at all has the reasons of its optional points to show. */
	if (ok && outer->step && work->derivations.count == at_start) {
		if (!outer->is_optional)
			diag_replay(outer->failures, &forgiven, NULL);
		return false;
	}
	return ok;
}

void match_probe(struct elaboration *work, const struct probe *probe)
{
	follow_points(&(struct search){ .work = work, .failures = work->diag }, probe, NULL, 0);
}

void match_end_probe(struct elaboration *work, struct node *body)
{
	struct probe_point *end = ARENA_NEW(work->arena, struct probe_point);
	struct probe *probe = ARENA_NEW(work->arena, struct probe);

	end->location = probe->location = body->location;
	VEC_PUSH(work->arena, &end->components, (struct component){ "end", NULL, body->location });
	VEC_PUSH(work->arena, &probe->points, end);
	probe->body = NODE_MAKE(maker_at(work, body), NODE_BLOCK, body);
	match_probe(work, probe);
}

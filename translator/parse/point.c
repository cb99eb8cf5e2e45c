// SPDX-License-Identifier: GPL-2.0-or-later
/* Probes and aliases. Braces are multiplied out here, so later passes see only plain points. */
#include "parse/grammar.h"

point_vec make_component(struct parser *p, const struct token *name, struct node *argument)
{
	struct probe_point *point = ARENA_NEW(p->arena, struct probe_point);
	point_vec points = { 0 };

	point->location = name->location;
	VEC_PUSH(p->arena, &point->components,
		 (struct component){ name->text, argument, name->location });
	VEC_PUSH(p->arena, &points, point);
	return points;
}

static struct probe_point *concatenate(struct parser *p, const struct probe_point *head,
				       const struct probe_point *tail)
{
	struct probe_point *point = arena_copy(p->arena, tail, sizeof(*tail));

	memset(&point->components, 0, sizeof(point->components));
	point->location = head->location;
	VEC_EACH(component, &head->components)
		VEC_PUSH(p->arena, &point->components, *component);
	VEC_EACH(component, &tail->components)
		VEC_PUSH(p->arena, &point->components, *component);
	return point;
}

/* Braces multiply, so every point that they make or move is counted. */
static bool count_point(struct parser *p, const struct probe_point *point)
{
	if (++p->joined_points <= MAX_POINTS)
		return true;
	if (p->joined_points == MAX_POINTS + 1)
		diag_error(p->diag, point->location,
			   "too many probe points: the limit is %d components in a file",
			   MAX_POINTS);
	return false;
}

static bool can_join(struct parser *p, const struct probe_point *head, const struct token *dot,
		     const struct probe_point *tail)
{
	if (head->is_optional || head->condition)
		return diag_error(p->diag, dot->location,
				  "'?', '!' and 'if' can only come at the end of a probe point");
	if (head->components.count + tail->components.count > MAX_COMPONENTS)
		return diag_error(p->diag, head->location,
				  "this probe point is too long: the limit is %d components",
				  MAX_COMPONENTS);
	return count_point(p, head);
}

point_vec points_join(struct parser *p, point_vec heads, const struct token *dot, point_vec tails)
{
	point_vec points = { 0 };

	VEC_EACH(head, &heads) {
		VEC_EACH(tail, &tails) {
			if (!can_join(p, *head, dot, *tail))
				return tails;
			VEC_PUSH(p->arena, &points, concatenate(p, *head, *tail));
		}
	}
	return points;
}

point_vec points_add(struct parser *p, point_vec points, point_vec more)
{
	for (size_t i = 0; i < more.count && count_point(p, more.items[i]); i++)
		VEC_PUSH(p->arena, &points, more.items[i]);
	return points;
}

point_vec points_qualify(struct parser *p, point_vec points, const struct token *mark,
			 struct node *condition)
{
	if (!parser_check_depth(p, condition))
		return points;
	VEC_EACH(each, &points) {
		struct probe_point *point = *each;

		if (mark && point->is_optional)
			diag_error(p->diag, mark->location, "this point already has a '?' or '!'");
		if (condition && point->condition)
			diag_error(p->diag, condition->location,
				   "this point already has a condition");
		if (mark) {
			point->is_optional = true;
			point->is_sufficient = mark->kind == '!';
		}
		if (condition)
			point->condition = condition;
	}
	return points;
}

struct alias_head alias_add_name(struct parser *p, struct alias_head head, point_vec name,
				 const struct token *sign)
{
	if (name.count > 1)
		diag_error(p->diag, sign->location,
			   "an alias's name is one probe point; for several, write 'a = b = ...'");
	else if (name.items[0]->is_optional)
		diag_error(p->diag, name.items[0]->location,
			   "an alias's name cannot carry '?' or '!'");
	VEC_PUSH(p->arena, &head.names, name.items[0]);
	head.is_epilogue |= sign->kind == T_ADD_ASSIGN;
	return head;
}

void declare_probe(struct parser *p, const struct token *keyword, struct alias_head head,
		   point_vec points, struct node *body, struct node *epilogue)
{
	struct probe *probe = ARENA_NEW(p->arena, struct probe);

	if (head.is_epilogue && epilogue)
		diag_error(
			p->diag, epilogue->location,
			"an alias with a prologue and an epilogue is written with '=', not '+='");
	parser_check_depth(p, body);
	parser_check_depth(p, epilogue);
	*probe = (struct probe){
		.names = head.names,
		.points = points,
		.body = head.is_epilogue ? NULL : body,
		.epilogue = head.is_epilogue ? body : epilogue,
		.location = keyword->location,
		.script = p->script,
		.documentation = keyword->documentation,
	};
	VEC_PUSH(p->arena, head.names.count ? &p->script->aliases : &p->script->probes, probe);
}

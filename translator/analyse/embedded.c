// SPDX-License-Identifier: GPL-2.0-or-later
/* What embedded C does, as far as its pragmas and the macros that it mentions tell. */
#include "analyse/steps.h"

#include <ctype.h>

static bool is_name_character(char character)
{
	return isalnum((unsigned char)character) || character == '_' || character == '$';
}

const char *embedded_next_name(struct arena *arena, const char **text, const char *prefix)
{
	const char *start = strstr(*text, prefix), *end;

	if (!start)
		return NULL;
	start += strlen(prefix);
	for (end = start; is_name_character(*end);)
		end++;
	*text = end;
	return arena_strndup(arena, start, end - start);
}

static struct global *global_named(struct analysis *analysis, const struct node *node,
				   const char *name)
{
	struct global *found = NULL;

	for (size_t i = 0; i < analysis->program->globals.count; i++) {
		const struct variable *variable = analysis->globals[i].variable;

		if (strcmp(variable->name, name) != 0)
			continue;
		if (variable->is_private && variable->location->source == node->location->source)
			return &analysis->globals[i];
		if (!variable->is_private)
			found = &analysis->globals[i];
	}
	return found;
}

static void find_pragmas(struct analysis *analysis, struct routine *routine,
			 const struct node *node, const char *pragma, enum use use)
{
	const char *text = node->text;

	for (const char *name; (name = embedded_next_name(analysis->arena, &text, pragma));) {
		struct global *global = global_named(analysis, node, name);

		if (!global || global->variable->type == TYPE_STATS) {
			diag_error(analysis->diag, node->location,
				   "'%s%s' names no global that holds numbers or strings", pragma,
				   name);
			continue;
		}
		global->is_seen_by_c = true;
		VEC_PUSH(analysis->arena, &routine->uses, (struct global_use){ global, use });
		if (use == USE_WRITE)
			routine->effects |= EFFECT_WRITES;
	}
}

void find_embedded_uses(struct analysis *analysis, struct routine *routine, const struct node *node)
{
	find_pragmas(analysis, routine, node, "pragma:read:", USE_READ);
	find_pragmas(analysis, routine, node, "pragma:write:", USE_WRITE);
	if (routine->function && routine->function->body == node && strstr(node->text, "STAP_NEXT"))
		routine->has_next = true;
	if (strstr(node->text, "STAP_PRINTF") || strstr(node->text, "_stp_print"))
		routine->effects |= EFFECT_PRINTS;
}

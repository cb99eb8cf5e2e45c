// SPDX-License-Identifier: GPL-2.0-or-later
/* Lists a program's globals and routines, and runs the steps of analysis on them. */
#include "analyse/steps.h"

enum {
	/* Enough to print a row of an array with a few statements and a small inner loop. */
	END_ACTIONS_PER_ELEMENT = 32,
	MOST_END_ACTIONS = 1 << 30,
};

uint64_t end_actions(const struct analysis *analysis)
{
	uint64_t elements = 0;

	VEC_EACH(global, &analysis->program->globals)
		if ((*global)->key_count)
			elements += smaller((*global)->size ?: analysis->limits.map_entries,
					    UINT32_MAX);
	return smaller(elements * END_ACTIONS_PER_ELEMENT, MOST_END_ACTIONS);
}

static void list_routines(struct analysis *analysis)
{
	const struct program *program = analysis->program;
	struct arena *arena = analysis->arena;

	analysis->functions = ARENA_ARRAY(arena, struct routine, program->functions.count);
	analysis->handlers = ARENA_ARRAY(arena, struct routine, program->handlers.count);
	VEC_EACH(each, &program->functions) {
		const struct function *function = *each;

		analysis->functions[function->index] = (struct routine){
			.function = function,
			.index = function->index,
			.is_library = is_library_code(function->location),
		};
	}
	VEC_EACH(each, &program->handlers) {
		const struct handler *handler = *each;

		analysis->handlers[handler->index] = (struct routine){
			.handler = handler,
			.index = program->functions.count + handler->index,
			.saved = &handler->saved,
		};
	}
	VEC_EACH(site, &program->sites) {
		const struct handler *handler = (*site)->handler;

		analysis->handlers[handler->index].is_concurrent |= (*site)->kind != SITE_LIFECYCLE;
		if (handler->entry) {
			struct routine *entry = &analysis->handlers[handler->entry->index];

			entry->saved = &handler->saved;
			entry->is_entry_handler = entry->is_concurrent = true;
		}
	}
}

static void list_globals(struct analysis *analysis)
{
	const variable_vec *globals = &analysis->program->globals;

	analysis->globals = ARENA_ARRAY(analysis->arena, struct global, globals->count);
	VEC_EACH(variable, globals)
		analysis->globals[(*variable)->index].variable = *variable;
}

struct analysis *analyse(struct diag *diag, const struct target *target, const string_vec *defines,
			 const struct program *program)
{
	struct analysis *analysis = ARENA_NEW(diag->arena, struct analysis);

	*analysis = (struct analysis){ .arena = diag->arena, .diag = diag, .program = program };
	if (!limits_read(diag, target, defines, &analysis->limits))
		return NULL;
	list_globals(analysis);
	list_routines(analysis);
	find_effects(analysis);
	order_routines(analysis);
	plan_locks(analysis);
	plan_arming(analysis);
	return analysis;
}

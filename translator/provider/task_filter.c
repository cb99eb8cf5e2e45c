// SPDX-License-Identifier: GPL-2.0-or-later
/* Checks what can be known of a process(...) component before the target looks it up. */
#include "provider/task_filter.h"

#include "common/text.h"
#include "provider/user_image.h"

const struct datum *task_filter_for(struct probe_environment *environment, struct diag *diag,
				    const struct component *process)
{
	struct arena *arena = environment->arena;
	const struct node *argument = process->argument;
	struct datum *filter = datum_record(arena, "tap/task_filter.h", "struct tap_task_filter");

	if (argument && argument->kind == NODE_STRING) {
		if (!argument->text[0]) {
			diag_error(
				diag, process->location,
				"the program's path is empty; plain `process` means every process");
			return NULL;
		}
		if (!text_equal(argument->text, "*"))
			datum_set_string(arena, filter, "path", argument->text);
	} else if (argument && (argument->number <= 0 || argument->number > INT32_MAX)) {
		diag_error(diag, process->location, "%lld is not a process id",
			   (long long)argument->number);
		return NULL;
	}
	datum_set_number(arena, filter, "pid",
			 argument && argument->kind == NODE_NUMBER ? argument->number : 0);
	return filter;
}

static void add_filter(struct probe_environment *environment, struct diag *diag,
		       const struct probe_point *point, task_filter_vec *filters)
{
	const struct datum *record = task_filter_for(environment, diag, point->components.items);

	if (record)
		VEC_PUSH(environment->arena, filters, (struct task_filter){ record, point });
}

task_filter_vec task_filters_for(struct probe_environment *environment, struct diag *diag,
				 const struct probe_point *point)
{
	struct arena *arena = environment->arena;
	const struct node *name = point->components.items[0].argument;
	task_filter_vec filters = { 0 };

	if (!name || name->kind != NODE_STRING || !text_is_glob(name->text) ||
	    text_equal(name->text, "*")) {
		add_filter(environment, diag, point, &filters);
		return filters;
	}
	user_image_vec programs = user_programs(environment, diag, name->text);

	VEC_EACH(program, &programs) {
		struct probe_point *exact = arena_copy(arena, point, sizeof(*point));
		struct component *components =
			arena_copy(arena, point->components.items,
				   point->components.count * sizeof(*components));

		components[0].argument =
			node_string((struct node_maker){ arena, name->location }, (*program)->name);
		exact->components.items = components;
		add_filter(environment, diag, exact, &filters);
	}
	return filters;
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* Checks what can be known of a process(...) component before the target looks it up. */
#include "provider/user/task_filter.h"

#include "common/text.h"
#include "provider/user/image.h"
#include "provider/user/root.h"

const struct task_filter *task_filter_for(struct probe_environment *environment, struct diag *diag,
					  const struct component *process)
{
	const struct node *argument = process->argument;
	struct task_filter *filter = ARENA_NEW(environment->arena, struct task_filter);

	if (argument && argument->kind == NODE_STRING) {
		if (!argument->text[0]) {
			diag_error(
				diag, process->location,
				"the program's path is empty; plain `process` means every process");
			return NULL;
		}
		if (!text_equal(argument->text, "*"))
			filter->path = process_find_file(environment, environment->target_pid,
							 argument->text)
					       ?: argument->text;
	} else if (argument && (argument->number <= 0 || argument->number > INT32_MAX)) {
		diag_error(diag, process->location, "%lld is not a process id",
			   (long long)argument->number);
		return NULL;
	}
	filter->pid = argument && argument->kind == NODE_NUMBER ? argument->number : 0;
	return filter;
}

static void add_filter(struct probe_environment *environment, struct diag *diag,
		       const struct probe_point *point, filtered_point_vec *filters)
{
	const struct task_filter *filter =
		task_filter_for(environment, diag, point->components.items);

	if (filter)
		VEC_PUSH(environment->arena, filters, (struct filtered_point){ filter, point });
}

filtered_point_vec task_filters_for(struct probe_environment *environment, struct diag *diag,
				    const struct probe_point *point)
{
	struct arena *arena = environment->arena;
	const struct node *name = point->components.items[0].argument;
	filtered_point_vec filters = { 0 };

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

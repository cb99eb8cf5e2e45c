// SPDX-License-Identifier: GPL-2.0-or-later
/* Checks what can be known of a process(...) component before the target looks it up. */
#include "provider/task_filter.h"

#include "common/text.h"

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

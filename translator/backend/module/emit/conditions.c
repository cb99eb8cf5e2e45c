// SPDX-License-Identifier: GPL-2.0-or-later
/* The function by which the runtime learns which probes are worth arming. */
#include "backend/module/emit/writer.h"

void write_conditions(struct emitter *emitter, struct buffer *fields)
{
	const struct analysis *analysis = emitter->analysis;
	size_t count = analysis->conditions.count;
	struct writer writer = { .emitter = emitter,
				 .arena = emitter->arena,
				 .out = { .arena = emitter->arena },
				 .indent = 1 };

	if (!count)
		return;
	need_unit(emitter, "services/conditions");
	need_header(emitter, "tap/conditions.h");
	for (size_t i = 0; i < count; i++) {
		open_block(&writer, "if (condition == %zu)", i + 1);
		VEC_EACH(test, &analysis->conditions.items[i])
			line(&writer, "if (%s) return false;", write_condition(&writer, *test));
		close_block(&writer);
	}
	buffer_printf(&emitter->code,
		      "static struct tap_condition conditions[%zu];\n\n"
		      "bool tap_condition_holds(unsigned condition)\n{\n%s%s\treturn true;\n}\n\n",
		      count + 1, declare_temporaries(&writer), buffer_text(&writer.out));
	buffer_printf(fields, "\t.conditions = conditions, .condition_count = %zu,\n", count);
	buffer_add_text(fields, "\t.await_arming = tap_await_arming,\n");
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* The limits that the runtime enforces, as members of the script's record. */
#include "backend/module/emit/emitter.h"

static void write_field(struct buffer *out, const char *name, int64_t value)
{
	if (value)
		buffer_printf(out, "\t\t.%s = %lld,\n", name, (long long)value);
}

void limits_write(struct emitter *emitter, struct buffer *out)
{
	const struct limits *limits = emitter->limits;

	if (map_get(&emitter->units, "data/lock"))
		buffer_printf(
			&emitter->data, "const uint32_t tap_lock_patience = %lld;\n",
			(long long)smaller(limits->lock_tries * limits->lock_delay, INT32_MAX));
	buffer_add_text(out, "\t.limits = {\n");
	write_field(out, "max_action", limits->max_action);
	write_field(out, "max_action_interruptible", limits->max_action_interruptible);
	write_field(out, "max_errors", limits->max_errors);
	write_field(out, "max_skipped", limits->max_skipped);
	write_field(out, "min_stack_space", limits->min_stack_space);
	write_field(out, "max_memory_kb", limits->max_memory_kb);
	write_field(out, "overload_threshold", limits->overload_threshold);
	write_field(out, "overload_interval", limits->overload_interval);
	write_field(out, "no_overload", limits->no_overload);
	write_field(out, "suppress_handler_errors", emitter->options->suppress_handler_errors);
	write_field(out, "suppress_time_limits", emitter->options->suppress_time_limits);
	write_field(out, "timing", emitter->options->timing);
	buffer_add_text(out, "\t},\n");
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* Error numbers by name, and results as text. */
// needs: data/format data/syscall_tables
#include <linux/errno.h>

#include "decode/text.h"

static const char *const names[] = {
#define N(name) [name] = #name,
#include "builtins/errno_names.def"
};

static const char *error_name(int64_t error)
{
	uint64_t number = error < 0 ? -(uint64_t)error : error;

	return number < sizeof(names) / sizeof(*names) ? names[number] : NULL;
}

const char *tap_fn_errno_str(struct tap_context *c, char *out, int64_t error)
{
	return error_name(error) ?: "";
}

const char *tap_fn_return_str(struct tap_context *c, char *out, int64_t format, int64_t result)
{
	struct tap_text text = tap_text_for(out);

	if (result < 0 && error_name(result))
		tap_put(&text, "%d (%s)", NUMBER(result), STRING(error_name(result)));
	else if (format == TAP_RESULT_ADDRESS)
		tap_put(&text, "%#x", NUMBER(result));
	else
		tap_put(&text, format == TAP_RESULT_OCTAL ? "%#o" : "%d", NUMBER(result));
	return tap_text_finish(c, &text);
}

const char *tap_syscall_result_text(struct tap_context *c, char *out)
{
	const struct tap_syscall_event *event = c->event;

	return tap_fn_return_str(c, out, tap_event_call(event)->result, event->kept->result);
}

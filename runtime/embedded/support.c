// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What embedded C may call. Helper functions in a script's top-level C have no context at hand, so
 * these find the current CPU's by themselves.
 */
// needs: data/string
#include "embedded/support.h"

#include <linux/kernel.h>
#include <linux/smp.h>
#include <linux/string.h>

#include "core/mechanism.h"
#include "tap/layout.h"

_Static_assert(sizeof(struct context) <= TAP_EMBEDDED_CONTEXT_BYTES, "frames are sized by this");

void tap_fn_exit(struct tap_context *c);

/*
 * A handler that runs alone can be preempted, and so move away from the CPU whose context it has.
 */
static struct tap_context *current_context(void)
{
	for (struct tap_context *c = tap_contexts; !irqs_disabled() && c; c = c->next)
		if (tap_cpu_of(c)->writer.may_sleep)
			return c;
	return raw_cpu_read(tap_this_context);
}

void tap_embedded_enter(struct context *context, struct tap_context *c)
{
	context->last_error = NULL;
	context->probe_point = c->site->point;
	context->probe_name = c->site->name;
	context->user_mode_p = c->regs && c->frame_kind >= TAP_FRAME_USER;
	context->kregs = context->user_mode_p ? NULL : c->regs;
	context->uregs = context->user_mode_p ? c->regs : NULL;
	context->tap = c;
	context->wants_next = false;
}

bool tap_embedded_leave(struct context *context)
{
	if (context->last_error)
		tap_fail(context->tap, "%s", context->last_error);
	return context->wants_next && !context->tap->error;
}

static bool check_access(bool succeeded, enum tap_space space, const char *action,
			 unsigned long address)
{
	if (!succeeded)
		tap_fail_to_access(current_context(), space, action, address);
	return succeeded;
}

static bool is_readable(enum tap_space space, unsigned long address, size_t size)
{
	char byte;

	for (size_t offset = 0; offset < size; offset += PAGE_SIZE - (address + offset) % PAGE_SIZE)
		if (!tap_peek(space, &byte, address + offset, 1))
			return false;
	return true;
}

bool tap_embedded_read(enum tap_space space, void *buffer, unsigned long address, size_t size)
{
	return check_access(buffer ? tap_peek(space, buffer, address, size)
				   : is_readable(space, address, size),
			    space, "read", address);
}

bool tap_embedded_write(enum tap_space space, unsigned long address, const void *buffer,
			size_t size)
{
	return check_access(tap_poke(space, address, buffer, size), space, "write", address);
}

bool tap_embedded_read_string(enum tap_space space, char *buffer, unsigned long address,
			      size_t size)
{
	if (!buffer) {
		buffer = current_context()->scratch;
		size = min_t(size_t, size, TAP_SCRATCH_SIZE);
	}
	return check_access(!size || tap_peek_string(space, buffer, address, size) >= 0, space,
			    "read", address);
}

static const char *formatted(const char *format, va_list arguments)
{
	struct tap_context *c = current_context();

	if (vsnprintf(c->scratch, TAP_SCRATCH_SIZE, format, arguments) >= TAP_SCRATCH_SIZE)
		tap_note_truncation(c);
	return c->scratch;
}

void _stp_print(const char *text)
{
	tap_print_text(current_context(), text, strlen(text));
}

void _stp_printf(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	_stp_print(formatted(format, arguments));
	va_end(arguments);
}

static void report(enum tap_level level, const char *format, va_list arguments)
{
	const char *text = formatted(format, arguments);
	int length = strlen(text);

	tap_report(level, "%.*s", length - (length && text[length - 1] == '\n'), text);
}

void _stp_warn(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	report(TAP_WARNING, format, arguments);
	va_end(arguments);
}

void _stp_error(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	report(TAP_ERROR, format, arguments);
	va_end(arguments);
}

void _stp_exit(void)
{
	tap_fn_exit(current_context());
}

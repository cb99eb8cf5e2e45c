// SPDX-License-Identifier: GPL-2.0-or-later
/* Collecting messages: which are kept, which are dropped, and when they are printed. */
#include "diag/diag.h"

#include "diag/render.h"

/* Past this, more errors only bury the first ones. */
enum {
	MAX_PRINTED_ERRORS = 30
};

const struct location *location_outermost(const struct location *location)
{
	while (location && location->invoked_at)
		location = location->invoked_at;
	return location;
}

const char *location_start(const struct location *location)
{
	const char *line = location->source->text;

	for (unsigned number = 1; number < location->line && strchr(line, '\n'); number++)
		line = strchr(line, '\n') + 1;
	return line + smaller(location->column - 1, strcspn(line, "\n"));
}

const char *location_text(struct arena *arena, const struct location *location)
{
	if (!location || !location->source)
		return "<unknown>";
	return arena_printf(arena, "%s:%u:%u", location->source->name, location->line,
			    location->column);
}

static bool is_repeat(struct diag *diag, const struct diagnostic *message)
{
	struct arena *arena = diag->arena;
	const char *key = arena_printf(arena, "%s %s %s",
				       location_text(arena, location_outermost(message->location)),
				       location_text(arena, message->location), message->message);

	return !map_add(arena, &diag->printed, key);
}

static bool is_wanted(struct diag *diag, const struct diagnostic *message)
{
	if (message->severity == SEVERITY_WARNING && diag->hide_warnings)
		return false;
	if (!diag->stream)
		return true;
	if (diag->printed_errors > MAX_PRINTED_ERRORS || is_repeat(diag, message))
		return false;
	if (message->severity != SEVERITY_ERROR || diag->printed_errors++ < MAX_PRINTED_ERRORS)
		return true;
	diagnostic_print(
		diag, &(struct diagnostic){ .severity = SEVERITY_ERROR,
					    .message = "too many errors; the rest are not shown" });
	return false;
}

static void report(struct diag *diag, struct diagnostic message)
{
	if (message.severity == SEVERITY_WARNING && diag->warnings_are_errors &&
	    !diag->hide_warnings) {
		message.severity = SEVERITY_ERROR;
		message.message = arena_printf(diag->arena, "%s [-W]", message.message);
	}
	if (message.severity == SEVERITY_ERROR)
		diag->error_count++;
	if (message.severity != SEVERITY_NOTE)
		diag->dropping_notes = !is_wanted(diag, &message);
	if (diag->dropping_notes)
		return;
	VEC_PUSH(diag->arena, &diag->messages, message);
	if (diag->stream)
		diagnostic_print(diag, &message);
}

static void report_formatted(struct diag *diag, enum severity severity, const struct location *at,
			     const char *format, va_list arguments)
{
	report(diag, (struct diagnostic){ severity, at,
					  arena_vprintf(diag->arena, format, arguments), NULL });
}

bool diag_error(struct diag *diag, const struct location *at, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	report_formatted(diag, SEVERITY_ERROR, at, format, arguments);
	va_end(arguments);
	return false;
}

void diag_warning(struct diag *diag, const struct location *at, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	report_formatted(diag, SEVERITY_WARNING, at, format, arguments);
	va_end(arguments);
}

void diag_note(struct diag *diag, const struct location *at, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	report_formatted(diag, SEVERITY_NOTE, at, format, arguments);
	va_end(arguments);
}

void diag_verbose(struct diag *diag, int level, const char *format, ...)
{
	va_list arguments;

	if (!diag->stream || diag->verbosity < level)
		return;
	va_start(arguments, format);
	fprintf(diag->stream, "%s\n", arena_vprintf(diag->arena, format, arguments));
	va_end(arguments);
}

void diag_replay(struct diag *diag, const struct diag *held, const struct location *fallback)
{
	VEC_EACH(kept, &held->messages) {
		struct diagnostic message = *kept;

		if (!message.location && message.severity != SEVERITY_NOTE)
			message.location = fallback;
		report(diag, message);
	}
}

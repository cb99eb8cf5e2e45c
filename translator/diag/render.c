// SPDX-License-Identifier: GPL-2.0-or-later
/* Prints a message as a C compiler would: its place, the source line, a caret, the macro chain. */
#include "diag/render.h"

#include "common/buffer.h"

enum {
	EXCERPT_WIDTH = 160, /* bytes of a long line that are shown */
	MAX_MACRO_NOTES = 8,
};

struct rendering {
	struct buffer out;
	bool colour;
};

static const struct {
	const char *label, *style;
} severities[] = {
	[SEVERITY_NOTE] = { "note", "1;36" },
	[SEVERITY_WARNING] = { "warning", "1;35" },
	[SEVERITY_ERROR] = { "error", "1;31" },
};

static void set_style(struct rendering *r, const char *style)
{
	if (r->colour)
		buffer_printf(&r->out, "\033[%sm", style);
}

/* A script's control characters must not reach the terminal. */
static void add_visible(struct buffer *out, const char *text, size_t length)
{
	for (size_t i = 0; i < length; i++) {
		unsigned char c = text[i];

		buffer_add_char(out, (c < ' ' && c != '\t' && c != '\n') || c == 0x7f ? '?' : c);
	}
}

static const char *find_line(const struct source *source, unsigned line, size_t *length)
{
	const char *start = source->text, *end = start + source->length, *newline;

	while ((newline = memchr(start, '\n', end - start)) && line-- > 1)
		start = newline + 1;
	*length = (newline ? newline : end) - start;
	return start;
}

static bool continues_character(char byte)
{
	return (byte & 0xc0) == 0x80;
}

static void add_caret(struct rendering *r, const char *line, size_t column, size_t end)
{
	for (size_t i = 0; i < column; i++)
		if (!continues_character(line[i]))
			buffer_add_char(&r->out, line[i] == '\t' ? '\t' : ' ');
	set_style(r, "1;32");
	buffer_add_char(&r->out, '^');
	for (size_t i = column + 1; i < end; i++)
		if (!continues_character(line[i]))
			buffer_add_char(&r->out, '~');
	set_style(r, "0");
	buffer_add_char(&r->out, '\n');
}

static void add_excerpt(struct rendering *r, const struct location *at)
{
	size_t length, skipped = 0;
	const char *line = find_line(at->source, at->line, &length);
	size_t column = smaller(at->column ? at->column - 1 : 0, length);

	if (!length)
		return;
	if (length > EXCERPT_WIDTH && column > EXCERPT_WIDTH / 2)
		skipped = column - EXCERPT_WIDTH / 2;
	line += skipped;
	length -= skipped;
	column -= skipped;

	size_t shown = smaller(length, EXCERPT_WIDTH);

	buffer_printf(&r->out, "%5u | %s", at->line, skipped ? "..." : "");
	add_visible(&r->out, line, shown);
	buffer_printf(&r->out, "%s\n      | %s", shown < length ? "..." : "", skipped ? "   " : "");
	add_caret(r, line, column, smaller(column + at->length, shown));
}

static void add_message(struct rendering *r, enum severity severity, const struct location *at,
			const char *message)
{
	bool has_place = at && at->source;

	set_style(r, "1");
	buffer_printf(&r->out, "%s: ", has_place ? location_text(r->out.arena, at) : "tap");
	set_style(r, severities[severity].style);
	buffer_printf(&r->out, "%s: ", severities[severity].label);
	set_style(r, severity == SEVERITY_NOTE ? "0" : "0;1");
	add_visible(&r->out, message, strlen(message));
	set_style(r, "0");
	buffer_add_char(&r->out, '\n');
	if (has_place && at->source->text)
		add_excerpt(r, at);
}

void diagnostic_print(const struct diag *diag, const struct diagnostic *message)
{
	struct rendering r = { .out.arena = diag->arena, .colour = diag->colour };
	unsigned notes = 0;

	add_message(&r, message->severity, message->location, message->message);
	for (const struct location *at = message->location; at && at->invoked_at;
	     at = at->invoked_at) {
		bool is_outermost = !at->invoked_at->invoked_at;

		if (++notes < MAX_MACRO_NOTES || is_outermost)
			add_message(&r, SEVERITY_NOTE, at->invoked_at,
				    arena_printf(diag->arena, "in expansion of macro '@%s'",
						 at->macro));
	}
	fwrite(r.out.data, 1, r.out.length, diag->stream);
	fflush(diag->stream);
}

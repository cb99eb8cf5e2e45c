// SPDX-License-Identifier: GPL-2.0-or-later
/* The messages of passes 1 and 2, for the file as it is in the editor. */
#include "common/text.h"
#include "driver/editor/editor.h"

enum {
	LSP_ERROR = 1,
	LSP_WARNING = 2,
	MOST_DIAGNOSTICS = 100
};

static const struct location *place_in_file(const struct question *question,
					    const struct diagnostic *message)
{
	const struct location *location = location_outermost(message->location);

	return location && text_equal(location->source->name, question->path) ? location : NULL;
}

/* Notes join the message before them. One in a tapset is shown where the script led to it. */
static json_t *diagnostic_of(const struct question *question, const struct diagnostic *first,
			     const struct diagnostic *end)
{
	struct buffer text = { .arena = question->arena };
	const struct location *shown_at = NULL;
	json_t *related = json_array();

	for (const struct diagnostic *message = first; message < end; message++) {
		const struct location *location = location_outermost(message->location);

		shown_at = shown_at ?: place_in_file(question, message);
		buffer_printf(&text, "%s%s", message == first ? "" : "\n", message->message);
		if (location && location != shown_at)
			json_array_append_new(
				related,
				json_pack("{s:o, s:o}", "location",
					  place_of_location(question, location), "message",
					  string_of_text(question->arena, message->message)));
	}
	return json_pack("{s:o, s:i, s:s, s:o, s:o}", "range",
			 shown_at ? range_of_location(shown_at) : range_of_offsets("", 0, 0),
			 "severity", first->severity == SEVERITY_ERROR ? LSP_ERROR : LSP_WARNING,
			 "source", "tap", "message",
			 string_of_text(question->arena, buffer_text(&text)), "relatedInformation",
			 related);
}

static void check(struct question *question)
{
	struct elaborate_request request;
	const char *text = question->text;

	/* A library of macros declares nothing, and a tapset need have no probe. */
	if (text_ends_with(question->path, ".stpm"))
		text = arena_printf(question->arena, "%s\nglobal __nothing", text);
	if (text[strspn(text, " \t\n")] &&
	    parse_text(&question->invocation, question->target, question->path, text, &request) &&
	    request.scripts.items[0]->probes.count)
		elaborate(&request);
}

json_t *diagnose(struct question *question)
{
	const struct diag *diag = question->invocation.diag;
	json_t *list = json_array();
	struct map seen = { 0 };

	if (question->target)
		check(question);
	for (size_t first = 0, end; first < diag->messages.count; first = end) {
		const struct diagnostic *message = &diag->messages.items[first];
		const char *key = arena_printf(question->arena, "%s %s",
					       location_text(question->arena, message->location),
					       message->message);

		for (end = first + 1; end < diag->messages.count &&
				      diag->messages.items[end].severity == SEVERITY_NOTE;)
			end++;
		if (json_array_size(list) < MOST_DIAGNOSTICS &&
		    map_add(question->arena, &seen, key))
			json_array_append_new(
				list, diagnostic_of(question, message, diag->messages.items + end));
	}
	return list;
}

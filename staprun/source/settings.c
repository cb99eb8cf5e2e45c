// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Checks settings and globals. They are not module parameters, so a string may hold any character.
 */
#include "staprun/source/settings.h"

#include "staprun/base/description.h"
#include "staprun/base/report.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

unsigned settings_flags(const struct options *options)
{
	return (options->format != OUTPUT_TEXT ? TAP_WITH_ORIGINS : 0) |
	       (options->trace_self ? TAP_TRACE_SELF : 0) | (options->verbose ? TAP_BE_VERBOSE : 0);
}

struct tap_set_up settings_of(const struct options *options, int target_pid)
{
	struct tap_set_up request = {
		.flags = settings_flags(options),
		.ring_size = (uint32_t)options->buffer_megabytes << 20,
		.target_pid = target_pid,
		.namespace_pid = options->namespace_pid,
		.remote_id = options->remote_id,
	};
	const struct tm *now = localtime(&(time_t){ time(NULL) });
	request.seconds_west = -now->tm_gmtoff;
	snprintf(request.zone_name, sizeof request.zone_name, "%s", now->tm_zone);
	snprintf(request.remote_uri, sizeof request.remote_uri, "%s", options->remote_uri);
	return request;
}

/* As in a script, a number up to 2^64-1 wraps. */
static bool parse_number(const char *text, int64_t *number)
{
	char *end;
	errno = 0;
	*number = *text == '-' ? (uint64_t)strtoll(text, &end, 0) : strtoull(text, &end, 0);
	return !errno && end != text && !*end && !isspace((unsigned char)*text);
}

static bool refuse_unknown(const struct description *description, const char *name, int length)
{
	struct buffer known = { 0 };
	for (size_t i = 0; i < description->global_count; i++)
		buffer_printf(&known, "%s%s", i ? ", " : "", description->globals[i].name);
	report_error("the script has no scalar global named '%.*s' that can be set; it has %s",
		     length, name, known.length ? buffer_text(&known) : "none");
	buffer_free(&known);
	return false;
}

static bool assign(const struct description *description, const char *word, global_setter *set,
		   void *context)
{
	size_t length = strcspn(word, "=");
	const char *value = word + length + 1;
	struct tap_assignment request = { .string = { (uintptr_t)value, strlen(value) } };
	for (; request.index < description->global_count; request.index++) {
		const struct global *global = &description->globals[request.index];
		if (strncmp(global->name, word, length) || global->name[length])
			continue;
		if (!global->is_string && !parse_number(value, &request.number))
			return report_error("the global '%s' is a number, and '%s' is not one",
					    global->name, value);

		int error = set(context, &request);

		if (!error)
			return true;
		if (error == E2BIG)
			return report_error(
				"the value of '%s' is too long; compile with -DMAXSTRINGLEN=%zu",
				global->name, strlen(value) + 1);
		return report_error("cannot set '%s': %s", global->name, strerror(error));
	}
	return refuse_unknown(description, word, length);
}

bool settings_assign(const struct buffer *text, char **assignments, global_setter *set,
		     void *context)
{
	struct description description;
	bool good = description_parse(&description, text->data, text->length);

	for (; good && *assignments; assignments++)
		good = assign(&description, *assignments, set, context);
	description_free(&description);
	return good;
}

// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Parses a module's description. It may have crossed a network, so nothing in it is taken on trust.
 */
#include "staprun/base/description.h"

#include "staprun/base/report.h"

#include <stdio.h>
#include <stdlib.h>

static bool expect(const char **signature, char conversion)
{
	return **signature == conversion && *(*signature)++;
}

static bool skip_size(const char **text, const char **signature)
{
	if (**text == '*')
		return ++*text && expect(signature, '*');
	*text += strspn(*text, "0123456789");
	return true;
}

/* The formatter would take a number for a pointer if the two disagreed. */
static bool signature_matches(const char *text, const char *signature)
{
	for (; (text = strchr(text, '%')); text++) {
		if (*++text == '%')
			continue;
		text += strspn(text, "0");
		text += strspn(text, "-#+ ");
		if (!skip_size(&text, &signature) ||
		    (*text == '.' && (text++, !skip_size(&text, &signature))))
			return false;
		text += strspn(text, "l");
		if (!*text || !strchr("bcdimMopsuxX", *text) || !expect(&signature, *text))
			return false;
	}
	return !*signature;
}

static bool parse_format(struct description *description, struct fields *fields,
			 struct buffer *list)
{
	struct print_format format = { .text = fields_next(fields) };
	format.signature = fields_next(fields);
	if (!format.signature || !signature_matches(format.text, format.signature))
		return false;
	format.value_count = strlen(format.signature);
	format.reads_memory = strpbrk(format.signature, "mM");
	if (format.value_count > description->most_values)
		description->most_values = format.value_count;
	buffer_add(list, &format, sizeof format);
	return true;
}

/* The names go into the metadata of traces as they are, so they must be plain words. */
static bool take_names(struct print_format *format, const char **text)
{
	static const char letters[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

	format->names = **text == '\n' ? NULL : *text;
	for (size_t i = 0; format->names && i < format->value_count; i++) {
		size_t length = strspn(*text, letters);

		if (!length || length > TAP_LONGEST_FIELD_NAME)
			return false;
		*text += length;
		if (i + 1 < format->value_count && !expect(text, ' '))
			return false;
	}
	return expect(text, '\n');
}

static bool parse_names(struct description *description, const char *text)
{
	char *after;

	/* Those of a later version are left out, and the output is still right. */
	if (strtol(text, &after, 10) != TAP_FIELD_NAMES_VERSION)
		return true;
	text = after;
	description->names_events = expect(&text, '\n');
	for (size_t i = 0; i < description->format_count; i++)
		if (!take_names(&description->formats[i], &text))
			return false;
	return description->names_events;
}

const char *format_value_name(const struct print_format *format, size_t index, field_name name)
{
	const char *word = format->names;

	for (size_t i = 0; word && i < index; i++)
		word += strcspn(word, " \n") + 1;
	if (word)
		snprintf(name, sizeof(field_name), "%.*s", (int)strcspn(word, " \n"), word);
	else
		snprintf(name, sizeof(field_name), "arg%zu", index + 1);
	return name;
}

static bool parse_global(struct fields *fields, struct buffer *list)
{
	const char *name = fields_next(fields), *type = fields_next(fields);
	if (type)
		buffer_add(list, &(struct global){ name, !strcmp(type, "string") },
			   sizeof(struct global));
	return type;
}

static bool parse_site(struct fields *fields, struct buffer *list)
{
	struct probe_site site = { .point = fields_next(fields) };
	site.name = fields_next(fields);
	site.function = fields_next(fields);
	buffer_add(list, &site, sizeof site);
	return site.function;
}

static bool parse_module(struct description *description, struct fields *fields)
{
	description->module_name = fields_next(fields);
	const char *order = fields_next(fields), *offset = fields_next(fields);
	if (!offset)
		return false;
	description->big_endian = !strcmp(order, "big");
	description->clock_offset = strtoll(offset, NULL, 10);
	return true;
}

bool description_parse(struct description *description, const void *data, size_t size)
{
	struct buffer formats = { 0 }, globals = { 0 }, sites = { 0 };
	*description = (struct description){ 0 };
	buffer_add(&description->text, data, size);
	const char *text = buffer_text(&description->text);
	struct fields fields = { text, text + size };

	const char *names = NULL;
	bool good = true;
	for (const char *tag; good && (tag = fields_next(&fields));) {
		if (!strcmp(tag, "format"))
			good = parse_format(description, &fields, &formats);
		else if (!strcmp(tag, "fields"))
			good = (names = fields_next(&fields));
		else if (!strcmp(tag, "global"))
			good = parse_global(&fields, &globals);
		else if (!strcmp(tag, "site"))
			good = parse_site(&fields, &sites);
		else
			good = !strcmp(tag, "module") && parse_module(description, &fields);
	}
	description->formats = (struct print_format *)formats.data;
	description->format_count = formats.length / sizeof(struct print_format);
	description->globals = (struct global *)globals.data;
	description->global_count = globals.length / sizeof(struct global);
	description->sites = (struct probe_site *)sites.data;
	description->site_count = sites.length / sizeof(struct probe_site);
	return (good && description->module_name && (!names || parse_names(description, names))) ||
	       report_error("the module's description of itself is damaged");
}

void description_free(struct description *description)
{
	buffer_free(&description->text);
	free(description->formats);
	free(description->globals);
	free(description->sites);
}

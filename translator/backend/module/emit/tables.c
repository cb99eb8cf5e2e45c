// SPDX-License-Identifier: GPL-2.0-or-later
/* Constant tables: the runtime's records, and the sites at which handlers run. */
#include "backend/module/emit/emitter.h"

enum {
	BYTES_PER_LINE = 64
};

static const char *initializer(struct emitter *emitter, const struct datum *datum);

/* One long literal compiles many times faster than a list of numbers. */
static const char *bytes_literal(struct emitter *emitter, const struct datum *datum)
{
	struct buffer out = { .arena = emitter->arena };

	buffer_add_char(&out, '"');
	for (int64_t i = 0; i < datum->number; i++) {
		unsigned char byte = datum->text[i];
		char escape[] = { '\\', '0' + (byte >> 6), '0' + (byte >> 3 & 7),
				  '0' + (byte & 7) };

		if (i && i % BYTES_PER_LINE == 0)
			buffer_add_text(&out, "\"\n\t\"");
		if (byte >= ' ' && byte <= '~' && !strchr("\"\\?", byte))
			buffer_add_char(&out, byte);
		else
			buffer_add(&out, escape, sizeof(escape));
	}
	buffer_add_char(&out, '"');
	return buffer_text(&out);
}

static const char *braced(struct emitter *emitter, const struct datum *datum)
{
	struct buffer out = { .arena = emitter->arena };

	need_header(emitter, datum->header);
	buffer_add_char(&out, '{');
	VEC_EACH(field, &datum->fields) {
		if (field->name)
			buffer_printf(&out, " .%s = %s,", field->name,
				      datum_reference(emitter, field->value));
		else
			buffer_printf(&out, "\n\t%s,", initializer(emitter, field->value));
	}
	buffer_add_text(&out, datum->kind == DATUM_ARRAY ? "\n}" : " }");
	return buffer_text(&out);
}

/* A datum laid out in place. */
static const char *initializer(struct emitter *emitter, const struct datum *datum)
{
	return datum && datum->kind == DATUM_RECORD ? braced(emitter, datum)
						    : datum_reference(emitter, datum);
}

static void define(struct emitter *emitter, const char *linkage, const char *name,
		   const struct datum *datum)
{
	if (datum->kind == DATUM_BYTES) {
		buffer_printf(&emitter->data,
			      "%sconst char %s[] __attribute__((aligned(8))) =\n\t%s;\n", linkage,
			      name, bytes_literal(emitter, datum));
		return;
	}

	/* This defines whatever the datum points to first. */
	const char *contents = braced(emitter, datum);

	buffer_printf(&emitter->data, "%s%s const %s%s = %s;\n", linkage, datum->c_type, name,
		      datum->kind == DATUM_ARRAY ? "[]" : "", contents);
}

static const char *address_of(struct emitter *emitter, const struct datum *datum)
{
	const char *key = arena_printf(emitter->arena, "%p", (const void *)datum);
	const char *address = map_get(&emitter->datums, key);

	if (address)
		return address;

	const char *name = arena_printf(emitter->arena, "data_%zu", emitter->datums.entries.count);

	address = arena_printf(emitter->arena, "%s%s",
			       datum->kind == DATUM_RECORD  ? "&"
			       : datum->kind == DATUM_BYTES ? "(const void *)"
							    : "",
			       name);
	map_put(emitter->arena, &emitter->datums, key, address);
	define(emitter, "static ", name, datum);
	return address;
}

const char *datum_reference(struct emitter *emitter, const struct datum *datum)
{
	if (!datum)
		return "NULL";
	switch (datum->kind) {
	case DATUM_NUMBER:
		return c_number(emitter->arena, datum->number);
	case DATUM_STRING:
		return c_string(emitter->arena, datum->text);
	case DATUM_SYMBOL:
		return arena_printf(emitter->arena, "&%s", datum->text);
	default:
		return address_of(emitter, datum);
	}
}

void write_tables(struct emitter *emitter)
{
	describe_tables(&emitter->records);
	VEC_EACH(table, &emitter->records.tables)
		define(emitter, "", table->symbol, table->record);
}

static const char *handler_name(const struct emitter *emitter, const struct handler *handler)
{
	return c_routine_of(emitter, &emitter->analysis->handlers[handler->index])->name;
}

static void write_site(struct emitter *emitter, struct buffer *out, const struct site *site)
{
	const struct handler *handler = site->handler;

	buffer_printf(out, "\t{ .handler = %s, .point = %s, .name = %s",
		      handler_name(emitter, handler), c_string(emitter->arena, site->point),
		      c_string(emitter->arena, site->name ? site->name : site->point));
	if (site->function)
		buffer_printf(out, ", .function = %s", c_string(emitter->arena, site->function));
	buffer_printf(out, ", .data = %s",
		      datum_reference(emitter, describe_site(&emitter->records, site)));
	if (emitter->analysis->handlers[handler->index].condition)
		buffer_printf(out, ", .condition = %u",
			      emitter->analysis->handlers[handler->index].condition);
	if (handler->entry)
		buffer_printf(out, ", .entry_handler = %s, .saved_size = %llu",
			      handler_name(emitter, handler->entry),
			      (unsigned long long)saved_offset(emitter, &handler->saved,
							       handler->saved.count));
	buffer_add_text(out, " },\n");
}

static bool has_long_names(const struct emitter *emitter)
{
	size_t size = emitter->limits->string_size;

	VEC_EACH(site, &emitter->program->sites)
		if (strlen((*site)->point) >= size || strlen((*site)->name ?: "") >= size ||
		    strlen((*site)->function ?: "") >= size)
			return true;
	return false;
}

void write_site_fields(struct emitter *emitter, struct buffer *out)
{
	struct buffer groups = { .arena = emitter->arena };
	struct map mechanisms = { 0 };
	bool has_conditions = emitter->analysis->conditions.count;
	unsigned count = 0;

	if (has_conditions)
		buffer_add_text(&groups, "\t{ .mechanism = &tap_conditions_first },\n");
	VEC_EACH(site, &emitter->program->sites)
		map_put(emitter->arena, &mechanisms, mechanism_of((*site)->kind)->symbol,
			mechanism_of((*site)->kind));
	buffer_add_text(&emitter->code, "static const struct tap_site sites[] = {\n");
	MAP_EACH(entry, &mechanisms) {
		const struct mechanism *mechanism = entry->value;
		unsigned first = count;

		VEC_EACH(site, &emitter->program->sites) {
			if (mechanism_of((*site)->kind) == mechanism) {
				write_site(emitter, &emitter->code, *site);
				count++;
			}
		}
		need_unit(emitter, mechanism->unit);
		buffer_printf(&emitter->prototypes, "extern const struct tap_mechanism %s;\n",
			      entry->key);
		buffer_printf(&groups, "\t{ .mechanism = &%s, .first = %u, .count = %u },\n",
			      entry->key, first, count - first);
	}
	if (has_conditions)
		buffer_add_text(&groups, "\t{ .mechanism = &tap_conditions_last },\n");
	buffer_printf(&emitter->code,
		      "};\n\nstatic const struct tap_site_group groups[] = {\n%s};\n\n",
		      buffer_text(&groups));
	buffer_printf(out, "\t.sites = sites, .site_count = %u,\n", count);
	buffer_printf(out, "\t.has_long_names = %d,\n", has_long_names(emitter));
	buffer_printf(out, "\t.groups = groups, .group_count = %zu,\n",
		      mechanisms.entries.count + 2 * has_conditions);
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* foreach, over an array or over the buckets of a histogram. */
#include "backend/module/emit/writer.h"

/* The limit is evaluated once, after the slice. */
static const char *write_limit(struct writer *writer, const struct node *loop)
{
	const struct node *limit = loop->kids[FOREACH_LIMIT];

	return limit ? pin(writer, write_value(writer, limit, NULL)).text : "0x7fffffff";
}

static void write_histogram_loop(struct writer *writer, const struct node *loop)
{
	const struct node *histogram = loop->kids[FOREACH_BASE];
	const char *limit = write_limit(writer, loop);
	const char *stat = new_scalar(writer, TYPE_STRING), *index = new_scalar(writer, TYPE_LONG);
	const char *found = find_stat(writer, histogram);

	/* The body may look up other statistics, so this one's buckets are kept in a temporary. */
	line(writer, "%s = (const char *)%s->buckets;", stat, found);
	open_block(writer, "for (%s = 0; %s < %u && %s < %s; %s++)", index, index,
		   bucket_count(stat_global(writer, histogram)->variable), index, limit, index);
	store_variable(writer, loop->kids[FOREACH_KEYS]->kids[0],
		       number_value(index, LIFETIME_TEMPORARY));
	if (loop->kids[FOREACH_VALUE])
		store_variable(writer, loop->kids[FOREACH_VALUE],
			       number_value(TEXT(writer, "((const int64_t *)%s)[%s]", stat, index),
					    LIFETIME_GLOBAL));
	write_loop_body(writer, loop, loop->kids[FOREACH_BODY], NULL);
}

/* The slice's strings must last as long as the loop, whatever its body assigns. */
static unsigned write_slice(struct writer *writer, const struct node *slice, const char *cursor)
{
	if (!slice)
		return 0;

	struct value *keys = write_operands(writer, slice->kids, slice->count);

	for (unsigned i = 0; i < slice->count; i++)
		if (keys[i].type == TYPE_STRING)
			keys[i] = pin(writer, keys[i]);
	pass_values(writer, TEXT(writer, "%s.keys", cursor), keys, slice->count);
	return given_keys(slice->kids, slice->count);
}

static const char *order_of(struct writer *writer, const struct node *loop)
{
	if (!loop->sort.direction)
		return "(struct tap_order){ 0 }";
	return TEXT(writer, "(struct tap_order){ %d, %s, %s }", loop->sort.direction,
		    loop->sort.column ? TEXT(writer, "%u", loop->sort.column - 1)
				      : "TAP_SORT_BY_VALUE",
		    extractor_name(loop->op));
}

static void store_from_entry(struct writer *writer, const struct node *name, const char *address)
{
	enum value_type type = name->variable->type;

	store_variable(
		writer, name,
		(struct value){
			.text = TEXT(writer,
				     type == TYPE_STRING ? "(const char *)%s" : "*(int64_t *)%s",
				     address),
			.type = type,
			.lifetime = LIFETIME_GLOBAL,
		});
}

static void write_array_loop(struct writer *writer, const struct node *loop)
{
	const struct global *array = global_of(writer->emitter->analysis, loop->kids[FOREACH_BASE]);
	const struct node *keys = loop->kids[FOREACH_KEYS];
	const char *cursor = new_cursor(writer);
	unsigned given = write_slice(writer, loop->kids[FOREACH_SLICE], cursor);
	const char *limit = write_limit(writer, loop);

	need_unit(writer->emitter, "data/iterate");
	collect(writer, array);
	line(writer, "tap_cursor_start(c, &%s, &%s, %#x, %s, %s);", cursor,
	     name_of(writer->emitter, array), given, order_of(writer, loop), limit);
	open_block(writer, "while (tap_cursor_next(c, &%s))", cursor);
	for (unsigned i = 0; i < keys->count; i++)
		store_from_entry(writer, keys->kids[i],
				 TEXT(writer, "tap_entry_key(&%s, %s.entry, %u)",
				      name_of(writer->emitter, array), cursor, i));
	if (loop->kids[FOREACH_VALUE])
		store_from_entry(writer, loop->kids[FOREACH_VALUE],
				 TEXT(writer, "%s.entry->value", cursor));
	write_loop_body(writer, loop, loop->kids[FOREACH_BODY], NULL);
	/* Sorting and searching can run out of time. */
	if (given || loop->sort.direction)
		check_error(writer, loop);
}

void write_foreach(struct writer *writer, const struct node *node)
{
	for (unsigned part = 0; part < FOREACH_BODY; part++)
		lock_for(writer, node->kids[part]);
	if (node->kids[FOREACH_BASE]->kind == NODE_HISTOGRAM)
		write_histogram_loop(writer, node);
	else
		write_array_loop(writer, node);
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* Reading arrays, statistics and histograms, and going through them. */
#include "backend/bpf/generate/generator.h"
#include "backend/bpf/records.h"

static const struct variable *variable_in(const struct generator *generator,
					  const struct node *node)
{
	return global_of(generator->object->analysis, node)->variable;
}

const struct term *address_of_global(struct generator *generator, const struct node *node)
{
	return number(generator,
		      (int64_t)generator->object->globals[variable_in(generator, node)->index]);
}

const struct term *shape_of(struct generator *generator, const struct node *node)
{
	return number(generator,
		      (int64_t)generator->object->shapes[variable_in(generator, node)->index]);
}

void set_keys(struct generator *generator, const struct value *keys, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (keys[i].term)
			assign(&generator->writer,
			       slot_in_row(generator, generator->keys_offset,
					   number(generator, (int64_t)i)),
			       keys[i].term);
}

/* `node` is an array and its keys. */
const struct term *look_up(struct generator *generator, const struct node *node,
			   const char *operation)
{
	size_t count = node->count - 1;
	const struct term *map = address_of_global(generator, node->kids[0]);
	const char *name = arena_printf(generator->arena,
					is_slice(node) ? "map_%s_slice" : "map_%s", operation);

	set_keys(generator, evaluate_operands(generator, node->kids + 1, count), count);
	return settle(&generator->writer,
		      is_slice(node) ? RUNTIME(generator, name, map,
					       number(generator, given_keys(node->kids + 1, count)))
				     : RUNTIME(generator, name, map));
}

/* The statistic that an extractor or a histogram names. A missing element is at address 0. */
const struct term *stat_named(struct generator *generator, const struct node *node, bool is_filled)
{
	const struct node *aggregate = node->kids[0];
	const struct term *stat = aggregate->kind == NODE_NAME
					  ? address_of_global(generator, aggregate)
					  : look_up(generator, aggregate, "find");

	if (is_filled)
		fail_unless(generator, node, load(&generator->writer, stat, 8), "empty aggregate");
	return stat;
}

const struct term *generate_extract(struct generator *generator, const struct node *node)
{
	const struct term *stat = stat_named(generator, node, node->op > OP_SUM);
	const struct term *figure =
		settle(&generator->writer,
		       RUNTIME(generator, "stat_extract", stat, shape_of(generator, node->kids[0]),
			       number(generator, node->op - OP_COUNT)));

	if (node->op == OP_VARIANCE)
		fail_unless(
			generator, node,
			compare(&generator->writer, BPF_JNE, figure, number(generator, INT64_MAX)),
			"the variance does not fit a long; scale the samples down");
	return figure;
}

static const struct term *is_bucket(struct generator *generator, const struct node *histogram,
				    const struct term *index)
{
	return compare(&generator->writer, BPF_JLT, index,
		       number(generator, bucket_count(variable_in(generator, histogram->kids[0]))));
}

struct value element_value(struct generator *generator, const struct node *node)
{
	const struct node *base = node->kids[0];

	if (base->kind == NODE_HISTOGRAM) {
		const struct term *index =
			settle(&generator->writer, term_of(generator, node->kids[1]));
		const struct term *stat = stat_named(generator, base, true);

		fail_unless(generator, node, is_bucket(generator, base, index),
			    "histogram index out of range");
		return (struct value){ .term = RUNTIME(generator, "stat_bucket", stat, index) };
	}

	const struct term *found = look_up(generator, node, "find");

	return base->variable->type == TYPE_STRING
		       ? (struct value){ found, .lifetime = STRING_IS_GLOBAL }
		       : (struct value){ .term = load(&generator->writer, found, 8) };
}

const struct term *generate_in(struct generator *generator, const struct node *node)
{
	if (node->kids[0]->kind != NODE_HISTOGRAM)
		return compare(&generator->writer, BPF_JNE, look_up(generator, node, "find"),
			       number(generator, 0));
	return is_slice(node)
		       ? number(generator, 1)
		       : is_bucket(generator, node->kids[0], term_of(generator, node->kids[1]));
}

/* The limit is evaluated once, after the slice. */
static const struct term *limit_of(struct generator *generator, const struct node *loop)
{
	const struct node *limit = loop->kids[FOREACH_LIMIT];

	return limit ? settle(&generator->writer, term_of(generator, limit))
		     : number(generator, INT32_MAX);
}

static void loop_over_buckets(struct generator *generator, const struct node *loop)
{
	struct writer *writer = &generator->writer;
	const struct node *histogram = loop->kids[FOREACH_BASE];
	const struct term *limit = limit_of(generator, loop);
	const struct term *stat = stat_named(generator, histogram, false);
	const struct term *index = new_slot(writer, CHANGED_BY_OWN_CODE);
	struct label *again = code_loop_head(&generator->writer.code), *end = new_label(generator);

	assign(writer, index, number(generator, 0));
	place_label(generator, again);
	jump_if(writer, is_bucket(generator, histogram, index), false, end);
	jump_if(writer, compare(writer, BPF_JSLT, index, limit), false, end);
	assign_variable(generator, loop->kids[FOREACH_KEYS]->kids[0],
			(struct value){ .term = index });
	if (loop->kids[FOREACH_VALUE])
		assign_variable(
			generator, loop->kids[FOREACH_VALUE],
			(struct value){ .term = RUNTIME(generator, "stat_bucket", stat, index) });
	generate_loop_body(generator, loop, loop->kids[FOREACH_BODY], end);
	assign(writer, index, plus(writer, index, 1));
	go_to(generator, again);
	place_label(generator, end);
}

/* The slice's strings must last as long as the loop, whatever its body assigns. */
static unsigned keep_slice(struct generator *generator, const struct node *slice,
			   const struct term *cursor)
{
	struct writer *writer = &generator->writer;
	struct value *keys = slice ? evaluate_operands(generator, slice->kids, slice->count) : NULL;

	for (unsigned i = 0; keys && i < slice->count; i++)
		if (keys[i].term)
			assign(writer,
			       load(writer,
				    plus(writer, cursor,
					 (int64_t)offsetof(struct cursor_record, slice) + 8L * i),
				    8),
			       settle_value(generator, keys[i], slice->kids[i]->type).term);
	return keys ? given_keys(slice->kids, slice->count) : 0;
}

static void store_from(struct generator *generator, const struct node *name,
		       const struct term *address)
{
	assign_variable(generator, name,
			name->variable->type == TYPE_STRING
				? (struct value){ address, .lifetime = STRING_IS_GLOBAL }
				: (struct value){ .term = load(&generator->writer, address, 8) });
}

static void loop_over_elements(struct generator *generator, const struct node *loop)
{
	struct writer *writer = &generator->writer;
	const struct node *keys = loop->kids[FOREACH_KEYS];
	const struct term *map = address_of_global(generator, loop->kids[FOREACH_BASE]);
	const struct term *cursor =
		take_buffer(generator, sizeof(struct cursor_record) + sizeof(int64_t) * MAX_KEYS);
	unsigned given = keep_slice(generator, loop->kids[FOREACH_SLICE], cursor);
	const struct term *direction = number(generator, loop->sort.direction);
	struct label *again = code_loop_head(&generator->writer.code), *end = new_label(generator);
	bool has_extractor = loop->op >= OP_COUNT && loop->op <= OP_VARIANCE;

	RUNTIME(generator, "cursor_start", cursor, map, number(generator, given), direction,
		number(generator, loop->sort.column),
		number(generator, has_extractor ? loop->op - OP_COUNT : 0),
		limit_of(generator, loop));
	place_label(generator, again);

	const struct term *entry = settle(writer, RUNTIME(generator, "cursor_next", cursor, map,
							  number(generator, given), direction));

	jump_if(writer, entry, false, end);
	for (unsigned i = 0; i < keys->count; i++)
		store_from(generator, keys->kids[i],
			   RUNTIME(generator, "key_place", map, entry, number(generator, i)));
	if (loop->kids[FOREACH_VALUE])
		store_from(generator, loop->kids[FOREACH_VALUE],
			   plus(writer, entry, sizeof(struct entry_record)));
	generate_loop_body(generator, loop, loop->kids[FOREACH_BODY], end);
	go_to(generator, again);
	place_label(generator, end);
}

void generate_foreach(struct generator *generator, const struct node *loop)
{
	for (unsigned part = 0; part < FOREACH_BODY; part++)
		take_locks_for(generator, loop->kids[part]);
	if (loop->kids[FOREACH_BASE]->kind == NODE_HISTOGRAM)
		loop_over_buckets(generator, loop);
	else
		loop_over_elements(generator, loop);
}

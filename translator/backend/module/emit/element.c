// SPDX-License-Identifier: GPL-2.0-or-later
/* Reading arrays, statistics and histograms, testing for elements, and deleting them. */
#include "backend/module/emit/writer.h"

struct keys pass_keys(struct writer *writer, const struct value *keys, size_t count)
{
	if (count == 1 && keys[0].text)
		return (struct keys){ keys[0].type == TYPE_STRING ? "_string" : "_long",
				      keys[0].text };
	pass_values(writer, NULL, keys, count);
	return (struct keys){ "", "CPU->values" };
}

/* A bit for each key that is not a wildcard. */
/* `node` is an array and its keys. The call that this returns must be the next thing written. */
static const char *lookup(struct writer *writer, const struct node *node, const char *operation)
{
	const struct global *array = global_of(writer->emitter->analysis, node->kids[0]);
	size_t count = node->count - 1;
	struct value *values = write_operands(writer, node->kids + 1, count);

	collect(writer, array);
	if (!is_slice(node)) {
		struct keys keys = pass_keys(writer, values, count);

		return TEXT(writer, "tap_map_%s%s(&%s, %s)", operation, keys.variant,
			    name_of(writer->emitter, array), keys.argument);
	}
	need_unit(writer->emitter, "data/iterate");
	pass_values(writer, NULL, values, count);
	return TEXT(writer, "tap_map_%s_slice(c, &%s, CPU->values, %#x)", operation,
		    name_of(writer->emitter, array), given_keys(node->kids + 1, count));
}

const struct global *stat_global(struct writer *writer, const struct node *node)
{
	return global_of(writer->emitter->analysis, node->kids[0]);
}

/* The statistic that an extractor or histogram names. It lasts until the next one is found. */
const char *find_stat(struct writer *writer, const struct node *node)
{
	const struct node *aggregate = node->kids[0];

	if (aggregate->kind == NODE_NAME)
		return TEXT(writer, "(&%s.stat)", read_variable(writer, aggregate).text);
	line(writer, "stat = tap_stat_or_empty(%s);", lookup(writer, aggregate, "find"));
	return "stat";
}

const char *find_filled_stat(struct writer *writer, const struct node *node)
{
	const char *stat = find_stat(writer, node);

	require(writer, node, TEXT(writer, "%s->count", stat), "empty aggregate");
	return stat;
}

const char *extractor_name(enum op op)
{
	static const char *const names[] = { "TAP_COUNT", "TAP_SUM", "TAP_MIN",
					     "TAP_MAX",	  "TAP_AVG", "TAP_VARIANCE" };

	return names[op >= OP_COUNT && op <= OP_VARIANCE ? op - OP_COUNT : 0];
}

struct value write_extract(struct writer *writer, const struct node *node)
{
	struct temporaries mark = writer->used;
	const char *stat = node->op == OP_COUNT || node->op == OP_SUM
				   ? find_stat(writer, node)
				   : find_filled_stat(writer, node);
	struct value figure = hold(writer, mark, TYPE_LONG,
				   TEXT(writer, "tap_stat_extract(%s, %s, %s)", stat,
					stat_shape(writer->emitter, stat_global(writer, node)),
					extractor_name(node->op)));

	if (node->op == OP_VARIANCE)
		require(writer, node, TEXT(writer, "%s != TAP_VARIANCE_OVERFLOW", figure.text),
			"the variance does not fit a long; scale the samples down");
	return figure;
}

static const char *is_bucket(struct writer *writer, const struct node *histogram, const char *index)
{
	return TEXT(writer, "((uint64_t)%s < %u)", index,
		    bucket_count(stat_global(writer, histogram)->variable));
}

static struct value read_bucket(struct writer *writer, const struct node *node)
{
	struct temporaries mark = writer->used;
	const char *index = pin(writer, write_value(writer, node->kids[1], NULL)).text;
	const char *stat = find_filled_stat(writer, node->kids[0]);

	require(writer, node, is_bucket(writer, node->kids[0], index),
		"histogram index out of range");
	return hold(writer, mark, TYPE_LONG, TEXT(writer, "%s->buckets[%s]", stat, index));
}

struct value read_element(struct writer *writer, const struct node *node)
{
	if (node->kids[0]->kind == NODE_HISTOGRAM)
		return read_bucket(writer, node);

	struct temporaries mark = writer->used;
	const char *found = lookup(writer, node, "find");

	if (node->kids[0]->variable->type != TYPE_STRING)
		return hold(writer, mark, TYPE_LONG, TEXT(writer, "tap_long_or_zero(%s)", found));

	struct value value =
		hold(writer, mark, TYPE_STRING, TEXT(writer, "tap_string_or_empty(%s)", found));

	value.lifetime = LIFETIME_GLOBAL;
	return value;
}

struct value write_in(struct writer *writer, const struct node *node)
{
	struct temporaries mark = writer->used;
	const char *test;

	if (node->kids[0]->kind != NODE_HISTOGRAM)
		test = TEXT(writer, "!!%s", lookup(writer, node, is_slice(node) ? "has" : "find"));
	else if (is_slice(node))
		test = "1";
	else
		test = is_bucket(writer, node->kids[0],
				 write_value(writer, node->kids[1], NULL).text);

	struct value found = hold(writer, mark, TYPE_LONG, test);

	if (is_slice(node))
		check_error(writer, node);
	return found;
}

void delete_element(struct writer *writer, const struct node *node)
{
	line(writer, "%s;", lookup(writer, node, "delete"));
	if (is_slice(node))
		check_error(writer, node);
}

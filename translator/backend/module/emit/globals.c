// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The C for globals. Numbers and aggregates are C variables. Strings, and the entries of arrays,
 * lie in one block, which the runtime allocates only if the machine can spare its size.
 */
#include "backend/module/emit/emitter.h"

#include "tap/format.h"
#include "tap/layout.h"

struct array_layout {
	uint64_t capacity;
	unsigned hash_bits;
	uint64_t key_offsets[MAX_KEYS];
	uint64_t entry_bytes;
	uint64_t bytes;
};

static bool has_variance(const struct variable *variable)
{
	return variable->extractors & 1u << (OP_VARIANCE - OP_COUNT);
}

static bool has_shape(const struct variable *variable)
{
	return variable->type == TYPE_STATS && (bucket_count(variable) || has_variance(variable));
}

const char *stat_shape(struct emitter *emitter, const struct global *global)
{
	return has_shape(global->variable)
		       ? arena_printf(emitter->arena, "&shape_%s", name_of(emitter, global))
		       : "NULL";
}

static uint64_t bytes_of(const struct emitter *emitter, const struct variable *variable,
			 enum value_type type)
{
	if (type == TYPE_STATS)
		return TAP_STAT_BYTES(bucket_count(variable), has_variance(variable));
	return type == TYPE_STRING ? TAP_STRING_BYTES(emitter->limits->string_size) : 8;
}

static struct array_layout lay_out(const struct emitter *emitter, const struct variable *array)
{
	unsigned word_size = emitter->options->target->arch->word_size;
	struct array_layout layout = {
		.capacity = array->size ? array->size : emitter->limits->map_entries,
		.entry_bytes =
			TAP_ENTRY_HEADER_BYTES(word_size) + bytes_of(emitter, array, array->type),
	};
	int64_t bits = emitter->limits->hash_bias;

	for (unsigned i = 0; i < array->key_count; i++) {
		layout.key_offsets[i] = layout.entry_bytes;
		layout.entry_bytes += bytes_of(emitter, array, array->key_types[i]);
	}
	for (uint64_t rest = layout.capacity - 1; rest; rest >>= 1)
		bits++;
	layout.hash_bits = bits < 1 ? 1 : bits > 30 ? 30 : bits;
	layout.bytes =
		((uint64_t)word_size << layout.hash_bits) + layout.capacity * layout.entry_bytes;
	return layout;
}

static void write_shape(struct emitter *emitter, const struct global *global)
{
	const struct variable *variable = global->variable;
	const struct histogram_shape *histogram = &variable->histogram;
	struct buffer *out = &emitter->data;

	buffer_printf(out, "static const struct tap_stat_shape shape_%s = {\n",
		      name_of(emitter, global));
	if (histogram->kind == OP_HIST_LINEAR)
		buffer_printf(
			out, "\t.histogram.low = %s, .histogram.high = %s, .histogram.step = %s,\n",
			c_number(emitter->arena, histogram->low),
			c_number(emitter->arena, histogram->high),
			c_number(emitter->arena, histogram->step));
	buffer_printf(out, "\t.histogram.bucket_count = %u,\n", bucket_count(variable));
	if (has_variance(variable))
		buffer_add_text(out, "\t.has_variance = true,\n");
	buffer_add_text(out, "};\n");
}

static void write_keys(struct buffer *out, const struct variable *array,
		       const struct array_layout *layout)
{
	unsigned strings = 0;

	buffer_printf(out, "\t.key_count = %u, .key_offsets = {", array->key_count);
	for (unsigned i = 0; i < array->key_count; i++) {
		buffer_printf(out, " %llu,", (unsigned long long)layout->key_offsets[i]);
		strings |= (unsigned)(array->key_types[i] == TYPE_STRING) << i;
	}
	buffer_printf(out, " }, .string_keys = %#x,\n", strings);
}

static void write_array(struct emitter *emitter, const struct global *global)
{
	const struct variable *array = global->variable;
	struct array_layout layout = lay_out(emitter, array);
	unsigned long long value_bytes = bytes_of(emitter, array, array->type);
	struct buffer *out = &emitter->data;

	need_data(emitter, "map");
	buffer_printf(out, "struct tap_map %s = {\n\t.name = %s,\n", name_of(emitter, global),
		      c_string(emitter->arena, array->name));
	buffer_printf(out,
		      "\t.capacity = %llu, .has_own_size = %d, .wraps = %d, .keeps_order = %d,\n",
		      (unsigned long long)layout.capacity, array->size != 0, array->wraps,
		      array->wraps || global->has_nested_sort);
	buffer_printf(out, "\t.hash_bits = %u, .entry_bytes = %llu,\n", layout.hash_bits,
		      (unsigned long long)layout.entry_bytes);
	buffer_printf(out, "\t.value_kind = TAP_VALUE_%s, .value_bytes = %llu, .shape = %s,\n",
		      array->type == TYPE_STATS	   ? "STAT"
		      : array->type == TYPE_STRING ? "STRING"
						   : "LONG",
		      value_bytes, stat_shape(emitter, global));
	write_keys(out, array, &layout);
	if (global->is_per_cpu) {
		need_unit(emitter, "data/partials");
		need_data(emitter, "lock");
		buffer_printf(out, "\t.partials_offset = CPU_OFFSET(%s),\n",
			      name_of(emitter, global));
		buffer_printf(&emitter->cpu_members, "\tint64_t %s[%llu];\n",
			      name_of(emitter, global),
			      TAP_PARTIALS * TAP_PARTIAL_BYTES(value_bytes) / 8);
	}
	buffer_add_text(out, "};\n");
}

static void write_scalar(struct emitter *emitter, const struct global *global)
{
	const struct variable *variable = global->variable;
	const struct node *initial = variable->initial;
	const char *declaration;

	if (variable->type == TYPE_STATS) {
		need_data(emitter, "stat");
		declaration =
			arena_printf(emitter->arena, "TAP_STAT_OF(%llu) %s",
				     (unsigned long long)bytes_of(emitter, variable, TYPE_STATS),
				     name_of(emitter, global));
	} else {
		declaration = arena_printf(emitter->arena, "%s%s",
					   variable->type == TYPE_STRING ? "char *" : "int64_t ",
					   name_of(emitter, global));
	}
	buffer_add_text(&emitter->data, declaration);
	if (initial && initial->kind != NODE_STRING)
		buffer_printf(&emitter->data, " = %s", c_number(emitter->arena, initial->number));
	buffer_add_text(&emitter->data, ";\n");
	if (global->is_per_cpu) {
		need_data(emitter, "totals");
		if (global->lock)
			buffer_printf(&emitter->data, "static bool pending_%s;\n",
				      name_of(emitter, global));
		buffer_printf(&emitter->cpu_members, "\t%s;\n", declaration);
	}
}

static bool check_size(struct emitter *emitter, const struct variable *variable)
{
	if (variable->size <= 1 << 30)
		return true;
	return diag_error(emitter->diag, variable->location,
			  "'%s' is too large: an array can have at most %d elements",
			  variable->name, 1 << 30);
}

bool write_globals(struct emitter *emitter)
{
	for (size_t i = 0; i < emitter->program->globals.count; i++) {
		const struct global *global = &emitter->analysis->globals[i];

		if (!check_size(emitter, global->variable))
			return false;
		if (has_shape(global->variable))
			write_shape(emitter, global);
		if (!global->is_seen_by_c)
			buffer_add_text(&emitter->data, "static ");
		if (global->variable->key_count)
			write_array(emitter, global);
		else
			write_scalar(emitter, global);
	}
	return true;
}

static void write_settings(struct emitter *emitter, struct buffer *fields)
{
	struct buffer rows = { .arena = emitter->arena };
	unsigned count = 0;

	for (size_t i = 0; i < emitter->program->globals.count; i++) {
		const struct global *global = &emitter->analysis->globals[i];
		const struct variable *variable = global->variable;

		if (!is_settable(variable))
			continue;
		buffer_printf(&rows, "\t{ .name = %s, %s%s },\n",
			      c_string(emitter->arena, variable->name),
			      variable->type == TYPE_STRING ? ".string = &" : ".number = &",
			      name_of(emitter, global));
		count++;
	}
	if (!count)
		return;
	buffer_printf(&emitter->code, "static const struct tap_setting settings[] = {\n%s};\n\n",
		      buffer_text(&rows));
	buffer_printf(fields, "\t.settings = settings, .setting_count = %u,\n", count);
}

/* Returns the bytes that the string takes. */
static uint64_t place_string(struct emitter *emitter, struct buffer *calls,
			     const struct global *global, unsigned long long offset)
{
	const struct node *initial = global->variable->initial;

	buffer_printf(calls, "\t%s = (char *)memory + %lluULL;\n", name_of(emitter, global),
		      offset);
	if (initial) {
		need_data(emitter, "string");
		buffer_printf(calls, "\ttap_string_put(%s, %s, MAXSTRINGLEN);\n",
			      name_of(emitter, global), string_literal(emitter, initial));
	}
	return bytes_of(emitter, global->variable, TYPE_STRING);
}

static void write_memory(struct emitter *emitter, struct buffer *fields)
{
	struct buffer calls = { .arena = emitter->arena };
	unsigned long long bytes = 0;

	for (size_t i = 0; i < emitter->program->globals.count; i++) {
		const struct global *global = &emitter->analysis->globals[i];
		const struct variable *variable = global->variable;

		if (!variable->key_count && variable->type == TYPE_STRING)
			bytes += place_string(emitter, &calls, global, bytes);
		if (!variable->key_count)
			continue;

		struct array_layout layout = lay_out(emitter, variable);

		diag_verbose(emitter->diag, 2, "array '%s' takes %llu KiB for %llu elements",
			     variable->name, (unsigned long long)(layout.bytes + 1023) / 1024,
			     (unsigned long long)layout.capacity);
		buffer_printf(&calls, "\ttap_map_init(&%s, (char *)memory + %lluULL);\n",
			      name_of(emitter, global), bytes);
		if (__builtin_add_overflow(bytes, layout.bytes, &bytes) || bytes > INT64_MAX)
			bytes = INT64_MAX;
	}
	if (bytes)
		diag_verbose(emitter->diag, 1,
			     "arrays and global strings take %llu KiB of kernel memory",
			     (bytes + 1023) / 1024);
	buffer_printf(&emitter->code,
		      "static uint64_t memory_size(unsigned cpu_count)\n{\n\treturn %lluULL;\n}\n\n"
		      "static void set_up(void *memory, unsigned cpu_count)\n{\n%s}\n\n",
		      bytes, buffer_text(&calls));
	buffer_add_text(fields, "\t.memory_size = memory_size, .set_up = set_up,\n");
	buffer_printf(fields, "\t.end_actions = %llu,\n",
		      (unsigned long long)end_actions(emitter->analysis));
}

void write_global_fields(struct emitter *emitter, struct buffer *out)
{
	write_settings(emitter, out);
	write_memory(emitter, out);
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* The body of a whole program: its entry function, the functions that it calls, and its meter. */
#include "backend/bpf/generate/generator.h"
#include "backend/bpf/records.h"

enum {
	RUNTIME_PARAMETERS = 8, /* none of its functions has more */
};

static void lay_out_context(struct generator *generator)
{
	const struct object *object = generator->object;
	size_t parameters = RUNTIME_PARAMETERS;

	VEC_EACH(function, &object->program->functions)
		parameters = larger(parameters, (*function)->parameters.count);
	generator->captured_offset = object->runtime.slots_end;
	generator->keys_offset = generator->captured_offset + 8 * MOST_CAPTURED;
	generator->arguments_offset = generator->keys_offset + 8 * MAX_KEYS;
	generator->writer.most_slots_end = generator->arguments_offset + 8 * (2 + parameters);
	generator->writer.first_temporary = generator->writer.most_slots_end;
	generator->most_buffers_end = object->runtime.buffers_end;
}

/* An error outside any handler comes from a structure that changed while it was being read. */
static void generate_root(struct generator *generator, const char *name)
{
	struct frame root = { .on_error = new_label(generator) };

	generator->writer.slots_end = generator->writer.most_slots_end;
	generator->buffers_end = generator->most_buffers_end;
	generator->frame = &root;
	call_runtime(generator, name, NULL, 0);
	code_add(&generator->writer.code, (struct item){ .kind = ITEM_FINISH });
	place_label(generator, root.on_error);
	set_variable(generator, "my_error", 0);
	code_add(&generator->writer.code, (struct item){ .kind = ITEM_FINISH });
	generator->frame = NULL;
}

struct label *generate_body(struct generator *generator, const char *entry, bool is_metered)
{
	struct label *meter = is_metered ? new_label(generator) : NULL;

	lay_out_context(generator);
	generate_root(generator, entry);
	generate_instances(generator);
	if (meter) {
		meter->is_used = meter->starts_page = true;
		place_label(generator, meter);
		generate_root(generator, "meter");
	}
	return meter;
}

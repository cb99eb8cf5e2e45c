// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A C compiler's time grows faster than the size of a function, so a very long routine is written
 * in parts. Its variables are then all in its frame, which the parts share. A part returns a number
 * for any jump that leaves it, and its caller makes that jump.
 */
#include "backend/module/emit/writer.h"

enum {
	PART_NODES = 250,
	LONG_ROUTINE_NODES = 4 * PART_NODES,
};

/* Counts no further than just past `most`. */
static unsigned count_nodes(const struct node *node, unsigned most)
{
	unsigned count = 1;

	NODE_EACH_KID(kid, node) {
		if (count > most)
			break;
		count += count_nodes(*kid, most - count);
	}
	return count;
}

bool needs_parts(const struct node *body)
{
	return count_nodes(body, LONG_ROUTINE_NODES) > LONG_ROUTINE_NODES;
}

size_t statements_for_part(struct node *const *statements, size_t count)
{
	unsigned nodes = 0;

	for (size_t i = 0; i < count; i++) {
		nodes += count_nodes(statements[i], PART_NODES);
		if (nodes > PART_NODES)
			return i;
	}
	/* What is left may be too little to be worth a call. */
	return nodes > PART_NODES / 8 ? count : 0;
}

static void define_part(struct writer *writer, const char *name, struct writer *part,
			struct label *exits)
{
	line(part, "return 0;");
	for (unsigned i = 0; i < EXITS; i++) {
		place_label(part, &exits[i]);
		if (exits[i].is_used)
			line(part, "return %u;", i + 1);
	}
	buffer_printf(
		&writer->parts,
		"static TAP_PART int %s(struct tap_context *c, struct frame_%s *f%s)\n{\n%s\n%s}\n\n",
		name, writer->own->name, returns_string(writer) ? ", char *out" : "",
		declare_temporaries(part), buffer_text(&part->out));
}

void write_part(struct writer *writer, struct node *const *statements, size_t count)
{
	static const char *const exit_names[EXITS] = { "failed", "out", "next_overload", "broke",
						       "continued" };
	const char *name = TEXT(writer, "%s_part_%u", writer->own->name, ++writer->label_count);
	struct label exits[EXITS];
	struct writer part = *writer;

	part.out = (struct buffer){ .arena = writer->arena };
	part.indent = 1;
	part.number_variables = part.string_variables = 0;
	part.is_part = true;
	for (unsigned i = 0; i < EXITS; i++) {
		exits[i] = (struct label){ .name = exit_names[i] };
		part.exits[i] = &exits[i];
	}
	write_statements(&part, statements, count, 0, NULL);
	define_part(writer, name, &part, exits);
	writer->most = part.most;
	writer->embedded_bytes = part.embedded_bytes;
	writer->is_locked = part.is_locked;

	open_block(writer, "switch (%s(c, f%s))", name, returns_string(writer) ? ", out" : "");
	for (unsigned i = 0; i < EXITS; i++)
		if (exits[i].is_used)
			line(writer, "case %u: goto %s;", i + 1, use_label(writer->exits[i]));
	close_block(writer);
}

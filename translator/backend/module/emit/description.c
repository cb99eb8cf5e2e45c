// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Writes the module's identity: which kernel it is for, and which protocol it speaks. The loaded
 * module tells staprun the rest itself.
 */
#include "backend/module/emit/description.h"

#include "tap/protocol.h"

static void add_field(struct buffer *out, const char *text)
{
	buffer_add_text(out, "\n\t");
	buffer_add_quoted(out, text ? text : "");
	buffer_add_text(out, " \"\\0\"");
}

void emit_description(struct buffer *out, const struct backend_options *options)
{
	const struct target *target = options->target;
	const char *origin = NULL;
	const char *build_id = target_build_id(target, &origin);

	buffer_printf(out, "\nconst char tap_identity[] __attribute__((used, section(\"%s\"))) =",
		      TAP_IDENTITY_SECTION);
	add_field(out, TAP_IDENTITY_MAGIC);
	buffer_printf(out, "\n\t\"%d\" \"\\0\"", TAP_PROTOCOL_VERSION);
	add_field(out, target->release);
	add_field(out, build_id);
	add_field(out, origin);
	add_field(out, target->arch->name);
	buffer_add_text(out, ";\n");
}

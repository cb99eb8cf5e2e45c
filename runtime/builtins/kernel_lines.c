// SPDX-License-Identifier: GPL-2.0-or-later
/* Source files and lines for kernel addresses, from tables that the script carries. */
// needs: builtins/kernel_symbols services/images data/string
#include <linux/kernel.h>

#include "builtins/kernel_symbols.h"
#include "tap/images.h"
#include "tap/kernel_lines.h"
#include "tap/string.h"

static const char *find_source(unsigned long address, unsigned *line)
{
	for (unsigned i = 0; i < tap_kernel_lines.count; i++) {
		const struct tap_section_lines *lines = &tap_kernel_lines.sections[i];
		unsigned long start = tap_section_address(lines->section, lines->offset);
		const char *file =
			start ? tap_line_find(lines->table, address - start, line) : NULL;

		if (file)
			return file;
	}
	return NULL;
}

static const char *source_text(struct tap_context *c, char *out, unsigned long address,
			       bool with_file, bool with_line)
{
	unsigned line;
	const char *file = find_source(address, &line);

	if (!file)
		snprintf(c->scratch, TAP_SCRATCH_SIZE, "0x%lx", address);
	else if (with_file)
		snprintf(c->scratch, TAP_SCRATCH_SIZE, with_line ? "%s:%u" : "%s", file, line);
	else
		snprintf(c->scratch, TAP_SCRATCH_SIZE, "%u", line);
	return tap_string_copy(c, out, c->scratch);
}

const char *tap_fn_symfileline(struct tap_context *c, char *out, int64_t address)
{
	return source_text(c, out, address, true, true);
}

const char *tap_fn_symfile(struct tap_context *c, char *out, int64_t address)
{
	return source_text(c, out, address, true, false);
}

const char *tap_fn_symline(struct tap_context *c, char *out, int64_t address)
{
	return source_text(c, out, address, false, true);
}

void tap_fn_print_backtrace_fileline(struct tap_context *c)
{
	tap_print_kernel_stack(c, find_source);
}

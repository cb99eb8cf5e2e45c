// SPDX-License-Identifier: GPL-2.0-or-later
/* Source files and lines for addresses of the current process. */
// needs: services/user_maps data/string
#include <linux/kernel.h>

#include "services/user_images.h"
#include "tap/string.h"
#include "tap/user_tables.h"

static const char *find_source(struct tap_context *c, unsigned long address, unsigned *line)
{
	struct tap_user_place place;

	if (!tap_user_locate(c, address, &place) || place.image < 0)
		return NULL;

	const struct tap_user_table *table = &tap_user_tables.items[place.image];

	return table->lines ? tap_line_find(table->lines, place.address - table->lines_start, line)
			    : NULL;
}

const char *tap_fn__usym_file(struct tap_context *c, char *out, int64_t address)
{
	unsigned line;

	return tap_string_copy(c, out, find_source(c, address, &line) ?: "");
}

int64_t tap_fn__usym_line(struct tap_context *c, int64_t address)
{
	unsigned line;

	return find_source(c, address, &line) ? line : 0;
}

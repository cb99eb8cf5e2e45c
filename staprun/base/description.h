// SPDX-License-Identifier: GPL-2.0-or-later
/* What a loaded module says about its script. */
#pragma once

#include "staprun/base/bytes.h"
#include "tap/terms.h"

struct print_format {
	const char *text, *signature;
	const char *names; /* of its values, each ending at a space or a newline; or NULL */
	size_t value_count;
	bool reads_memory;
};

struct global {
	const char *name;
	bool is_string;
};

struct probe_site {
	const char *point, *name, *function;
};

struct description {
	struct buffer text; /* holds all the strings */
	const char *module_name;
	bool big_endian;
	bool names_events; /* it was compiled with --named-events */
	int64_t clock_offset;
	struct print_format *formats;
	struct global *globals;
	struct probe_site *sites;
	size_t format_count, global_count, site_count;
	size_t most_values; /* that any format takes */
};

/* The description must be freed even if this fails. */
bool description_parse(struct description *description, const void *data, size_t size);
void description_free(struct description *description);

typedef char field_name[TAP_LONGEST_FIELD_NAME + 1];

/* The name of a format's value: the script's, or else arg1, arg2 and so on. Returns `name`. */
const char *format_value_name(const struct print_format *format, size_t index, field_name name);

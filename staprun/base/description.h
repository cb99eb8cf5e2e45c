// SPDX-License-Identifier: GPL-2.0-or-later
/* What a loaded module says about its script. */
#pragma once

#include "staprun/base/bytes.h"

struct print_format {
	const char *text, *signature;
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

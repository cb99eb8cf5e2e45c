// SPDX-License-Identifier: GPL-2.0-or-later
/* A compiled module as a file: any ELF class and byte order, checked before anything trusts it. */
#pragma once

#include "staprun/base/bytes.h"

struct module {
	const char *path;
	struct buffer image;
	size_t unsigned_size; /* less than image.size if a signature follows */
	uint64_t loaded_size; /* of the sections that stay in the kernel */
	char *name; /* these point into the image */
	struct fields tables; /* of the programs that the script names */
	const char *release, *arch;
	const char *build_id, *build_id_origin; /* "" if unknown */
};

/* Takes a path, or the name of a module in /lib/modules/RELEASE/systemtap. */
bool module_read(struct module *module, const char *path);

/* Checks module->image and fills in the rest. */
bool module_parse(struct module *module);

static inline bool module_is_signed(const struct module *module)
{
	return module->unsigned_size < module->image.length;
}

/* Names the module BASE_NUMBER, which drops any signature. */
void module_rename(struct module *module, const char *base, unsigned number);
void module_free(struct module *module);

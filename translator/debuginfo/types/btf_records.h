// SPDX-License-Identifier: GPL-2.0-or-later
/* The records and names in a file of BTF, read only as they are needed. */
#pragma once

#include <bpf/btf.h>

#include "cache/pages.h"
#include "debuginfo/image_state.h"

struct btf_records;

struct btf_source {
	const char *path;
	const Elf_Data *section; /* NULL if the whole file is BTF */
	struct btf_records *base; /* a module's ids and names follow those of its base */
};

/* NULL if it is damaged. The kernel's own are kept in the cache. */
struct btf_records *btf_records_open(struct image_state *image, struct btf_source source);

uint32_t btf_first_own_id(const struct btf_records *records);

/* That of void for an id which the file lacks. */
const struct btf_type *btf_record(struct btf_records *records, uint32_t id);

/* NULL for none. */
const char *btf_name(struct btf_records *records, uint32_t offset);

/* In order, the file's own ids that have this name or such an enumerator, and perhaps others. */
name_number_vec btf_ids_named(struct btf_records *records, const char *name);

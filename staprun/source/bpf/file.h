// SPDX-License-Identifier: GPL-2.0-or-later
/* A script that was compiled to BPF, as a file. Its format is in tap/bpf.h. */
#pragma once

#include "staprun/source/module/file.h"
#include "tap/bpf.h"

struct entry {
	enum tap_bpf_entry_kind kind;
	uint64_t numbers[8];
	const char *data;
	size_t size;
	const char *texts[4]; /* the first of them, and then empty ones */
};

bool bpf_file_is_one(const struct module *file);
/* Checks the image, and fills in the name and the identity. */
bool bpf_file_parse(struct module *file);
/* Reads the entry at `*position`, which starts as 0, and moves on. False at the end. */
bool bpf_file_next(const struct module *file, size_t *position, struct entry *entry);

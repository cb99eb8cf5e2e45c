// SPDX-License-Identifier: GPL-2.0-or-later
/* Tells one build of a program or library from another, alike on a workstation and on a board. */
#pragma once

#include "common/arena.h"

enum {
	ELF_IDENTITY_SIZE = 72
};

struct elf_identity {
	/*
	 * Its build-id; or "go" and a hash of Go's; or "code" and a hash of that. Stripping keeps
	 * it.
	 */
	char build[ELF_IDENTITY_SIZE];
	uint64_t size;
};

/* False if the file is no program or library, or cannot be read. Its position stays as it is. */
bool elf_identify(int descriptor, struct elf_identity *identity);
bool elf_identify_path(const char *path, struct elf_identity *identity);

/* Whether the linker has noted it in the file, so that it speaks for more than the code. */
bool elf_identity_is_noted(const struct elf_identity *identity);

/* "BUILD-SIZE", which also tells a stripped copy from a whole one. */
const char *elf_identity_key(struct arena *arena, const struct elf_identity *identity);

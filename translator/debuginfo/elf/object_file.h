// SPDX-License-Identifier: GPL-2.0-or-later
/* Changes sections of a relocatable ELF file. Failures are reported, with the file's name. */
#pragma once

#include "diag/diag.h"

struct object_file;

/* Stays open until the arena is freed. */
struct object_file *object_file_open(struct diag *diag, const char *path);

void object_file_undefined(struct object_file *file, string_vec *required, string_vec *weak);

/* A copy of a section's contents, followed by a NUL. */
char *object_file_section(struct object_file *file, const char *name, size_t *length);

/* `data` must last until the file is saved. Relocations are left as they are. */
bool object_file_replace(struct object_file *file, const char *name, void *data, size_t length);

/* Adds a section that is not loaded. Likewise. */
bool object_file_add(struct object_file *file, const char *name, void *data, size_t length);

bool object_file_save(struct object_file *file);

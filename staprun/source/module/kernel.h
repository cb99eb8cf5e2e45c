// SPDX-License-Identifier: GPL-2.0-or-later
/* The running kernel: whether a module suits it, and why it refused one. */
#pragma once

#include "staprun/source/module/file.h"

/* These report what stands in the way, with the remedy. */
bool kernel_allows_loading(bool is_module);
bool kernel_suits(const struct module *module);
void kernel_explain_refusal(const struct module *module, int error);

/*
 * What a script may take, in bytes. The second function reports if a module needs more to be
 * loaded.
 */
uint64_t kernel_memory_to_spare(void);
bool kernel_has_room(const char *path, uint64_t size);

bool kernel_wants_signatures(void);

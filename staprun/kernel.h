// SPDX-License-Identifier: GPL-2.0-or-later
// The running kernel: whether a module suits it, and why it refused one.
#pragma once

#include "staprun/module.h"

// These report what stands in the way, with the remedy.
bool kernel_allows_loading(void);
bool kernel_suits(const struct module *module);
void kernel_explain_refusal(const struct module *module, int error);

bool kernel_wants_signatures(void);

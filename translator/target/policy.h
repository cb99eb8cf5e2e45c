// SPDX-License-Identifier: GPL-2.0-or-later
/* What the running kernel allows, as far as its settings and its configuration tell. */
#pragma once

#include "target/target.h"

/* The contents of a file of the running kernel's, or "". */
const char *target_live_setting(const struct target *target, const char *path);
/* "none", "integrity" or "confidentiality"; or NULL if it cannot be known. */
const char *target_lockdown(const struct target *target);
/* Why it takes only signed modules, as a clause; or NULL. */
const char *target_signature_rule(const struct target *target);
bool target_has_disabled_modules(const struct target *target);

// SPDX-License-Identifier: GPL-2.0-or-later
/* --doctor: what a target can do, what it lacks, and how to get that. */
#pragma once

#include "target/target.h"

/* Writes the findings to `out`. False if no script at all could be built or run. */
bool doctor_examine(struct diag *diag, const struct installation *installation,
		    const struct cache *cache, const struct target_request *request, FILE *out);

// SPDX-License-Identifier: GPL-2.0-or-later
/* The steps of analysis, in their order. */
#pragma once

#include "analyse/analysis.h"

void find_effects(struct analysis *analysis);
void find_embedded_uses(struct analysis *analysis, struct routine *routine,
			const struct node *node);
void order_routines(struct analysis *analysis);
void plan_locks(struct analysis *analysis);
void plan_arming(struct analysis *analysis);

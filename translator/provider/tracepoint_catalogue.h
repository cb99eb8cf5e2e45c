// SPDX-License-Identifier: GPL-2.0-or-later
/* Which system, such as "sched", each tracepoint belongs to. Only the kernel's headers say. */
#pragma once

#include "provider/provider.h"

/* From names to systems. It may hold names that are not tracepoints, or not in this kernel. */
const struct map *tracepoint_systems(struct probe_environment *environment);

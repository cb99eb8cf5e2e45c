// SPDX-License-Identifier: GPL-2.0-or-later
/* The tracepoints that the kernel's headers declare, whether or not this kernel has them. */
#pragma once

#include "debuginfo/image.h"

struct trace_header {
	const char *include; /* "trace/events/sched.h" */
	const char *system; /* "sched" */
};

/* From a tracepoint's name to its struct trace_header. */
const struct map *debuginfo_tracepoints(struct debuginfo *debuginfo);

/* The kernel, even if it has no symbols: its headers still describe its tracepoints. */
struct image *debuginfo_tracepoint_kernel(struct debuginfo *debuginfo);

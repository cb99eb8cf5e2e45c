// SPDX-License-Identifier: GPL-2.0-or-later
/* Reads a module's rings as one sequence of batches. */
#pragma once

#include "staprun/base/bytes.h"
#include "tap/protocol.h"

struct merge {
	struct tap_shared *shared;
	struct ring_reader *rings, *current;
	unsigned ring_count;
	uint32_t next_order;
	uint32_t first_order; /* batches before this one may be missing */
	bool allows_gaps;
	uint16_t seen_flags; /* of the batches that the last call collected */
};

void merge_open(struct merge *merge, void *mapping, const struct tap_attachment *attachment);

/*
 * Moves batches to `out`, in order, until it holds `enough` bytes. Returns true if it stopped
 * there.
 */
bool merge_collect(struct merge *merge, struct buffer *out, size_t enough);

void merge_close(struct merge *merge);

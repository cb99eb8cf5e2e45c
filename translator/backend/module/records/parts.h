// SPDX-License-Identifier: GPL-2.0-or-later
/* What the files that make records offer to each other. */
#pragma once

#include "backend/module/records/records.h"
#include "debuginfo/image.h"

#define SET_LOCATION(record, location) \
	(SET(record, section, (location).section), SET(record, offset, (location).offset))

const struct datum *describe_perf_event(struct arena *arena, const struct perf_site *event);
const struct datum *describe_filter(struct records *records, const struct task_filter *filter);
const struct datum *describe_kernel_layout(const struct records *records);
const struct datum *describe_user_images(struct records *records);
const struct datum *describe_spot(struct records *records, const struct user_spot *spot);
const struct datum *describe_spots(struct records *records, const user_spot_vec *spots);
const struct datum *describe_table_needs(struct records *records);

/* What was last noted for `source`, or NULL; and a way to note it. */
const struct datum *shared_record(const struct records *records, const void *source);
const struct datum *share_record(struct records *records, const void *source,
				 const struct datum *record);

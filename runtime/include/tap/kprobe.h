// SPDX-License-Identifier: GPL-2.0-or-later
/* A probe in the code of the kernel or of a module. Its mechanism is tap_kprobe_mechanism. */
#pragma once

#include "tap/context.h"

/* Sections are those of tap/images.h. */
struct tap_code_range {
	unsigned section;
	uint64_t offset, size;
};

struct tap_callers {
	bool (*match)(struct tap_context *c, const struct tap_callers *callers);
	const struct tap_code_range *ranges; /* the nearest caller first */
	unsigned count;
};

/* The `match` of every list; named by the script so that only those who need it link it. */
bool tap_called_from(struct tap_context *c, const struct tap_callers *callers);

struct tap_kprobe_site {
	uint64_t offset;
	unsigned section;
	const char *symbol; /* if set, the kernel looks it up; `offset` only tells names apart */
	enum tap_kprobe_kind kind;
	unsigned max_active; /* 0 for the default */
	signed char result_size; /* for returnval(): negative if signed, and 0 if not known */
	bool is_clone; /* its arguments may be anywhere */
	const struct tap_callers *callers; /* it fires only below these; or NULL */
};

struct tap_kprobe_options {
	bool needs_all_registers; /* or changes some: ftrace will not do */
	bool accepts_risks; /* -g */
};

extern const struct tap_kprobe_options tap_kprobe_options;

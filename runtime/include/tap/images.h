// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The kernel and the modules in which a script has addresses. An address is a section's index and
 * an offset, because nothing is where it was linked, and a module may come and go.
 */
#pragma once

#include "tap/context.h"

/*
 * An exported function whose distance from TAP_KERNEL_ANCHOR tells builds apart when there is no
 * build-id.
 */
#define TAP_KERNEL_LANDMARK sprint_symbol

struct tap_image {
	const char *module; /* NULL for the kernel */
	const char *build_id; /* hexadecimal, or NULL */
	const char *origin; /* the file that it came from */
	int64_t landmark_offset; /* of the kernel */
};

struct tap_section {
	unsigned image;
	const char *name;
	const char *anchor; /* a symbol in it whose name the module uses once; or NULL */
	uint64_t anchor_offset;
};

struct tap_layout {
	const struct tap_image *images;
	unsigned image_count;
	const struct tap_section *sections;
	unsigned section_count;
};

extern const struct tap_layout tap_layout;

/* 0 while the section is not in memory. */
unsigned long tap_section_address(unsigned section, uint64_t offset);

/* The same for a handler, where that is an error. */
int64_t tap_kernel_address(struct tap_context *c, int64_t section, int64_t offset);

/*
 * Calls `changed` for every image now, and for one whenever its sections come or go: before any
 * of a module's code runs, and before its memory is freed. Calls may sleep and never overlap.
 * NULL ends them.
 */
void tap_watch_images(void (*changed)(unsigned image));

/* Within such a call: the module is being unloaded, and another call is about to say so. */
bool tap_image_is_leaving(unsigned image);

/* Within such a call: a breakpoint there would crash the kernel; compat/module_text.h says why. */
bool tap_image_overruns_decoder(unsigned image, unsigned long address);

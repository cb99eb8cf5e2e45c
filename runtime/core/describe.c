// SPDX-License-Identifier: GPL-2.0-or-later
/* Tells staprun about the script's formats, sites and globals, and sets globals for it. */
#include <linux/module.h>
#include <linux/timekeeping.h>
#include <linux/uaccess.h>

#include "core/internal.h"

struct tap_listing {
	char __user *buffer;
	size_t capacity, size;
	bool has_faulted;
};

static void tap_list_entry(struct tap_listing *listing, const char *const *fields)
{
	for (; *fields; fields++) {
		size_t size = strlen(*fields) + 1;

		if (listing->size + size <= listing->capacity &&
		    copy_to_user(listing->buffer + listing->size, *fields, size))
			listing->has_faulted = true;
		listing->size += size;
	}
}

#define TAP_LIST(listing, ...) tap_list_entry(listing, (const char *const[]){ __VA_ARGS__, NULL })

static long tap_describe(const struct tap_span *buffer)
{
	struct tap_listing listing = { u64_to_user_ptr(buffer->address), buffer->size };
	char clock_offset[24];

	snprintf(clock_offset, sizeof(clock_offset), "%lld", ktime_to_ns(ktime_mono_to_real(0)));
	TAP_LIST(&listing, "module", THIS_MODULE->name, cpu_to_be16(1) == 1 ? "big" : "little",
		 clock_offset);
	for (unsigned i = 0; i < tap_script.format_count; i++)
		TAP_LIST(&listing, "format", tap_script.formats[i].text,
			 tap_script.formats[i].signature);
	if (tap_script.field_names)
		TAP_LIST(&listing, "fields", tap_script.field_names);
	for (unsigned i = 0; i < tap_script.setting_count; i++)
		TAP_LIST(&listing, "global", tap_script.settings[i].name,
			 tap_script.settings[i].string ? "string" : "long");
	for (unsigned i = 0; i < tap_script.site_count && (tap_session.flags & TAP_WITH_ORIGINS);
	     i++) {
		const struct tap_site *site = &tap_script.sites[i];

		TAP_LIST(&listing, "site", site->point, site->name ?: "", site->function ?: "");
	}
	return listing.has_faulted ? -EFAULT : listing.size;
}

static int tap_assign(const struct tap_assignment *assignment)
{
	const struct tap_setting *setting;

	if (assignment->index >= tap_script.setting_count || tap_session.phase != TAP_READY)
		return -EINVAL;
	setting = &tap_script.settings[assignment->index];
	if (setting->number) {
		*setting->number = assignment->number;
		return 0;
	}
	if (assignment->string.size >= tap_string_size)
		return -E2BIG;
	if (copy_from_user(*setting->string, u64_to_user_ptr(assignment->string.address),
			   assignment->string.size))
		return -EFAULT;
	(*setting->string)[assignment->string.size] = '\0';
	return 0;
}

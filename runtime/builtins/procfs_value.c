// SPDX-License-Identifier: GPL-2.0-or-later
/* The $value of a procfs probe. */
// needs: data/string
#include <linux/string.h>

#include "probes/procfs_text.h"
#include "tap/procfs.h"
#include "tap/string.h"

const char *tap_procfs_value(struct tap_context *c, char *out)
{
	return tap_string_copy(c, out, ((struct tap_procfs_text *)c->event)->data);
}

const char *tap_procfs_set_value(struct tap_context *c, char *out, int64_t appends,
				 const char *text)
{
	struct tap_procfs_text *value = c->event;
	size_t start = appends ? value->length : 0;
	size_t length = strlen(text);

	if (length >= value->size - start) {
		length = value->size - start - 1;
		tap_note_truncation(c);
	}
	memcpy(value->data + start, text, length);
	value->length = start + length;
	value->data[value->length] = '\0';
	strscpy(out, value->data, tap_string_size);
	return out;
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* Strings as JSON writes them. */
#include <linux/kernel.h>
#include <linux/string.h>

#include "tap/context.h"

/* One that is too long loses whole escapes, and keeps its closing quote. */
const char *tap_fn___json_string(struct tap_context *c, char *out, const char *text)
{
	size_t used = 1;

	if (tap_string_size < sizeof("\"\""))
		return "";
	*out = '"';
	for (; *text; text++) {
		char escape[sizeof("\\u0000")];
		uint8_t byte = *text;
		size_t length =
			byte < ' ' ? sprintf(escape, "\\u%04x", byte)
				   : sprintf(escape, strchr("\"\\", byte) ? "\\%c" : "%c", byte);

		if (used + length + sizeof("\"") > tap_string_size) {
			tap_note_truncation(c);
			break;
		}
		memcpy(out + used, escape, length);
		used += length;
	}
	strcpy(out + used, "\"");
	return out;
}

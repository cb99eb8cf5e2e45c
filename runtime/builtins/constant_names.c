// SPDX-License-Identifier: GPL-2.0-or-later
/* Gives tapsets the names that the system-call decoders use for flags and enumerations. */
// needs: decode/constants
#include <linux/string.h>

#include "decode/text.h"

static const char *const set_names[] = {
#define TYPE(name, width, kind) #name,
#include "tap/syscall/types.def"
	[TAP_TYPE_ACTION_FLAGS] = "ACTION_FLAGS",
};

static int find_set(struct tap_context *c, const char *name)
{
	int set = match_string(set_names, ARRAY_SIZE(set_names), name);

	if (set < 0)
		tap_fail(c, "there is no set of constants named %s", name);
	return set;
}

const char *tap_fn___constant_str(struct tap_context *c, char *out, const char *set_name,
				  int64_t value)
{
	struct tap_text text = tap_text_for(out);
	int set = find_set(c, set_name);

	if (set == TAP_TYPE_SIGNAL)
		tap_put_signal(&text, value);
	else if (set >= 0)
		tap_put_constant(&text, set, value);
	return tap_text_finish(c, &text);
}

int64_t tap_fn___constant_value(struct tap_context *c, const char *set_name, const char *name)
{
	int set = find_set(c, set_name);
	int64_t value;

	return set >= 0 && tap_constant_value(set, name, &value) ? value : -1;
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* Numbers and strings read from kernel or user memory at a script's address. */
// needs: data/string
#include <linux/kernel.h>
#include <linux/mm.h>
#include <linux/sched.h>

#include "services/user_space.h"
#include "tap/string.h"

/* A 32-bit program on a 64-bit kernel has 32-bit longs and pointers. */
int64_t tap_fn___word_size(struct tap_context *c, int64_t space)
{
	return space == TAP_USER && current->mm && tap_user_space_size(c) - 1 <= U32_MAX
		       ? 4
		       : sizeof(long);
}

int64_t tap_fn___load(struct tap_context *c, int64_t space, int64_t address, int64_t size)
{
	return tap_load(c, space, address, size);
}

int64_t tap_fn___store(struct tap_context *c, int64_t space, int64_t address, int64_t size,
		       int64_t value)
{
	return tap_store(c, space, address, size, value);
}

const char *tap_fn___load_string(struct tap_context *c, char *out, int64_t space, int64_t address,
				 int64_t most)
{
	size_t size = clamp_t(int64_t, most, 0, tap_string_size - 1) + 1;
	long length = tap_peek_string(space, out, address, size);
	char next;

	if (length < 0)
		tap_fail(c, "%s string copy fault at 0x%llx", space == TAP_USER ? "user" : "kernel",
			 address);
	else if (length + 1 == tap_string_size && most > length &&
		 tap_peek(space, &next, address + length, 1) && next)
		tap_note_truncation(c);
	return out;
}

const char *tap_fn_kernel_string(struct tap_context *c, char *out, int64_t address)
{
	return tap_fn___load_string(c, out, TAP_KERNEL, address, S64_MAX);
}

const char *tap_fn_user_string(struct tap_context *c, char *out, int64_t address)
{
	return tap_fn___load_string(c, out, TAP_USER, address, S64_MAX);
}

void tap_fn___store_string(struct tap_context *c, int64_t space, int64_t address, int64_t most,
			   const char *text)
{
	size_t length = clamp_t(int64_t, most, 0, tap_string_length(text));

	if (!tap_poke(space, address, text, length) || !tap_poke(space, address + length, "", 1))
		tap_fail(c, "write fault at %s address 0x%llx",
			 space == TAP_USER ? "user" : "kernel", address);
}

static size_t tap_encode_utf8(char *out, uint32_t code)
{
	size_t length = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;

	for (size_t i = length - 1; i > 0; i--, code >>= 6)
		out[i] = 0x80 | (code & 0x3f);
	out[0] = length == 1 ? code : code | 0xff00 >> length;
	return length;
}

static uint32_t tap_next_character(struct tap_context *c, int64_t space, int64_t *address,
				   int64_t width)
{
	uint32_t code = tap_load(c, space, *address, width);

	*address += width;
	if (width == 2 && code >> 10 == 0xd800 >> 10) {
		uint32_t low = tap_load(c, space, *address, width);

		*address += width;
		if (low >> 10 == 0xdc00 >> 10)
			code = 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff));
	}
	if (code > 0x10ffff || code >> 11 == 0xd800 >> 11)
		tap_fail(c, "invalid UTF-%lld character 0x%x", 8 * width, code);
	return c->error ? 0 : code;
}

/* `width` is 2 for UTF-16 and 4 for UTF-32. */
const char *tap_fn___load_wide_string(struct tap_context *c, char *out, int64_t space,
				      int64_t address, int64_t width)
{
	size_t used = 0;

	for (uint32_t code; (code = tap_next_character(c, space, &address, width));) {
		char bytes[4];
		size_t length = tap_encode_utf8(bytes, code);

		if (used + length >= tap_string_size) {
			tap_note_truncation(c);
			break;
		}
		memcpy(out + used, bytes, length);
		used += length;
	}
	out[used] = '\0';
	return out;
}

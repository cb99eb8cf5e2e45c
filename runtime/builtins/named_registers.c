// SPDX-License-Identifier: GPL-2.0-or-later
/* Registers by name. A script that links this unit gets hooks that save all of them. */
#include <linux/kernel.h>
#include <linux/string.h>

#include "services/frame.h"

enum {
	REGISTERS_PER_LINE = 3
};

static u64 register_value(const struct tap_context *c, const struct tap_named_register *known)
{
	const void *saved = c->regs + known->offset;

	if (known->size == sizeof(u16))
		return *(const u16 *)saved;
	return known->size == sizeof(u32) ? *(const u32 *)saved : *(const u64 *)saved;
}

static int64_t read_named(struct tap_context *c, const char *name, bool is_signed)
{
	if (!c->regs) {
		tap_fail(c, "%s has no registers; registers_valid() tells", c->site->point);
		return 0;
	}
	for (unsigned i = 0; i < ARRAY_SIZE(tap_arch_named_registers); i++) {
		const struct tap_named_register *known = &tap_arch_named_registers[i];
		int size = min_t(int, known->size, tap_frame_convention(c)->word_size);

		if (!strcmp(name, known->name) ||
		    (known->other_name && !strcmp(name, known->other_name)))
			return tap_fit(register_value(c, known),
				       is_signed && size > sizeof(u16) ? -size : size);
	}
	tap_fail(c, "this architecture has no register '%s'; print_regs() shows their names", name);
	return 0;
}

int64_t tap_fn_register(struct tap_context *c, const char *name)
{
	return read_named(c, name, true);
}

int64_t tap_fn_u_register(struct tap_context *c, const char *name)
{
	return read_named(c, name, false);
}

void tap_fn_print_regs(struct tap_context *c)
{
	unsigned shown = 0;
	size_t length = 0;

	if (!c->regs)
		return;
	for (unsigned i = 0; i < ARRAY_SIZE(tap_arch_named_registers); i++) {
		const struct tap_named_register *known = &tap_arch_named_registers[i];

		if (known->is_part)
			continue;
		length += scnprintf(c->scratch + length, TAP_SCRATCH_SIZE - length, "%9s: %0*llx%c",
				    known->name, (int)(2 * sizeof(long)), register_value(c, known),
				    ++shown % REGISTERS_PER_LINE ? ' ' : '\n');
	}
	c->scratch[length - 1] = '\n';
	tap_print_text(c, c->scratch, length);
}

// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A function's arguments by position. Slots are words, counted from 1, so on a 32-bit machine a
 * 64-bit argument takes two.
 */
#include "services/frame.h"

enum {
	MOST_REGPARM = 3,
	MOST_SLOTS = 256,
	WORD = 1, /* as a size: that of a long in the probed code */
};

/* They have no hooks. Which one the context points at says how many registers hold arguments. */
static const struct tap_frame_access regparm_marks[MOST_REGPARM + 1];

static bool has_regparm_mark(const struct tap_context *c)
{
	return c->frame_access >= regparm_marks && c->frame_access <= &regparm_marks[MOST_REGPARM];
}

static bool has_own_access(const struct tap_context *c)
{
	return c->frame_access && c->frame_access->argument;
}

static bool check_frame(struct tap_context *c, int64_t slot)
{
	if (slot < 1 || slot > MOST_SLOTS)
		tap_fail(c, "there is no argument %lld; they are counted from 1", slot);
	else if (has_own_access(c) || c->frame_kind == TAP_FRAME_KERNEL_ENTRY ||
		 c->frame_kind == TAP_FRAME_USER_ENTRY)
		return true;
	else if (tap_frame_is_return(c))
		tap_fail(c,
			 "a function's arguments are gone when it returns; read them in @entry()");
	else
		tap_fail(
			c,
			"arguments have positions only at the start of a function, which %s is not; use $name, or add .call to leave out inlined copies",
			c->site->point);
	return false;
}

static unsigned register_count(const struct tap_context *c)
{
	return has_regparm_mark(c) ? c->frame_access - regparm_marks
				   : tap_frame_convention(c)->register_count;
}

/* A pair of words may have to skip a slot: it is never split between a register and the stack. */
static unsigned pair_start(const struct tap_context *c, unsigned slot)
{
	if (tap_frame_convention(c)->aligns_pairs)
		return slot | 1;
	return slot == register_count(c) ? slot + 1 : slot;
}

static u64 stack_address(const struct tap_context *c, unsigned slot)
{
	const struct tap_convention *convention = tap_frame_convention(c);

	return tap_frame_word(c, convention->stack_pointer) + convention->stack_offset +
	       (slot - 1 - register_count(c)) * convention->word_size;
}

static enum tap_space stack_space(const struct tap_context *c)
{
	return tap_frame_is_user(c) ? TAP_USER : TAP_KERNEL;
}

static u64 read_slot(struct tap_context *c, unsigned slot)
{
	const struct tap_convention *convention = tap_frame_convention(c);

	if (slot <= register_count(c))
		return tap_frame_word(c, convention->registers[slot - 1]);
	return tap_load(c, stack_space(c), stack_address(c, slot), convention->word_size);
}

static void write_slot(struct tap_context *c, unsigned slot, u64 value)
{
	const struct tap_convention *convention = tap_frame_convention(c);

	if (slot <= register_count(c))
		*tap_frame_register(c, convention->registers[slot - 1]) = value;
	else
		tap_store(c, stack_space(c), stack_address(c, slot), convention->word_size, value);
}

static int size_in_bytes(struct tap_context *c, int size)
{
	if (abs(size) != WORD)
		return size;
	if (c->frame_access && c->frame_access->word_size)
		return size * (int)c->frame_access->word_size(c);
	return size * (c->regs ? tap_frame_convention(c)->word_size : (int)sizeof(long));
}

static int64_t read_argument(struct tap_context *c, int64_t slot, int size)
{
	bool is_wide = abs(size) == sizeof(u64);

	if (!check_frame(c, slot))
		return 0;
	size = size_in_bytes(c, size);
	if (has_own_access(c))
		return tap_fit(c->frame_access->argument(c, slot, is_wide), size);
	if (abs(size) <= tap_frame_convention(c)->word_size)
		return tap_fit(read_slot(c, slot), size);
	slot = pair_start(c, slot);
	return tap_join_words(read_slot(c, slot), read_slot(c, slot + 1));
}

static void write_argument(struct tap_context *c, int64_t slot, int size, int64_t value)
{
	union {
		u64 whole;
		u32 words[2];
	} pair = { value };

	if (!check_frame(c, slot))
		return;
	size = size_in_bytes(c, size);
	if (has_own_access(c)) {
		tap_fail(c, "the arguments at %s cannot be set by position", c->site->point);
	} else if (abs(size) <= tap_frame_convention(c)->word_size) {
		write_slot(c, slot, tap_fit(value, size));
	} else {
		slot = pair_start(c, slot);
		write_slot(c, slot, pair.words[0]);
		write_slot(c, slot + 1, pair.words[1]);
	}
}

/* A negative size extends the sign. */
#define ARGUMENT(name, size)                                                             \
	int64_t tap_fn_##name##_arg(struct tap_context *c, int64_t slot)                 \
	{                                                                                \
		return read_argument(c, slot, size);                                     \
	}                                                                                \
	void tap_fn_set_##name##_arg(struct tap_context *c, int64_t slot, int64_t value) \
	{                                                                                \
		write_argument(c, slot, size, value);                                    \
	}

ARGUMENT(int, -4)
ARGUMENT(uint, 4)
ARGUMENT(long, -WORD)
ARGUMENT(ulong, WORD)
ARGUMENT(pointer, WORD)
ARGUMENT(longlong, -8)
ARGUMENT(ulonglong, 8)
ARGUMENT(s32, -4)
ARGUMENT(u32, 4)
ARGUMENT(s64, -8)
ARGUMENT(u64, 8)

static void use_registers(struct tap_context *c, unsigned count)
{
	if (c->regs && !has_own_access(c) && tap_frame_convention(c)->has_regparm)
		c->frame_access = &regparm_marks[count];
}

void tap_fn_asmlinkage(struct tap_context *c)
{
	use_registers(c, 0);
}

void tap_fn_fastcall(struct tap_context *c)
{
	use_registers(c, MOST_REGPARM);
}

void tap_fn_regparm(struct tap_context *c, int64_t count)
{
	if (!tap_arch_convention(true, true)->has_regparm)
		tap_fail(c, "regparm() means nothing on this architecture; leave it out");
	else if (count >= 0 && count <= MOST_REGPARM)
		use_registers(c, count);
	else if (!c->regs || count != tap_frame_convention(c)->register_count)
		tap_fail(c, "regparm(%lld): the number must be from 0 to %d", count, MOST_REGPARM);
}

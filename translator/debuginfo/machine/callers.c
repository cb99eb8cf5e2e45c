// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Decoding a whole program would take seconds, so calls are found by their few encodings, at every
 * place where an instruction could start.
 */
#include "debuginfo/machine/callers.h"

#include <stdlib.h>

#include "debuginfo/elf/symbols.h"
#include "debuginfo/machine/flow.h"
#include "debuginfo/machine/state.h"

enum {
	LONGEST_CALL = 5
};

static int64_t sign_extend(uint64_t bits, unsigned count)
{
	return (int64_t)(bits << (64 - count)) >> (64 - count);
}

static bool read_x86(const unsigned char *code, struct direct_call *call)
{
	call->is_jump = *code != 0xe8;
	if (*code == 0xeb)
		call->target += 2 + (int8_t)code[1];
	else if (*code == 0xe8 || *code == 0xe9)
		call->target += 5 + sign_extend(number_from_bytes(false, code + 1, 4), 32);
	else
		return false;
	return true;
}

static bool read_aarch64(const unsigned char *code, struct direct_call *call)
{
	uint32_t word = number_from_bytes(false, code, 4);

	call->is_jump = !(word >> 31);
	call->target += 4 * sign_extend(word, 26);
	return (word & 0x7c000000) == 0x14000000;
}

static bool read_power(const unsigned char *code, struct direct_call *call)
{
	uint32_t word = number_from_bytes(false, code, 4);

	call->is_jump = !(word & 1);
	call->target += sign_extend(word & ~3U, 26);
	return (word & 0xfc000002) == 0x48000000;
}

static bool read_arm(const unsigned char *code, struct direct_call *call)
{
	uint32_t word = number_from_bytes(false, code, 4);

	call->enters_thumb = word >> 28 == 15;
	call->is_jump = !call->enters_thumb && !(word >> 24 & 1);
	call->target += 8 + 4 * sign_extend(word, 24) + (call->enters_thumb ? word >> 23 & 2 : 0);
	return (word & 0x0e000000) == 0x0a000000;
}

static bool read_thumb(const unsigned char *code, struct direct_call *call)
{
	uint32_t first = number_from_bytes(false, code, 2),
		 second = number_from_bytes(false, code + 2, 2);
	uint32_t sign = first >> 10 & 1,
		 high = (~(second >> 13 ^ sign) & 1) << 1 | (~(second >> 11 ^ sign) & 1);

	call->is_thumb = call->enters_thumb = call->is_jump = true;
	call->target += 4;
	if (first >> 11 == 0x1c) {
		call->target += 2 * sign_extend(first, 11);
		return true;
	}
	call->is_jump = !(second & 0x4000);
	call->enters_thumb = second & 0x1000;
	if (!call->enters_thumb)
		call->target &= ~UINT64_C(3);
	call->target +=
		2 *
		sign_extend(sign << 23 | high << 21 | (first & 0x3ff) << 11 | (second & 0x7ff), 24);
	return first >> 11 == 0x1e && (second & 0x8000) && (second & 0x5000);
}

static const struct encoding {
	enum instruction_set set;
	unsigned step;
	bool (*read)(const unsigned char *code, struct direct_call *call);
} encodings[] = {
	{ INSTRUCTIONS_X86_32, 1, read_x86 },	   { INSTRUCTIONS_X86_64, 1, read_x86 },
	{ INSTRUCTIONS_AARCH64, 4, read_aarch64 }, { INSTRUCTIONS_POWER, 4, read_power },
	{ INSTRUCTIONS_AARCH32, 4, read_arm },	   { INSTRUCTIONS_AARCH32, 2, read_thumb },
};

static void add_calls(struct image *image, struct code_section *section,
		      const struct encoding *encoding)
{
	for (size_t at = 0; at + LONGEST_CALL <= section->size; at += encoding->step) {
		struct direct_call call = { .target = section->start.offset + at,
					    .site = { section->start.section,
						      section->start.offset + at } };

		if (encoding->read(section->bytes + at, &call))
			VEC_PUSH(image_state(image)->arena, &section->calls, call);
	}
}

static int by_target(const void *left_call, const void *right_call)
{
	const struct direct_call *left = left_call, *right = right_call;
	int order = (left->target > right->target) - (left->target < right->target);

	return order ?: address_compare(left->site, right->site);
}

static void find_calls(struct image *image, struct code_section *section)
{
	section->has_found_calls = true;
	for (size_t i = 0; i < ARRAY_LENGTH(encodings); i++)
		if (encodings[i].set == image->arch->flow.instruction_set)
			add_calls(image, section, &encodings[i]);
	if (section->calls.count)
		qsort(section->calls.items, section->calls.count, sizeof(struct direct_call),
		      by_target);
}

static size_t first_call_to(const struct code_section *section, uint64_t target)
{
	size_t first = 0;

	for (size_t count = section->calls.count; count;) {
		size_t half = count / 2;
		bool is_later = section->calls.items[first + half].target < target;

		first += is_later ? half + 1 : 0;
		count = is_later ? count - half - 1 : half;
	}
	return first;
}

direct_call_vec direct_calls_to(struct image *image, struct image_address address)
{
	const struct code_section *own = code_section_at(image, address);
	direct_call_vec calls = { 0 };

	VEC_EACH(section, &machine_code_of(image)->sections) {
		/*
		 * A module's calls from one section to another are filled in only when it is
		 * loaded.
		 */
		if (address.section && section != own)
			continue;
		if (!section->has_found_calls)
			find_calls(image, section);
		for (size_t i = first_call_to(section, address.offset);
		     i < section->calls.count && section->calls.items[i].target == address.offset;
		     i++)
			VEC_PUSH(image_state(image)->arena, &calls, section->calls.items[i]);
	}
	return calls;
}

const struct symbol *direct_call_maker(struct image *image, const struct direct_call *call)
{
	const struct symbol *maker = image_symbol_at(image, call->site);

	if (!maker || maker->is_thumb != call->is_thumb ||
	    !may_start_instruction(image, maker->address, maker->is_thumb, call->site.offset))
		return NULL;
	return maker;
}

bool direct_calls_are_known(const struct image *image)
{
	return image->arch->flow.instruction_set != INSTRUCTIONS_UNKNOWN && image->path &&
	       image->kind != IMAGE_MODULE;
}

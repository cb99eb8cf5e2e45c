// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Describes programs and libraries, so that the runtime can find the same files and instructions.
 */
#include <endian.h>

#include "backend/module/records/parts.h"
#include "common/text.h"
#include "debuginfo/elf/program.h"
#include "tap/user.h"

#define HEADER "tap/user.h"
#define FLOAT_UNIT "probes/user/aarch32/float"

static void need_unit(struct records *records, const char *unit)
{
	if (!string_vec_contains(&records->units, unit))
		VEC_PUSH(records->arena, &records->units, unit);
}

/* ARM's programs are little-endian, whatever this machine is. */
static struct tap_a32_instruction pack_instruction(struct records *records,
						   const struct tap_a32_instruction *instruction)
{
	struct tap_a32_instruction packed = *instruction;

	packed.encoding = htole32(packed.encoding);
	packed.immediate = htole32(packed.immediate);
	packed.flags = htole16(packed.flags);
	need_unit(records, "probes/user/aarch32/patch");
	if (tap_a32_is_float(instruction))
		need_unit(records, FLOAT_UNIT);
	return packed;
}

const struct datum *describe_spot(struct records *records, const struct user_spot *spot)
{
	struct arena *arena = records->arena;
	RECORD(record, arena, HEADER, struct tap_user_spot);

	SET(record, address, spot->address);
	if (spot->popped)
		SET(record, popped, spot->popped);
	if (!spot->emulation)
		return record.datum;

	const struct datum *instruction = shared_record(records, spot->emulation);

	if (!instruction) {
		struct tap_a32_instruction packed = pack_instruction(records, spot->emulation);

		instruction = datum_bytes(arena, arena_copy(arena, &packed, sizeof(packed)),
					  sizeof(packed));
		share_record(records, spot->emulation, instruction);
	}
	SET_LINK(record, breakpoints, datum_symbol(arena, "tap_a32_breakpoints"));
	SET_LINK(record, instruction, instruction);
	return record.datum;
}

const struct datum *describe_spots(struct records *records, const user_spot_vec *spots)
{
	struct datum *list = ARRAY_OF(records->arena, HEADER, struct tap_user_spot);

	VEC_EACH(spot, spots)
		datum_append(records->arena, list, describe_spot(records, spot));
	return list;
}

struct destinations {
	VEC(struct tap_a32_return_place) places;
	VEC(struct tap_a32_instruction) instructions;
};

/* There are many, and most share their instruction with another. */
static struct destinations pack_destinations(struct records *records, const user_spot_vec *spots)
{
	struct arena *arena = records->arena;
	struct destinations packed = { 0 };
	struct map numbers = { 0 };

	VEC_EACH(spot, spots) {
		const char *key = arena_printf(arena, "%p", (const void *)spot->emulation);
		uintptr_t number = (uintptr_t)map_get(&numbers, key);

		if (!number) {
			VEC_PUSH(arena, &packed.instructions,
				 pack_instruction(records, spot->emulation));
			number = packed.instructions.count;
			map_put(arena, &numbers, key, (void *)number);
		}
		VEC_PUSH(arena, &packed.places,
			 (struct tap_a32_return_place){ htole32(spot->address),
							htole32(number - 1) });
	}
	return packed;
}

static const struct datum *describe_image(struct records *records, const struct user_image *user)
{
	struct arena *arena = records->arena;
	struct destinations destinations = pack_destinations(records, &user->destinations);
	RECORD(record, arena, HEADER, struct tap_user_image);
	struct datum *list = ARRAY_OF(arena, HEADER, struct tap_user_segment);
	struct fingerprint fingerprint = program_fingerprint(user->image);
	segment_vec segments = program_segments(user->image);

	SET(record, path, user->image->name);
	SET(record, written_path, user->written_path);
	SET(record, name, user->name);
	SET(record, word_size, user->image->arch->word_size);
	SET(record, is_for_symbols, user->is_for_symbols);
	SET(record, check_offset, fingerprint.file_offset);
	SET(record, check_size, fingerprint.size);
	SET(record, check_hash,
	    tap_user_hash(TAP_USER_HASH_START, fingerprint.bytes, fingerprint.size));
	SET(record, build_id, fingerprint.is_build_id ? user->image->build_id : NULL);
	VEC_EACH(segment, &segments) {
		RECORD(item, arena, HEADER, struct tap_user_segment);

		SET(item, address, segment->address);
		SET(item, file_offset, segment->file_offset);
		SET(item, file_size, segment->file_size);
		datum_append(arena, list, item.datum);
	}
	if (segments.count)
		SET_LINK(record, segments, list);
	SET(record, segment_count, segments.count);
	if (user->setjmps.count) {
		SET_LINK(record, setjmps, describe_spots(records, &user->setjmps));
		SET(record, setjmp_count, user->setjmps.count);
	}
	if (user->start)
		SET_LINK(record, start, describe_spot(records, user->start));
	if (destinations.places.count) {
		SET_BYTES(record, return_places, destinations.places.items,
			  destinations.places.count * sizeof(*destinations.places.items));
		SET_BYTES(record, return_instructions, destinations.instructions.items,
			  destinations.instructions.count *
				  sizeof(*destinations.instructions.items));
		SET(record, return_place_count, destinations.places.count);
	}
	return record.datum;
}

const struct datum *describe_user_images(struct records *records)
{
	struct arena *arena = records->arena;
	struct datum *items = ARRAY_OF(arena, HEADER, struct tap_user_image);
	RECORD(table, arena, HEADER, struct tap_user_images);

	VEC_EACH(image, &records->program->user_images)
		datum_append(arena, items, describe_image(records, *image));
	if (items->fields.count)
		SET_LINK(table, items, items);
	SET(table, count, items->fields.count);
	VEC_EACH(site, &records->program->sites) {
		const struct tap_a32_instruction *instruction =
			(*site)->kind == SITE_USER_CODE ? (*site)->user_code.spot.emulation : NULL;

		if (instruction && tap_a32_is_float(instruction))
			need_unit(records, FLOAT_UNIT);
	}
	if (string_vec_contains(&records->units, FLOAT_UNIT))
		SET_LINK(table, float_unit, datum_symbol(arena, "tap_a32_float_unit"));
	return table.datum;
}

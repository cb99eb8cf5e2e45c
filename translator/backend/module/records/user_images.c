// SPDX-License-Identifier: GPL-2.0-or-later
/* Describes programs and libraries, so that the runtime can find the same files on the target. */
#include "backend/module/records/parts.h"
#include "debuginfo/elf/program.h"
#include "tap/user.h"

#define HEADER "tap/user.h"

static const struct datum *describe_image(struct arena *arena, const struct user_image *user)
{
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
	return record.datum;
}

const struct datum *describe_user_images(const struct records *records)
{
	struct arena *arena = records->arena;
	struct datum *items = ARRAY_OF(arena, HEADER, struct tap_user_image);
	RECORD(table, arena, HEADER, struct tap_user_images);

	VEC_EACH(image, &records->program->user_images)
		datum_append(arena, items, describe_image(arena, *image));
	if (items->fields.count)
		SET_LINK(table, items, items);
	SET(table, count, items->fields.count);
	return table.datum;
}

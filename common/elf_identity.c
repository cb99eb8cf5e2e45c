// SPDX-License-Identifier: GPL-2.0-or-later
/* Finds a file's build-id among its segments, or else hashes its code. */
#include "common/elf_identity.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/build_id.h"
#include "common/elf_field.h"

enum {
	BLOCK_SIZE = 32 << 10,
	GO_BUILD_ID = 4,
	SHORTEST_BUILD_ID = 16, /* in digits; some files have a placeholder */
	MOST_SEGMENTS = 64,
	MOST_CODE = 256 << 20, /* that is hashed; a sparse file can have any size */
};

struct reader {
	int descriptor;
	struct elf_format format;
	char block[BLOCK_SIZE];
};

struct segment {
	uint32_t type, flags;
	uint64_t offset, size;
};

#define FIELD(reader, type, field) ELF_FIELD((reader)->format, (reader)->block, type, field)

static bool read_block(struct reader *reader, uint64_t offset, uint64_t size)
{
	return size <= BLOCK_SIZE &&
	       pread(reader->descriptor, reader->block, size, (off_t)offset) == (ssize_t)size;
}

/* Returns how many there are. */
static size_t read_segments(struct reader *reader, struct segment *segments)
{
	if (!read_block(reader, 0, sizeof(Elf64_Ehdr)) ||
	    memcmp(reader->block, ELFMAG, SELFMAG) != 0)
		return 0;
	reader->format = elf_format_of(reader->block);

	uint64_t table = FIELD(reader, Ehdr, e_phoff);
	size_t count = smaller(FIELD(reader, Ehdr, e_phnum), MOST_SEGMENTS);
	size_t size = reader->format.is_wide ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr);

	for (size_t i = 0; i < count; i++) {
		if (!read_block(reader, table + i * size, size))
			return 0;
		segments[i] = (struct segment){ (uint32_t)FIELD(reader, Phdr, p_type),
						(uint32_t)FIELD(reader, Phdr, p_flags),
						FIELD(reader, Phdr, p_offset),
						FIELD(reader, Phdr, p_filesz) };
	}
	return count;
}

/* FNV-1a. It has only to tell honest files apart. */
static uint64_t hash_block(const struct reader *reader, size_t size, uint64_t hash)
{
	for (size_t i = 0; i < size; i++)
		hash = (hash ^ (unsigned char)reader->block[i]) * UINT64_C(0x100000001b3);
	return hash;
}

#define HASH_START UINT64_C(0xcbf29ce484222325)

static void read_notes(struct reader *reader, size_t size, struct elf_identity *identity)
{
	struct arena *arena = arena_new();
	const char *id =
		build_id_in_notes(arena, reader->format.is_big_endian, reader->block, size);
	const char *name = reader->block + sizeof(Elf32_Nhdr);

	if (id && strlen(id) >= SHORTEST_BUILD_ID)
		snprintf(identity->build, sizeof(identity->build), "%.64s", id);
	else if (!*identity->build && size > sizeof(Elf32_Nhdr) + 4 + SHORTEST_BUILD_ID &&
		 FIELD(reader, Nhdr, n_type) == GO_BUILD_ID && memcmp(name, "Go", 3) == 0)
		snprintf(identity->build, sizeof(identity->build), "go%016" PRIx64,
			 hash_block(reader, size, HASH_START));
	arena_free(arena);
}

/* Stripping changes the file's header, which may be loaded with the code. */
static bool hash_code(struct reader *reader, const struct segment *segments, size_t count,
		      struct elf_identity *identity)
{
	uint64_t hash = HASH_START;
	int blocks_left = MOST_CODE / BLOCK_SIZE;

	for (const struct segment *each = segments; each < segments + count; each++) {
		uint64_t end = each->type == PT_LOAD && (each->flags & PF_X)
				       ? each->offset + each->size
				       : 0;

		for (uint64_t at = larger(each->offset, sizeof(Elf64_Ehdr));
		     at < end && blocks_left-- > 0; at += BLOCK_SIZE) {
			if (!read_block(reader, at, smaller(end - at, BLOCK_SIZE)))
				return false;
			hash = hash_block(reader, smaller(end - at, BLOCK_SIZE), hash);
		}
	}
	snprintf(identity->build, sizeof(identity->build), "code%016" PRIx64, hash);
	return hash != HASH_START;
}

bool elf_identify(int descriptor, struct elf_identity *identity)
{
	struct reader reader = { .descriptor = descriptor };
	struct segment segments[MOST_SEGMENTS];
	struct stat status;

	if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode))
		return false;
	*identity = (struct elf_identity){ .size = (uint64_t)status.st_size };

	size_t count = read_segments(&reader, segments);

	for (size_t i = 0; i < count; i++)
		if (segments[i].type == PT_NOTE &&
		    read_block(&reader, segments[i].offset, segments[i].size))
			read_notes(&reader, segments[i].size, identity);
	return *identity->build || hash_code(&reader, segments, count, identity);
}

bool elf_identify_path(const char *path, struct elf_identity *identity)
{
	struct stat status;

	/* Opening a device may do something. */
	if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
		return false;

	int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	bool is_known = descriptor >= 0 && elf_identify(descriptor, identity);

	if (descriptor >= 0)
		close(descriptor);
	return is_known;
}

bool elf_identity_is_noted(const struct elf_identity *identity)
{
	return strncmp(identity->build, "code", strlen("code")) != 0;
}

const char *elf_identity_key(struct arena *arena, const struct elf_identity *identity)
{
	return arena_printf(arena, "%s-%" PRIu64, identity->build, identity->size);
}

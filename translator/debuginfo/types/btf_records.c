// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * libbpf checks a file of BTF and puts it in this machine's byte order. That takes long for the
 * kernel's, so the result is kept as pages: its extent, runs of records, and then the names.
 */
#include "debuginfo/types/btf_records.h"

#include <bpf/libbpf.h>
#include <byteswap.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/file.h"

enum {
	RECORDS_PER_PAGE = 64,
	NAME_BYTES_PER_PAGE = 2048,
};

struct extent {
	uint32_t first_id, id_count;
	uint32_t first_name, name_bytes;
};

struct btf_records {
	struct image_state *image;
	struct btf_source source;
	struct btf *parsed; /* only once pages have been made from it, or from a module's */
	struct btf_header header; /* likewise */
	struct pages *pages;
	struct extent extent;
};

static void free_btf(void *btf)
{
	btf__free(btf);
}

/* libbpf 1.1 reads split BTF only from a file. */
static struct btf *parse(struct arena *arena, const void *data, size_t size, struct btf *base)
{
	libbpf_print_fn_t printer = libbpf_set_print(NULL);
	struct btf *btf = NULL;

	if (base) {
		int descriptor = memfd_create("btf", MFD_CLOEXEC);

		if (descriptor >= 0 && file_write_descriptor(descriptor, data, size))
			btf = btf__parse_raw_split(
				arena_printf(arena, "/proc/self/fd/%d", descriptor), base);
		if (descriptor >= 0)
			close(descriptor);
	} else {
		btf = btf__new(data, (uint32_t)size);
	}
	libbpf_set_print(printer);
	if (libbpf_get_error(btf))
		return NULL;
	arena_on_free(arena, free_btf, btf);
	return btf;
}

static struct btf *parsed(struct btf_records *records)
{
	const struct btf_source *source = &records->source;
	struct arena *arena = records->image->arena;
	struct btf *base = source->base ? parsed(source->base) : NULL;

	if (records->parsed || (source->base && !base))
		return records->parsed;

	struct arena *brief = arena_new();
	size_t size = source->section ? source->section->d_size : 0;
	const void *data =
		source->section ? source->section->d_buf : file_read(brief, source->path, &size);

	records->parsed = data ? parse(arena, data, size, base) : NULL;
	if (records->parsed)
		memcpy(&records->header, data, sizeof(records->header));
	arena_free(brief);
	return records->parsed;
}

static uint32_t header_value(const struct btf_records *records, uint32_t stored)
{
	return records->header.magic == BTF_MAGIC ? stored : bswap_32(stored);
}

static size_t first_name_page(const struct extent *extent)
{
	return 2 + extent->id_count / RECORDS_PER_PAGE;
}

/* A page begins with where each of its records starts. libbpf keeps them one after another. */
static void write_records(struct pages *pages, const struct btf *btf, const struct extent *extent,
			  uint32_t size)
{
	const char *first = (const char *)btf__type_by_id(btf, extent->first_id);

	for (uint32_t i = 0; i < extent->id_count; i++) {
		struct buffer *page = pages_draft(pages, 1 + i / RECORDS_PER_PAGE);
		const char *start = (const char *)btf__type_by_id(btf, extent->first_id + i);
		const char *next = (const char *)btf__type_by_id(btf, extent->first_id + i + 1);

		if (!page->length)
			buffer_add(page, (uint32_t[RECORDS_PER_PAGE]){ 0 },
				   sizeof(uint32_t[RECORDS_PER_PAGE]));
		((uint32_t *)(void *)page->data)[i % RECORDS_PER_PAGE] = page->length;
		buffer_add(page, start, (next ?: first + size) - start);
	}
}

/* A page runs on to the end of the last name that starts in it. */
static void write_names(struct pages *pages, const struct btf *btf, const struct extent *extent)
{
	const char *names = btf__name_by_offset(btf, extent->first_name);

	for (uint32_t at = 0; at < extent->name_bytes; at += NAME_BYTES_PER_PAGE) {
		uint32_t length = extent->name_bytes - at;

		if (length > NAME_BYTES_PER_PAGE)
			length = NAME_BYTES_PER_PAGE + strlen(names + at + NAME_BYTES_PER_PAGE) + 1;
		buffer_add(pages_draft(pages, first_name_page(extent) + at / NAME_BYTES_PER_PAGE),
			   names + at, length);
	}
}

static void file_name(struct pages *pages, const struct btf *btf, uint32_t offset, uint32_t id)
{
	const char *name = btf__name_by_offset(btf, offset);

	if (name && *name)
		pages_file_name(pages, name, id);
}

static bool make_pages(struct pages *pages, void *context)
{
	struct btf_records *records = context;
	const struct btf_records *base = records->source.base;
	const struct btf *btf = parsed(records);

	if (!btf)
		return false;

	struct extent extent = {
		.first_id = base ? base->extent.first_id + base->extent.id_count : 1,
		.first_name = base ? base->extent.name_bytes : 0,
		.name_bytes = header_value(records, records->header.str_len),
	};

	extent.id_count = btf__type_cnt(btf) - extent.first_id;
	buffer_add(pages_draft(pages, 0), &extent, sizeof(extent));
	write_records(pages, btf, &extent, header_value(records, records->header.type_len));
	write_names(pages, btf, &extent);
	for (uint32_t id = extent.first_id; id < btf__type_cnt(btf); id++) {
		const struct btf_type *record = btf__type_by_id(btf, id);

		file_name(pages, btf, record->name_off, id);
		for (unsigned i = 0; btf_is_enum(record) && i < btf_vlen(record); i++)
			file_name(pages, btf, btf_enum(record)[i].name_off, id);
		for (unsigned i = 0; btf_is_enum64(record) && i < btf_vlen(record); i++)
			file_name(pages, btf, btf_enum64(record)[i].name_off, id);
	}
	return true;
}

struct btf_records *btf_records_open(struct image_state *image, struct btf_source source)
{
	const struct debuginfo *debuginfo = image->debuginfo;
	struct btf_records *records = ARENA_NEW(image->arena, struct btf_records);
	const char *cached_path = image->image.kind == IMAGE_KERNEL ? source.path : NULL;

	*records = (struct btf_records){ image, .source = source };
	records->pages =
		pages_open(debuginfo->log, debuginfo->target->cache,
			   (struct page_source){ "btf-1", cached_path, make_pages, records });
	if (!records->pages)
		return NULL;
	memcpy(&records->extent, pages_read(records->pages, 0).data, sizeof(records->extent));
	return records;
}

uint32_t btf_first_own_id(const struct btf_records *records)
{
	return records->extent.first_id;
}

const struct btf_type *btf_record(struct btf_records *records, uint32_t id)
{
	static const struct btf_type nothing;
	uint32_t index = id - records->extent.first_id;

	if (id < records->extent.first_id && records->source.base)
		return btf_record(records->source.base, id);
	if (index >= records->extent.id_count)
		return &nothing;

	const char *page = pages_read(records->pages, 1 + index / RECORDS_PER_PAGE).data;
	const uint32_t *starts = (const void *)page;

	return page ? (const void *)(page + starts[index % RECORDS_PER_PAGE]) : &nothing;
}

const char *btf_name(struct btf_records *records, uint32_t offset)
{
	const struct extent *extent = &records->extent;

	if (offset < extent->first_name)
		return btf_name(records->source.base, offset);
	offset -= extent->first_name;
	if (offset >= extent->name_bytes)
		return NULL;

	const char *page =
		pages_read(records->pages, first_name_page(extent) + offset / NAME_BYTES_PER_PAGE)
			.data;

	return page && page[offset % NAME_BYTES_PER_PAGE] ? page + offset % NAME_BYTES_PER_PAGE
							  : NULL;
}

name_number_vec btf_ids_named(struct btf_records *records, const char *name)
{
	return pages_look_up(records->pages, name);
}

// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The kernel takes long to write its list, and tap to parse it, so it is kept as pages. The first
 * has the count. Each of the others has records for a run of symbols, and then their names.
 */
#include "debuginfo/elf/listing.h"

#include <ctype.h>
#include <stdlib.h>

#include "cache/pages.h"
#include "common/file.h"

enum {
	FEWEST_IN_A_KERNEL = 100,
	PER_PAGE = 64,
};

struct record {
	uint64_t address, size;
	uint32_t name; /* from the start of the page */
	uint16_t is_function, is_global;
};

struct listing {
	struct image_state *image;
	const char *path;
	struct pages *pages;
	bool is_thumb;
	symbol_vec all; /* one without a name is still unread */
};

/* Lines of "ADDRESS KIND NAME". */
static symbol_vec parse(struct arena *arena, const struct listing *listing)
{
	char *text = file_read(arena, listing->path, NULL), *rest, *end;
	symbol_vec all = { 0 };

	if (!text)
		return all;
	for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
		struct symbol symbol = { .address.offset = strtoull(line, &end, 16) };

		if (!symbol.address.offset || end[0] != ' ' || !end[1] || end[2] != ' ')
			continue;
		symbol.name = end + 3;
		if (strchr(symbol.name, '[') ||
		    symbol_is_noise(&listing->image->image.arch->elf, symbol.name))
			continue;
		symbol.is_function = strchr("tTW", end[1]);
		symbol.is_global = isupper((unsigned char)end[1]);
		symbol.address.offset &= ~(uint64_t)(symbol.is_function && listing->is_thumb);
		VEC_PUSH(arena, &all, symbol);
	}
	return all;
}

/* Names lie in the order of the file, which aliases keep. */
static int by_address(const void *left_slot, const void *right_slot)
{
	const struct symbol *left = left_slot, *right = right_slot;

	return address_compare(left->address, right->address)
		       ?: (left->name > right->name) - (left->name < right->name);
}

/* The list has no sizes, so each symbol is taken to reach the next. */
static void infer_sizes(symbol_vec *all)
{
	for (size_t i = all->count; i-- > 1;) {
		struct symbol *symbol = &all->items[i - 1], *next = symbol + 1;

		symbol->size = (next->address.offset - symbol->address.offset) ?: next->size;
	}
}

/* Some kernels list variables as text, so the ends of the sections decide. */
static void unmark_variables(symbol_vec *all)
{
	bool is_in_data = false;

	VEC_EACH(symbol, all) {
		const char *name = symbol->name;

		if (!strcmp(name, "_stext") || !strcmp(name, "_sinittext"))
			is_in_data = false;
		else if (!strcmp(name, "_sdata") || !strcmp(name, "_einittext"))
			is_in_data = true;
		symbol->is_function &= !is_in_data;
	}
}

static void write_page(struct buffer *page, const struct symbol *symbols, size_t count)
{
	uint32_t name = count * sizeof(struct record);

	for (const struct symbol *each = symbols; each < symbols + count; each++) {
		const struct record record = { each->address.offset, each->size, name,
					       each->is_function, each->is_global };

		buffer_add(page, &record, sizeof(record));
		name += strlen(each->name) + 1;
	}
	for (const struct symbol *each = symbols; each < symbols + count; each++)
		buffer_add(page, each->name, strlen(each->name) + 1);
}

static bool make_pages(struct pages *pages, void *listing)
{
	struct arena *arena = arena_new();
	symbol_vec all = parse(arena, listing);
	const uint32_t count = all.count;

	if (count >= FEWEST_IN_A_KERNEL) {
		qsort(all.items, count, sizeof(*all.items), by_address);
		infer_sizes(&all);
		unmark_variables(&all);
		buffer_add(pages_draft(pages, 0), &count, sizeof(count));
		for (uint32_t i = 0; i < count; i += PER_PAGE)
			write_page(pages_draft(pages, 1 + i / PER_PAGE), &all.items[i],
				   smaller(count - i, PER_PAGE));
		for (uint32_t i = 0; i < count; i++)
			pages_file_name(pages, symbol_stem(arena, all.items[i].name), i);
	}
	arena_free(arena);
	return count >= FEWEST_IN_A_KERNEL;
}

struct listing *listing_open(struct image_state *image, const char *path)
{
	const struct debuginfo *debuginfo = image->debuginfo;
	struct listing *listing = ARENA_NEW(image->arena, struct listing);

	*listing = (struct listing){
		image, path, .is_thumb = target_config(debuginfo->target, "CONFIG_THUMB2_KERNEL")
	};
	listing->pages = pages_open(debuginfo->log, debuginfo->target->cache,
				    (struct page_source){ "symbols-1", path, make_pages, listing });
	if (!listing->pages)
		return NULL;
	listing->all.count = *(const uint32_t *)(const void *)pages_read(listing->pages, 0).data;
	listing->all.items = ARENA_ARRAY(image->arena, struct symbol, listing->all.count);
	return listing;
}

static struct symbol *symbol_number(struct listing *listing, size_t number)
{
	struct symbol *symbol = &listing->all.items[number];

	if (symbol->name)
		return symbol;

	struct page page = pages_read(listing->pages, 1 + number / PER_PAGE);

	symbol->name = "";
	if (!page.length)
		return symbol;

	const struct record *record =
		(const struct record *)(const void *)page.data + number % PER_PAGE;

	*symbol = (struct symbol){
		.name = page.data + record->name,
		.address.offset = record->address,
		.size = record->size,
		.is_function = record->is_function,
		.is_global = record->is_global,
		.is_thumb = record->is_function && listing->is_thumb,
	};
	return symbol;
}

symbol_vec listing_all(struct listing *listing)
{
	for (size_t i = 0; i < listing->all.count; i++)
		symbol_number(listing, i);
	return listing->all;
}

symbol_pointer_vec listing_named(struct listing *listing, const char *name)
{
	struct arena *arena = listing->image->arena;
	name_number_vec numbers = pages_look_up(listing->pages, symbol_stem(arena, name));
	symbol_pointer_vec found = { 0 };

	VEC_EACH(number, &numbers)
		VEC_PUSH(arena, &found, symbol_number(listing, *number));
	return found;
}

symbol_vec listing_before(struct listing *listing, uint64_t address)
{
	size_t low = 0, high = listing->all.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (symbol_number(listing, middle)->address.offset <= address)
			low = middle + 1;
		else
			high = middle;
	}
	while (low && symbol_number(listing, low - 1)->address.offset ==
			      symbol_number(listing, high - 1)->address.offset)
		low--;
	return (symbol_vec){ .items = listing->all.items + low, .count = high - low };
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* Symbols, from an ELF symbol table or from a listing of the kernel's. */
#include "debuginfo/elf/symbols.h"

#include <libiberty/demangle.h>
#include <stdlib.h>

#include "common/file.h"
#include "common/text.h"
#include "debuginfo/elf/listing.h"
#include "debuginfo/elf/program.h"

/* A few symbols are found sooner by scanning the table than by hashing or sorting all of it. */
enum {
	SCANS_BEFORE_HASHING = 40,
	SCANS_BEFORE_SORTING = 10
};

struct symbol_table {
	struct listing *listing; /* if so, `all` stays empty until a pattern needs it */
	symbol_vec all;
	symbol_pointer_vec functions_by_address;
	struct map by_stem; /* of symbol_pointer_vec */
	size_t name_scans, address_scans;
};

int address_compare(struct image_address left, struct image_address right)
{
	int order =
		left.section == right.section ? 0 : strcmp(left.section ?: "", right.section ?: "");

	return order ?: (left.offset > right.offset) - (left.offset < right.offset);
}

bool address_equal(struct image_address left, struct image_address right)
{
	return address_compare(left, right) == 0;
}

bool symbol_is_noise(const struct arch_elf *elf, const char *name)
{
	switch (name[0]) {
	case '\0':
		return true;
	case '$':
		return elf->has_mapping_symbols;
	case '.':
		return name[1] == 'L';
	case '_':
		return text_starts_with(name, "__pfx_") || text_starts_with(name, "__cfi_");
	}
	return false;
}

static const char **section_names(struct image_state *image, Elf *elf, size_t *count)
{
	if (elf_getshdrnum(elf, count) != 0)
		*count = 0;

	const char **names = ARENA_ARRAY(image->arena, const char *, *count);
	GElf_Shdr header;

	for (size_t i = 1; i < *count; i++)
		if (gelf_getshdr(elf_getscn(elf, i), &header) && (header.sh_flags & SHF_ALLOC))
			names[i] = elf_section_name(elf, &header);
	return names;
}

static struct symbol from_elf(const struct arch_elf *conventions, const GElf_Sym *entry)
{
	struct symbol symbol = {
		.address.offset = entry->st_value,
		.size = entry->st_size,
		.is_function = GELF_ST_TYPE(entry->st_info) == STT_FUNC,
		.is_global = GELF_ST_BIND(entry->st_info) != STB_LOCAL,
	};

	if (symbol.is_function && conventions->has_thumb) {
		symbol.is_thumb = entry->st_value & 1;
		symbol.address.offset &= ~UINT64_C(1);
	}
	if (symbol.is_function && conventions->local_entry)
		symbol.local_entry = (uint8_t)conventions->local_entry(entry->st_other);
	return symbol;
}

static bool read_elf_table(struct image_state *image, const struct elf_file *file, unsigned type)
{
	GElf_Shdr header;
	Elf_Scn *section = file ? elf_section_of_type(file->elf, type, &header) : NULL;
	Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;

	if (!data)
		return false;

	const struct arch_elf *conventions = &image->image.arch->elf;
	symbol_vec *all = &image->symbols->all;
	size_t section_count;
	const char **sections = section_names(image, file->elf, &section_count);
	struct map indirect = { 0 };
	GElf_Sym entry;

	if (!all->count) {
		all->capacity = data->d_size / gelf_fsize(file->elf, ELF_T_SYM, 1, EV_CURRENT);
		all->items = ARENA_ARRAY(image->arena, struct symbol, all->capacity);
	}
	for (int i = 1; gelf_getsym(data, i, &entry); i++) {
		unsigned kind = GELF_ST_TYPE(entry.st_info);
		const char *name = elf_strptr(file->elf, header.sh_link, entry.st_name);

		if (name && image->image.kind == IMAGE_USER && strchr(name, '@'))
			name = arena_strndup(image->arena, name, strcspn(name, "@"));
		if (name && kind == STT_GNU_IFUNC)
			map_add(image->arena, &indirect, name);
		if ((kind != STT_FUNC && kind != STT_OBJECT && kind != STT_NOTYPE) ||
		    entry.st_shndx >= section_count || !sections[entry.st_shndx])
			continue;

		struct symbol symbol = from_elf(conventions, &entry);

		symbol.name = name;
		if (!symbol.name || symbol_is_noise(conventions, symbol.name))
			continue;
		if (file->header.e_type == ET_REL)
			symbol.address.section = sections[entry.st_shndx];
		VEC_PUSH(image->arena, all, symbol);
	}
	for (size_t i = 0; indirect.entries.count && i < all->count; i++)
		all->items[i].is_superseded |= map_get(&indirect, all->items[i].name) != NULL;
	return all->count > 0;
}

static bool read_listing(struct image_state *image, const char *path)
{
	image->symbols->listing = path ? listing_open(image, path) : NULL;
	return image->symbols->listing;
}

static const char *read_kernel_listing(struct image_state *image)
{
	const struct target *target = image->debuginfo->target;
	struct arena *arena = image->arena;
	string_vec maps = { 0 };

	if (target->build_tree)
		VEC_PUSH(arena, &maps, path_join(arena, target->build_tree, "System.map"));
	VEC_EACH(root, &target->kernel_roots) {
		VEC_PUSH(arena, &maps,
			 arena_printf(arena, "%s/boot/System.map-%s", *root, target->release));
		VEC_PUSH(arena, &maps,
			 arena_printf(arena, "%s/usr/lib/debug/boot/System.map-%s", *root,
				      target->release));
	}
	VEC_EACH(map, &maps)
		if (read_listing(image, target_confine(target, *map)))
			return *map;
	if (read_listing(image, target_kernel_file(target, "/proc/kallsyms")))
		return "the target's /proc/kallsyms";
	return NULL;
}

/* MiniDebugInfo: a compressed file with the symbols that the dynamic table lacks. */
static const struct elf_file *mini_debug_file(struct image_state *image)
{
	const Elf_Data *data =
		image->file ? elf_section_contents(image->file->elf, ".gnu_debugdata") : NULL;
	struct diag held = { .arena = image->arena };

	if (!data)
		return NULL;

	struct elf_file *file = elf_file_unpack(
		&held, arena_printf(image->arena, "the .gnu_debugdata of %s", image->file->path),
		data);

	debuginfo_warn_of(image->debuginfo, &held);
	return file;
}

/* Returns where they came from. */
static const char *read_symbols(struct image_state *image)
{
	const char *source;

	if (read_elf_table(image, image->file, SHT_SYMTAB))
		return image->file->path;
	if (image->image.kind == IMAGE_KERNEL && (source = read_kernel_listing(image)))
		return source;
	if (read_elf_table(image, image_debug_file(image), SHT_SYMTAB))
		return image->debug_file->path;
	read_elf_table(image, image->file, SHT_DYNSYM);
	read_elf_table(image, mini_debug_file(image), SHT_SYMTAB);
	return image->symbols->all.count ? image->file->path : NULL;
}

static struct symbol_table *table_of(struct image_state *image)
{
	if (!image->symbols) {
		image->symbols = ARENA_NEW(image->arena, struct symbol_table);
		const char *source = read_symbols(image);

		if (source)
			diag_verbose(image->debuginfo->log,
				     image->image.kind == IMAGE_KERNEL ? 1 : 2,
				     "symbols of %s: from %s", image->image.name, source);
	}
	return image->symbols;
}

bool image_has_symbols(struct image_state *image)
{
	return table_of(image)->listing || table_of(image)->all.count > 0;
}

/* What the compiler has added to a name, or NULL. Within Rust's names, ".." stands for "::". */
static const char *suffix_of(const char *name)
{
	const char *dot = name[0] ? strchr(name + 1, '.') : NULL;

	while (dot && dot[1] == '.' && text_starts_with(name, "_ZN"))
		dot = strchr(dot + 2, '.');
	return dot;
}

const char *symbol_stem(struct arena *arena, const char *name)
{
	const char *dot = suffix_of(name);

	return dot ? arena_strndup(arena, name, (size_t)(dot - name)) : name;
}

static void hash_stems(struct arena *arena, struct symbol_table *table)
{
	VEC_EACH(symbol, &table->all) {
		const char *stem = symbol_stem(arena, symbol->name);
		symbol_pointer_vec *same = map_get(&table->by_stem, stem);

		if (!same) {
			same = ARENA_NEW(arena, symbol_pointer_vec);
			map_put(arena, &table->by_stem, stem, same);
		}
		VEC_PUSH(arena, same, symbol);
	}
}

/* Nearly all names differ within a few characters, sooner than strncmp() has got going. */
static bool begins_alike(const char *name, const char *pattern, size_t length)
{
	for (size_t i = 0; i < length; i++)
		if (name[i] != pattern[i])
			return false;
	return true;
}

/* Every symbol that could match a pattern, with or without its suffix, and some that do not. */
static symbol_pointer_vec candidates(struct image_state *image, const char *pattern)
{
	struct symbol_table *table = table_of(image);
	size_t fixed = strcspn(pattern, "*?[\\");
	symbol_pointer_vec found = { 0 };

	if (table->listing && !pattern[fixed])
		return listing_named(table->listing, pattern);
	if (table->listing && !table->all.count)
		table->all = listing_all(table->listing);
	if (!pattern[fixed] && ++table->name_scans > SCANS_BEFORE_HASHING) {
		if (!table->by_stem.entries.count)
			hash_stems(image->arena, table);
		symbol_pointer_vec *same =
			map_get(&table->by_stem, symbol_stem(image->arena, pattern));

		return same ? *same : found;
	}
	VEC_EACH(symbol, &table->all)
		if (begins_alike(symbol->name, pattern, fixed))
			VEC_PUSH(image->arena, &found, symbol);
	return found;
}

symbol_vec image_symbols(struct image *public, const char *pattern)
{
	struct image_state *image = image_state(public);
	symbol_pointer_vec possible = candidates(image, pattern);
	symbol_vec found = { 0 };

	VEC_EACH(symbol, &possible)
		if (text_matches(pattern, (*symbol)->name))
			VEC_PUSH(image->arena, &found, **symbol);
	return found;
}

const char *symbol_demangle(struct arena *arena, const char *name)
{
	char *plain = text_starts_with(name, "_Z") || text_starts_with(name, "_R")
			      ? cplus_demangle(name, DMGL_AUTO)
			      : NULL;

	if (plain)
		name = arena_strdup(arena, plain);
	free(plain);
	return name;
}

const char *symbol_source_name(struct arena *arena, const struct symbol *symbol)
{
	return symbol_demangle(arena, symbol_stem(arena, symbol->name));
}

int symbol_parameter_count(const char *name)
{
	char *text = cplus_demangle(name, DMGL_PARAMS | DMGL_RET_DROP | DMGL_GNU_V3);
	const char *end = text ? strrchr(text, ')') : NULL;
	int count = end ? end[-1] != '(' : -1, depth = 0;

	for (const char *at = end; at && at > text && (at == end || depth > 0); at--) {
		depth += !!strchr(")>]}", *at) - !!strchr("(<[{", *at);
		count += *at == ',' && depth == 1;
	}
	free(text);
	return count;
}

bool symbol_is_go(struct image_state *image, const struct symbol *symbol)
{
	return image->image.kind == IMAGE_USER && strchr(symbol->name, '.') &&
	       program_is_go(&image->image);
}

bool symbol_is_clone(struct image_state *image, const struct symbol *symbol)
{
	/*
	 * Link-time optimisation only renames a static function that another unit has come to call.
	 */
	static const char *const renamed[] = { ".llvm.*",	  ".__uniq.*",
					       ".lto_priv.[0-9]", ".lto_priv.[0-9][0-9]",
					       ".localalias*",	  NULL };
	const char *suffix = suffix_of(symbol->name);

	return suffix && !text_matches_any(renamed, suffix) && !symbol_is_go(image, symbol);
}

symbol_pointer_vec function_symbols(struct image_state *image, const char *pattern)
{
	symbol_pointer_vec found = { 0 };
	bool may_be_mangled = image->image.kind == IMAGE_USER;
	symbol_pointer_vec possible = candidates(image, may_be_mangled ? "*" : pattern);

	VEC_EACH(symbol, &possible)
		if ((*symbol)->is_function && !(*symbol)->is_superseded &&
		    (text_matches(pattern, (*symbol)->name) ||
		     text_matches(pattern, symbol_source_name(image->arena, *symbol))))
			VEC_PUSH(image->arena, &found, *symbol);
	return found;
}

const struct symbol *data_symbol(struct image_state *image, const char *name)
{
	symbol_pointer_vec possible = candidates(image, name);
	const struct symbol *found = NULL;

	VEC_EACH(symbol, &possible)
		if (!(*symbol)->is_function && text_equal((*symbol)->name, name) &&
		    (!found || (*symbol)->is_global))
			found = *symbol;
	if (found || !strstr(name, "::"))
		return found;
	possible = candidates(image, "_[ZR]*");
	VEC_EACH(symbol, &possible)
		if (!(*symbol)->is_function &&
		    text_equal(symbol_source_name(image->arena, *symbol), name))
			return *symbol;
	return NULL;
}

/* Among aliases, the last is the one to show: global, and with the plainest name. */
static int by_address(const void *left_slot, const void *right_slot)
{
	const struct symbol *left = *(const struct symbol *const *)left_slot;
	const struct symbol *right = *(const struct symbol *const *)right_slot;
	int order = address_compare(left->address, right->address);

	order = order ?: (left->size > 0) - (right->size > 0);
	order = order ?: left->is_global - right->is_global;
	order = order ?: (int)strspn(right->name, "_") - (int)strspn(left->name, "_");
	order = order ?: (int)strlen(right->name) - (int)strlen(left->name);
	return order ?: strcmp(right->name, left->name);
}

static const struct symbol *scan_for_address(symbol_vec symbols, struct image_address address)
{
	const struct symbol *best = NULL;

	VEC_EACH(symbol, &symbols)
		if (symbol->is_function && address_compare(symbol->address, address) <= 0 &&
		    (!best || by_address(&symbol, &best) > 0))
			best = symbol;
	return best;
}

uint64_t image_symbol_address(struct image *image, const char *name)
{
	symbol_vec symbols = image_symbols(image, name);

	return symbols.count ? symbols.items[0].address.offset : 0;
}

static const struct symbol *search_for_address(struct arena *arena, struct symbol_table *table,
					       struct image_address address)
{
	symbol_pointer_vec *sorted = &table->functions_by_address;

	if (!sorted->count) {
		VEC_EACH(symbol, &table->all)
			if (symbol->is_function)
				VEC_PUSH(arena, sorted, symbol);
		if (sorted->count)
			qsort(sorted->items, sorted->count, sizeof(*sorted->items), by_address);
	}

	size_t low = 0, high = sorted->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (address_compare(sorted->items[middle]->address, address) <= 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? sorted->items[low - 1] : NULL;
}

const struct symbol *image_symbol_at(struct image *public, struct image_address address)
{
	struct image_state *image = image_state(public);
	struct symbol_table *table = table_of(image);
	const struct symbol *symbol;

	if (table->listing)
		symbol = scan_for_address(listing_before(table->listing, address.offset), address);
	else if (++table->address_scans > SCANS_BEFORE_SORTING)
		symbol = search_for_address(image->arena, table, address);
	else
		symbol = scan_for_address(table->all, address);
	if (!symbol ||
	    !address_equal((struct image_address){ address.section, symbol->address.offset },
			   symbol->address))
		return NULL;
	return address.offset - symbol->address.offset < (symbol->size ?: 1) ? symbol : NULL;
}

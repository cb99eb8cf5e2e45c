// SPDX-License-Identifier: GPL-2.0-or-later
/* The kernel's configuration and exported symbols. Both are searched in place, not parsed. */
#include "target/state.h"

#include <stdlib.h>

#include "common/file.h"

bool config_read(struct target *target, const char *path)
{
	size_t length;
	const char *text = file_map(target->arena, path, &length);

	if (!text)
		return false;
	char *copy = arena_alloc(target->arena, length + 2);

	copy[0] = '\n';
	memcpy(copy + 1, text, length);
	target->state->config = copy;
	return true;
}

bool target_has_config(const struct target *target)
{
	return target->state->config;
}

const char *target_config(const struct target *target, const char *name)
{
	const char *start = arena_printf(target->arena, "\n%s=", name);
	const char *value = target->state->config ? strstr(target->state->config, start) : NULL;

	if (!value)
		return NULL;
	value += strlen(start);
	size_t length = strcspn(value, "\n");

	if (length >= 2 && value[0] == '"' && value[length - 1] == '"')
		return arena_strndup(target->arena, value + 1, length - 2);
	return arena_strndup(target->arena, value, length);
}

enum {
	SYMBOL_COLUMN = sizeof("0x12345678\t") - 1,
	SYMBOL_LIMIT = 512
};

/* `lengths` has a bit for each length of name that is wanted, by first letter. */
static void match_export(struct arena *arena, const char *line, const char *end,
			 const struct map *symbols, const uint64_t *lengths)
{
	const char *name = line + SYMBOL_COLUMN;
	const char *tab = name < end ? memchr(name, '\t', end - name) : NULL;
	char key[SYMBOL_LIMIT];

	if (!tab || tab - name >= SYMBOL_LIMIT ||
	    !(lengths[(uint8_t)*name] >> (tab - name) % 64 & 1))
		return;
	*(char *)mempcpy(key, name, tab - name) = '\0';
	struct kernel_export *export = map_get(symbols, key);

	if (!export)
		return;
	char *module = arena_strndup(arena, tab + 1, end - tab - 1);

	module[strcspn(module, "\t")] = '\0';
	export->module = path_base(module);
	export->crc = strtoul(line, NULL, 16);
}

void target_find_exports(const struct target *target, const struct map *symbols)
{
	struct arena *arena = target->arena;
	uint64_t lengths[256] = { 0 };
	size_t size;

	if (!target->build_tree || !symbols->entries.count)
		return;
	const char *text =
		file_map(arena, path_join(arena, target->build_tree, "Module.symvers"), &size);

	MAP_EACH(symbol, symbols)
		lengths[(uint8_t)symbol->key[0]] |= UINT64_C(1) << strlen(symbol->key) % 64;
	for (const char *line = text, *end; line && (end = memchr(line, '\n', text + size - line));
	     line = end + 1)
		match_export(arena, line, end, symbols, lengths);
}

const char *target_exporter(const struct target *target, const char *symbol)
{
	struct kernel_export *export = map_get(&target->state->exports, symbol);
	struct map wanted = { 0 };

	if (!export) {
		export = ARENA_NEW(target->arena, struct kernel_export);
		map_put(target->arena, &wanted, symbol, export);
		target_find_exports(target, &wanted);
		map_put(target->arena, &target->state->exports, arena_strdup(target->arena, symbol),
			export);
	}
	return export->module;
}

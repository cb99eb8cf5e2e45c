// SPDX-License-Identifier: GPL-2.0-or-later
/* The kernel's configuration and exported symbols. Both are searched in place, not parsed. */
#include "target/state.h"

#include <stdlib.h>

#include "common/file.h"
#include "common/text.h"

bool config_read(struct target *target, const char *path)
{
	const char *text = file_read(target->arena, path, NULL);

	if (text) {
		target->state->config = text;
		target->state->settings = (struct map){ 0 };
	}
	return text;
}

bool target_has_config(const struct target *target)
{
	return target->state->config;
}

static const char *find_setting(const struct target *target, const char *name)
{
	const char *config = target->state->config ?: "";
	const char *start = arena_printf(target->arena, "\n%s=", name);
	const char *line = text_starts_with(config, start + 1) ? config : strstr(config, start);

	if (!line)
		return NULL;
	const char *value = strchr(line, '=') + 1;
	size_t length = strcspn(value, "\n");

	if (length >= 2 && value[0] == '"' && value[length - 1] == '"')
		return arena_strndup(target->arena, value + 1, length - 2);
	return arena_strndup(target->arena, value, length);
}

const char *target_config(const struct target *target, const char *name)
{
	static const char unset[] = "";
	const char *value = map_get(&target->state->settings, name);

	if (!value) {
		value = find_setting(target, name) ?: unset;
		map_put(target->arena, &target->state->settings, arena_strdup(target->arena, name),
			value);
	}
	return value == unset ? NULL : value;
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

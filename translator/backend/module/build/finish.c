// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What modpost does for each module, done on the linked file: its name, the versions of the symbols
 * that it imports, and the modules that export them.
 */
#include "backend/module/build/paths.h"

#include "common/text.h"
#include "debuginfo/elf/object_file.h"

/* A struct modversion_info is a word that holds the checksum, and then the name. */
enum {
	VERSION_SIZE = 64
};

/* The kernel's loader provides these itself. */
static bool is_loader_symbol(const char *name)
{
	return text_equal(name, "_GLOBAL_OFFSET_TABLE_") || text_equal(name, ".TOC.");
}

static bool find_imports(const struct build *build, struct object_file *file, struct map *imports)
{
	struct arena *arena = build->diag->arena;
	string_vec required = { 0 }, weak = { 0 }, missing = { 0 };

	object_file_undefined(file, &required, &weak);
	/* The kernel checks its struct module against the version of this symbol. */
	VEC_PUSH(arena, &weak, "module_layout");
	VEC_EACH(name, &required)
		map_put(arena, imports, *name, ARENA_NEW(arena, struct kernel_export));
	VEC_EACH(name, &weak)
		map_put(arena, imports, *name, ARENA_NEW(arena, struct kernel_export));
	target_find_exports(build->target, imports);
	VEC_EACH(name, &required) {
		const struct kernel_export *export = map_get(imports, *name);

		if (!export->module && !is_loader_symbol(*name))
			VEC_PUSH(arena, &missing, *name);
	}
	if (!missing.count)
		return true;
	diag_error(build->diag, NULL, "this script needs %s, which kernel %s does not export",
		   text_join(arena, &missing, ", "), build->target->release);
	diag_note(build->diag, NULL,
		  "'tap --doctor' with the same target options shows what this kernel can do");
	return false;
}

static bool set_versions(const struct build *build, struct object_file *file,
			 const struct map *imports)
{
	const struct arch *arch = build->target->arch;
	struct buffer table = { .arena = build->diag->arena };

	MAP_EACH(import, imports) {
		const struct kernel_export *export = import->value;
		char entry[VERSION_SIZE] = { 0 };

		if (!export->module)
			continue;
		if (strlen(import->key) >= VERSION_SIZE - arch->word_size)
			return diag_error(build->diag, NULL,
					  "the name %s is too long for a module to import",
					  import->key);
		for (unsigned i = 0; i < sizeof(export->crc); i++)
			entry[arch->is_big_endian ? arch->word_size - 1 - i : i] =
				export->crc >> 8 * i;
		strcpy(entry + arch->word_size, import->key);
		buffer_add(&table, entry, sizeof(entry));
	}
	return object_file_replace(file, "__versions", table.data, table.length);
}

static bool set_information(const struct build *build, struct object_file *file,
			    const struct map *imports)
{
	struct arena *arena = build->diag->arena;
	struct buffer information = { .arena = arena };
	string_vec dependencies = { 0 };
	size_t length;
	const char *old = object_file_section(file, ".modinfo", &length);

	if (!old)
		return false;
	for (const char *at = old; at < old + length; at += strlen(at) + 1) {
		if (*at && !text_starts_with(at, "name=") && !text_starts_with(at, "depends=") &&
		    !text_starts_with(at, "srcversion="))
			buffer_add(&information, at, strlen(at) + 1);
	}
	MAP_EACH(import, imports) {
		const char *module = ((const struct kernel_export *)import->value)->module;

		if (module && !text_equal(module, "vmlinux") &&
		    !string_vec_contains(&dependencies, module))
			VEC_PUSH(arena, &dependencies, module);
	}
	buffer_printf(&information, "name=%s%cdepends=%s%c", build->request->module_name, '\0',
		      text_join(arena, &dependencies, ","), '\0');
	return object_file_replace(file, ".modinfo", information.data, information.length);
}

static bool set_name(const struct build *build, struct object_file *file)
{
	static const char section[] = ".gnu.linkonce.this_module";
	const char *name = build->request->module_name;
	size_t length;
	char *module = object_file_section(file, section, &length);

	if (!module)
		return false;
	char *field = memmem(module, length, RECIPE_MODULE_NAME, sizeof(RECIPE_MODULE_NAME));

	if (!field || field + strlen(name) >= module + length)
		return diag_error(build->diag, NULL, "%s has no name in its struct module",
				  build->module);
	memset(field, 0, sizeof(RECIPE_MODULE_NAME));
	strcpy(field, name);
	return object_file_replace(file, section, module, length);
}

bool finish_module(const struct build *build)
{
	struct object_file *file = object_file_open(build->diag, build->module);
	bool has_versions = target_config(build->target, "CONFIG_MODVERSIONS");
	struct map imports = { 0 };

	return file && find_imports(build, file, &imports) &&
	       (!has_versions || set_versions(build, file, &imports)) &&
	       set_information(build, file, &imports) && set_name(build, file) &&
	       object_file_save(file);
}

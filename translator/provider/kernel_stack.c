// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * No probe points, only the tables for symfileline() and its kin. Symbols need none, as the
 * running kernel has its own.
 */
#include "common/text.h"
#include "provider/kernel_layout.h"
#include "provider/line_table.h"

static void add_lines(struct probe_environment *environment, struct image *image,
		      struct datum *sections)
{
	struct arena *arena = environment->arena;
	uint64_t text_start = 0;

	if (!image_has_dwarf(image)) {
		diag_warning(
			environment->log, NULL,
			"%s has no DWARF, so its addresses will be shown instead of files and lines",
			image->name);
		diag_note(environment->log, NULL, "%s", image_dwarf_advice(image));
		return;
	}
	if (image->kind == IMAGE_KERNEL)
		kernel_symbol_address(image, "_text", &text_start);
	line_row_vec rows = image_lines(image);
	line_table_vec tables = line_tables_pack(arena, &rows, text_start);

	VEC_EACH(table, &tables) {
		struct datum *record =
			datum_record(arena, "tap/kernel_lines.h", "struct tap_section_lines");

		kernel_location_store(arena, record,
				      kernel_locate(environment, image, table->start));
		datum_set(arena, record, "table", table->record);
		datum_append(arena, sections, record);
	}
}

static void finish(struct probe_environment *environment, struct diag *diag,
		   struct program *program)
{
	struct arena *arena = environment->arena;

	if (!string_vec_contains(&program->units, "builtins/kernel_lines"))
		return;
	struct datum *table = datum_record(arena, "tap/kernel_lines.h", "struct tap_kernel_lines");
	struct datum *sections =
		datum_array(arena, "tap/kernel_lines.h", "struct tap_section_lines");
	struct image *kernel = debuginfo_kernel(environment->debuginfo, diag);
	image_vec images = kernel_located_modules(environment);

	kernel_add_named_modules(environment, &images);
	if (kernel)
		VEC_PUSH(arena, &images, kernel);
	/* The runtime needs a layout even if no image has lines. */
	kernel_locate_absolute(environment, 0);
	VEC_EACH(image, &images)
		add_lines(environment, *image, sections);
	datum_set(arena, table, "sections", sections);
	datum_set_number(arena, table, "count", sections->fields.count);
	VEC_PUSH(arena, &program->tables, (struct table){ "tap_kernel_lines", table });
}

const struct provider kernel_stack_provider = {
	.forms = (const char *const[]){ NULL },
	.finish = finish,
};

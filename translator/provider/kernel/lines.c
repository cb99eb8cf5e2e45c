// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * No probe points, only the source lines for symfileline() and its kin. Symbols need none, as the
 * running kernel has its own.
 */
#include "debuginfo/code/line_runs.h"
#include "provider/kernel/layout.h"

static void add_lines(struct probe_environment *environment, struct image *image,
		      struct program *program)
{
	if (!image_has_dwarf(image)) {
		diag_warning(
			environment->log, NULL,
			"%s has no DWARF, so its addresses will be shown instead of files and lines",
			image->name);
		diag_note(environment->log, NULL, "%s", image_dwarf_advice(image));
		return;
	}
	uint64_t lowest = image->kind == IMAGE_KERNEL ? image_symbol_address(image, "_text") : 0;
	line_run_vec runs = image_line_runs(environment->arena, image, lowest);

	VEC_EACH(run, &runs)
		VEC_PUSH(environment->arena, &program->kernel_lines,
			 (struct kernel_lines){
				 kernel_locate(environment, image, run->rows->address), run->rows,
				 run->count });
}

static void finish(struct probe_environment *environment, struct diag *diag,
		   struct program *program)
{
	struct arena *arena = environment->arena;

	if (!(program->needs & NEEDS_KERNEL_LINES))
		return;
	struct image *kernel = debuginfo_kernel(environment->debuginfo, diag);
	image_vec images = kernel_located_modules(environment);

	kernel_add_named_modules(environment, &images);
	if (kernel)
		VEC_PUSH(arena, &images, kernel);
	/* Whoever looks lines up goes by the sections, even if no image has any. */
	kernel_locate_absolute(environment, 0);
	VEC_EACH(image, &images)
		add_lines(environment, *image, program);
}

const struct provider kernel_lines_provider = {
	.forms = (const char *const[]){ NULL },
	.finish = finish,
};

// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * No probe points. It lists the images that ubacktrace(), usymname() and their kin know of: what
 * the script probes, what -d names, its target, and with --ldd their libraries.
 */
#include "provider/user/image.h"

static void list_for_symbols(struct probe_environment *environment, struct user_image *image)
{
	image->is_for_symbols |= !image->is_listed;
	user_image_index(environment, image);
}

static void list_images(struct probe_environment *environment, struct diag *diag)
{
	struct diag ignored = { .arena = environment->arena };
	struct user_image *target = user_target_program(environment, &ignored);
	const user_image_vec *listed = user_images_listed(environment);

	if (target)
		list_for_symbols(environment, target);
	VEC_EACH(name, &environment->symbol_images) {
		user_image_vec named = image_name_is_user(*name)
					       ? user_programs(environment, diag, *name)
					       : (user_image_vec){ 0 };

		VEC_EACH(image, &named)
			list_for_symbols(environment, *image);
	}
	for (size_t i = 0, count = listed->count; environment->with_libraries && i < count; i++) {
		user_image_vec libraries = user_libraries(environment, listed->items[i]);

		VEC_EACH(library, &libraries)
			list_for_symbols(environment, *library);
	}
}

static void finish(struct probe_environment *environment, struct diag *diag,
		   struct program *program)
{
	if (!(program->needs & NEEDS_USER_TABLES))
		return;
	program->needs |= NEEDS_USER_MAPS;
	list_images(environment, diag);
	if (!user_images_listed(environment)->count)
		diag_warning(
			environment->log, NULL,
			"no program's symbols or unwind tables are included, so user addresses stay numbers; name programs with -d PATH, and add --ldd for their libraries");
}

const struct provider user_stack_provider = {
	.forms = (const char *const[]){ NULL },
	.finish = finish,
};

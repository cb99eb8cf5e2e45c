// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * kernel.function, kernel.statement and their module("...") forms, with context variables from
 * DWARF or BTF; and @var and @kregister for the kernel and its modules.
 */
#include "common/text.h"
#include "provider/code/frame.h"
#include "provider/code/variables.h"
#include "provider/kernel/layout.h"
#include "provider/kernel/site.h"

extern const struct provider kernel_function_provider;

/* Once, and not for a wildcard, whose user expects no particular function. */
static void mention_inlining(const struct kernel_search *search, struct image *image)
{
	struct probe_environment *environment = search->environment;
	const struct probe_point *point = search->point;
	const char *name = function_points_name(environment->arena, point);
	bool *is_mentioned = provider_state(environment, "mentioned inlining", sizeof(bool));

	if (*is_mentioned || !name || point_find(point, "call") || point_find(point, "return") ||
	    point_find(point, "exported") || environment->is_listing || image_has_dwarf(image))
		return;
	if (text_is_glob(name) || !point->location || point->location->source->is_library) {
		diag_verbose(environment->log, 1,
			     "%s has no DWARF: inlined copies of '%s' are not seen", image->name,
			     name);
		return;
	}
	*is_mentioned = true;
	diag_warning(
		environment->log, point->location,
		"%s has no DWARF, so any inlined copies of '%s' are not seen; add .call if that is as intended",
		image->name, name);
}

static bool search_image(struct kernel_search *search, struct diag *diag, struct image *image)
{
	const char *prefix =
		image->kind == IMAGE_KERNEL
			? "kernel"
			: module_component_text(search->environment, search->point, image);
	function_point_vec points = function_points(diag, image, search->point);
	size_t count_before = search->matches->count;

	VEC_EACH(found, &points)
		kernel_search_add(search, prefix, found);
	if (search->matches->count == count_before)
		return false;
	mention_inlining(search, image);
	function_points_warn_of_loops(search->environment, search->point, &points);
	return true;
}

static void resolve(struct probe_environment *environment, struct diag *diag,
		    const struct probe_point *point, match_vec *matches)
{
	struct kernel_search search = { .environment = environment,
					.diag = diag,
					.point = point,
					.provider = &kernel_function_provider,
					.matches = matches };
	struct diag held = { .arena = environment->arena };
	bool found_any = false;

	if (point_find(point, "absolute")) {
		kernel_search_absolute(&search);
		return;
	}
	if (kernel_search_by_name(&search))
		return;
	image_vec images = kernel_search_images(&search);

	VEC_EACH(image, &images) {
		struct diag dropped = { .arena = environment->arena };

		found_any |= search_image(&search, held.error_count ? &dropped : &held, *image);
	}
	if (held.error_count && !found_any)
		diag_replay(diag, &held, point->location);
	else if (images.count)
		kernel_search_finish(&search, &images, found_any);
}

static bool variable(const struct lookup *lookup, const char *name, struct place *place)
{
	struct frame frame = kernel_frame(lookup);

	if (lookup->match->code)
		return function_variable(lookup, &frame, name, place);
	return diag_error(
		lookup->diag, lookup->maker.location,
		"$%s needs a place that the kernel's symbol table describes; use int_arg(), returnval() or register()",
		name);
}

static scope_variable_vec variables(const struct lookup *lookup)
{
	struct frame frame = kernel_frame(lookup);

	return lookup->match->code ? function_variables(lookup, &frame) : (scope_variable_vec){ 0 };
}

static image_vec images_for_global(const struct lookup *lookup, const char *where)
{
	struct debuginfo *debuginfo = lookup->environment->debuginfo;
	const struct code_point *code = lookup->match ? lookup->match->code : NULL;
	image_vec images = { 0 };

	if (where && !text_equal(where, "kernel"))
		return debuginfo_modules(debuginfo, lookup->diag, where);
	if (!where && code && code->image->kind == IMAGE_MODULE)
		VEC_PUSH(lookup->maker.arena, &images, code->image);
	struct diag held = { .arena = lookup->maker.arena };
	struct image *kernel = debuginfo_kernel(debuginfo, images.count ? &held : lookup->diag);

	if (kernel)
		VEC_PUSH(lookup->maker.arena, &images, kernel);
	return images;
}

static bool global(const struct lookup *lookup, const char *name, const char *where,
		   struct place *place)
{
	const struct code_point *code = lookup->match ? lookup->match->code : NULL;
	const char *at = strchr(name, '@');
	struct diag held = { .arena = lookup->maker.arena };
	struct frame frame = kernel_frame(lookup);

	if (where && !*where)
		where = NULL;
	if (where ? image_name_is_user(where) : code && code->image->kind == IMAGE_USER)
		return false;
	if (at)
		name = arena_strndup(lookup->maker.arena, name, at - name);
	image_vec images = images_for_global(lookup, where);

	VEC_EACH(image, &images) {
		struct diag dropped = { .arena = lookup->maker.arena };

		if (scope_find_global(image == images.items ? &held : &dropped, *image, &frame,
				      name, at ? at + 1 : NULL, place))
			return true;
	}
	diag_replay(lookup->diag, &held, lookup->maker.location);
	return false;
}

static struct node *at_operator(const struct lookup *lookup, const struct node *at)
{
	if (at->op != OP_AT_KREGISTER)
		return NULL;
	kernel_need_all_registers(lookup->environment);
	return frame_register_node(lookup->maker, node_clone(lookup->maker.arena, at->kids[0]));
}

static void finish(struct probe_environment *environment, UNUSED struct diag *diag,
		   struct program *program)
{
	kernel_sites_finish(environment, program);
	kernel_layout_finish(environment, program);
}

const struct provider kernel_function_provider = {
	.forms = (const char *const[]){ "{kernel,module(S)}." FUNCTION_POINT_FORMS,
					"kernel.statement(N).absolute", NULL },
	.resolve = resolve,
	.variable = variable,
	.variables = variables,
	.global = global,
	.at_operator = at_operator,
	.finish = finish,
};

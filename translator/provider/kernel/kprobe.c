// SPDX-License-Identifier: GPL-2.0-or-later
/* kprobe.*: functions by their symbols alone. Handlers read arguments by position. */
#include "common/text.h"
#include "provider/kernel/layout.h"
#include "provider/kernel/site.h"

extern const struct provider kprobe_provider;

static const char *text_of(struct arena *arena, const struct probe_point *point,
			   const struct code_point *code)
{
	struct probe_point suffix = { 0 };
	const char *function = component_text(arena, "function", code->function);

	for (const struct component *next = point_find(point, "function") + 1;
	     next < point->components.items + point->components.count; next++)
		VEC_PUSH(arena, &suffix.components, *next);
	if (!suffix.components.count)
		return function;
	return arena_printf(arena, "%s.%s", function, point_text(arena, &suffix));
}

static bool search_image(struct kernel_search *search, struct image *image)
{
	struct arena *arena = search->environment->arena;
	struct code_query query = { .function =
					    point_find(search->point, "function")->argument->text,
				    .skip_inlined = true,
				    .symbols_only = true };
	code_point_vec codes = image_functions(image, search->diag, &query);
	size_t count_before = search->matches->count;
	const char *prefix = "kprobe";

	if (image->kind == IMAGE_MODULE)
		prefix = arena_printf(
			arena, "kprobe.%s",
			module_component_text(search->environment, search->point, image));
	VEC_EACH(code, &codes)
		kernel_search_add(
			search, prefix,
			&(struct function_point){ .code = code,
						  .text = text_of(arena, search->point, code) });
	return search->matches->count > count_before;
}

/* The kernel's own kprobes find a name in any loaded module, and scripts count on that. */
static bool search_likely_modules(struct kernel_search *search, const char *name)
{
	image_vec modules = kernel_likely_modules(search->environment, name, name);
	bool found_any = false;

	VEC_EACH(module, &modules)
		found_any |= search_image(search, *module);
	return found_any;
}

static void resolve(struct probe_environment *environment, struct diag *diag,
		    const struct probe_point *point, match_vec *matches)
{
	struct kernel_search search = { .environment = environment,
					.diag = diag,
					.point = point,
					.provider = &kprobe_provider,
					.matches = matches };
	const struct component *function = point_find(point, "function");
	bool found_any = false;

	if (!function) {
		kernel_search_absolute(&search);
		return;
	}
	if (strchr(function->argument->text, '@')) {
		diag_error(
			diag, function->location,
			"kprobe.function knows no source files; use kernel.function or module(...).function");
		return;
	}
	if (kernel_search_by_name(&search))
		return;
	image_vec images = kernel_search_images(&search);

	if (!images.count)
		return;
	VEC_EACH(image, &images)
		found_any |= search_image(&search, *image);
	if (!found_any && !search.denied_count && !point_find(point, "module"))
		found_any = search_likely_modules(&search, function->argument->text);
	kernel_search_finish(&search, &images, found_any);
}

static bool variable(const struct lookup *lookup, const char *name, UNUSED struct place *place)
{
	diag_error(lookup->diag, lookup->maker.location, "a kprobe.* probe has no $%s", name);
	diag_note(lookup->diag, NULL,
		  "use %s, or kernel.function(), which takes names from DWARF or BTF",
		  text_equal(name, "return") ? "returnval()"
					     : "int_arg(), pointer_arg() and their kin");
	return false;
}

const struct provider kprobe_provider = {
	.forms = (const char *const[]){ "kprobe[.module(S)].function(S)[.call," RETURN_FORM "]",
					"kprobe.statement(N).absolute", NULL },
	.resolve = resolve,
	.variable = variable,
};

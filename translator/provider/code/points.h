// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The places that .function and .statement name, with their .label, .callee, .inline, .call,
 * .exported, .nearest and .return components, in any image: the kernel, a module or a program.
 */
#pragma once

#include "provider/provider.h"

/* Those components, as the end of a provider's form. */
#define RETURN_FORM ".return[.maxactive(N)]"
#define FUNCTION_POINT_FORMS                                                                     \
	"{function(S)[.call,.inline,.label(S),.exported[.call," RETURN_FORM "]," RETURN_FORM     \
	",.{callee(S),callees[(N)]}[.call," RETURN_FORM "]],function(N)[.call," RETURN_FORM "]," \
	"statement(S)[.nearest],statement(N)}"

struct function_point {
	const struct code_point *code;
	const char *text; /* for pp(), after the image: `function("f@file:12").return` */
	code_point_vec callers; /* for .callee: the nearest first, and only those with a frame */
};

typedef VEC(struct function_point) function_point_vec;

/* Finding nothing is reported only if the point is malformed, or needs DWARF that is missing. */
function_point_vec function_points(struct diag *diag, struct image *image,
				   const struct probe_point *point);

/* Warns if a function that is named in full may fire more than once for each call. */
void function_points_warn_of_loops(struct probe_environment *environment,
				   const struct probe_point *point,
				   const function_point_vec *points);

/* Says why function_points() found nothing in this image, and suggests names. */
void function_points_explain(struct diag *diag, struct image *image,
			     const struct probe_point *point);

/* The function's name or pattern alone, without file and lines; NULL for an address. */
const char *function_points_name(struct arena *arena, const struct probe_point *point);

/*
 * `module("name")`. In a listing, one that the point gives by its path keeps it, to be found again.
 */
const char *module_component_text(const struct probe_environment *environment,
				  const struct probe_point *point, const struct image *module);

/* `name("argument")`, quoted. */
const char *component_text(struct arena *arena, const char *name, const char *argument);

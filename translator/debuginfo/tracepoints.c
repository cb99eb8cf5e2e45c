// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A tracepoint's arguments. They are those of the function __traceiter_NAME, after its first, which
 * DWARF and BTF both describe. Failing those, the header that declares it is compiled.
 */
#include <ctype.h>

#include "common/buffer.h"
#include "common/file.h"
#include "common/text.h"
#include "debuginfo/locations.h"

/* Makes every declaration of a tracepoint define a function with the same parameters. */
static const char prelude[] =
	"#include <linux/tracepoint.h>\n"
	"#include <linux/sched.h>\n"
	"#include <linux/mm.h>\n"
	"#include <linux/fs.h>\n"
	"#include <linux/interrupt.h>\n"
	"#undef DECLARE_TRACE\n"
	"#undef DECLARE_TRACE_CONDITION\n"
	"#define DECLARE_TRACE(name, proto, args) \\\n"
	"	void tap_tracepoint_##name(proto) {} \\\n"
	"	static inline void trace_##name(proto) {} \\\n"
	"	static inline bool trace_##name##_enabled(void) { return false; }\n"
	"#define DECLARE_TRACE_CONDITION(name, proto, args, condition) \\\n"
	"	DECLARE_TRACE(name, PARAMS(proto), PARAMS(args))\n";

static bool prototype_in_dwarf(struct image_state *image, const char *function,
			       struct prototype *prototype)
{
	struct diag ignored = { .arena = image->arena };
	struct code_query query = { .function = function, .skip_inlined = true };
	code_point_vec points = { 0 };

	if (image_dwarf(image))
		points = image_functions(&image->image, &ignored, &query);
	if (!points.count || !points.items->scope)
		return false;
	dwarf_prototype(image->dwarf, &points.items->scope->function, prototype);
	return true;
}

static bool is_name_character(char character)
{
	return isalnum((unsigned char)character) || character == '_';
}

/* Declaring macros take the name as their first or second argument. */
static bool may_declare(const char *text, const char *name)
{
	for (const char *at = text; (at = strstr(at, name)); at++) {
		const char *before = at, *after = at + strlen(name);

		if (is_name_character(*after))
			continue;
		while (before > text && isspace((unsigned char)before[-1]))
			before--;
		if (before > text && strchr("(,", before[-1]) &&
		    strchr(",)", after[strspn(after, " \t\n")]))
			return true;
	}
	return false;
}

static void read_headers(struct debuginfo *debuginfo)
{
	const struct target *target = debuginfo->target;
	struct arena *arena = debuginfo->arena;
	const char *trees[] = {
		target->build_tree,
		path_join(arena, target->build_tree, "source"),
		arena_printf(arena, "%s/lib/modules/%s/source", target->sysroot, target->release),
	};

	debuginfo->read_tracepoint_headers = true;
	for (size_t i = 0; i < ARRAY_LENGTH(trees) && !debuginfo->tracepoint_headers.entries.count;
	     i++) {
		const char *directory = path_join(arena, trees[i], "include/trace/events");
		string_vec names = directory_list(arena, directory);

		VEC_EACH(name, &names) {
			const char *text =
				file_read(arena, path_join(arena, directory, *name), NULL);

			if (text)
				map_put(arena, &debuginfo->tracepoint_headers, *name, text);
		}
	}
}

static bool prototype_in_header(struct debuginfo *debuginfo, const char *header,
				const char *tracepoint, struct prototype *prototype)
{
	struct arena *arena = debuginfo->arena;
	struct diag ignored = { .arena = arena };
	struct image_state *compiled = headers_compile(
		debuginfo, &ignored,
		arena_printf(arena, "%s#include <trace/events/%s>\n", prelude, header), true);

	return compiled &&
	       prototype_in_dwarf(compiled, arena_printf(arena, "tap_tracepoint_%s", tracepoint),
				  prototype);
}

static bool prototype_in_headers(struct debuginfo *debuginfo, const char *tracepoint,
				 struct prototype *prototype)
{
	if (!debuginfo->target->build_tree)
		return false;
	if (!debuginfo->read_tracepoint_headers)
		read_headers(debuginfo);
	MAP_EACH(header, &debuginfo->tracepoint_headers) {
		if (may_declare(header->value, tracepoint) &&
		    prototype_in_header(debuginfo, header->key, tracepoint, prototype)) {
			types_tell_source(kernel_image(debuginfo), TYPES_FROM_HEADERS,
					  debuginfo->target->build_tree);
			return true;
		}
	}
	return false;
}

bool scope_tracepoint_arguments(struct diag *diag, struct image *public, const char *tracepoint,
				scope_variable_vec *arguments)
{
	struct image_state *image = image_state(public);
	const char *iterator = arena_printf(image->arena, "__traceiter_%s", tracepoint);
	struct prototype prototype;
	size_t first = 1;

	if (!prototype_in_dwarf(image, iterator, &prototype) &&
	    !btf_prototype(image, iterator, &prototype)) {
		first = 0;
		if (!prototype_in_headers(image->debuginfo, tracepoint, &prototype)) {
			diag_error(
				diag, NULL,
				"the arguments of tracepoint %s are in no DWARF, BTF or header that stands alone",
				tracepoint);
			diag_note(diag, NULL, "%s", image_dwarf_advice(public));
			return false;
		}
	}
	*arguments = (scope_variable_vec){ 0 };
	for (size_t i = first; i < prototype.parameters.count; i++) {
		const struct parameter *parameter = &prototype.parameters.items[i];
		const char *name =
			parameter->name ?: arena_printf(image->arena, "arg%zu", i + 1 - first);

		VEC_PUSH(image->arena, arguments,
			 (struct scope_variable){ name, parameter->type, true, true });
	}
	return true;
}

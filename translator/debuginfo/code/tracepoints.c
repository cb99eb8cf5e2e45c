// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A tracepoint's arguments. They are those of the function __traceiter_NAME, after its first, which
 * DWARF and BTF both describe. Failing those, the header that declares it is compiled.
 */
#include "debuginfo/code/tracepoints.h"

#include "common/text.h"
#include "debuginfo/values/locations.h"

/* Makes every declaration of a tracepoint give its parameters to TAP_DESCRIBE. */
static const char prelude[] =
	"#include <linux/tracepoint.h>\n"
	"#include <linux/sched.h>\n"
	"#include <linux/mm.h>\n"
	"#include <linux/fs.h>\n"
	"#include <linux/interrupt.h>\n"
	"#undef __DECLARE_TRACE\n"
	"#define __DECLARE_TRACE(name, proto, ...) \\\n"
	"	TAP_DESCRIBE(name, proto) \\\n"
	"	static inline void trace_##name() {} \\\n"
	"	static inline bool trace_##name##_enabled(void) { return false; }\n"
	"#undef __DECLARE_TRACE_SYSCALL\n"
	"#define __DECLARE_TRACE_SYSCALL __DECLARE_TRACE\n"
	"#pragma GCC diagnostic ignored \"-Wstrict-prototypes\"\n"
	"#define TAP_DEFINE(name, ...) void tap_tracepoint_##name(__VA_ARGS__) {}\n";

static const char describe_all[] = "#define TAP_DESCRIBE TAP_DEFINE\n";

/* The name for which TAP_ONLY_name is defined shifts TAP_DEFINE into the second place. */
static const char describe_one[] =
	"#define TAP_IGNORE(...)\n"
	"#define TAP_SECOND(first, second, ...) second\n"
	"#define TAP_CHOOSE(...) TAP_SECOND(__VA_ARGS__)\n"
	"#define TAP_DESCRIBE(name, ...) \\\n"
	"	TAP_CHOOSE(TAP_ONLY_##name, TAP_IGNORE, )(name, __VA_ARGS__)\n";

/* What some headers expect their includers to have declared. */
static const struct {
	const char *system;
	const char *declarations;
} expectations[] = {
	{ "ext4", "#include <linux/jbd2.h>\n"
		  "typedef u32 ext4_lblk_t, ext4_group_t;\n"
		  "typedef u64 ext4_fsblk_t;\n"
		  "typedef int ext4_grpblk_t;\n" },
	{ "f2fs", "#include <linux/blk_types.h>\ntypedef u32 block_t, nid_t;\n" },
	{ "btrfs", "#include <linux/btrfs.h>\n" },
};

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

static const char *expected_by(const struct trace_header *header)
{
	for (size_t i = 0; i < ARRAY_LENGTH(expectations); i++)
		if (text_equal(expectations[i].system, header->system))
			return expectations[i].declarations;
	return "";
}

static bool prototype_in_header(struct debuginfo *debuginfo, const struct trace_header *header,
				const char *selection, const char *tracepoint,
				struct prototype *prototype)
{
	struct arena *arena = debuginfo->arena;
	struct diag ignored = { .arena = arena };
	struct image_state *compiled =
		headers_compile(debuginfo, &ignored,
				arena_printf(arena, "%s%s%s#include <%s>\n", prelude, selection,
					     expected_by(header), header->include),
				true);

	return compiled &&
	       prototype_in_dwarf(compiled, arena_printf(arena, "tap_tracepoint_%s", tracepoint),
				  prototype);
}

/*
 * One compilation usually serves a whole header. If some of its tracepoints use private types, the
 * wanted one is compiled alone.
 */
static bool prototype_in_headers(struct debuginfo *debuginfo, const char *tracepoint,
				 struct prototype *prototype)
{
	const struct trace_header *header = map_get(debuginfo_tracepoints(debuginfo), tracepoint);
	const char *only = arena_printf(debuginfo->arena, "%s#define TAP_ONLY_%s , TAP_DEFINE\n",
					describe_one, tracepoint);

	if (!header ||
	    !(prototype_in_header(debuginfo, header, describe_all, tracepoint, prototype) ||
	      prototype_in_header(debuginfo, header, only, tracepoint, prototype)))
		return false;
	types_tell_source(kernel_image(debuginfo), TYPES_FROM_HEADERS,
			  debuginfo->target->build_tree);
	return true;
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

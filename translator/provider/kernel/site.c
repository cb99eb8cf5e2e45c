// SPDX-License-Identifier: GPL-2.0-or-later
/* Makes the sites in kernel code, and explains why a point has none. */
#include "provider/kernel/site.h"

#include <inttypes.h>
#include <stdlib.h>

#include "common/text.h"
#include "debuginfo/machine/loops.h"
#include "provider/code/frame.h"
#include "provider/kernel/denied.h"
#include "provider/kernel/layout.h"
#include "provider/requirements.h"

enum {
	MOST_ACTIVE = 1 << 16
};

struct kernel_sites {
	bool needs_all_registers;
	struct map unresolved_names; /* each has a number */
	match_vec returns;
};

static struct kernel_sites *sites_of(struct probe_environment *environment)
{
	return provider_state(environment, "kernel sites", sizeof(struct kernel_sites));
}

static bool asks_max_active(const struct kernel_search *search, int64_t *count)
{
	const struct component *component = point_find(search->point, "maxactive");
	const char *define = provider_define(search->environment, "KRETACTIVE");

	*count = component ? component->argument->number : define ? strtoll(define, NULL, 0) : 0;
	return component || define;
}

static bool check_point(const struct kernel_search *search)
{
	const struct probe_point *point = search->point;
	bool is_return = point_find(point, "return");
	int64_t max_active;

	if (!provider_require_config(search->environment, search->diag, point,
				     is_return ? "CONFIG_KRETPROBES" : "CONFIG_KPROBES"))
		return false;
	if (is_return && asks_max_active(search, &max_active) &&
	    (max_active < 1 || max_active > MOST_ACTIVE))
		return diag_error(search->diag, point->location,
				  ".maxactive() and -DKRETACTIVE must be from 1 to %d",
				  MOST_ACTIVE);
	return true;
}

static bool has_function(struct probe_environment *environment, struct image *image,
			 const char *name)
{
	struct diag held = { .arena = environment->arena };
	struct code_query query = { .function = name, .symbols_only = true };

	return image && image_functions(image, &held, &query).count;
}

/* Whether a driver is a module depends on the configuration, so scripts often guess wrong. */
static void note_other_home(const struct kernel_search *search)
{
	struct probe_environment *environment = search->environment;
	struct diag held = { .arena = environment->arena };
	const char *name = function_points_name(environment->arena, search->point);
	bool is_plain = text_equal(search->point->components.items[0].name, "kprobe");

	if (!name || search->point->is_optional || text_starts_with(name, "*"))
		return;
	if (point_find(search->point, "module") &&
	    has_function(environment, debuginfo_kernel(environment->debuginfo, &held), name)) {
		diag_note(search->diag, NULL,
			  "'%s' is built into this kernel: use %s.function(\"%s\")", name,
			  is_plain ? "kprobe" : "kernel", name);
		return;
	}
	image_vec modules = kernel_likely_modules(environment, name, name);

	VEC_EACH(module, &modules) {
		if (!has_function(environment, *module, name))
			continue;
		diag_note(
			search->diag, NULL,
			"'%s' is in module %s on this kernel: use %smodule(\"%s\").function(\"%s\")",
			name, (*module)->name, is_plain ? "kprobe." : "", (*module)->name, name);
		return;
	}
}

image_vec kernel_search_images(const struct kernel_search *search)
{
	struct probe_environment *environment = search->environment;
	const struct component *module = point_find(search->point, "module");
	image_vec images = { 0 };

	if (!check_point(search))
		return images;
	if (module) {
		images = debuginfo_modules(environment->debuginfo, search->diag,
					   module->argument->text);
		if (!images.count)
			note_other_home(search);
		return images;
	}
	struct image *kernel = debuginfo_kernel(environment->debuginfo, search->diag);

	if (kernel)
		VEC_PUSH(environment->arena, &images, kernel);
	return images;
}

static void deny(struct kernel_search *search, const struct code_point *code, struct denial denial)
{
	if (search->denied_count++)
		return;
	search->first_denied = code->function;
	search->denial_reason = denial.reason;
	search->denial_is_advice = denial.is_advice;
}

static bool is_allowed(struct kernel_search *search, const struct code_point *code)
{
	struct probe_environment *environment = search->environment;
	struct denial denial = kernel_denial(environment, code);

	if (!denial.reason)
		return true;
	const char *name = function_points_name(environment->arena, search->point);

	if (denial.is_advice && environment->guru && name && !text_is_glob(name) &&
	    !code->is_inlined) {
		diag_warning(environment->log, search->point->location,
			     "probing '%s' because of -g, although %s", name, denial.reason);
		return true;
	}
	deny(search, code, denial);
	return false;
}

static void add_callers(struct probe_environment *environment, struct kernel_code_site *site,
			const code_point_vec *callers)
{
	site->checks_callers = true;
	VEC_EACH(caller, callers) {
		const struct symbol *symbol = caller->symbol;

		if (!symbol)
			break;
		VEC_PUSH(environment->arena, &site->callers,
			 (struct kernel_range){
				 kernel_locate(environment, caller->image, symbol->address),
				 symbol->size });
	}
}

static struct match *add_site(const struct kernel_search *search, const char *text,
			      struct kernel_location location, enum tap_kprobe_kind kind)
{
	struct match *match = match_add(search->environment, search->matches, search->provider,
					SITE_KERNEL_CODE, text);

	match->site.kernel_code = (struct kernel_code_site){ .location = location, .kind = kind };
	return match;
}

static void make_return(const struct kernel_search *search, struct match *match)
{
	struct arena *arena = search->environment->arena;
	int64_t max_active;

	match->entry = arena_copy(arena, match, sizeof(*match));
	if (asks_max_active(search, &max_active))
		match->site.kernel_code.max_active = max_active;
	if (match->code)
		VEC_PUSH(arena, &sites_of(search->environment)->returns, match);
}

void kernel_search_add(struct kernel_search *search, const char *prefix,
		       const struct function_point *found)
{
	struct probe_environment *environment = search->environment;
	struct arena *arena = environment->arena;
	struct code_point *code = arena_copy(arena, found->code, sizeof(*code));
	enum tap_kprobe_kind kind = code->is_entry ? TAP_KPROBE_ENTRY : TAP_KPROBE_STATEMENT;

	if (!is_allowed(search, code))
		return;
	if (!point_find(search->point, "statement") && !code_point_fit_kprobe(code)) {
		deny(search, code,
		     (struct denial){
			     .reason = "the kernel can probe no instruction of its inlined copy" });
		return;
	}
	if (!point_find(search->point, "statement") && code->is_entry &&
	    jumps_back_to(code).count) {
		deny(search, code,
		     (struct denial){
			     .reason =
				     "a loop begins at its first instruction, so the probe would fire at every turn" });
		return;
	}
	if (point_find(search->point, "return"))
		kind = TAP_KPROBE_RETURN;
	struct match *match =
		add_site(search, arena_printf(arena, "%s.%s", prefix, found->text),
			 kernel_locate(environment, code->image, code->address), kind);

	match->code = code;
	match->site.function = code->function;
	match->site.kernel_code.is_clone = code->is_clone;
	if (found->callers.count && !provider_define(environment, "STAP_CALLEE_MATCHALL"))
		add_callers(environment, &match->site.kernel_code, &found->callers);
	if (kind == TAP_KPROBE_RETURN)
		make_return(search, match);
}

static bool is_plain_name(const struct probe_point *point)
{
	const struct component *function = point_find(point, "function");

	if (point_find(point, "module") || !function || function->argument->kind != NODE_STRING ||
	    strpbrk(function->argument->text, "*?[@:"))
		return false;
	return function + 1 == point->components.items + point->components.count ||
	       text_equal(function[1].name, "call") || text_equal(function[1].name, "return");
}

bool kernel_search_by_name(struct kernel_search *search)
{
	struct probe_environment *environment = search->environment;
	struct arena *arena = environment->arena;
	struct diag held = { .arena = arena };
	struct map *names = &sites_of(environment)->unresolved_names;

	/* Whether an optional point exists must be known now. */
	if (!is_plain_name(search->point) || search->point->is_optional ||
	    environment->is_listing || debuginfo_kernel(environment->debuginfo, &held))
		return false;
	const char *name = function_points_name(arena, search->point);
	bool is_return = point_find(search->point, "return");

	if (!check_point(search))
		return true;
	if (!is_allowed(search, &(struct code_point){ .function = name })) {
		kernel_search_finish(search, NULL, false);
		return true;
	}
	diag_verbose(
		environment->log, 1,
		"there is no symbol table: the kernel will look up '%s', and its clones are not seen",
		name);
	if (!map_get(names, name))
		map_put(arena, names, name, (void *)(names->entries.count + 1));
	struct match *match =
		add_site(search, point_text(arena, search->point),
			 kernel_locate_absolute(environment, (uintptr_t)map_get(names, name)),
			 is_return ? TAP_KPROBE_RETURN : TAP_KPROBE_ENTRY);

	match->site.kernel_code.symbol = name;
	match->site.function = name;
	if (is_return)
		make_return(search, match);
	return true;
}

void kernel_search_absolute(const struct kernel_search *search)
{
	struct probe_environment *environment = search->environment;
	const struct component *statement = point_find(search->point, "statement");
	uint64_t address = statement->argument->number;

	if (!check_point(search))
		return;
	if (!environment->guru) {
		diag_error(search->diag, statement->location,
			   "an absolute address cannot be checked, so it needs guru mode (-g)");
		return;
	}
	add_site(search,
		 arena_printf(environment->arena, "%s.statement(0x%" PRIx64 ").absolute",
			      search->point->components.items[0].name, address),
		 kernel_locate_absolute(environment, address), TAP_KPROBE_STATEMENT);
}

void kernel_search_finish(const struct kernel_search *search, const image_vec *images,
			  bool found_any)
{
	const struct probe_point *point = search->point;

	if (found_any && search->denied_count) {
		diag_verbose(search->environment->log, 1,
			     "%s: left out %u places that cannot be probed safely, such as %s",
			     point_text(search->environment->arena, point), search->denied_count,
			     search->first_denied);
	} else if (search->denied_count) {
		diag_error(search->diag, point->location, "refusing to probe '%s': %s",
			   search->first_denied, search->denial_reason);
		diag_note(search->diag, NULL, "probe one of its callers or a tracepoint%s",
			  search->denial_is_advice ? "; -g overrules this for an exact name" : "");
	} else if (!found_any && images->count > 1) {
		diag_error(search->diag, point->location, "none of %zu modules has a match for %s",
			   images->count, point_text(search->environment->arena, point));
		note_other_home(search);
	} else if (!found_any) {
		function_points_explain(search->diag, images->items[0], point);
		if (!has_function(search->environment, images->items[0],
				  function_points_name(search->environment->arena, point) ?: "*"))
			note_other_home(search);
	}
}

void kernel_need_all_registers(struct probe_environment *environment)
{
	sites_of(environment)->needs_all_registers = true;
}

static bool is_saved_by_ftrace(const struct calling_convention *calls, int dwarf_number)
{
	for (unsigned i = 0; i < calls->argument_register_count; i++)
		if (calls->argument_registers[i] == dwarf_number)
			return true;
	return dwarf_number == calls->stack_pointer;
}

static struct node *read_kernel_register(const struct frame *frame, int dwarf_number)
{
	const struct lookup *lookup = frame->data;
	const struct match *match = lookup->match;

	if (match && match->code && match->code->is_entry && !match->entry &&
	    !is_saved_by_ftrace(&lookup->environment->target->arch->kernel_calls, dwarf_number))
		kernel_need_all_registers(lookup->environment);
	return frame_read_register(frame, dwarf_number);
}

static struct node *frame_address(const struct frame *frame, struct image *image,
				  struct image_address address)
{
	const struct lookup *lookup = frame->data;

	return kernel_address(lookup->environment, frame->maker, image, address);
}

struct frame kernel_frame(const struct lookup *lookup)
{
	return (struct frame){
		.maker = lookup->maker,
		.read_register = read_kernel_register,
		.write_register = frame_write_register,
		.address = frame_address,
		.data = (void *)lookup,
	};
}

/* Tells returnval() how wide the result is, where DWARF or BTF knows. */
static void describe_result(struct probe_environment *environment, struct match *match)
{
	struct diag held = { .arena = environment->arena };
	struct code_point code = *match->code;
	struct code_query query = { .function = code.function, .skip_inlined = true };
	code_point_vec described = { 0 };

	if (!code.scope && image_has_dwarf(code.image))
		described = image_functions(code.image, &held, &query);
	VEC_EACH(candidate, &described)
		if (candidate->address.offset == code.address.offset)
			code = *candidate;

	const struct ctype *type = scope_result_type(&code);

	if (!type || (type->kind != CTYPE_INTEGER && type->kind != CTYPE_ENUM))
		return;
	int64_t size = type->size;

	if (size <= 8)
		match->site.kernel_code.result_size = type->is_signed ? -size : size;
}

void kernel_sites_finish(struct probe_environment *environment, struct program *program)
{
	struct kernel_sites *sites = sites_of(environment);

	if (sites->needs_all_registers || environment->guru)
		program->needs |= NEEDS_ALL_REGISTERS;
	if (environment->guru)
		program->needs |= NEEDS_RISKY_PROBES;
	if (program->needs & NEEDS_RESULT_SIZES)
		VEC_EACH(match, &sites->returns)
			describe_result(environment, *match);
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* Makes the records that probes/kprobe reads, and explains why a point has none. */
#include "provider/kernel_site.h"

#include <inttypes.h>
#include <stdlib.h>

#include "common/text.h"
#include "provider/denied.h"
#include "provider/frame.h"
#include "provider/kernel_layout.h"
#include "provider/requirements.h"
#include "tap/kprobe.h"

enum {
	MOST_ACTIVE = 1 << 16
};

struct return_site {
	const struct code_point *code;
	struct datum *record;
};

struct kernel_sites {
	bool is_used;
	bool needs_all_registers;
	bool checks_callers;
	struct map unresolved_names; /* each has a number */
	VEC(struct return_site) returns;
};

static const struct mechanism kprobe = { .symbol = "tap_kprobe_mechanism",
					 .unit = "probes/kprobe" };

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
	if (!search->denied_count++) {
		search->first_denied = code->function;
		search->denial_reason = denial.reason;
		search->denial_is_advice = denial.is_advice;
	}
	return false;
}

static struct datum *describe_callers(struct probe_environment *environment,
				      const code_point_vec *callers)
{
	struct arena *arena = environment->arena;
	struct datum *record = datum_record(arena, "tap/kprobe.h", "struct tap_callers");
	struct datum *ranges = datum_array(arena, "tap/kprobe.h", "struct tap_code_range");

	VEC_EACH(caller, callers) {
		const struct symbol *symbol = caller->symbol;

		if (!symbol)
			break;
		struct datum *range = datum_record(arena, "tap/kprobe.h", "struct tap_code_range");

		kernel_location_store(arena, range,
				      kernel_locate(environment, caller->image, symbol->address));
		datum_set_number(arena, range, "size", symbol->size);
		datum_append(arena, ranges, range);
	}
	datum_set(arena, record, "match", datum_symbol(arena, "tap_called_from"));
	datum_set(arena, record, "ranges", ranges);
	datum_set_number(arena, record, "count", ranges->fields.count);
	sites_of(environment)->checks_callers = true;
	return record;
}

static struct datum *add_site(const struct kernel_search *search, const char *text,
			      struct kernel_location location, enum tap_kprobe_kind kind)
{
	struct probe_environment *environment = search->environment;
	struct datum *record =
		datum_record(environment->arena, "tap/kprobe.h", "struct tap_kprobe_site");

	kernel_location_store(environment->arena, record, location);
	datum_set_number(environment->arena, record, "kind", kind);
	match_add(environment, search->matches, search->provider, &kprobe, text)->site.data =
		record;
	sites_of(environment)->is_used = true;
	return record;
}

static void make_return(const struct kernel_search *search, struct match *match,
			struct datum *record)
{
	struct arena *arena = search->environment->arena;
	int64_t max_active;

	match->entry = arena_copy(arena, match, sizeof(*match));
	if (asks_max_active(search, &max_active))
		datum_set_number(arena, record, "max_active", max_active);
	if (match->code)
		VEC_PUSH(arena, &sites_of(search->environment)->returns,
			 (struct return_site){ match->code, record });
}

void kernel_search_add(struct kernel_search *search, const char *prefix,
		       const struct function_point *found)
{
	struct probe_environment *environment = search->environment;
	struct arena *arena = environment->arena;
	const struct code_point *code = found->code;
	enum tap_kprobe_kind kind = code->is_entry ? TAP_KPROBE_ENTRY : TAP_KPROBE_STATEMENT;

	if (!is_allowed(search, code))
		return;
	if (point_find(search->point, "return"))
		kind = TAP_KPROBE_RETURN;
	struct datum *record =
		add_site(search, arena_printf(arena, "%s.%s", prefix, found->text),
			 kernel_locate(environment, code->image, code->address), kind);
	struct match *match = search->matches->items[search->matches->count - 1];

	match->code = code;
	match->site.function = code->function;
	if (code->is_clone)
		datum_set_number(arena, record, "is_clone", true);
	if (found->callers.count && !provider_define(environment, "STAP_CALLEE_MATCHALL"))
		datum_set(arena, record, "callers", describe_callers(environment, &found->callers));
	if (kind == TAP_KPROBE_RETURN)
		make_return(search, match, record);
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
	struct datum *record =
		add_site(search, point_text(arena, search->point),
			 kernel_locate_absolute(environment, (uintptr_t)map_get(names, name)),
			 is_return ? TAP_KPROBE_RETURN : TAP_KPROBE_ENTRY);
	struct match *match = search->matches->items[search->matches->count - 1];

	datum_set_string(arena, record, "symbol", name);
	match->site.function = name;
	if (is_return)
		make_return(search, match, record);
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
static void describe_result(struct probe_environment *environment, const struct return_site *site)
{
	struct diag held = { .arena = environment->arena };
	struct lookup lookup = { environment, NULL, { environment->arena, NULL }, &held };
	struct frame frame = kernel_frame(&lookup);
	struct code_point code = *site->code;
	struct code_query query = { .function = code.function, .skip_inlined = true };
	code_point_vec described = { 0 };
	struct place place = { 0 };

	if (!code.scope && image_has_dwarf(code.image))
		described = image_functions(code.image, &held, &query);
	VEC_EACH(candidate, &described)
		if (candidate->address.offset == code.address.offset)
			code = *candidate;
	if (!scope_return_value(&held, &code, &frame, &place) || !place.type)
		return;
	enum ctype_kind kind = place.type->kind;
	int64_t size = place.type->size;

	if ((kind == CTYPE_INTEGER || kind == CTYPE_ENUM) && size <= 8)
		datum_set_number(environment->arena, site->record, "result_size",
				 place.type->is_signed ? -size : size);
}

void kernel_sites_finish(struct probe_environment *environment, struct program *program)
{
	struct arena *arena = environment->arena;
	struct kernel_sites *sites = sites_of(environment);

	if (!sites->is_used)
		return;
	struct datum *options = datum_record(arena, "tap/kprobe.h", "struct tap_kprobe_options");

	datum_set_number(arena, options, "needs_all_registers",
			 sites->needs_all_registers || environment->guru ||
				 string_vec_contains(&program->units, "builtins/named_registers"));
	VEC_PUSH(arena, &program->tables, (struct table){ "tap_kprobe_options", options });
	if (sites->checks_callers)
		program_need_unit(arena, program, "probes/callers");
	if (string_vec_contains(&program->units, "builtins/return_value"))
		VEC_EACH(site, &sites->returns)
			describe_result(environment, site);
}

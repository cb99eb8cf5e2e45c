// SPDX-License-Identifier: GPL-2.0-or-later
/* process(...).function, .statement, .plt and .mark, in programs and their libraries. */
#include "provider/user/code.h"

#include <inttypes.h>

#include "common/text.h"
#include "provider/code/points.h"
#include "provider/requirements.h"
#include "provider/user/spot.h"
#include "provider/user/task_filter.h"

struct search {
	struct probe_environment *environment;
	struct arena *arena;
	struct diag *diag;
	const struct probe_point *point;
	match_vec *matches;

	struct process_match where;
	const struct task_filter *filter;
	const char *prefix; /* for pp() */

	/* The places that cannot be probed. */
	const char *first_refused, *refusal;
	size_t refused_count;
	bool is_worth_warning;
};

/* A place that is to be probed. */
struct spot {
	const struct code_point *code;
	const char *text;
	const struct symbol *caller;
	uint64_t semaphore;
	bool is_function; /* it is to fire once for each call */
};

static void note_refusal(struct search *search, const struct spot *spot, const char *reason,
			 bool is_worth_warning)
{
	if (!search->refused_count++ || (is_worth_warning && !search->is_worth_warning)) {
		search->first_refused = arena_printf(search->arena, "%s of %s", spot->text,
						     search->where.image->name);
		search->refusal = reason;
	}
	search->is_worth_warning |= is_worth_warning;
}

static void add_spot(struct search *search, const struct spot *spot)
{
	const struct code_point *code = spot->code;
	bool is_return = point_find(search->point, "return");
	uint64_t address = code->address.offset, file_offset;
	struct user_code_site site = { .filter = search->filter, .is_entry = code->is_entry };

	if (code->is_entry && code->symbol)
		address += code->symbol->local_entry;
	if (!code->symbol || address != code->symbol->address.offset)
		address = program_probe_address(code->image, address);
	if (!program_file_offset(code->image, address, &file_offset))
		return;
	if (is_return && !function_has_caller(code)) {
		note_refusal(
			search, spot,
			"it is not called as a function is, so it has no return; probe its entry",
			false);
		return;
	}
	if (spot->semaphore && program_file_offset(code->image, spot->semaphore, &file_offset))
		site.semaphore = spot->semaphore;
	site.spot.address = address;

	const char *refusal =
		place_user_site(search->environment, search->where.image, code, is_return, &site);

	if (!refusal && spot->is_function)
		refusal = place_turns(search->environment, code, &site);
	if (refusal) {
		note_refusal(search, spot, refusal, true);
		return;
	}
	bool may_step_badly = code->image->arch->flow.may_step_badly;

	site.tolerates_trampoline =
		is_return && (may_step_badly || site.return_way == TAP_RETURN_BY_DESTINATION) &&
		tolerates_trampoline(search->where.program->image, code);
	site.has_own_convention =
		spot->is_function && code->is_entry && !code_point_has_positions(code);
	site.image = user_image_index(search->environment, search->where.image);
	search->where.image->is_for_symbols = false;
	if (site.return_way == TAP_RETURN_BY_DESTINATION &&
	    code->image->arch->flow.leaves_return_address)
		user_image_list_unprobed(search->environment, search->where.program);
	if (spot->caller && !provider_define(search->environment, "STAP_CALLEE_MATCHALL")) {
		site.checks_caller = true;
		site.caller = spot->caller->address.offset;
		site.caller_size = spot->caller->size;
	}

	struct match *match =
		match_add(search->environment, search->matches, &process_provider, SITE_USER_CODE,
			  arena_printf(search->arena, "%s.%s", search->prefix, spot->text));
	struct code_point *at_entry =
		is_return ? arena_copy(search->arena, code, sizeof(*code)) : NULL;

	if (is_return && !(may_step_badly && site.tolerates_trampoline))
		place_body(search->environment, at_entry, &site);
	match->site.user_code = site;
	match->site.function = code->function;
	match->code = at_entry;
	match->data = arena_copy(search->arena, &search->where, sizeof(search->where));
	if (is_return)
		match->entry = arena_copy(search->arena, match, sizeof(*match));
	match->code = code;
}

static struct code_point *bare_point(struct search *search, uint64_t address)
{
	struct code_point *code = ARENA_NEW(search->arena, struct code_point);

	code->image = search->where.image->image;
	code->address.offset = address;
	return code;
}

/* What is left of such a name is a header's inline wrapper, through which few calls go. */
static bool is_chosen_by_loader(struct search *search, const function_point_vec *points)
{
	const char *name = function_points_name(search->arena, search->point);

	VEC_EACH(found, points)
		if (!found->code->is_inlined)
			return false;
	return name && !point_find(search->point, "inline") &&
	       !point_find(search->point, "statement") &&
	       program_has_indirect_function(search->where.image->image, name);
}

static void add_functions(struct search *search)
{
	function_point_vec points =
		function_points(search->diag, search->where.image->image, search->point);

	if (is_chosen_by_loader(search, &points))
		return;
	function_points_warn_of_loops(search->environment, search->point, &points);
	VEC_EACH(found, &points) {
		struct code_point *code = arena_copy(search->arena, found->code, sizeof(*code));
		bool has_caller = found->callers.count && !code->is_inlined;
		bool is_function =
			code->is_entry && !point_find(search->point, "statement") && !code->label;

		if (!has_caller && !point_find(search->point, "return"))
			code_point_skip_prologue(code, false);
		add_spot(search,
			 &(struct spot){ .code = code,
					 .text = found->text,
					 .caller = has_caller ? found->callers.items->symbol : NULL,
					 .is_function = is_function });
	}
}

static const char *argument_or(const struct probe_point *point, const char *name,
			       const char *otherwise)
{
	const struct component *component = point_find(point, name);

	return component && component->argument ? component->argument->text : otherwise;
}

/* dtrace writes a dash in a marker's name as two underscores. */
static bool marker_name_matches(struct arena *arena, const char *pattern, const char *name)
{
	struct buffer spelt = { .arena = arena };

	for (const char *at = pattern; *at; at++)
		buffer_add(&spelt, *at == '-' ? "__" : at, *at == '-' ? 2 : 1);
	return text_matches(pattern, name) || text_matches(buffer_text(&spelt), name);
}

static void add_markers(struct search *search)
{
	struct arena *arena = search->arena;
	marker_vec markers = program_markers(search->where.image->image);

	VEC_EACH(marker, &markers) {
		if (!marker_name_matches(arena, argument_or(search->point, "mark", "*"),
					 marker->name) ||
		    !text_matches(argument_or(search->point, "provider", "*"), marker->provider))
			continue;

		struct code_point *code = bare_point(search, marker->address);
		const char *text = component_text(arena, "mark", marker->name);

		if (!image_point_at(code->image, code->address, code))
			code = bare_point(search, marker->address);
		code->address.offset = marker->address;
		if (point_find(search->point, "provider"))
			text = arena_printf(arena, "%s.%s",
					    component_text(arena, "provider", marker->provider),
					    text);
		search->where.marker = marker;
		add_spot(search, &(struct spot){ .code = code,
						 .text = text,
						 .semaphore = marker->semaphore });
	}
}

static void add_plt_entries(struct search *search)
{
	plt_entry_vec entries = program_plt(search->where.image->image);

	VEC_EACH(entry, &entries) {
		const char *pattern = argument_or(search->point, "plt", "*");
		const char *name = symbol_demangle(search->arena, entry->name);

		if (!text_matches(pattern, entry->name) && !text_matches(pattern, name) &&
		    !text_equal(pattern, name))
			continue;

		struct code_point *code = bare_point(search, entry->address);
		const char *text = arena_printf(
			search->arena, "%s%s", component_text(search->arena, "plt", name),
			point_find(search->point, "return") ? ".return" : "");

		code->function = search->where.plt_name = name;
		code->is_entry = true;
		add_spot(search, &(struct spot){ .code = code, .text = text });
	}
}

static void add_absolute(struct search *search)
{
	uint64_t address = (uint64_t)point_find(search->point, "statement")->argument->number,
		 in_image;
	struct user_image *image = user_image_at(search->environment, search->diag,
						 search->where.program, address, &in_image);

	if (!image)
		return;
	search->where.image = image;
	add_spot(search, &(struct spot){ .code = bare_point(search, in_image),
					 .text = arena_printf(search->arena,
							      "statement(%#" PRIx64 ").absolute",
							      address) });
}

static bool check_image(struct search *search)
{
	const struct user_image *user = search->where.image;
	const struct arch *kernel = search->environment->target->arch, *arch = user->image->arch;

	if (arch != kernel && !text_equal(kernel->elf.probeable_guest ?: "", arch->name)) {
		if (arch->word_size < kernel->word_size)
			diag_error(
				search->diag, NULL,
				"%s is a 32-bit %s program, and a probe in one never fires on a 64-bit %s kernel",
				user->name, arch->name, kernel->name);
		else
			diag_error(search->diag, NULL, "%s is built for %s, but the target is %s",
				   user->name, arch->name, kernel->name);
		diag_note(
			search->diag, NULL,
			"build it for %s, or use a kernel for %s; process.syscall and syscall probes work on any program that runs",
			kernel->name, arch->name);
		return false;
	}
	if (program_unprobeable_code(user->image))
		return diag_error(
			search->diag, NULL,
			"%s has %s code, where a probe would corrupt the process; rebuild it without, or use process.syscall",
			user->name, program_unprobeable_code(user->image));
	return true;
}

static void search_image(struct search *search)
{
	if (!check_image(search))
		return;
	if (point_find(search->point, "absolute"))
		add_absolute(search);
	else if (point_find(search->point, "mark"))
		add_markers(search);
	else if (point_find(search->point, "plt"))
		add_plt_entries(search);
	else
		add_functions(search);
}

/* A probe in a file fires in whatever maps it, so only a library's needs to know the program. */
static const struct task_filter *filter_for(struct search *search, struct user_image *program)
{
	struct component process = search->point->components.items[0];
	struct node_maker maker = { search->arena, process.location };

	if (!program->pid) {
		bool needs_program = point_find(search->point, "library") &&
				     !program_linkage(program->image).is_library;

		process.argument = needs_program ? node_string(maker, program->image->name) : NULL;
	}
	return task_filter_for(search->environment, search->diag, &process);
}

static void search_program(struct search *search, struct user_image *program)
{
	const char *library = argument_or(search->point, "library", NULL);
	const struct node *argument = search->point->components.items[0].argument;
	const char *prefix =
		argument && argument->kind == NODE_NUMBER
			? arena_printf(search->arena, "process(%" PRId64 ")", argument->number)
			: component_text(search->arena, "process", program->name);
	user_image_vec images = { 0 };

	search->filter = filter_for(search, program);
	if (!search->filter)
		return;
	if (library)
		images = user_libraries_matching(search->environment, search->diag, program,
						 library);
	else
		VEC_PUSH(search->arena, &images, program);
	VEC_EACH(image, &images) {
		search->where = (struct process_match){ .program = program, .image = *image };
		search->prefix = library ? arena_printf(search->arena, "%s.%s", prefix,
							component_text(search->arena, "library",
								       (*image)->name))
					 : prefix;
		search_image(search);
	}
}

static void explain_names(struct diag *diag, const struct user_image *image, const char *what,
			  const char *pattern, const string_vec *names)
{
	diag_error(diag, NULL, "%s has no %s '%s'", image->name, what, pattern);
	if (names->count)
		diag_suggest(diag, pattern, names);
	else
		diag_note(diag, NULL, "it has none at all");
}

static void explain_no_match(struct search *search, struct diag *diag)
{
	const struct user_image *image = search->where.image;
	string_vec names = { 0 };

	if (point_find(search->point, "mark")) {
		marker_vec markers = program_markers(image->image);

		VEC_EACH(marker, &markers)
			VEC_PUSH(search->arena, &names, marker->name);
		explain_names(diag, image,
			      point_find(search->point, "provider") ? "such provider with a marker"
								    : "marker",
			      argument_or(search->point, "mark", "*"), &names);
	} else if (point_find(search->point, "plt")) {
		plt_entry_vec entries = program_plt(image->image);

		VEC_EACH(entry, &entries)
			VEC_PUSH(search->arena, &names,
				 symbol_demangle(search->arena, entry->name));
		explain_names(diag, image, "PLT entry", argument_or(search->point, "plt", "*"),
			      &names);
	} else {
		const char *name = function_points_name(search->arena, search->point);

		if (name && program_has_indirect_function(image->image, name)) {
			diag_error(
				diag, NULL,
				"the loader chooses among several versions of %s in %s: probe \"__%s_*\", or .plt(\"%s\") in the caller",
				name, image->name, name, name);
			return;
		}
		function_points_explain(diag, image->image, search->point);
		if (!image_has_dwarf(image->image))
			diag_note(diag, NULL, "%s", image_dwarf_advice(image->image));
	}
}

static void explain_failure(struct search *search, struct diag *diag)
{
	if (search->refused_count) {
		diag_error(diag, NULL, "cannot probe %s: %s", search->first_refused,
			   search->refusal);
	} else if (search->diag->error_count) {
		diag_replay(diag, search->diag, NULL);
	} else if (search->where.image) {
		explain_no_match(search, diag);
	}
}

static user_image_vec programs_of(struct probe_environment *environment, struct diag *diag,
				  const struct node *argument)
{
	user_image_vec programs = { 0 };

	if (argument && argument->kind == NODE_STRING)
		return user_programs(environment, diag, argument->text);

	struct user_image *program =
		argument ? user_program_of_pid(environment, diag, argument->number)
			 : user_target_program(environment, diag);

	if (program)
		VEC_PUSH(environment->arena, &programs, program);
	return programs;
}

static void resolve(struct probe_environment *environment, struct diag *diag,
		    const struct probe_point *point, match_vec *matches)
{
	struct diag held = { .arena = environment->arena };
	struct search search = { .environment = environment,
				 .arena = environment->arena,
				 .diag = &held,
				 .point = point,
				 .matches = matches };
	size_t count_before = matches->count;

	if (!environment->is_listing && !target_config(environment->target, "CONFIG_UPROBES")) {
		diag_error(
			diag, NULL,
			"kernel %s was built without CONFIG_UPROBES, which probes in programs need",
			environment->target->release);
		return;
	}

	user_image_vec programs =
		programs_of(environment, diag, point->components.items[0].argument);

	VEC_EACH(program, &programs)
		search_program(&search, *program);
	if (matches->count == count_before)
		explain_failure(&search, diag);
	else if (search.is_worth_warning)
		diag_warning(environment->log, point->location,
			     "leaving out %zu place%s, such as %s: %s", search.refused_count,
			     search.refused_count == 1 ? "" : "s", search.first_refused,
			     search.refusal);
}

static void finish(struct probe_environment *environment, struct diag *diag,
		   struct program *program)
{
	describe_destinations(environment, diag, program);
	program->user_images = *user_images_listed(environment);
}

#define PROCESS_FORM "{process,process(S),process(N)}[.library(S)]."

const struct provider process_provider = {
	.forms = (const char *const[]){ PROCESS_FORM FUNCTION_POINT_FORMS,
					PROCESS_FORM "{plt,plt(S)}[.return]",
					PROCESS_FORM "{mark(S),provider(S).mark(S)}",
					"process(N).statement(N).absolute", NULL },
	.resolve = resolve,
	.variable = process_variable,
	.variables = process_variables,
	.text_variable = process_text_variable,
	.global = process_global,
	.at_operator = process_at_operator,
	.finish = finish,
};

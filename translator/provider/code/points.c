// SPDX-License-Identifier: GPL-2.0-or-later
/* Turns the components of a function or statement probe into code points, and names each. */
#include "provider/code/points.h"

#include <inttypes.h>

#include "common/text.h"
#include "debuginfo/machine/loops.h"

enum {
	DEEPEST_CALLEE = 16
};

struct search {
	struct arena *arena;
	struct diag *diag;
	struct image *image;
	const struct probe_point *point;
	const struct component *place; /* function(...) or statement(...) */
	function_point_vec found;
};

const char *component_text(struct arena *arena, const char *name, const char *argument)
{
	struct buffer out = { .arena = arena };

	buffer_printf(&out, "%s(", name);
	buffer_add_quoted(&out, argument);
	buffer_add_char(&out, ')');
	return buffer_text(&out);
}

static const struct component *place_component(const struct probe_point *point)
{
	const struct component *function = point_find(point, "function");

	return function ? function : point_find(point, "statement");
}

/* Out-of-line code only. */
static bool wants_calls(const struct probe_point *point)
{
	return point_find(point, "call") || point_find(point, "return");
}

static bool wants_callees(const struct probe_point *point)
{
	return point_find(point, "callee") || point_find(point, "callees");
}

/* A file's name may hold `:` or `+` too, so the lines are what follows the last. */
static const char *lines_in(const char *file)
{
	const char *lead = file + strlen(file);

	while (lead > file && strchr("0123456789*,-", lead[-1]))
		lead--;
	return lead > file && strchr(":+", lead[-1]) && (*lead || lead[-1] == ':') ? lead - 1
										   : NULL;
}

static struct code_query parse_query(struct arena *arena, const char *text)
{
	const char *at = strchr(text, '@');
	struct code_query query = { .function = text };

	if (!at)
		return query;
	query.function = at == text ? "*" : arena_strndup(arena, text, at - text);
	query.lines = lines_in(at + 1);
	query.file = query.lines ? arena_strndup(arena, at + 1, query.lines - at - 1) : at + 1;
	return query;
}

const char *function_points_name(struct arena *arena, const struct probe_point *point)
{
	const struct node *argument = place_component(point)->argument;

	return argument->kind == NODE_STRING ? parse_query(arena, argument->text).function : NULL;
}

static const char *code_text(struct arena *arena, const char *name, const struct code_point *code)
{
	const char *text = code->function;

	if (code->file)
		text = arena_printf(arena, "%s@%s:%u", text, code->file, code->line);
	return component_text(arena, name, text);
}

static const char *suffix_text(const struct search *search)
{
	struct buffer out = { .arena = search->arena };

	VEC_EACH(component, &search->point->components) {
		if (text_equal(component->name, "maxactive"))
			buffer_printf(&out, ".maxactive(%" PRId64 ")", component->argument->number);
		else if (text_equal(component->name, "call") ||
			 text_equal(component->name, "return") ||
			 text_equal(component->name, "inline") ||
			 text_equal(component->name, "exported"))
			buffer_printf(&out, ".%s", component->name);
	}
	return buffer_text(&out);
}

static void add_point(struct search *search, const struct code_point *code, const char *text,
		      code_point_vec callers)
{
	if (wants_calls(search->point) && !code->is_entry)
		return;
	VEC_PUSH(search->arena, &search->found,
		 (struct function_point){
			 .code = code,
			 .text = arena_printf(search->arena, "%s%s", text, suffix_text(search)),
			 .callers = callers,
		 });
}

static void add_labels(struct search *search, const struct code_point *function, const char *text)
{
	struct arena *arena = search->arena;
	code_point_vec labels =
		code_point_labels(function, point_find(search->point, "label")->argument->text);

	VEC_EACH(label, &labels)
		add_point(search, label,
			  arena_printf(arena, "%s.%s", text,
				       component_text(arena, "label", label->label)),
			  (code_point_vec){ 0 });
}

static code_point_vec with_nearest_caller(struct arena *arena, struct code_point *caller,
					  const code_point_vec *further)
{
	code_point_vec callers = { 0 };

	VEC_PUSH(arena, &callers, *caller);
	VEC_EACH(next, further)
		VEC_PUSH(arena, &callers, *next);
	return callers;
}

static void add_callees(struct search *search, struct code_point *caller, const char *pattern,
			int64_t depth, const code_point_vec *callers)
{
	struct arena *arena = search->arena;
	code_point_vec callees = code_point_callees(caller, pattern);
	code_point_vec with_caller = with_nearest_caller(arena, caller, callers);

	VEC_EACH(callee, &callees) {
		/* An inlined copy runs in its caller's frame, and from nowhere else. */
		const code_point_vec *frames = callee->is_inlined ? callers : &with_caller;

		add_point(search, callee,
			  arena_printf(arena, "%s.%s", code_text(arena, "function", caller),
				       code_text(arena, "callee", callee)),
			  *frames);
		if (depth > 1)
			add_callees(search, callee, pattern, depth - 1, frames);
	}
}

static int64_t callee_depth(const struct probe_point *point)
{
	const struct component *callees = point_find(point, "callees");

	return callees && callees->argument ? callees->argument->number : 1;
}

static void add_function(struct search *search, struct code_point *function)
{
	const struct probe_point *point = search->point;
	const struct component *callee = point_find(point, "callee");
	const char *text = code_text(search->arena, search->place->name, function);

	if ((point_find(point, "inline") && !function->is_inlined) ||
	    (point_find(point, "exported") && !function->is_exported))
		return;
	if (point_find(point, "label"))
		add_labels(search, function, text);
	else if (wants_callees(point))
		add_callees(search, function, callee ? callee->argument->text : "*",
			    callee_depth(point), &(code_point_vec){ 0 });
	else
		add_point(search, function, text, (code_point_vec){ 0 });
}

static void add_address(struct search *search)
{
	uint64_t offset = search->place->argument->number;
	struct image_address address = { search->image->kind == IMAGE_MODULE ? ".text" : NULL,
					 offset };
	struct code_point *code = ARENA_NEW(search->arena, struct code_point);
	bool is_function = text_equal(search->place->name, "function");
	const char *fault = search->image->kind == IMAGE_USER
				    ? program_point_at(search->image, address, is_function, code)
				    : NULL;

	if (fault)
		diag_error(search->diag, search->place->location,
			   "cannot probe %s at 0x%" PRIx64 ": %s", search->image->name, offset,
			   fault);
	if (fault ||
	    (search->image->kind != IMAGE_USER && !image_point_at(search->image, address, code)))
		return;
	if (is_function && !code->is_entry &&
	    !(code->symbol && image_point_at(search->image, code->symbol->address, code)))
		return;
	add_point(search, code,
		  arena_printf(search->arena, "%s(0x%" PRIx64 ")", search->place->name,
			       code->address.offset + code->is_known_thumb),
		  (code_point_vec){ 0 });
}

static bool check_components(const struct search *search)
{
	static const char *const need_dwarf[] = { "inline", "label", "callee", "callees" };
	const struct probe_point *point = search->point;

	if (callee_depth(point) < 1 || callee_depth(point) > DEEPEST_CALLEE)
		return diag_error(search->diag, point_find(point, "callees")->location,
				  "the depth of .callees must be from 1 to %d", DEEPEST_CALLEE);
	for (size_t i = 0; i < ARRAY_LENGTH(need_dwarf); i++) {
		const struct component *component = point_find(point, need_dwarf[i]);

		if (!component || image_has_dwarf(search->image))
			continue;
		diag_error(search->diag, component->location, ".%s needs DWARF, and %s has none",
			   component->name, search->image->name);
		diag_note(search->diag, NULL, "%s", image_dwarf_advice(search->image));
		return false;
	}
	return true;
}

function_point_vec function_points(struct diag *diag, struct image *image,
				   const struct probe_point *point)
{
	struct search search = { diag->arena, diag, image, point, place_component(point), { 0 } };

	if (!check_components(&search))
		return search.found;
	if (search.place->argument->kind == NODE_NUMBER) {
		add_address(&search);
		return search.found;
	}
	struct code_query query = parse_query(diag->arena, search.place->argument->text);

	query.skip_inlined =
		point_find(point, "exported") || (wants_calls(point) && !wants_callees(point));
	query.nearest = point_find(point, "nearest");
	code_point_vec codes = text_equal(search.place->name, "statement")
				       ? image_statements(image, diag, &query)
				       : image_functions(image, diag, &query);

	VEC_EACH(code, &codes)
		add_function(&search, code);
	return search.found;
}

void function_points_warn_of_loops(struct probe_environment *environment,
				   const struct probe_point *point,
				   const function_point_vec *points)
{
	const char *name = function_points_name(environment->arena, point);

	if (environment->is_listing || !name || text_is_glob(name) ||
	    point_find(point, "statement") ||
	    (point->location && point->location->source->is_library))
		return;
	VEC_EACH(found, points) {
		if (!inlined_copy_loops(found->code))
			continue;
		diag_warning(
			environment->log, place_component(point)->location,
			"the copy of '%s' that is inlined in '%s' starts at the head of a loop, so its probe fires on every turn",
			found->code->function, found->code->symbol->name);
		diag_note(
			environment->log, NULL,
			"that is once for each call only if the loop is the caller's; to count calls, probe a statement before the call");
		return;
	}
}

static void suggest_functions(struct diag *diag, struct image *image, const char *name)
{
	symbol_vec symbols = image_symbols(image, "*");
	string_vec names = { 0 };

	VEC_EACH(symbol, &symbols)
		if (symbol->is_function)
			VEC_PUSH(diag->arena, &names, symbol->name);
	diag_suggest(diag, name, &names);
}

/* The function is there, so the fault lies with what follows it. */
static void explain_filter(struct diag *diag, const struct probe_point *point,
			   const struct code_point *function)
{
	const struct component *place = place_component(point);
	const struct component *label = point_find(point, "label");
	const char *name = place->argument->text;

	if (text_equal(place->name, "statement")) {
		diag_error(diag, place->location, "no statement begins at '%s'", name);
		diag_note(diag, NULL,
			  "add .nearest for the closest line, or list them with -l and ':*'");
	} else if (label) {
		diag_error(diag, label->location, "'%s' has no label '%s' with an address", name,
			   label->argument->text);
	} else if (wants_callees(point)) {
		diag_error(diag, place->location, "'%s' makes no direct call that matches", name);
	} else if (point_find(point, "inline")) {
		diag_error(diag, place->location, "'%s' is never inlined; leave out .inline", name);
	} else if (point_find(point, "exported") && !function->is_exported) {
		diag_error(diag, place->location, "'%s' is static; leave out .exported", name);
	} else {
		diag_error(
			diag, place->location,
			"'%s' is always inlined, so it has no call or return; probe it plainly, or probe its caller",
			name);
	}
}

void function_points_explain(struct diag *diag, struct image *image,
			     const struct probe_point *point)
{
	const struct component *place = place_component(point);
	struct diag held = { .arena = diag->arena };

	if (place->argument->kind == NODE_NUMBER) {
		diag_error(diag, place->location, "%s has no statement at address 0x%" PRIx64,
			   image->name, (uint64_t)place->argument->number);
		return;
	}
	struct code_query query = parse_query(diag->arena, place->argument->text);

	if (text_equal(place->name, "statement"))
		query.lines = NULL;
	/* The inlined copies take long to find, and an optional point's message is never shown. */
	query.skip_inlined = point->is_optional;
	code_point_vec functions = image_functions(image, &held, &query);

	if (functions.count) {
		explain_filter(diag, point, functions.items);
		return;
	}
	diag_error(diag, place->location, "%s has no function '%s'", image->name,
		   place->argument->text);
	if (point->is_optional)
		return;
	if (!text_is_glob(query.function))
		suggest_functions(diag, image, query.function);
	if (!image_has_dwarf(image))
		diag_note(diag, NULL,
			  "without DWARF, a function that is always inlined cannot be seen: %s",
			  image_dwarf_advice(image));
}

const char *module_component_text(const struct probe_environment *environment,
				  const struct probe_point *point, const struct image *module)
{
	const struct component *given = point_find(point, "module");
	bool keeps_path = environment->is_listing && given && module_is_path(given->argument->text);

	return component_text(environment->arena, "module",
			      keeps_path ? given->argument->text : module->name);
}

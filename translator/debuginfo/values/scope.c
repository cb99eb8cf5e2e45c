// SPDX-License-Identifier: GPL-2.0-or-later
/* The parameters and locals at a code point, and its function's result. */
#include "common/text.h"
#include "debuginfo/dwarf/producer.h"
#include "debuginfo/elf/symbols.h"
#include "debuginfo/machine/callers.h"
#include "debuginfo/values/locations.h"

struct local {
	const char *name;
	const struct ctype *type;
	Dwarf_Die die; /* none with BTF */
	bool is_parameter;
	size_t position; /* of a parameter */
};

typedef VEC(struct local) local_vec;

struct scope {
	const struct code_point *point;
	struct image_state *image;
	struct arena *arena;
	struct prototype prototype;
	bool has_prototype;
	struct call_plan plan; /* only at a function's first instruction */
	bool is_misplanned; /* the DWARF shows that an attribute has changed the convention */
	local_vec locals;
};

/* BTF goes by name alone, so it cannot tell statics of the same name apart. */
static bool read_btf_prototype(const struct code_point *point, struct prototype *prototype)
{
	struct image_state *image = image_state(point->image);

	if (!point->symbol || point->is_clone || !image_has_btf(image))
		return false;

	symbol_vec namesakes = image_symbols(point->image, point->symbol->name);

	return namesakes.count == 1 && btf_prototype(image, point->symbol->name, prototype);
}

static bool read_prototype(const struct code_point *point, struct prototype *prototype)
{
	struct image_state *image = image_state(point->image);

	if (!point->scope)
		return read_btf_prototype(point, prototype);

	/* The assembler describes its functions, but knows nothing of their types. */
	if (die_language(&point->scope->frame) == LANGUAGE_ASSEMBLER)
		return false;
	types_tell_source(image, TYPES_FROM_DWARF, image->dwarf->file->path);
	dwarf_prototype(image->dwarf, &point->scope->function, prototype);
	return true;
}

static struct local *local_named(struct scope *scope, const char *name)
{
	VEC_EACH(local, &scope->locals)
		if (text_equal(local->name, name))
			return local;
	return NULL;
}

/* A later one hides an earlier one: it is in an inner block, or is the concrete form of it. */
static void add_local(struct scope *scope, Dwarf_Die *die, bool is_parameter)
{
	const char *name = dwarf_diename(die);

	if (!name || *name == '~' || dwarf_hasattr_integrate(die, DW_AT_declaration) ||
	    (!is_parameter && die_flag(die, DW_AT_artificial)))
		return;

	struct local *known = local_named(scope, name);
	struct local local = { name, dwarf_type_of(scope->image->dwarf, die), *die, is_parameter,
			       SIZE_MAX };

	if (known && known->is_parameter && is_parameter)
		known->die = *die;
	else if (known)
		*known = local;
	else
		VEC_PUSH(scope->arena, &scope->locals, local);
}

static bool is_block_around(Dwarf_Die *die, Dwarf_Addr pc)
{
	if (dwarf_tag(die) != DW_TAG_lexical_block)
		return false;
	return dwarf_haspc(die, pc) == 1 ||
	       (!dwarf_hasattr(die, DW_AT_low_pc) && !dwarf_hasattr(die, DW_AT_ranges));
}

static void add_variables_of(struct scope *scope, Dwarf_Die *block)
{
	DIE_EACH_CHILD(child, block) {
		int tag = dwarf_tag(&child);

		if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter)
			add_local(scope, &child,
				  tag == DW_TAG_formal_parameter && !die_is_go_result(&child));
	}
}

/* Static locals, and those that were optimised away, are only in a block's abstract origin. */
static void add_block(struct scope *scope, Dwarf_Die *block)
{
	Dwarf_Die origin = die_origin(block);

	if (origin.addr != block->addr)
		add_variables_of(scope, &origin);
	add_variables_of(scope, block);
}

/* To any depth: a block that was left out could hold the variable that hides an outer one. */
static void add_blocks(struct scope *scope)
{
	struct die_walk walk = { .arena = scope->arena };

	add_block(scope, &scope->point->scope->function);
	die_walk_start(&walk, &scope->point->scope->function);
	while (die_walk_next(&walk)) {
		walk.enters = is_block_around(&walk.die, scope->point->scope->pc);
		if (walk.enters)
			add_block(scope, &walk.die);
	}
}

static const struct passing *planned(const struct scope *scope, const struct local *local)
{
	return local->is_parameter && local->position < scope->plan.parameters.count
		       ? &scope->plan.parameters.items[local->position]
		       : NULL;
}

static bool awaits_prologue(const struct scope *scope, struct local *local)
{
	return local->die.addr && variable_awaits_prologue(scope->point, &local->die);
}

/* GCC says nothing of `regparm` or `ms_abi`, but it leaves a word that came on the stack there. */
static bool contradicts_plan(const struct scope *scope, struct local *local)
{
	const struct passing *passing = planned(scope, local);
	struct passing described;

	if (!passing || passing->is_indirect || passing->parts.count != 1 ||
	    !ctype_is_scalar(local->type) || !awaits_prologue(scope, local) ||
	    !keeps_parameter(scope->point, true))
		return false;

	const struct passed_part *part = passing->parts.items;

	if (variable_is_on_callers_stack(scope->point, &local->die, &described))
		return part->number != ON_STACK ||
		       part->stack_offset != described.parts.items->stack_offset;
	return part->number == ON_STACK && part->size == scope->point->image->arch->word_size &&
	       scope->point->image->arch->user_calls->rules == PASSING_ON_STACK &&
	       die_producer(scope->image->dwarf, &local->die)->is_gcc &&
	       !die_producer(scope->image->dwarf, &local->die)->optimises;
}

static void plan_call(struct scope *scope)
{
	scope->plan = call_plan(scope->point, &scope->prototype);
	VEC_EACH(local, &scope->locals)
		scope->is_misplanned |= contradicts_plan(scope, local);
}

static struct scope read_scope(const struct code_point *point)
{
	struct scope scope = { .point = point, .image = image_state(point->image) };

	scope.arena = scope.image->arena;
	scope.has_prototype = read_prototype(point, &scope.prototype);
	for (size_t i = 0; scope.has_prototype && i < scope.prototype.parameters.count; i++) {
		struct parameter *parameter = &scope.prototype.parameters.items[i];

		if (parameter->name)
			VEC_PUSH(scope.arena, &scope.locals,
				 (struct local){ .name = parameter->name,
						 .type = parameter->type,
						 .is_parameter = true,
						 .position = i });
	}
	if (point->scope)
		add_blocks(&scope);
	if (scope.has_prototype && point->is_entry && !point->is_inlined)
		plan_call(&scope);
	return scope;
}

static bool by_convention(const struct scope *scope, struct local *local, const struct frame *frame,
			  struct place *place)
{
	const struct passing *passing = planned(scope, local);
	bool is_used = !local->die.addr || dwarf_hasattr(&local->die, DW_AT_location);

	return passing && !scope->is_misplanned && keeps_parameter(scope->point, is_used) &&
	       parameter_place(scope->point->image, frame, passing, local->type, place);
}

static bool on_callers_stack(const struct scope *scope, struct local *local,
			     const struct frame *frame, struct place *place)
{
	const struct code_point *point = scope->point;
	struct passing passing;

	return !scope->is_misplanned && point->is_entry && !point->is_inlined &&
	       local->is_parameter && local->die.addr &&
	       variable_is_on_callers_stack(point, &local->die, &passing) &&
	       parameter_place(point->image, frame, &passing, local->type, place) &&
	       correct_place(point, &local->die, frame->maker, place);
}

/* NULL on success, or why not. */
static const char *local_place(const struct scope *scope, struct local *local,
			       const struct frame *frame, struct place *place)
{
	const char *why_not =
		scope->point->is_entry
			? "it is passed in a way that only DWARF can describe"
			: "without DWARF, parameters are known only at a function's entry";

	if (awaits_prologue(scope, local))
		why_not = "the function has not yet stored it; probe one of its statements instead";
	else if (local->die.addr)
		why_not = variable_place(scope->image->dwarf, scope->point, frame, &local->die,
					 place);
	if (why_not && (by_convention(scope, local, frame, place) ||
			on_callers_stack(scope, local, frame, place)))
		return NULL;
	return why_not;
}

static struct node *any_register(const struct frame *frame, UNUSED int number)
{
	return node_number(frame->maker, 0);
}

static struct node *any_float(const struct frame *frame, int number, UNUSED unsigned size)
{
	return any_register(frame, number);
}

static struct node *any_address(const struct frame *frame, UNUSED struct image *image,
				UNUSED struct image_address address)
{
	return node_number(frame->maker, 0);
}

/* For asking whether something can be had, without asking the provider to arrange for it. */
static struct frame trial_frame(const struct scope *scope)
{
	return (struct frame){
		.maker = { scope->arena, NULL },
		.read_register = any_register,
		.address = any_address,
		.read_float = scope->point->image->kind == IMAGE_USER ? any_float : NULL,
	};
}

static bool is_available(const struct scope *scope, struct local *local)
{
	struct frame frame = trial_frame(scope);
	struct place place;

	return !local_place(scope, local, &frame, &place);
}

/* In registers, a struct has no address, and its arrays take only constant subscripts. */
static bool is_better_in_memory(const struct scope *scope, struct local *local)
{
	const struct arch *arch = scope->point->image->arch;
	struct frame frame = trial_frame(scope);
	struct place place;

	frame.read_float = NULL;
	return local_place(scope, local, &frame, &place) ||
	       (place.kind == PLACE_PIECES && local->type->size > (arch->word_size == 8 ? 16 : 4));
}

bool parameters_await_prologue(const struct code_point *function, bool must)
{
	struct scope scope = read_scope(function);

	VEC_EACH(local, &scope.locals)
		if (local->is_parameter && local->die.addr &&
		    dwarf_hasattr(&local->die, DW_AT_location) &&
		    (must ? !is_available(&scope, local) : is_better_in_memory(&scope, local)))
			return true;
	return false;
}

bool prologue_loses_result(const struct code_point *function, const struct code_point *body)
{
	struct image *image = function->image;
	struct call_plan plan = read_scope(function).plan;
	const struct passing *result = plan.result.is_indirect ? &plan.result : &plan.other_result;

	if (!result->is_indirect || image->arch->user_calls->returns_result_address)
		return false;
	return !direct_calls_are_known(image) ||
	       code_before_may_write(body, result->parts.items->number);
}

scope_variable_vec scope_variables(const struct code_point *point)
{
	struct scope scope = read_scope(point);
	scope_variable_vec variables = { 0 };

	VEC_EACH(local, &scope.locals)
		VEC_PUSH(scope.arena, &variables,
			 (struct scope_variable){ local->name, local->type, local->is_parameter,
						  is_available(&scope, local) });
	return variables;
}

static void list_alternatives(struct diag *diag, const struct scope *scope, const char *missing)
{
	string_vec names = { 0 };

	VEC_EACH(local, &scope->locals)
		if (is_available(scope, local))
			VEC_PUSH(scope->arena, &names,
				 arena_printf(scope->arena, "$%s", local->name));
	if (missing)
		diag_suggest(diag, arena_printf(scope->arena, "$%s", missing), &names);
	if (names.count)
		diag_note(diag, NULL, "available here: %s", text_join(scope->arena, &names, " "));
	else
		diag_note(diag, NULL, "no parameter or local is available here");
}

static bool explain_no_types(struct diag *diag, const struct code_point *point, const char *name,
			     const char *by_register)
{
	struct image_state *image = image_state(point->image);
	const char *symbol = point->symbol ? point->symbol->name : point->function;

	if (image_dwarf(image))
		diag_error(diag, NULL, "$%s is not known: the DWARF of %s does not describe %s",
			   name, point->image->name, symbol);
	else if (image_has_btf(image) && point->is_clone)
		diag_error(
			diag, NULL,
			"$%s needs DWARF: %s is a clone, whose arguments the compiler may have moved",
			name, symbol);
	else if (image_has_btf(image))
		diag_error(diag, NULL, "$%s needs DWARF: the BTF does not single out %s", name,
			   symbol);
	else
		diag_error(diag, NULL, "$%s needs DWARF%s, and there is none for %s", name,
			   point->image->kind == IMAGE_USER ? "" : " or BTF", point->image->name);
	if (!point->is_clone)
		diag_note(diag, NULL, "%s", by_register);
	if (!image_dwarf(image))
		diag_note(diag, NULL, "%s", image_dwarf_advice(point->image));
	return false;
}

bool scope_find(struct diag *diag, const struct code_point *point, const struct frame *frame,
		const char *name, struct place *place)
{
	struct scope scope = read_scope(point);
	struct local *local = local_named(&scope, name);
	const char *why_not = NULL;

	if (local ? !(why_not = local_place(&scope, local, frame, place))
		  : global_in_scope(point, frame, name, place, &why_not))
		return true;
	if (!why_not && !scope.has_prototype)
		return explain_no_types(
			diag, point, name,
			"arguments can be read by position, with int_arg(1), pointer_arg(2) and the like, and given a type with @cast");
	if (why_not)
		diag_error(diag, NULL, "$%s cannot be read in %s%s: %s", name,
			   point->is_inlined ? "an inlined copy of " : "", point->function,
			   why_not);
	else
		diag_error(diag, NULL, "there is no $%s in %s", name, point->function);
	list_alternatives(diag, &scope, why_not ? NULL : name);
	if (!point->scope)
		diag_note(diag, NULL, "locals need DWARF: %s", image_dwarf_advice(point->image));
	return false;
}

const struct ctype *scope_result_type(const struct code_point *function)
{
	struct prototype prototype;

	return read_prototype(function, &prototype) ? prototype.result : NULL;
}

bool scope_return_value(struct diag *diag, const struct code_point *function,
			const struct frame *frame, struct place *place)
{
	struct prototype prototype;

	if (!read_prototype(function, &prototype))
		return explain_no_types(diag, function, "return",
					"returnval() reads the result without a type");
	if (prototype.result->kind == CTYPE_VOID)
		return diag_error(diag, NULL, "there is no $return: %s returns void",
				  function->function);

	struct call_plan plan = call_plan(function, &prototype);
	const char *why_not = plan.knows_result
				      ? result_doubt(function, &plan.result)
				      : "tap does not know where this function returns such a type";

	if (why_not && plan.other_result.parts.count &&
	    !result_doubt(function, &plan.other_result)) {
		plan.result = plan.other_result;
		why_not = NULL;
	}
	if (!why_not && !result_place(function, frame, &plan.result, prototype.result, place))
		why_not = "it is in a floating-point register that probes cannot read here";
	return !why_not ||
	       diag_error(diag, NULL, "$return of %s, of type %s, cannot be read: %s",
			  function->function, ctype_spelling(prototype.result), why_not);
}

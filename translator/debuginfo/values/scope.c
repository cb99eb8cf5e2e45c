// SPDX-License-Identifier: GPL-2.0-or-later
/* The parameters and locals at a code point, and its function's result. */
#include "common/text.h"
#include "debuginfo/elf/symbols.h"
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
	Dwarf_Die unit;

	if (!point->scope)
		return read_btf_prototype(point, prototype);

	/* The assembler describes its functions, but knows nothing of their types. */
	if (dwarf_diecu(&point->scope->frame, &unit, NULL, NULL) &&
	    dwarf_srclang(&unit) == DW_LANG_Mips_Assembler)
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

	if (!name || dwarf_hasattr_integrate(die, DW_AT_declaration) ||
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
			add_local(scope, &child, tag == DW_TAG_formal_parameter);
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
	return scope;
}

static bool by_convention(const struct scope *scope, const struct local *local,
			  const struct frame *frame, struct place *place)
{
	const struct code_point *point = scope->point;

	return local->is_parameter && point->is_entry && !point->is_inlined && !point->is_clone &&
	       convention_parameter(point->image, frame, &scope->prototype, local->position, place);
}

/* NULL on success, or why not. */
static const char *local_place(const struct scope *scope, struct local *local,
			       const struct frame *frame, struct place *place)
{
	const char *why_not =
		scope->point->is_entry
			? "it is passed in a way that only DWARF can describe"
			: "without DWARF, parameters are known only at a function's entry";

	if (local->die.addr && variable_awaits_prologue(scope->point, &local->die))
		why_not = "the function has not yet stored it; probe one of its statements instead";
	else if (local->die.addr)
		why_not = variable_place(scope->image->dwarf, scope->point, frame, &local->die,
					 place);
	return why_not && !by_convention(scope, local, frame, place) ? why_not : NULL;
}

static struct node *any_register(const struct frame *frame, int number)
{
	const struct image *image = frame->data;

	return (unsigned)number < image->arch->elf.register_count ? node_number(frame->maker, 0)
								  : NULL;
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
		.data = scope->point->image,
	};
}

static bool is_available(const struct scope *scope, struct local *local)
{
	struct frame frame = trial_frame(scope);
	struct place place;

	return !local_place(scope, local, &frame, &place);
}

bool parameters_await_prologue(const struct code_point *function)
{
	struct scope scope = read_scope(function);

	VEC_EACH(local, &scope.locals)
		if (local->die.addr && variable_awaits_prologue(function, &local->die) &&
		    !is_available(&scope, local))
			return true;
	return false;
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
	if (!convention_result(function->image, frame, prototype.result, place))
		return diag_error(
			diag, NULL,
			"$return cannot be read: %s does not return its %s in general registers",
			function->function, ctype_spelling(prototype.result));
	return true;
}

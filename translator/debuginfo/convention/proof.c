// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * GCC changes a function's convention only in a clone, whose name shows it, and for the static
 * functions of i386. LLVM changes any function that is not exported, unless it is called through a
 * pointer, and lets even an exported one's callers skip the arguments that it does not use.
 *
 * A result that may have been dropped is proven to exist by a caller that reads it.
 */
#include "debuginfo/convention/convention.h"
#include "debuginfo/dwarf/producer.h"
#include "debuginfo/dwarf/views.h"
#include "debuginfo/elf/symbols.h"
#include "debuginfo/machine/callers.h"
#include "debuginfo/machine/disassemble.h"
#include "debuginfo/machine/exits.h"

enum {
	MOST_CALLERS = 16,
	LONGEST_CHAIN = 3, /* of functions that return what another has returned */
};

static const struct producer *producer_of(const struct code_point *function)
{
	static const struct producer unknown;

	if (!function->scope)
		return &unknown;
	return die_producer(image_state(function->image)->dwarf, &function->scope->frame);
}

static direct_call_vec calls_of(const struct code_point *function)
{
	struct image_address entry = function->symbol->address;

	entry.offset += function->symbol->local_entry;
	return direct_calls_to(function->image, entry);
}

static bool may_be_called_directly(const struct code_point *function)
{
	if (!function->symbol || !direct_calls_are_known(function->image))
		return true;

	direct_call_vec calls = calls_of(function);

	/* The constants in ARM code can mislead the check of where instructions start. */
	VEC_EACH(call, &calls)
		if (!call->is_jump || function->image->arch->elf.has_thumb ||
		    direct_call_maker(function->image, call))
			return true;
	return false;
}

static bool is_private(const struct code_point *function)
{
	return producer_of(function)->optimises &&
	       !(function->symbol && function->symbol->is_global) &&
	       may_be_called_directly(function);
}

bool is_private_to_llvm(const struct code_point *function)
{
	return producer_of(function)->is_llvm && is_private(function);
}

bool keeps_parameter(const struct code_point *function, bool is_used)
{
	const struct image *image = function->image;
	const struct producer *producer = producer_of(function);

	if (function->is_clone)
		return false;
	if (producer->is_llvm && producer->optimises && !is_used)
		return !may_be_called_directly(function);
	if (producer->is_llvm ||
	    (image->kind == IMAGE_USER && image->arch->user_calls->rules == PASSING_ON_STACK &&
	     producer->is_gcc))
		return !is_private(function);
	return true;
}

/* A clone for constant arguments keeps its result. */
static bool may_lack_result(const struct code_point *function)
{
	const char *name = function->symbol ? function->symbol->name : "";
	const char *suffix = strchr(name, '.');

	if (suffix && !strncmp(suffix, ".constprop.", strlen(".constprop.")) &&
	    !strchr(suffix + strlen(".constprop."), '.'))
		return false;
	return function->is_clone || is_private_to_llvm(function);
}

static bool is_result_read(const struct code_point *function, int number, int depth);

static bool returns_in(const struct image_state *image, const struct symbol *symbol, int number,
		       int depth)
{
	struct prototype prototype;
	struct code_point caller;

	if (depth == LONGEST_CHAIN ||
	    !image_point_at((struct image *)&image->image, symbol->address, &caller) ||
	    !caller.scope)
		return false;
	dwarf_prototype(image->dwarf, &caller.scope->function, &prototype);

	struct passing result = call_plan(&caller, &prototype).result;

	VEC_EACH(part, &result.parts)
		if (part->number == number && !result.is_indirect)
			return (!result.needs_proof && !may_lack_result(&caller)) ||
			       is_result_read(&caller, number, depth + 1);
	return false;
}

static bool is_result_read(const struct code_point *function, int number, int depth)
{
	struct image *image = function->image;
	struct assembly assembly;

	/* GCC lets callers keep their own values in registers that the function leaves alone. */
	if (!function->symbol || (!producer_of(function)->is_llvm &&
				  !function_may_write(image, function->symbol, number)))
		return false;

	direct_call_vec calls = calls_of(function);

	for (size_t i = 0; i < calls.count && i < MOST_CALLERS; i++) {
		const struct direct_call *call = &calls.items[i];
		const struct symbol *maker = direct_call_maker(image, call);
		struct image_address after = call->site;

		if (!maker || maker == function->symbol ||
		    !disassemble(image, after, call->is_thumb, &assembly))
			continue;
		after.offset += assembly.size;

		enum register_fate fate =
			call->is_jump ? FATE_RETURNED
				      : register_fate(image, after, call->is_thumb, number);

		if (fate == FATE_READ ||
		    (fate == FATE_RETURNED && returns_in(image_state(image), maker, number, depth)))
			return true;
	}
	return false;
}

/* Taking parameters out only ever moves the others forward. */
static bool first_parameter_comes_second(const struct code_point *function)
{
	/* On i386, GCC's static functions take registers as the kernel's functions do. */
	const struct calling_convention *calls = &function->image->arch->kernel_calls;
	Dwarf_Die origin = die_origin(&function->scope->function), first = { 0 };
	listed_location_vec found = { 0 };
	Dwarf_Attribute location;

	DIE_EACH_CHILD(child, &origin)
		if (!first.addr && dwarf_tag(&child) == DW_TAG_formal_parameter)
			first = child;
	DIE_EACH_CHILD(child, &function->scope->function)
		if (die_origin(&child).addr == first.addr &&
		    die_location(&child, DW_AT_location, &location))
			locations_at(image_state(function->image)->arena, &child, &location,
				     function->scope->pc, 0, true, &found);
	return found.count && calls->argument_register_count > 1 && found.items->count &&
	       found.items->ops->atom == DW_OP_reg0 + calls->argument_registers[1];
}

/* On i386, a function removes the address from the stack itself. */
static bool pops_result_address(const struct code_point *function)
{
	struct function_exits exits = program_function_exits(function->image, function->symbol);

	return exits.list.count && exits.list.items->popped == function->image->arch->word_size;
}

/* LLVM never drops the result's address, but may make an ordinary first parameter of it. */
static bool finds_result_address(const struct code_point *function, struct passing *passing)
{
	const struct calling_convention *calls = function->image->arch->user_calls;
	struct passed_part *address = passing->parts.items;
	bool exists = !passing->needs_proof &&
		      (passing->is_constructed || producer_of(function)->is_llvm);

	if (!function->symbol || !function->scope || function->image->kind != IMAGE_USER)
		return false;
	if (address->number == ON_STACK &&
	    (pops_result_address(function) || producer_of(function)->is_gcc))
		return exists || pops_result_address(function) ||
		       first_parameter_comes_second(function);
	if (address->number == ON_STACK) {
		address->number = calls->private_register;
		return exists && register_fate(function->image, function->symbol->address, false,
					       address->number) == FATE_READ;
	}
	if (!calls->result_address_register)
		return exists || first_parameter_comes_second(function);

	enum register_fate fate = register_fate(function->image, function->symbol->address, false,
						calls->result_address_register);

	if (fate == FATE_READ || (exists && producer_of(function)->is_gcc))
		return true;
	address->number = calls->argument_registers[0];
	return exists ? fate != FATE_UNKNOWN : first_parameter_comes_second(function);
}

const char *result_doubt(const struct code_point *function, struct passing *passing)
{
	const char *doubt =
		passing->needs_proof
			? "Rust does not say where it returns such a value, and no caller shows it"
			: "the compiler may have dropped or moved the result, and no caller is seen to use it";

	if (!passing->needs_proof && !may_lack_result(function))
		return NULL;
	if (passing->is_indirect)
		return finds_result_address(function, passing) ? NULL : doubt;
	VEC_EACH(part, &passing->parts)
		if (!is_result_read(function, part->number, 0))
			return doubt;
	return NULL;
}

bool code_point_has_positions(const struct code_point *function)
{
	struct image_state *image = image_state(function->image);

	if (!function->scope)
		return !function->is_clone &&
		       !(function->symbol && symbol_is_go(image, function->symbol));
	if (function->is_clone || die_language(&function->scope->function) == LANGUAGE_GO)
		return false;
	if (keeps_parameter(function, true))
		return true;

	/* If every parameter is still used, none has been taken out. */
	Dwarf_Die origin = die_origin(&function->scope->function);
	int missing = 0;

	DIE_EACH_CHILD(child, &origin)
		missing += dwarf_tag(&child) == DW_TAG_formal_parameter;
	DIE_EACH_CHILD(child, &function->scope->function)
		missing -= dwarf_tag(&child) == DW_TAG_formal_parameter &&
			   dwarf_hasattr(&child, DW_AT_location);
	return !missing && function->image->arch->user_calls->rules != PASSING_ON_STACK;
}

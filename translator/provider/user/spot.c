// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The kernel's uprobes cannot probe Thumb code, nor any 32-bit code under a 64-bit ARM kernel, and
 * on a 32-bit one they warn if a signal comes during a step. So in ARM's programs the runtime
 * places breakpoints itself, and carries out the instructions that they cover.
 */
#include "provider/user/spot.h"

#include "common/text.h"
#include "debuginfo/machine/arm.h"
#include "debuginfo/machine/loops.h"
#include "debuginfo/values/scope.h"

static const char *const never_called[] = {
	"_start",  "__restore*", "__default_*_restorer*", "_dl_runtime_*", "_dl_start_user",
	"*.cold*", NULL,
};

/* These use a return instruction to go somewhere other than to their caller. */
static const char *const return_elsewhere[] = {
	"*longjmp*", "*setcontext",    "*swapcontext", "*restore_core_regs",
	"_Unwind_*", "__x86_*_thunk*", NULL,
};

bool function_has_caller(const struct code_point *function)
{
	return !text_matches_any(never_called, function->function) &&
	       !(function->symbol && text_matches_any(never_called, function->symbol->name));
}

bool tolerates_trampoline(struct image *program, const struct code_point *function)
{
	static const char *const unwinders[] = { "__cxa_begin_catch", "__cxa_throw",
						 "rust_eh_personality", "swapcontext", NULL };
	static const char *const returning_twice[] = { "*setjmp*", "*getcontext", "*vfork",
						       "*clone*",  "*mcount*",	  NULL };

	for (const char *const *name = unwinders; *name; name++)
		if (program_names_function(program, *name) ||
		    program_names_function(function->image, *name))
			return false;
	return !program_linkage(program).is_library &&
	       !text_matches_any(return_elsewhere, function->function) &&
	       !text_matches_any(returning_twice, function->function);
}

/* NULL if the kernel has all that our own breakpoints need. */
static const char *kernel_lack(const struct probe_environment *environment)
{
	if (environment->is_listing && !environment->target->build_tree)
		return NULL;
	if (!target_config(environment->target, "CONFIG_KPROBES"))
		return "this kernel was built without CONFIG_KPROBES, which probes in such code need";
	if (target_config(environment->target, "CONFIG_LTO_CLANG"))
		return "this kernel was built with LTO, which may hide the function through which tap sees its breakpoints in 32-bit code; use process.syscall";
	return NULL;
}

static bool can_run(const struct probe_environment *environment,
		    const struct tap_a32_instruction *instruction)
{
	return instruction && (!tap_a32_is_float(instruction) ||
			       target_config(environment->target, "CONFIG_KERNEL_MODE_NEON"));
}

static const char *emulate(struct probe_environment *environment, struct image *image,
			   bool is_thumb, struct user_spot *spot)
{
	struct image_address address = { .offset = spot->address };
	struct assembly assembly;

	if (!disassemble(image, address, is_thumb, &assembly))
		return "it is not an instruction that tap knows; probe another line";

	const struct tap_a32_instruction *instruction = arm_emulation(image, &assembly);

	if (!can_run(environment, instruction))
		return arena_printf(
			environment->arena,
			"tap cannot carry out its instruction, '%s %s'%s; probe another line",
			assembly.mnemonic, assembly.operands,
			instruction ? ", in a kernel without CONFIG_KERNEL_MODE_NEON" : "");
	spot->emulation = instruction;
	return NULL;
}

static const char *place_in_arm(struct probe_environment *environment, struct user_image *user,
				const struct code_point *code, bool is_return,
				struct user_code_site *site)
{
	struct image *image = user->image;
	bool is_thumb = code->is_known_thumb;

	if (!is_thumb && !code->is_known_arm &&
	    !program_code_kind(image, site->spot.address, &is_thumb))
		return "no symbol says whether the code there is ARM or Thumb; install the program's debug package, or add 1 to an address in Thumb code";
	if (arm_is_in_exclusive_sequence(
		    image, (struct image_address){ .offset = site->spot.address }, is_thumb))
		return "it lies within an atomic update, which would fail for ever if a probe interrupted it; probe another line";

	const char *lack = kernel_lack(environment);
	const char *refusal = lack ?: emulate(environment, image, is_thumb, &site->spot);

	/* A 32-bit kernel can step over most ARM instructions itself. */
	if (refusal)
		return is_thumb || image->arch != environment->target->arch || (is_return && !lack)
			       ? refusal
			       : NULL;
	if (!site->semaphore || user->start)
		return NULL;

	uint64_t start = program_linkage(image).start;
	struct user_spot spot = { .address = start & ~UINT64_C(1) };

	if (!start || emulate(environment, image, start & 1, &spot))
		return "its semaphore can be raised only from the library's initialisation, and it has none; link it with -Wl,-init";
	user->start = arena_copy(environment->arena, &spot, sizeof(spot));
	return NULL;
}

static const char *choose_return_way(struct arena *arena, const struct code_point *code,
				     struct user_code_site *site)
{
	struct image *image = code->image;
	struct function_exits exits = { 0 };

	/* Only our own breakpoints can tell whether one of ARM's conditional returns is taken. */
	if (code->symbol && !text_matches_any(return_elsewhere, code->function) &&
	    (site->spot.emulation || !image->arch->elf.has_thumb))
		exits = program_function_exits(image, code->symbol);
	if (program_is_go(image) && !(exits.are_all_known && go_goroutine_register(image)))
		return "Go moves its stacks, so a return probe needs all of the function's return instructions, and they cannot be found here; probe a statement instead";
	site->return_way = TAP_RETURN_BY_DESTINATION;
	if (!exits.are_all_known)
		return NULL;
	site->return_way = exits.are_shared ? TAP_RETURN_BY_SHARED_EXITS : TAP_RETURN_BY_OWN_EXITS;
	VEC_EACH(exit, &exits.list)
		VEC_PUSH(arena, &site->exits,
			 (struct user_spot){ exit->address, exit->emulation, exit->popped });
	return NULL;
}

const char *place_user_site(struct probe_environment *environment, struct user_image *image,
			    const struct code_point *code, bool is_return,
			    struct user_code_site *site)
{
	const char *refusal = image->image->arch->elf.has_thumb
				      ? place_in_arm(environment, image, code, is_return, site)
				      : NULL;

	if (refusal || !is_return)
		return refusal;
	return choose_return_way(environment->arena, code, site);
}

/* A further instruction of the same function, probed by the same means as the site's own. */
static const char *add_companion(struct probe_environment *environment,
				 const struct code_point *function,
				 const struct user_code_site *site, uint64_t address,
				 user_spot_vec *spots)
{
	struct user_spot spot = { .address = address };
	const char *refusal = site->spot.emulation ? emulate(environment, function->image,
							     function->symbol->is_thumb, &spot)
						   : NULL;

	VEC_PUSH(environment->arena, spots, spot);
	return refusal;
}

const char *place_turns(struct probe_environment *environment, const struct code_point *function,
			struct user_code_site *site)
{
	const struct arch *arch = function->image->arch;
	jump_vec jumps = jumps_back_to(function);
	bool can_probe = !arch->flow.may_step_badly && !arch->elf.has_delay_slot;

	VEC_EACH(jump, &jumps)
		if (!can_probe ||
		    add_companion(environment, function, site, jump->address, &site->turns) ||
		    (jump->otherwise && add_companion(environment, function, site, jump->otherwise,
						      &site->loop_exits)))
			return "a loop begins at its first instruction, and here a turn of that cannot be told from a call; probe its caller, or a statement";
	return NULL;
}

void place_body(struct probe_environment *environment, struct code_point *function,
		struct user_code_site *site)
{
	struct code_point body = *function;
	user_spot_vec spots = { 0 };

	if (!code_point_skip_prologue(&body, true) || prologue_loses_result(function, &body) ||
	    !code_point_entry_stack(&body, &site->body_register, &site->body_offset) ||
	    add_companion(environment, &body, site,
			  program_probe_address(body.image, body.address.offset), &spots))
		return;
	site->body = spots.items;
	*function = body;
}

static void add_setjmp(struct probe_environment *environment, struct user_image *user,
		       uint64_t address, bool is_thumb, bool is_emulated)
{
	struct user_spot spot = { .address = address };

	if (is_emulated ? !emulate(environment, user->image, is_thumb, &spot) : !is_thumb)
		VEC_PUSH(environment->arena, &user->setjmps, spot);
}

static void find_setjmps(struct probe_environment *environment, struct user_image *user,
			 bool is_emulated)
{
	static const char *const names[] = { "setjmp", "_setjmp", "sigsetjmp", "__sigsetjmp",
					     NULL };
	plt_entry_vec entries = program_plt(user->image);
	symbol_vec symbols = image_symbols(user->image, "*setjmp");

	VEC_EACH(entry, &entries)
		if (text_matches_any(names, entry->name))
			add_setjmp(environment, user, entry->address, false, is_emulated);
	VEC_EACH(symbol, &symbols)
		if (symbol->is_function && text_matches_any(names, symbol->name))
			add_setjmp(environment, user, symbol->address.offset, symbol->is_thumb,
				   is_emulated);
}

/* The runtime cannot decode, so it is told of every place in ARM code that a call may return to. */
static void find_destinations(struct probe_environment *environment, struct user_image *user)
{
	arm_return_place_vec places = arm_return_places(user->image);

	VEC_EACH(place, &places)
		if (can_run(environment, place->instruction))
			VEC_PUSH(environment->arena, &user->destinations,
				 (struct user_spot){ place->address, place->instruction, 0 });
}

void describe_destinations(struct probe_environment *environment, struct diag *diag,
			   const struct program *program)
{
	const user_image_vec *listed = user_images_listed(environment);
	bool watches_emulated = false, watches_others = false;

	VEC_EACH(any, &program->sites) {
		const struct user_code_site *site = &(*any)->user_code;

		if ((*any)->kind == SITE_USER_CODE && site->return_way == TAP_RETURN_BY_DESTINATION)
			*(site->spot.emulation ? &watches_emulated : &watches_others) = true;
	}
	if (watches_emulated)
		user_images_list_related(environment, diag, true);
	VEC_EACH(image, listed) {
		const struct arch *arch = (*image)->image->arch;
		bool is_emulated = arch->elf.has_thumb && watches_emulated;

		if (is_emulated)
			find_destinations(environment, *image);
		if (arch->flow.leaves_return_address &&
		    (is_emulated || (watches_others &&
				     (!arch->elf.has_thumb || arch == environment->target->arch))))
			find_setjmps(environment, *image, is_emulated);
	}
}

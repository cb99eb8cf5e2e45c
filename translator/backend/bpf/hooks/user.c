// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Hooks in programs and libraries. As in a module, a return is seen at the function's own return
 * instructions. Where those are not all known, only the kernel's return probe is left. That
 * replaces the return address, and so is used only where nothing in the program depends on it.
 */
#include <inttypes.h>

#include "backend/bpf/hooks/hooks.h"
#include "debuginfo/elf/program.h"
#include "tap/context.h"
#include "tap/user.h"

static struct image *image_of(const struct planner *planner, const struct site *site)
{
	return planner->object->program->user_images.items[site->user_code.image]->image;
}

static uint64_t file_offset(struct image *image, uint64_t address)
{
	uint64_t offset;

	return address && program_file_offset(image, address, &offset) ? offset : 0;
}

struct listening {
	enum role role;
	uint64_t address;
	enum tap_frame_kind frame;
	unsigned quirks;
};

static void listen(struct planner *planner, struct hook_set *set, const struct site *site,
		   struct listening how)
{
	const struct user_code_site *code = &site->user_code;
	bool replaces_return = how.frame == TAP_FRAME_USER_RETURN && !(how.quirks & QUIRK_AT_EXIT);
	struct hook *hook = hook_at(planner, set,
				    arena_printf(planner->arena, "%u %" PRIx64 " %d", code->image,
						 how.address, replaces_return),
				    TAP_BPF_UPROBE);
	uint64_t *numbers = hook->entry.numbers;
	struct listener listener = listener_for(planner, site, how.role);
	struct tap_bpf_listener *record = &listener.record;

	numbers[TAP_BPF_HOOK_FLAGS] =
		TAP_BPF_MAY_SHARE_LINK | (replaces_return ? TAP_BPF_AT_RETURN : 0);
	numbers[TAP_BPF_HOOK_OWN] = file_offset(image_of(planner, site), how.address);
	numbers[TAP_BPF_HOOK_OWN + 1] |= file_offset(image_of(planner, site), code->semaphore);
	numbers[TAP_BPF_HOOK_OWN + 2] = code->image;
	/* The kernel can confine a hook to one process, if all of its listeners are for that. */
	numbers[TAP_BPF_HOOK_OWN + 3] =
		!hook->listeners.count ||
				numbers[TAP_BPF_HOOK_OWN + 3] == (uint64_t)code->filter->pid
			? code->filter->pid
			: 0;
	if (how.quirks & QUIRK_AWAITS_BODY)
		listener.handler = NULL;
	record->frame = how.frame;
	record->place = how.address;
	record->filter = place_filter(planner, code->filter);
	record->caller = code->caller;
	record->caller_size = code->checks_caller ? code->caller_size : 0;
	record->stack_register = code->body_register;
	record->stack_offset = code->body_offset;
	record->quirks |= how.quirks | (code->has_own_convention ? QUIRK_OWN_CONVENTION : 0) |
			  (code->checks_caller ? QUIRK_CHECKS_CALLER : 0);
	VEC_PUSH(planner->arena, &hook->listeners, listener);
}

static bool is_paired(const struct site *site)
{
	return site->user_code.return_way > TAP_RETURN_BY_OWN_EXITS || site->handler->entry;
}

static const char *why_refused(const struct planner *planner, const struct site *site)
{
	struct image *image = image_of(planner, site);

	if (image->arch != planner->object->options->target->arch)
		return "it probes only the programs of the kernel's own architecture";
	if (site->user_code.return_way == TAP_RETURN_BY_DESTINATION &&
	    !site->user_code.tolerates_trampoline)
		return "the function's return instructions are not all known, and replacing its return address could break the program";
	if (is_paired(site) && program_is_go(image))
		return "Go moves its stacks, so a return cannot be matched with its call";
	return NULL;
}

static void listen_for_return(struct planner *planner, struct hook_set *set,
			      const struct site *site, unsigned quirks)
{
	const struct user_code_site *code = &site->user_code;
	enum role role = is_paired(site) ? ROLE_RETURN : ROLE_HIT;
	bool awaits_body = code->body && site->handler->entry;

	if (is_paired(site)) {
		keep_for_return(planner, saved_size(planner, site));
		planner->pairs_user_calls = true;
		listen(planner, set, site,
		       (struct listening){ ROLE_CALL, code->spot.address, TAP_FRAME_USER_ENTRY,
					   quirks | (awaits_body ? QUIRK_AWAITS_BODY : 0) });
	}
	if (awaits_body)
		listen(planner, set, site,
		       (struct listening){ ROLE_BODY, code->body->address, TAP_FRAME_USER, 0 });
	if (code->return_way == TAP_RETURN_BY_DESTINATION)
		listen(planner, set, site,
		       (struct listening){ role, code->spot.address, TAP_FRAME_USER_RETURN, 0 });
}

/* Listeners at one instruction run in the order of these rounds. */
enum round {
	LOOP_HEADS,
	ENTRIES,
	LOOP_ENDS,
	EXITS,
	ROUNDS
};

static void listen_in_round(struct planner *planner, struct hook_set *set, const struct site *site,
			    enum round round)
{
	const struct user_code_site *code = &site->user_code;
	unsigned quirks = code->turns.count ? QUIRK_HAS_TURNS : 0;

	if (round == LOOP_HEADS && code->turns.count) {
		keep_for_return(planner, 0);
		listen(planner, set, site,
		       (struct listening){ ROLE_LOOP_HEAD, code->spot.address, TAP_FRAME_USER, 0 });
	} else if (round == ENTRIES && code->return_way) {
		listen_for_return(planner, set, site, quirks);
	} else if (round == ENTRIES) {
		listen(planner, set, site,
		       (struct listening){ ROLE_HIT, code->spot.address,
					   code->is_entry ? TAP_FRAME_USER_ENTRY : TAP_FRAME_USER,
					   quirks });
	} else if (round == LOOP_ENDS) {
		VEC_EACH(spot, &code->loop_exits)
			listen(planner, set, site,
			       (struct listening){ ROLE_LOOP_EXIT, spot->address, TAP_FRAME_USER,
						   0 });
		VEC_EACH(spot, &code->turns)
			listen(planner, set, site,
			       (struct listening){ ROLE_TURN, spot->address, TAP_FRAME_USER, 0 });
	} else if (round == EXITS) {
		VEC_EACH(spot, &code->exits)
			listen(planner, set, site,
			       (struct listening){ is_paired(site) ? ROLE_RETURN : ROLE_HIT,
						   spot->address, TAP_FRAME_USER_RETURN,
						   QUIRK_AT_EXIT });
	}
}

struct hook_set gather_user_hooks(struct planner *planner)
{
	struct hook_set set = { 0 };

	for (enum round round = 0; round < ROUNDS; round++) {
		VEC_EACH(site, &planner->object->program->sites) {
			if ((*site)->kind != SITE_USER_CODE)
				continue;

			const char *why = round ? NULL : why_refused(planner, *site);

			if (why)
				refuse(planner->object, (*site)->location, (*site)->point, why);
			planner->follows_target |= !(*site)->user_code.filter->pid;
			listen_in_round(planner, &set, *site, round);
		}
	}
	return set;
}

void add_user_files(struct planner *planner)
{
	struct object *object = planner->object;

	VEC_EACH(user, &object->program->user_images) {
		struct fingerprint print = program_fingerprint((*user)->image);

		object_add_texts(object,
				 (struct tap_bpf_entry){
					 TAP_BPF_USER_FILE,
					 .numbers = { print.file_offset, print.size,
						      tap_bpf_checksum(print.bytes, print.size) } },
				 TEXTS((*user)->image->name, (*user)->written_path ?: ""));
	}
}

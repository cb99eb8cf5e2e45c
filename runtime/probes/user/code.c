// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Probes in programs and libraries. A site uses one instruction, or for a return several. Sites
 * that share an instruction share its breakpoint, and so run in the script's order.
 */
// needs: services/task_filter services/user_images
// needs: probes/user/places probes/user/hit probes/user/uprobe probes/user/calls
// needs: probes/user/reinstall probes/user/repeat
#include <linux/fs.h>
#include <linux/mm.h>

#include "core/mechanism.h"
#include "probes/user/calls.h"
#include "probes/user/place.h"
#include "services/user_images.h"

static struct tap_user_probe *probes;
static unsigned probe_count;
static struct tap_use *uses, *next_use;
static const struct tap_breakpoints *own_breakpoints;

/* Probes for whose processes the places that no site names are wanted, each with another filter. */
static struct tap_use *general_uses;

const struct tap_uprobe_site *tap_watcher;

/* Not where calls are followed: one whose return went unseen would be taken for a later one. */
bool tap_place_may_rest(const struct tap_place *place)
{
	for (const struct tap_use *use = place->uses; use; use = use->next)
		if ((use->role != TAP_ROLE_HIT && use->role != TAP_ROLE_LONE_EXIT) ||
		    !use->probe->site->condition)
			return false;
	return place->uses && !tap_watcher && !place->duties.is_start && !place->duties.heads_loop;
}

bool tap_place_rests(const struct tap_place *place)
{
	if (!tap_place_may_rest(place))
		return false;
	for (const struct tap_use *use = place->uses; use; use = use->next)
		if (tap_is_wanted(use->probe->site->condition))
			return false;
	return true;
}

bool tap_place_is_wanted(const struct tap_place *place, struct mm_struct *mm)
{
	struct task_struct *task = mm == current->mm ? current : NULL;
	const struct tap_use *use = place->uses;
	bool is_wanted = false;

	if (tap_user_file_is_changed(place->inode))
		return false;
	rcu_read_lock();
#ifdef CONFIG_MEMCG
	task = task ?: rcu_dereference(mm->owner);
#endif
	for (; use && use->probe && !is_wanted; use = use->next)
		is_wanted = !task || tap_is_traced(use->probe, task, mm);
	if (use || !place->uses || place->duties.is_start)
		for (use = general_uses; use && !is_wanted; use = use->next)
			is_wanted = !task || tap_is_traced(use->probe, task, mm);
	rcu_read_unlock();
	return is_wanted;
}

static unsigned long file_offset(unsigned image, uint64_t address)
{
	const struct tap_user_segment *segment = tap_user_images.items[image].segments;

	for (unsigned i = 0; i < tap_user_images.items[image].segment_count; i++, segment++)
		if (address - segment->address < segment->file_size)
			return address - segment->address + segment->file_offset;
	return 0;
}

static struct tap_place *place_at(unsigned image, const struct tap_user_spot *spot)
{
	struct tap_place *place =
		tap_place_add(tap_user_image_inode(image), file_offset(image, spot->address), spot);

	if (!place)
		tap_report(
			TAP_ERROR,
			"there is not enough memory for so many user-space probes; probe fewer places, or raise -DSTP_MAXMEMORY");
	else if (!place->file)
		place->file = get_file(tap_user_image_file(image));
	own_breakpoints = own_breakpoints ?: spot->breakpoints;
	return place;
}

static void append_use(struct tap_use **list, const struct tap_user_probe *probe,
		       enum tap_role role)
{
	while (*list)
		list = &(*list)->next;
	*next_use = (struct tap_use){ probe, role };
	*list = next_use++;
}

static void add_general_use(const struct tap_user_probe *probe)
{
	for (const struct tap_use *use = general_uses; use; use = use->next)
		if (use->probe->match == probe->match)
			return;
	append_use(&general_uses, probe, TAP_ROLE_HIT);
}

/* The places besides its own that a site needs at its function's start. */
static int add_companions(const struct tap_user_probe *probe)
{
	const struct tap_uprobe_site *data = probe->data;
	struct tap_place *place;

	for (unsigned i = 0; i < data->turn_count + data->loop_exit_count; i++) {
		bool is_turn = i < data->turn_count;

		place = place_at(data->image, is_turn ? &data->turns[i]
						      : &data->loop_exits[i - data->turn_count]);
		if (!place)
			return -ENOMEM;
		*(is_turn ? &place->duties.turns_loop : &place->duties.leaves_loop) = true;
		append_use(&place->uses, probe, TAP_ROLE_LOOP);
	}
	if (!data->body || !probe->site->entry_handler)
		return 0;
	if (!(place = place_at(data->image, data->body)))
		return -ENOMEM;
	append_use(&place->uses, probe, TAP_ROLE_BODY);
	return 0;
}

static int add_uses(const struct tap_user_probe *probe)
{
	const struct tap_uprobe_site *data = probe->data;
	bool is_lone = data->return_way == TAP_RETURN_BY_OWN_EXITS && !probe->site->entry_handler;
	struct tap_place *place;

	for (unsigned i = 0; i < data->exit_count; i++) {
		if (!(place = place_at(data->image, &data->exits[i])))
			return -ENOMEM;
		place->duties.exit_of = probe;
		place->spot.popped = data->exits[i].popped;
		append_use(&place->uses, probe, is_lone ? TAP_ROLE_LONE_EXIT : TAP_ROLE_EXIT);
	}
	if (is_lone)
		return 0;
	if (!(place = place_at(data->image, data->spot)))
		return -ENOMEM;
	append_use(&place->uses, probe, data->return_way ? TAP_ROLE_CALL : TAP_ROLE_HIT);
	place->duties.heads_loop |= data->turn_count;
	if (data->semaphore) {
		place->duties.semaphore = data->semaphore;
		place->duties.semaphore_offset = file_offset(data->image, data->semaphore);
	}
	if (data->return_way == TAP_RETURN_BY_DESTINATION)
		tap_watcher = data;
	if (data->return_way == TAP_RETURN_BY_DESTINATION || data->semaphore)
		add_general_use(probe);
	return add_companions(probe);
}

static int prepare(struct tap_user_probe *probe, const struct tap_site *site)
{
	const struct tap_uprobe_site *data = site->data;

	probe->site = site;
	probe->data = data;
	if (!tap_user_image_inode(data->image)) {
		tap_user_image_explain(data->image, true);
		return -ESTALE;
	}
	if (probe > probes && probe[-1].data->filter == data->filter) {
		probe->match = probe[-1].match;
		return add_uses(probe);
	}
	probe->match = &probe->own_match;
	return tap_task_match_open(&probe->own_match, data->filter) ?: add_uses(probe);
}

static int add_image_places(unsigned index)
{
	const struct tap_user_image *image = &tap_user_images.items[index];
	struct tap_place *place;

	if (!tap_user_image_inode(index))
		return 0;
	for (unsigned i = 0; i < image->setjmp_count; i++) {
		if (!(place = place_at(index, &image->setjmps[i])))
			return -ENOMEM;
		append_use(&place->uses, NULL, TAP_ROLE_SETJMP);
	}
	if (image->start) {
		if (!(place = place_at(index, image->start)))
			return -ENOMEM;
		place->duties.is_start = true;
	}
	return 0;
}

static int allocate(const struct tap_site *sites, unsigned count)
{
	unsigned use_count = 0;

	for (unsigned i = 0; i < count; i++) {
		const struct tap_uprobe_site *data = sites[i].data;

		use_count += 2 + data->exit_count + data->turn_count + data->loop_exit_count +
			     !!data->body;
	}
	for (unsigned i = 0; i < tap_user_images.count; i++)
		use_count += tap_user_images.items[i].setjmp_count;
	probes = tap_allocate_table(count, sizeof(*probes), "user-space probes");
	if (probes)
		next_use = uses = tap_allocate_table(use_count, sizeof(*uses), "user-space probes");
	if (!uses)
		return -ENOMEM;
	probe_count = count;
	return tap_places_open(use_count - count);
}

static void follow_copy(unsigned number)
{
	const struct tap_user_copy *copy = tap_user_copy(number);

	for (const struct tap_place *place = tap_first_place(); place; place = place->next) {
		if (place->inode != tap_user_image_inode(copy->image) ||
		    (!place->uses && !place->duties.is_start))
			continue;

		struct tap_place *twin = tap_place_add(copy->inode, place->offset, &place->spot);

		if (!twin) {
			tap_report(TAP_WARNING,
				   "there is not enough memory to probe the new copy of %s",
				   tap_user_images.items[copy->image].name);
			return;
		}
		twin->file = twin->file ?: get_file(copy->file);
		twin->duties = place->duties;
		smp_store_release(&twin->uses, place->uses);
	}
	tap_uprobes.arm_copy(number);
	if (own_breakpoints)
		own_breakpoints->arm_copy(number);
}

static void disarm(void)
{
	tap_reinstalls_stop();
	if (own_breakpoints)
		own_breakpoints->disarm();
	tap_uprobes.disarm();
	tap_repeats_stop();
	tap_calls_stop();
	tap_places_close();
	for (unsigned i = 0; i < probe_count; i++)
		tap_task_match_close(&probes[i].own_match);
	kvfree(probes);
	kvfree(uses);
	own_breakpoints = NULL;
	probes = NULL;
	uses = NULL;
	probe_count = 0;
}

static int arm(const struct tap_site *sites, unsigned count)
{
	int error = allocate(sites, count);

	for (unsigned i = 0; i < probe_count && !error; i++)
		error = prepare(&probes[i], &sites[i]);
	for (unsigned i = 0; i < tap_user_images.count && !error; i++)
		error = add_image_places(i);
	error = error ?: tap_calls_start(sites, count);
	if (!error && tap_watcher)
		error = tap_repeats_start();
	error = error ?: tap_uprobes.arm();
	if (!error && own_breakpoints)
		error = own_breakpoints->arm();
	if (error)
		disarm();
	else
		tap_reinstalls_start(follow_copy);
	return error;
}

static void follow_conditions(void)
{
	tap_uprobes.follow_conditions();
	if (own_breakpoints)
		own_breakpoints->follow_conditions();
}

const struct tap_mechanism tap_uprobe_mechanism = { arm, disarm, follow_conditions };

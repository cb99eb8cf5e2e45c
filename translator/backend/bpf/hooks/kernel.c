// SPDX-License-Identifier: GPL-2.0-or-later
/* Hooks in the code of the kernel and its modules, and where their sections are. */
#include <inttypes.h>

#include "backend/bpf/hooks/hooks.h"
#include "common/text.h"
#include "tap/context.h"

enum {
	/* Attaching by fentry takes a program and a wait for each function. */
	MOST_TRACED = 8,
	USUAL_RETURN_SLOTS = 1024,
	ALL_RETURN_SLOTS = 1 << 18,
	FEWEST_RETURN_SLOTS = 16,
	/* The pool of a shared link grows with its functions, and must not be too small. */
	FEWEST_SHARED_RETURNS = 256,
};

static bool is_module(const struct kernel_section *section)
{
	return section->image && section->image->kind == IMAGE_MODULE;
}

static uint64_t distance_from_base(const struct object *object, struct image *kernel)
{
	return object->program->kernel_anchor - image_symbol_address(kernel, TAP_BPF_KERNEL_BASE);
}

/* A module's are set when it is loaded, and cleared when it goes. */
void place_sections(struct planner *planner)
{
	struct object *object = planner->object;
	const kernel_section_vec *sections = &object->program->kernel_sections;
	uint64_t next = 0;

	object->sections = ARENA_ARRAY(planner->arena, uint64_t, sections->count + 1);
	for (size_t i = TAP_ABSOLUTE + 1; i < sections->count; i++) {
		const struct kernel_section *section = &sections->items[i];
		const struct section_record record = {
			.module_name = memory_string(&object->memory, section->image->name),
			.section_name = memory_string(&object->memory, section->name),
			.next_section = next,
		};

		object->sections[i] =
			memory_record(&object->memory, &record, sizeof(record), false);
		next = is_module(section) ? object->sections[i] : next;
		object_add_texts(object,
				 (struct tap_bpf_entry){
					 TAP_BPF_SECTION,
					 .numbers = { object->sections[i],
						      is_module(section)
							      ? 0
							      : distance_from_base(
									object, section->image) } },
				 is_module(section) ? TEXTS(section->image->name, section->name,
							    section->image->build_id ?: "")
						    : TEXTS("", "", ""));
	}
	name_define(object, "MODULE_SECTIONS", (int64_t)next);
	name_define(object, "SECTIONS",
		    (int64_t)memory_record(&object->memory, object->sections,
					   (sections->count + 1) * sizeof(uint64_t), true));
}

static const struct symbol *unique_symbol_before(struct arena *arena, struct image *image,
						 struct image_address address)
{
	symbol_vec symbols = image_symbols(image, "*");

	VEC_EACH(symbol, &symbols)
		if (symbol->is_function && symbol->address.section &&
		    text_equal(symbol->address.section, address.section) &&
		    symbol->address.offset <= address.offset &&
		    image_symbols(image, symbol->name).count == 1)
			return arena_copy(arena, symbol, sizeof(*symbol));
	return NULL;
}

/* The kernel finds a module's function by name, so that the probe can wait for the module. */
static bool describe_place(struct planner *planner, const struct site *site, struct hook *hook)
{
	const struct kernel_code_site *code = &site->kernel_code;
	const struct kernel_section *section =
		&planner->object->program->kernel_sections.items[code->location.section];
	struct image_address address = { section->name, code->location.offset };
	uint64_t *offset = &hook->entry.numbers[TAP_BPF_HOOK_OWN];

	hook->texts[0] = "";
	hook->texts[1] = code->symbol ?: "";
	if (code->symbol)
		return true;
	if (!section->image)
		return refuse(planner->object, site->location, site->point,
			      "it takes no absolute address");
	if (!is_module(section)) {
		*offset = address.offset + distance_from_base(planner->object, section->image);
		return true;
	}

	const struct symbol *symbol = image_symbol_at(section->image, address);

	if (!symbol || image_symbols(section->image, symbol->name).count != 1)
		symbol = unique_symbol_before(planner->arena, section->image, address);
	/* With no name to go by, it counts from its section, which must be in memory by then. */
	hook->texts[0] = section->image->name;
	hook->texts[1] = symbol ? symbol->name : "";
	*offset = address.offset - (symbol ? symbol->address.offset : 0);
	return true;
}

static void listen(struct planner *planner, struct hook_set *set, const struct site *site,
		   enum role role, bool is_return)
{
	const struct kernel_code_site *code = &site->kernel_code;
	struct hook *hook =
		hook_at(planner, set,
			arena_printf(planner->arena, "%u %" PRIx64 " %d", code->location.section,
				     code->location.offset, is_return),
			TAP_BPF_KPROBE);
	struct listener listener = listener_for(planner, site, role);
	uint64_t *most_active = &hook->entry.numbers[TAP_BPF_HOOK_OWN + 1];

	if (!hook->listeners.count && !describe_place(planner, site, hook))
		return;
	listener.record.frame = is_return			     ? TAP_FRAME_KERNEL_RETURN
				: code->kind == TAP_KPROBE_STATEMENT ? TAP_FRAME_KERNEL
								     : TAP_FRAME_KERNEL_ENTRY;
	listener.record.section = planner->object->sections[code->location.section];
	listener.record.place = code->location.offset;
	listener.record.result_size = code->result_size;
	listener.record.quirks |= code->is_clone ? QUIRK_CLONE : 0;
	VEC_PUSH(planner->arena, &hook->listeners, listener);
	hook->entry.numbers[TAP_BPF_HOOK_FLAGS] = is_return ? TAP_BPF_AT_RETURN : 0;
	*most_active = larger(*most_active, is_return ? code->max_active : 0);
}

struct hook_set gather_kernel_hooks(struct planner *planner)
{
	struct hook_set set = { 0 };

	VEC_EACH(each, &planner->object->program->sites) {
		const struct site *site = *each;

		if (site->kind != SITE_KERNEL_CODE)
			continue;

		bool is_return = site->kernel_code.kind == TAP_KPROBE_RETURN;

		if (site->kernel_code.checks_callers)
			refuse(planner->object, site->location, site->point,
			       "it does not check a kernel function's callers");
		if (site->handler->entry) {
			keep_for_return(planner, saved_size(planner, site));
			listen(planner, &set, site, ROLE_CALL, false);
		}
		listen(planner, &set, site, site->handler->entry ? ROLE_RETURN : ROLE_HIT,
		       is_return);
	}
	return set;
}

/* Whether it is the start or the return of a function of the kernel's own, and no more. */
static bool is_whole_function(const struct hook *hook)
{
	VEC_EACH(listener, &hook->listeners)
		if (listener->record.role != ROLE_HIT ||
		    listener->record.frame == TAP_FRAME_KERNEL ||
		    listener->site->kernel_code.max_active)
			return false;
	return !*hook->texts[0] && !*hook->texts[1];
}

/* 0 unless the kernel can call a program from the function itself, without a trap. */
static unsigned traced_program(struct planner *planner, struct hook *hook)
{
	const struct object *object = planner->object;
	const struct site *site = hook->listeners.items->site;
	struct image *kernel =
		object->program->kernel_sections.items[site->kernel_code.location.section].image;
	struct traced_function traced = { .is_return =
						  site->kernel_code.kind == TAP_KPROBE_RETURN };

	if (!target_config(object->options->target, "CONFIG_DYNAMIC_FTRACE_WITH_DIRECT_CALLS") ||
	    !is_whole_function(hook) || site->kernel_code.is_clone || !site->function ||
	    image_symbol_address(kernel, site->function) !=
		    site->kernel_code.location.offset + object->program->kernel_anchor ||
	    image_symbols(kernel, site->function).count != 1 ||
	    !image_btf_function(kernel, site->function, &traced.btf))
		return 0;
	return write_program(planner, &(struct program_plan){
					      BPF_PROG_TYPE_TRACING, "KERNEL_CODE", "run_listeners",
					      arena_printf(planner->arena, "%s, by %s", site->point,
							   traced.is_return ? "fexit" : "fentry"),
					      &hook, 1, .traced = &traced });
}

void add_kernel_hooks(struct planner *planner, const struct hook_set *set)
{
	struct object *object = planner->object;
	size_t returns = 0;
	int64_t module_sections;

	VEC_EACH(hook, &set->hooks)
		returns += (*hook)->entry.numbers[TAP_BPF_HOOK_FLAGS] & TAP_BPF_AT_RETURN;
	VEC_EACH(each, &set->hooks) {
		uint64_t *numbers = (*each)->entry.numbers;
		bool is_return = numbers[TAP_BPF_HOOK_FLAGS] & TAP_BPF_AT_RETURN;

		if (set->hooks.count <= MOST_TRACED)
			numbers[TAP_BPF_HOOK_OWN + 2] = traced_program(planner, *each);
		else if (is_whole_function(*each) &&
			 (!is_return || returns >= FEWEST_SHARED_RETURNS) &&
			 !(object->program->needs & NEEDS_ALL_REGISTERS) &&
			 target_config(object->options->target, "CONFIG_FPROBE"))
			numbers[TAP_BPF_HOOK_FLAGS] |= TAP_BPF_MAY_SHARE_LINK;
		if (is_return && !numbers[TAP_BPF_HOOK_OWN + 1])
			numbers[TAP_BPF_HOOK_OWN + 1] =
				smaller(USUAL_RETURN_SLOTS,
					larger(FEWEST_RETURN_SLOTS, ALL_RETURN_SLOTS / returns));
	}
	add_hook_program(planner,
			 (struct program_plan){ BPF_PROG_TYPE_KPROBE, "KERNEL_CODE",
						"on_kernel_code", "code in the kernel",
						set->hooks.items, .hook_count = set->hooks.count });
	if (name_look_up(object, "MODULE_SECTIONS", &module_sections) && module_sections) {
		add_own_tracepoint(planner, "module_load", "on_module_load");
		add_own_tracepoint(planner, "module_free", "on_module_free");
	}
}

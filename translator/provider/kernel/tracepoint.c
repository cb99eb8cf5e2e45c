// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * kernel.trace, kernel.tracepoint and their module("...") forms. Tracepoints are found by the
 * function that the kernel generates for each, which even the barest symbol table has.
 */
#include "common/text.h"
#include "debuginfo/code/tracepoints.h"
#include "provider/code/points.h"
#include "provider/kernel/layout.h"
#include "provider/requirements.h"

#define ITERATOR_PREFIX "__traceiter_"

extern const struct provider tracepoint_provider;

struct tracepoint {
	struct image *image;
	const char *system; /* "" if it cannot be known */
	const char *name;
	struct tracepoint_site *site;
	bool is_unconfirmed, is_optional; /* see struct tracepoint_site */
	bool is_positional; /* its arguments are $arg1, $arg2 and so on */
};

struct pattern {
	const char *system; /* or NULL */
	const char *name;
	const char *spelling; /* "trace" or "tracepoint" */
};

static const struct component *trace_component(const struct probe_point *point)
{
	return &point->components.items[1];
}

static struct pattern parse_pattern(struct arena *arena, const struct component *trace)
{
	const char *text = trace->argument->text, *colon = strchr(text, ':');

	if (!colon)
		return (struct pattern){ NULL, text, trace->name };
	return (struct pattern){ arena_strndup(arena, text, colon - text), colon + 1, trace->name };
}

static string_vec tracepoint_names(struct arena *arena, struct image *image, const char *pattern)
{
	symbol_vec iterators =
		image_symbols(image, arena_printf(arena, ITERATOR_PREFIX "%s", pattern));
	string_vec names = { 0 };

	VEC_EACH(symbol, &iterators)
		if (!strchr(symbol->name, '.'))
			VEC_PUSH(arena, &names, symbol->name + strlen(ITERATOR_PREFIX));
	string_vec_sort(&names);
	return names;
}

static void add_match(struct probe_environment *environment, const char *prefix,
		      const char *spelling, struct tracepoint found, match_vec *matches)
{
	struct arena *arena = environment->arena;
	const char *full_name =
		arena_printf(arena, "%s%s%s", found.system, *found.system ? ":" : "", found.name);
	struct match *match = match_add(
		environment, matches, &tracepoint_provider, SITE_TRACEPOINT,
		arena_printf(arena, "%s.%s", prefix, component_text(arena, spelling, full_name)));

	match->site.tracepoint = (struct tracepoint_site){
		.name = found.name,
		.module = found.image->kind == IMAGE_MODULE ? found.image->name : NULL,
		.is_unconfirmed = found.is_unconfirmed,
		.is_optional = found.is_optional,
	};
	found.is_positional = text_equal(spelling, "tracepoint");
	found.site = &match->site.tracepoint;
	match->data = arena_copy(arena, &found, sizeof(found));
}

static void add_if_in_system(struct probe_environment *environment, const char *prefix,
			     struct pattern pattern, struct tracepoint found, match_vec *matches)
{
	const struct trace_header *header =
		map_get(debuginfo_tracepoints(environment->debuginfo), found.name);

	if (header)
		found.system = header->system;
	else
		found.system = found.image->kind == IMAGE_MODULE ? found.image->name : "";
	/* Without its header, a tracepoint's system is only a guess, so the script's word holds. */
	if (!header && pattern.system && !text_is_glob(pattern.system) &&
	    !text_is_glob(pattern.name))
		found.system = pattern.system;
	if (!pattern.system || text_matches(pattern.system, found.system))
		add_match(environment, prefix, pattern.spelling, found, matches);
}

static void search_image(struct probe_environment *environment, struct image *image,
			 const char *prefix, struct pattern pattern, match_vec *matches)
{
	string_vec names = tracepoint_names(environment->arena, image, pattern.name);

	VEC_EACH(name, &names)
		add_if_in_system(environment, prefix, pattern,
				 (struct tracepoint){ .image = image, .name = *name }, matches);
}

/*
 * Opening every module would take many seconds. A module's tracepoints are nearly always named
 * after it, or belong to a system that is.
 */
static image_vec modules_to_search(struct probe_environment *environment, struct pattern pattern)
{
	struct arena *arena = environment->arena;
	image_vec modules = kernel_likely_modules(
		environment, pattern.name, arena_printf(arena, "__tracepoint_%s", pattern.name));
	struct map seen = { 0 };

	if (pattern.system && !strchr(pattern.system, '/') && strcspn(pattern.system, "*?[") > 1)
		kernel_add_modules(environment, pattern.system, &modules);
	MAP_EACH(entry, debuginfo_tracepoints(environment->debuginfo)) {
		const char *system = ((const struct trace_header *)entry->value)->system;

		if (text_matches(pattern.name, entry->key) &&
		    (!pattern.system || text_matches(pattern.system, system)) &&
		    map_add(arena, &seen, system))
			kernel_add_modules(environment, system, &modules);
	}
	kernel_add_named_modules(environment, &modules);
	return modules;
}

static void explain(struct diag *diag, const struct probe_point *point, const image_vec *images,
		    struct pattern pattern)
{
	const struct component *trace = trace_component(point);
	string_vec known = { 0 };

	diag_error(diag, trace->location, "no tracepoint matches '%s'", trace->argument->text);
	if (point->is_optional)
		return;
	VEC_EACH(image, images) {
		string_vec names = tracepoint_names(diag->arena, *image, "*");

		VEC_EACH(name, &names)
			VEC_PUSH(diag->arena, &known, *name);
	}
	if (string_vec_contains(&known, pattern.name))
		diag_note(diag, NULL, "'%s' belongs to another system; leave out '%s:'",
			  pattern.name, pattern.system);
	else
		diag_suggest(diag, pattern.name, &known);
	if (!point_find(point, "module"))
		diag_note(
			diag, NULL,
			"if a module with an unrelated name defines it, use module(\"NAME\").trace() or -d NAME");
}

/*
 * With no symbols at all, the headers are believed, and the runtime finds out whether they are
 * right.
 */
static void search_headers(struct probe_environment *environment, const struct probe_point *point,
			   struct pattern pattern, match_vec *matches)
{
	struct image *kernel = debuginfo_tracepoint_kernel(environment->debuginfo);

	MAP_EACH(entry, debuginfo_tracepoints(environment->debuginfo))
		if (text_matches(pattern.name, entry->key))
			add_if_in_system(
				environment, "kernel", pattern,
				(struct tracepoint){ .image = kernel,
						     .name = entry->key,
						     .is_unconfirmed = true,
						     .is_optional = point->is_optional ||
								    text_is_glob(pattern.name) },
				matches);
}

/* Returns the images that were searched in vain. */
static image_vec search_kernel(struct probe_environment *environment, struct diag *diag,
			       const struct probe_point *point, struct pattern pattern,
			       match_vec *matches)
{
	struct diag held = { .arena = environment->arena };
	struct image *kernel = debuginfo_kernel(environment->debuginfo, &held);
	size_t count_before = matches->count;
	image_vec images = { 0 };

	if (!kernel) {
		search_headers(environment, point, pattern, matches);
		if (matches->count == count_before)
			diag_replay(diag, &held, point->location);
		return images;
	}
	search_image(environment, kernel, "kernel", pattern, matches);
	if (matches->count > count_before && !text_is_glob(pattern.name))
		return images;
	images = modules_to_search(environment, pattern);
	VEC_EACH(image, &images)
		search_image(environment, *image, "kernel", pattern, matches);
	VEC_PUSH(environment->arena, &images, kernel);
	return images;
}

/* The word in which an argument of `size` bytes starts. `*next` is the first that is free. */
static unsigned take_words(const struct arch *arch, unsigned *next, uint64_t size, bool is_scalar)
{
	const struct calling_convention *calls = &arch->kernel_calls;
	bool is_pair = size > arch->word_size;

	if (is_pair && is_scalar &&
	    (calls->aligns_pairs ? *next % 2 : *next + 1 == calls->argument_register_count))
		++*next;
	unsigned first = *next;

	*next += is_pair ? (size + arch->word_size - 1) / arch->word_size : 1;
	return first;
}

static bool is_scalar(const struct ctype *type)
{
	return type->kind != CTYPE_STRUCT && type->kind != CTYPE_UNION;
}

static uint64_t passed_size(const struct arch *arch, const struct ctype *type)
{
	return type->kind == CTYPE_ARRAY ? arch->word_size : type->size;
}

static const struct tracepoint_signature *read_signature(struct diag *diag, const struct arch *arch,
							 const struct tracepoint *tracepoint)
{
	struct tracepoint_signature *signature =
		ARENA_NEW(diag->arena, struct tracepoint_signature);
	scope_variable_vec arguments = { 0 };
	unsigned next = 1; /* the first word is the callback's own */

	if (!scope_tracepoint_arguments(diag, tracepoint->image, tracepoint->name, &arguments))
		return NULL;
	VEC_EACH(argument, &arguments) {
		const struct ctype *type = argument->type;
		uint64_t size = passed_size(arch, type);
		struct tracepoint_parameter parameter = {
			.c_type = ctype_as_c(diag->arena, type, &signature->declarations),
			.word = take_words(arch, &next, size, is_scalar(type)) - 1,
			.fits_word = is_scalar(type) && size <= arch->word_size,
		};

		if (!parameter.c_type) {
			diag_error(diag, NULL, "tap cannot name the type of $%s of tracepoint %s",
				   argument->name, tracepoint->name);
			return NULL;
		}
		VEC_PUSH(diag->arena, &signature->parameters, parameter);
	}
	signature->word_count = next - 1;
	return signature;
}

/*
 * A kernel with control-flow integrity traps on a probe whose type is not the tracepoint's. So one
 * whose type is unknown is dropped from the matches, of which ours begin at `first`.
 */
static void require_signatures(struct probe_environment *environment, struct diag *diag,
			       const struct probe_point *point, match_vec *matches, size_t first)
{
	struct diag held = { .arena = environment->arena };
	size_t kept = first, found = matches->count;
	const char *example = NULL;

	for (size_t i = first; i < found; i++) {
		struct tracepoint *tracepoint = matches->items[i]->data;
		struct diag ignored = { .arena = environment->arena };

		tracepoint->site->signature = read_signature(example ? &ignored : &held,
							     environment->target->arch, tracepoint);
		if (tracepoint->site->signature)
			matches->items[kept++] = matches->items[i];
		else
			example = example ?: tracepoint->name;
	}
	matches->count = kept;
	if (example && kept == first) {
		diag_replay(diag, &held, point->location);
		diag_note(diag, NULL,
			  "this kernel has CFI, and calls only probes of the right type");
	} else if (example) {
		diag_warning(
			environment->log, point->location,
			"leaving out %zu of %zu tracepoints, such as %s: this kernel has CFI, and their types are unknown",
			found - kept, found - first, example);
	}
}

static void resolve(struct probe_environment *environment, struct diag *diag,
		    const struct probe_point *point, match_vec *matches)
{
	struct arena *arena = environment->arena;
	const struct component *module = point_find(point, "module");
	struct pattern pattern = parse_pattern(arena, trace_component(point));
	size_t count_before = matches->count;
	image_vec images;

	if (!provider_require_config(environment, diag, point, "CONFIG_TRACEPOINTS"))
		return;
	if (module) {
		images = debuginfo_modules(environment->debuginfo, diag, module->argument->text);
		VEC_EACH(image, &images)
			search_image(environment, *image,
				     module_component_text(environment, point, *image), pattern,
				     matches);
	} else {
		images = search_kernel(environment, diag, point, pattern, matches);
	}
	const char *call = syscall_point_for_tracepoint(arena, pattern.name);

	if (matches->count == count_before && call) {
		diag_error(diag, trace_component(point)->location,
			   "'%s' is an event of tracefs, and not a tracepoint", pattern.name);
		diag_note(diag, NULL, "write %s, which has the call's arguments on every ABI",
			  call);
	} else if (matches->count == count_before && images.count) {
		explain(diag, point, &images, pattern);
	}
	if (!environment->is_listing && (target_config(environment->target, "CONFIG_CFI_CLANG") ||
					 target_config(environment->target, "CONFIG_CFI")))
		require_signatures(environment, diag, point, matches, count_before);
}

static struct node *word_node(struct node_maker maker, unsigned index)
{
	struct node *number = node_number(maker, index);

	return node_intrinsic(maker, INTRINSIC_TRACEPOINT_WORD, NODE_KIDS(number));
}

static struct node *pair_node(struct node_maker maker, const struct arch *arch, unsigned index)
{
	struct node *high = word_node(maker, index + !arch->is_big_endian);

	return node_binary(maker, OP_BIT_OR, word_node(maker, index + arch->is_big_endian),
			   node_binary(maker, OP_SHIFT_LEFT, high, node_number(maker, 32)));
}

static bool place_argument(const struct lookup *lookup, const struct scope_variable *argument,
			   unsigned index, struct place *place)
{
	const struct arch *arch = lookup->environment->target->arch;
	struct tracepoint *tracepoint = lookup->match->data;
	uint64_t size = passed_size(arch, argument->type);
	unsigned end = index + (size > arch->word_size ? 2 : 1);

	if (size > sizeof(int64_t) || end > TAP_TRACEPOINT_MOST_WORDS)
		return diag_error(lookup->diag, lookup->maker.location,
				  "$%s is passed in a way that tap cannot read", argument->name);
	if (end > tracepoint->site->words_read)
		tracepoint->site->words_read = end;
	*place = (struct place){
		.kind = PLACE_VALUE,
		.type = argument->type,
		.node = size > arch->word_size ? pair_node(lookup->maker, arch, index)
					       : word_node(lookup->maker, index),
	};
	return true;
}

static bool read_arguments(const struct lookup *lookup, scope_variable_vec *arguments)
{
	const struct tracepoint *tracepoint = lookup->match->data;
	scope_variable_vec declared = { 0 };

	if (!scope_tracepoint_arguments(lookup->diag, tracepoint->image, tracepoint->name,
					&declared))
		return false;
	VEC_EACH(argument, &declared) {
		struct scope_variable named = *argument;

		if (tracepoint->is_positional)
			named.name =
				arena_printf(lookup->maker.arena, "arg%zu", arguments->count + 1);
		VEC_PUSH(lookup->maker.arena, arguments, named);
	}
	return true;
}

static bool variable(const struct lookup *lookup, const char *name, struct place *place)
{
	const struct arch *arch = lookup->environment->target->arch;
	const struct tracepoint *tracepoint = lookup->match->data;
	struct buffer known = { .arena = lookup->maker.arena };
	scope_variable_vec arguments = { 0 };
	unsigned next = 1; /* the first word is the callback's own */

	if (!read_arguments(lookup, &arguments))
		return false;
	VEC_EACH(argument, &arguments) {
		unsigned word = take_words(arch, &next, passed_size(arch, argument->type),
					   is_scalar(argument->type));

		if (text_equal(argument->name, name))
			return place_argument(lookup, argument, word - 1, place);
		buffer_printf(&known, " $%s", argument->name);
	}
	diag_error(lookup->diag, lookup->maker.location, "tracepoint %s has no argument $%s",
		   tracepoint->name, name);
	diag_note(lookup->diag, NULL, "its arguments are:%s", known.length ? known.data : " none");
	return false;
}

static scope_variable_vec variables(const struct lookup *lookup)
{
	scope_variable_vec arguments = { 0 };

	read_arguments(lookup, &arguments);
	return arguments;
}

static struct node *text_variable(const struct lookup *lookup, const char *name)
{
	const struct tracepoint *tracepoint = lookup->match->data;

	if (text_equal(name, "name"))
		return node_string(lookup->maker, tracepoint->name);
	return text_equal(name, "system") ? node_string(lookup->maker, tracepoint->system) : NULL;
}

const struct provider tracepoint_provider = {
	.forms = (const char *const[]){ "{kernel,module(S)}.{trace(S),tracepoint(S)}", NULL },
	.resolve = resolve,
	.variable = variable,
	.variables = variables,
	.text_variable = text_variable,
};

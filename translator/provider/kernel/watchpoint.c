// SPDX-License-Identifier: GPL-2.0-or-later
/* Hardware watchpoints: kernel.data on a variable or an address, and process.data on an address. */
#include "common/text.h"
#include "provider/kernel/layout.h"
#include "provider/requirements.h"

enum {
	LONGEST_WATCH = 8
};

extern const struct provider watchpoint_provider;

static bool find_address(struct probe_environment *environment, struct diag *diag,
			 const struct probe_point *point, struct watchpoint_site *watched)
{
	const struct component *length = point_find(point, "length");
	int64_t wanted = length ? length->argument->number : 1;

	if (wanted < 1 || wanted > LONGEST_WATCH)
		return diag_error(diag, length->location, "a watchpoint covers from 1 to %d bytes",
				  LONGEST_WATCH);
	for (watched->length = 1; watched->length < wanted;)
		watched->length *= 2;

	const struct component *data = point_find(point, "data");
	uint64_t address = data->argument->number;

	watched->location = kernel_locate_absolute(environment, address);
	if (!watched->is_in_process)
		return true;
	if (environment->target->arch->word_size < sizeof(address) && address > UINT32_MAX)
		return diag_error(diag, data->location,
				  "this address does not fit in the target's 32 bits");
	return address % watched->length == 0 ||
	       diag_error(
		       diag, data->location,
		       "the address must be a multiple of %u, to watch that many bytes; use a shorter length",
		       watched->length);
}

/* As much of the variable as one debug register covers; its first byte if its size is unknown. */
static unsigned symbol_length(const struct symbol *symbol, unsigned word_size)
{
	unsigned length = word_size;

	while (length > 1 && (length > symbol->size || symbol->address.offset % length))
		length /= 2;
	return length;
}

static bool find_symbol(struct probe_environment *environment, struct diag *diag,
			const struct probe_point *point, struct watchpoint_site *watched)
{
	const struct component *data = point_find(point, "data");
	const struct component *module = point_find(point, "module");
	const char *name = data->argument->text;
	image_vec modules = { 0 };

	if (module)
		modules = debuginfo_modules(environment->debuginfo, diag, module->argument->text);
	struct image *image = !module	      ? debuginfo_kernel(environment->debuginfo, diag)
			      : modules.count ? modules.items[0]
					      : NULL;

	if (!image)
		return false;
	symbol_vec symbols = image_symbols(image, name);

	if (!symbols.count) {
		diag_error(diag, data->location, "%s has no variable '%s'", image->name, name);
		if (!module && !target_config(environment->target, "CONFIG_KALLSYMS_ALL"))
			diag_note(
				diag, NULL,
				"without CONFIG_KALLSYMS_ALL, only vmlinux or System.map names variables");
		return false;
	}
	if (symbols.count > 1 || symbols.items->is_function)
		return diag_error(diag, data->location, "'%s' must name exactly one variable",
				  name);
	watched->length = symbol_length(symbols.items, image->arch->word_size);
	watched->location = kernel_locate(environment, image, symbols.items->address);
	return true;
}

static void resolve(struct probe_environment *environment, struct diag *diag,
		    const struct probe_point *point, match_vec *matches)
{
	struct arena *arena = environment->arena;
	bool is_named = point_find(point, "data")->argument->kind == NODE_STRING;
	struct watchpoint_site watched = { .sees_reads = point_find(point, "rw"),
					   .is_in_process = point_find(point, "process") };

	if (!provider_require_config(environment, diag, point, "CONFIG_HAVE_HW_BREAKPOINT") ||
	    !(is_named ? find_symbol : find_address)(environment, diag, point, &watched))
		return;
	match_add(environment, matches, &watchpoint_provider, SITE_WATCHPOINT,
		  point_text(arena, point))
		->site.watchpoint = watched;
}

const struct provider watchpoint_provider = {
	.forms = (const char *const[]){ "{kernel,module(S)}.data(S).{write,rw}",
					"{kernel,process}.data(N)[.length(N)].{write,rw}", NULL },
	.resolve = resolve,
};

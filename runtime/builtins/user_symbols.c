// SPDX-License-Identifier: GPL-2.0-or-later
/* Names for addresses of the current process, from the tables that the script carries. */
// needs: services/user_maps data/string
#include <linux/fs.h>

#include "builtins/dentry_name.h"
#include "builtins/stack_text.h"
#include "services/user_images.h"
#include "tap/string.h"
#include "tap/user_tables.h"

/* The same numbers are in tapsets/code/user_stack.stp. */
enum style {
	STYLE_BRIEF, /* main+0x10 */
	STYLE_SHORT, /* main+0x10 [prog] */
	STYLE_FULL, /* main+0x10/0x40 [/bin/prog] */
};

/* The scratch space holds a line, and then the name of a file. */
enum {
	LINE_SIZE = TAP_SCRATCH_SIZE - (NAME_MAX + 1)
};

struct named_place {
	struct tap_user_place place;
	const char *symbol; /* or NULL */
	unsigned long offset, size; /* in the symbol, or else in the mapping */
};

static void find_symbol(struct named_place *named, bool is_return_address)
{
	const struct tap_user_table *table = &tap_user_tables.items[named->place.image];
	uint64_t address = tap_user_place_offset(&named->place);
	const struct tap_user_symbol *symbol = tap_user_table_find(
		table->symbols, table->symbol_count, sizeof(*symbol), address - is_return_address);

	if (!symbol || address - is_return_address - symbol->address >= symbol->size)
		return;
	named->symbol = (const char *)table->names + symbol->name;
	named->offset = address - symbol->address;
	named->size = symbol->size;
}

static struct named_place look_up(struct tap_context *c, unsigned long address,
				  bool is_return_address)
{
	struct named_place named = { 0 };

	if (!tap_user_locate(c, address, &named.place) || !named.place.file)
		return named;
	named.offset = address - named.place.start;
	named.size = named.place.size;

	if (named.place.image >= 0)
		find_symbol(&named, is_return_address);
	return named;
}

/* NULL outside any file. */
static const char *module_of(struct tap_context *c, const struct tap_user_place *place)
{
	char *copy = c->scratch + LINE_SIZE;

	if (!place->file)
		return NULL;
	if (place->image >= 0)
		return tap_user_images.items[place->image].name;
	tap_copy_dentry_name(c, copy, TAP_SCRATCH_SIZE - LINE_SIZE, place->file->f_path.dentry);
	return copy;
}

static size_t describe(struct tap_context *c, char *out, size_t size, unsigned long address,
		       bool is_return_address, enum style style)
{
	struct named_place named = look_up(c, address, is_return_address);
	const char *module = module_of(c, &named.place);

	if (!module || (!named.symbol && style == STYLE_BRIEF))
		return scnprintf(out, size, "0x%lx", address);
	if (!named.symbol && style == STYLE_SHORT)
		return scnprintf(out, size, "0x%lx [%s+0x%lx]", address, kbasename(module),
				 named.offset);
	if (!named.symbol)
		return scnprintf(out, size, "0x%lx [%s+0x%lx/0x%lx]", address, module, named.offset,
				 named.size);
	if (style == STYLE_BRIEF)
		return scnprintf(out, size, "%s+0x%lx", named.symbol, named.offset);
	if (style == STYLE_SHORT)
		return scnprintf(out, size, "%s+0x%lx [%s]", named.symbol, named.offset,
				 kbasename(module));
	return scnprintf(out, size, "%s+0x%lx/0x%lx [%s]", named.symbol, named.offset, named.size,
			 module);
}

const char *tap_fn_usymname(struct tap_context *c, char *out, int64_t address)
{
	const char *name = look_up(c, address, false).symbol;

	if (!name)
		snprintf(c->scratch, TAP_SCRATCH_SIZE, "0x%lx", (unsigned long)address);
	return tap_string_copy(c, out, name ?: c->scratch);
}

const char *tap_fn__usym_describe(struct tap_context *c, char *out, int64_t address,
				  int64_t is_return_address, int64_t style)
{
	describe(c, c->scratch, LINE_SIZE, address, is_return_address, style);
	return tap_string_copy(c, out, c->scratch);
}

const char *tap_fn_umodname(struct tap_context *c, char *out, int64_t address)
{
	struct named_place named = look_up(c, address, false);
	const char *module = module_of(c, &named.place);

	if (!module)
		tap_fail(c, "the current process has no file mapped at 0x%lx",
			 (unsigned long)address);
	return tap_string_copy(c, out, module ?: "");
}

void tap_fn__usyms_print(struct tap_context *c, const char *addresses, int64_t style)
{
	unsigned long address;

	for (unsigned i = 0; tap_stack_text_next(&addresses, &address); i++) {
		size_t length = style == STYLE_FULL ? sprintf(c->scratch, " 0x%lx : ", address) : 0;

		length +=
			describe(c, c->scratch + length, LINE_SIZE - length, address, i > 0, style);
		c->scratch[length++] = '\n';
		tap_print_text(c, c->scratch, length);
	}
}

const char *tap_fn_sprint_usyms(struct tap_context *c, char *out, const char *addresses)
{
	unsigned long address;
	size_t length = 0;

	*out = '\0';
	for (unsigned i = 0; tap_stack_text_next(&addresses, &address); i++) {
		describe(c, c->scratch, LINE_SIZE - 1, address, i > 0, STYLE_SHORT);
		if (!tap_stack_text_append(c, out, &length, strcat(c->scratch, "\n")))
			break;
	}
	return out;
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* Names for addresses of the current process, and stacks made of them. */
// needs: services/user_walk data/string
#include <linux/fs.h>
#include <linux/sizes.h>

#include "builtins/dentry_name.h"
#include "builtins/stack_text.h"
#include "builtins/user_names.h"
#include "services/user_maps.h"
#include "services/user_walk.h"
#include "tap/string.h"

enum style {
	STYLE_BRIEF, /* main+0x10 */
	STYLE_SHORT, /* main+0x10 [prog] */
	STYLE_FULL, /* main+0x10/0x40 [/bin/prog] */
};

/* The scratch space holds a line, and then the name of a file. */
enum {
	LINE_SIZE = TAP_SCRATCH_SIZE - (NAME_MAX + 1)
};

/* Without tables: a loader maps a file's start just below its code, apart from some alignment. */
static unsigned long start_of_file(struct tap_context *c, const struct vm_area_struct *code)
{
	enum {
		MOST_MAPPINGS = 64
	};
	unsigned long likely = code->vm_start - (code->vm_pgoff << PAGE_SHIFT), start = likely;
	struct vm_area_struct *mapping;

	if (!code->vm_file || !code->vm_pgoff)
		return code->vm_start;
	mapping = tap_user_mapping_from(c, likely - min_t(unsigned long, likely, SZ_256K));
	for (int i = 0; mapping && mapping != code && i < MOST_MAPPINGS;
	     i++, mapping = tap_user_mapping_from(c, mapping->vm_end))
		if (mapping->vm_file == code->vm_file && !mapping->vm_pgoff &&
		    mapping->vm_start <= likely)
			start = mapping->vm_start;
	return start;
}

static void name_from_tables(struct tap_user_name *name, bool is_return_address)
{
	const struct tap_tables *tables = name->place.tables;
	const struct tap_unwind_rule *rule = NULL;

	tap_user_rule(&name->place, &rule);
	name->is_signal_return = rule && (rule->flags & TAP_UNWIND_SIGNAL);

	/* No call comes before the code that a signal's handler returns to. */
	uint32_t within = name->place.offset + (is_return_address && name->is_signal_return);
	const struct tap_user_symbol *symbol =
		TAP_TABLE_FIND(tables, TAP_PART_SYMBOLS, struct tap_user_symbol, within);

	if (!symbol || within - symbol->address >= symbol->size)
		return;
	name->symbol = tap_table_name(tables, symbol->name);
	name->offset -= symbol->address;
	name->size = symbol->size;
}

struct tap_user_name tap_user_name_at(struct tap_context *c, const struct tap_user_place *near,
				      unsigned long address, bool is_return_address)
{
	struct tap_user_name name = { .place = *near };

	/* A return address may be the first of the next function. */
	if (!tap_user_locate(c, address - is_return_address, &name.place))
		return name;

	struct vm_area_struct *mapping = name.place.mapping;
	const struct tap_generated_code *generated =
		!name.place.tables && tap_may_be_generated(mapping)
			? tap_generated_code_at(c, address - is_return_address)
			: NULL;

	if (generated) {
		name.place.file = "JIT";
		name.symbol = generated->name;
		name.offset = address - generated->start;
		name.size = generated->size;
		return name;
	}
	name.offset = name.place.tables ? name.place.offset + is_return_address
					: address - start_of_file(c, mapping);
	name.size = name.offset + (mapping->vm_end - address);
	if (name.place.tables)
		name_from_tables(&name, is_return_address);
	return name;
}

/* NULL outside any file. */
static const char *module_of(struct tap_context *c, const struct tap_user_place *place)
{
	char *copy = c->scratch + LINE_SIZE;

	if (place->file || !place->mapping || !place->mapping->vm_file)
		return place->file;
	tap_copy_dentry_name(c, copy, TAP_SCRATCH_SIZE - LINE_SIZE,
			     place->mapping->vm_file->f_path.dentry);
	return copy;
}

static size_t describe(struct tap_context *c, char *out, size_t size, unsigned long address,
		       const struct tap_user_name *name, enum style style)
{
	const char *module = module_of(c, &name->place);

	if (!module || (!name->symbol && style == STYLE_BRIEF))
		return scnprintf(out, size, "0x%lx", address);
	if (!name->symbol && style == STYLE_SHORT)
		return scnprintf(out, size, "0x%lx [%s+0x%lx]", address, kbasename(module),
				 name->offset);
	if (!name->symbol)
		return scnprintf(out, size, "0x%lx [%s+0x%lx/0x%lx]", address, module, name->offset,
				 name->size);
	if (style == STYLE_BRIEF)
		return scnprintf(out, size, "%s+0x%lx", name->symbol, name->offset);
	if (style == STYLE_SHORT)
		return scnprintf(out, size, "%s+0x%lx [%s]", name->symbol, name->offset,
				 kbasename(module));
	return scnprintf(out, size, "%s+0x%lx/0x%lx [%s]", name->symbol, name->offset, name->size,
			 module);
}

const char *tap_fn_usymname(struct tap_context *c, char *out, int64_t address)
{
	const char *symbol = tap_user_name_of(c, address, false).symbol;

	if (!symbol)
		snprintf(c->scratch, TAP_SCRATCH_SIZE, "0x%lx", (unsigned long)address);
	return tap_string_copy(c, out, symbol ?: c->scratch);
}

const char *tap_fn_usymdata(struct tap_context *c, char *out, int64_t address)
{
	struct tap_user_name name = tap_user_name_of(c, address, false);

	describe(c, c->scratch, LINE_SIZE, address, &name, STYLE_FULL);
	return tap_string_copy(c, out, c->scratch);
}

const char *tap_fn_umodname(struct tap_context *c, char *out, int64_t address)
{
	struct tap_user_name name = tap_user_name_of(c, address, false);
	const char *module = module_of(c, &name.place);

	if (!module)
		tap_fail(c, "the current process has no file mapped at 0x%lx",
			 (unsigned long)address);
	return tap_string_copy(c, out, module ?: "");
}

static void print_line(struct tap_context *c, size_t length)
{
	c->scratch[length++] = '\n';
	tap_print_text(c, c->scratch, length);
}

void tap_print_user_frame(struct tap_context *c, unsigned long address,
			  const struct tap_user_name *name, const char *source, unsigned line)
{
	size_t length = sprintf(c->scratch, " 0x%lx : ", address);

	length += describe(c, c->scratch + length, LINE_SIZE - length, address, name, STYLE_FULL);
	if (source)
		length += scnprintf(c->scratch + length, LINE_SIZE - length, " at %s:%u", source,
				    line);
	print_line(c, length);
}

static void print_cut(struct tap_context *c)
{
	print_line(c, sprintf(c->scratch, " " TAP_CUT_NAME));
}

void tap_print_user_stack(struct tap_context *c,
			  void (*print)(struct tap_context *c, unsigned long address,
					bool is_return_address))
{
	struct tap_user_walk walk;

	if (!tap_user_walk_start(c, &walk))
		return;
	do
		print(c, walk.pc, walk.is_return_address);
	while (tap_user_walk_step(&walk));
	if (walk.cut)
		print_cut(c);
	tap_count_user_stack(walk.cut);
}

static void print_in_full(struct tap_context *c, unsigned long address, bool is_return_address)
{
	struct tap_user_name name = tap_user_name_of(c, address, is_return_address);

	tap_print_user_frame(c, address, &name, NULL, 0);
}

static void print_briefly(struct tap_context *c, unsigned long address, bool is_return_address)
{
	struct tap_user_name name = tap_user_name_of(c, address, is_return_address);

	print_line(c, describe(c, c->scratch, LINE_SIZE, address, &name, STYLE_BRIEF));
}

void tap_fn_print_ubacktrace(struct tap_context *c)
{
	tap_print_user_stack(c, print_in_full);
}

void tap_fn_print_ubacktrace_brief(struct tap_context *c)
{
	tap_print_user_stack(c, print_briefly);
}

void tap_fn_print_usyms(struct tap_context *c, const char *addresses)
{
	bool is_return_address = false;
	unsigned long address;

	while (tap_stack_text_next(&addresses, &address)) {
		struct tap_user_name name = tap_user_name_of(c, address, is_return_address);

		tap_print_user_frame(c, address, &name, NULL, 0);
		is_return_address = !name.is_signal_return;
	}
	if (str_has_prefix(addresses, TAP_CUT_MARK))
		print_cut(c);
}

const char *tap_fn_sprint_usyms(struct tap_context *c, char *out, const char *addresses)
{
	static const char cut_line[] = TAP_CUT_NAME "\n";
	size_t length = 0, kept = 0; /* as much as leaves room for that */
	bool is_return_address = false, fits = true;
	unsigned long address;

	*out = '\0';
	while (fits && tap_stack_text_next(&addresses, &address)) {
		struct tap_user_name name = tap_user_name_of(c, address, is_return_address);

		describe(c, c->scratch, LINE_SIZE - 1, address, &name, STYLE_SHORT);
		fits = tap_stack_text_append(c, out, &length, strcat(c->scratch, "\n"));
		if (length + strlen(cut_line) < tap_string_size)
			kept = length;
		is_return_address = !name.is_signal_return;
	}
	if (!fits || str_has_prefix(addresses, TAP_CUT_MARK))
		tap_stack_text_append(c, out, &kept, cut_line);
	return out;
}

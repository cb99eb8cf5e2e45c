// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Reads the variable names in calls.def. A variable's value is a call of a built-in that names an
 * argument by its place and never a system call, so that sites can share their handlers.
 */
#include "provider/syscall/variables.h"

#include "common/text.h"
#include "tap/syscall/tables.h"

static const char *const argument_names[TAP_CALL_COUNT][TAP_SYSCALL_ARGUMENTS + 1] = {
#define IN(type, names) #names,
#define OUT(type, names) #names,
#define EXTRA(type, names) #names,
#define CALL(name, result, list) { list NULL },
#include "tap/syscall/calls.def"
};

static const struct syscall_variable address_parts[] = {
	{ "uaddr_af", VIEW_ADDRESS_PART, 1, TAP_PART_FAMILY },
	{ "uaddr_ip", VIEW_ADDRESS_PART, 1, TAP_PART_HOST },
	{ "uaddr_ip_port", VIEW_ADDRESS_PART, 1, TAP_PART_PORT },
	{ "uaddr_ipv6_flowinfo", VIEW_ADDRESS_PART, 1, TAP_PART_FLOW },
	{ "uaddr_ipv6_scope_id", VIEW_ADDRESS_PART, 1, TAP_PART_SCOPE },
	{ 0 },
};

static const struct syscall_variable pipe_ends[] = {
	{ "pipe0", VIEW_INT_ELEMENT, 0, 0 },
	{ "pipe1", VIEW_INT_ELEMENT, 0, 1 },
	{ 0 },
};

static const struct syscall_variable file_times[] = {
	{ "actime", VIEW_TIME_ELEMENT, 1, 0 },
	{ "modtime", VIEW_TIME_ELEMENT, 1, 1 },
	{ 0 },
};

static const struct syscall_variable *const parts_of_arguments[TAP_CALL_COUNT] = {
	[TAP_SYS_bind] = address_parts,
	[TAP_SYS_connect] = address_parts,
	[TAP_SYS_pipe] = pipe_ends,
	[TAP_SYS_utime] = file_times,
};

enum operand {
	TAKES_INDEX = 1,
	TAKES_DETAIL = 2,
	TAKES_BUFFER_LIMIT = 4, /* the global syscall_string_trunc */
};

static const struct {
	enum intrinsic reader;
	unsigned operands;
} views[VIEW_COUNT] = {
	[VIEW_NUMBER] = { INTRINSIC_SYSCALL_ARGUMENT, TAKES_INDEX },
	[VIEW_TEXT] = { INTRINSIC_SYSCALL_TEXT, TAKES_INDEX | TAKES_BUFFER_LIMIT },
	[VIEW_UNQUOTED] = { INTRINSIC_SYSCALL_UNQUOTED, TAKES_INDEX },
	[VIEW_ADDRESS_PART] = { INTRINSIC_SYSCALL_ADDRESS_PART, TAKES_INDEX | TAKES_DETAIL },
	[VIEW_INT_ELEMENT] = { INTRINSIC_SYSCALL_INT_ELEMENT, TAKES_INDEX | TAKES_DETAIL },
	[VIEW_TIME_ELEMENT] = { INTRINSIC_SYSCALL_TIME_ELEMENT, TAKES_INDEX | TAKES_DETAIL },
	[VIEW_REGISTER] = { INTRINSIC_SYSCALL_REGISTER, TAKES_INDEX },
	[VIEW_NAME] = { INTRINSIC_SYSCALL_NAME, 0 },
	[VIEW_KERNEL_NAME] = { INTRINSIC_SYSCALL_KERNEL_NAME, 0 },
	[VIEW_CALL_NUMBER] = { INTRINSIC_SYSCALL_NUMBER, 0 },
	[VIEW_ARGUMENTS_TEXT] = { INTRINSIC_SYSCALL_ARGUMENTS_TEXT, TAKES_BUFFER_LIMIT },
	[VIEW_RESULT] = { INTRINSIC_SYSCALL_RESULT, 0 },
	[VIEW_RESULT_TEXT] = { INTRINSIC_SYSCALL_RESULT_TEXT, 0 },
	[VIEW_REGS] = { INTRINSIC_SYSCALL_REGS, 0 },
};

static const enum intrinsic writers[VIEW_COUNT] = {
	[VIEW_NUMBER] = INTRINSIC_SYSCALL_SET_ARGUMENT,
	[VIEW_REGISTER] = INTRINSIC_SYSCALL_SET_REGISTER,
	[VIEW_RESULT] = INTRINSIC_SYSCALL_SET_RESULT,
};

/* These write only a value that differs, since they run whether or not the script assigned it. */
static const enum intrinsic updaters[VIEW_COUNT] = {
	[VIEW_NUMBER] = INTRINSIC_SYSCALL_SET_CHANGED_ARGUMENT,
	[VIEW_UNQUOTED] = INTRINSIC_SYSCALL_SET_CHANGED_STRING,
};

static void add(struct arena *arena, syscall_variable_vec *variables, const char *name,
		enum syscall_view view, unsigned index)
{
	VEC_PUSH(arena, variables, (struct syscall_variable){ name, view, index, 0 });
}

static void add_stem(struct arena *arena, syscall_variable_vec *variables, const char *stem,
		     enum tap_argument_kind kind, unsigned index)
{
	if (kind == TAP_KIND_NUMBER || kind == TAP_KIND_NAMED)
		add(arena, variables, stem, VIEW_NUMBER, index);
	else
		add(arena, variables, arena_printf(arena, "%s_uaddr", stem), VIEW_NUMBER, index);
	if (kind == TAP_KIND_NAMED || kind == TAP_KIND_STRUCTURE)
		add(arena, variables, arena_printf(arena, "%s_str", stem), VIEW_TEXT, index);
	if (kind == TAP_KIND_STRING) {
		add(arena, variables, stem, VIEW_TEXT, index);
		add(arena, variables, arena_printf(arena, "%s_unquoted", stem), VIEW_UNQUOTED,
		    index);
	}
}

static void add_argument(struct arena *arena, syscall_variable_vec *variables, unsigned call,
			 unsigned index)
{
	const char *names = argument_names[call][index];
	string_vec words = text_split(arena, names, " ");

	VEC_EACH(each, &words) {
		const char *word = *each;

		if (*word == '$')
			add(arena, variables, word, VIEW_NUMBER, index);
		else if (*word == '=')
			add(arena, variables, word + 1, VIEW_NUMBER, index);
		else if (*word == '~' || *word == '!')
			add(arena, variables, word + 1, *word == '~' ? VIEW_TEXT : VIEW_UNQUOTED,
			    index);
		else
			add_stem(arena, variables, word,
				 tap_types[tap_calls[call].arguments[index].type].kind, index);
	}
	if (!strchr(names, '$'))
		add(arena, variables, arena_printf(arena, "$%s", words.items[0]), VIEW_NUMBER,
		    index);
}

void syscall_add_arguments(struct arena *arena, syscall_variable_vec *variables, unsigned call)
{
	for (unsigned index = 0; argument_names[call][index]; index++)
		add_argument(arena, variables, call, index);
	for (const struct syscall_variable *part = parts_of_arguments[call]; part && part->name;
	     part++)
		VEC_PUSH(arena, variables, *part);
}

enum value_type syscall_variable_type(const struct syscall_variable *variable)
{
	return intrinsics[views[variable->view].reader].result;
}

static struct node *call_intrinsic(struct node_maker maker, enum intrinsic which,
				   const struct syscall_variable *variable)
{
	unsigned operands = views[variable->view].operands;
	struct node *arguments[3];
	size_t count = 0;

	if (operands & TAKES_INDEX)
		arguments[count++] = node_number(maker, variable->index);
	if (operands & TAKES_DETAIL)
		arguments[count++] = node_number(maker, variable->detail);
	if (operands & TAKES_BUFFER_LIMIT)
		arguments[count++] = node_name(maker, "syscall_string_trunc");
	return node_intrinsic(maker, which, count, count ? arguments : NULL);
}

struct node *syscall_variable_value(struct node_maker maker,
				    const struct syscall_variable *variable)
{
	return call_intrinsic(maker, views[variable->view].reader, variable);
}

struct node *syscall_variable_store(struct node_maker maker,
				    const struct syscall_variable *variable)
{
	enum intrinsic writer = writers[variable->view];

	return writer ? call_intrinsic(maker, writer, variable) : NULL;
}

struct node *syscall_variable_update(struct node_maker maker,
				     const struct syscall_variable *variable)
{
	enum intrinsic updater = updaters[variable->view];

	return updater ? call_intrinsic(maker, updater, variable) : NULL;
}

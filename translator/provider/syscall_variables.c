// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Reads the variable names in calls.def. A variable's value is a call of a built-in that names an
 * argument by its place and never a system call, so that sites can share their handlers.
 */
#include "provider/syscall_variables.h"

#include "common/text.h"
#include "tap/syscall.h"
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

#define READER(name, unit_name, type)                                                             \
	{                                                                                         \
		.symbol = "tap_syscall_" name, .unit = unit_name, .result = type, .is_pure = true \
	}
#define EVENT "probes/syscall_event"
#define DECODE "probes/syscall_decode"

static const struct {
	struct builtin builtin;
	unsigned operands;
} views[VIEW_COUNT] = {
	[VIEW_NUMBER] = { READER("argument", EVENT, TYPE_LONG), TAKES_INDEX },
	[VIEW_TEXT] = { READER("text", DECODE, TYPE_STRING), TAKES_INDEX | TAKES_BUFFER_LIMIT },
	[VIEW_UNQUOTED] = { READER("unquoted", DECODE, TYPE_STRING), TAKES_INDEX },
	[VIEW_ADDRESS_PART] = { READER("address_part", DECODE, TYPE_STRING),
				TAKES_INDEX | TAKES_DETAIL },
	[VIEW_INT_ELEMENT] = { READER("int_element", DECODE, TYPE_LONG),
			       TAKES_INDEX | TAKES_DETAIL },
	[VIEW_TIME_ELEMENT] = { READER("time_element", DECODE, TYPE_LONG),
				TAKES_INDEX | TAKES_DETAIL },
	[VIEW_REGISTER] = { READER("register", EVENT, TYPE_LONG), TAKES_INDEX },
	[VIEW_NAME] = { READER("name", EVENT, TYPE_STRING), 0 },
	[VIEW_KERNEL_NAME] = { READER("kernel_name", EVENT, TYPE_STRING), 0 },
	[VIEW_CALL_NUMBER] = { READER("number", EVENT, TYPE_LONG), 0 },
	[VIEW_ARGUMENTS_TEXT] = { READER("arguments_text", DECODE, TYPE_STRING),
				  TAKES_BUFFER_LIMIT },
	[VIEW_RESULT] = { READER("result", EVENT, TYPE_LONG), 0 },
	[VIEW_RESULT_TEXT] = { READER("result_text", "builtins/errno", TYPE_STRING), 0 },
	[VIEW_REGS] = { READER("regs", EVENT, TYPE_LONG), 0 },
};

#define WRITER(name)                                                           \
	{                                                                      \
		.symbol = "tap_syscall_set_" name, .unit = "builtins/syscall", \
		.result = TYPE_LONG, .can_fail = true, .needs_guru = true      \
	}

static const struct builtin writers[VIEW_COUNT] = {
	[VIEW_NUMBER] = WRITER("argument"),
	[VIEW_REGISTER] = WRITER("register"),
	[VIEW_RESULT] = WRITER("result"),
};

/* These write only a value that differs, since they run whether or not the script assigned it. */
static const struct builtin updaters[VIEW_COUNT] = {
	[VIEW_NUMBER] = WRITER("changed_argument"),
	[VIEW_UNQUOTED] = WRITER("changed_string"),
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
	return views[variable->view].builtin.result;
}

static struct node *call_builtin(struct node_maker maker, const struct builtin *builtin,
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
	return node_builtin(maker, builtin, count, count ? arguments : NULL);
}

struct node *syscall_variable_value(struct node_maker maker,
				    const struct syscall_variable *variable)
{
	return call_builtin(maker, &views[variable->view].builtin, variable);
}

struct node *syscall_variable_store(struct node_maker maker,
				    const struct syscall_variable *variable)
{
	const struct builtin *writer = &writers[variable->view];

	return writer->symbol ? call_builtin(maker, writer, variable) : NULL;
}

struct node *syscall_variable_update(struct node_maker maker,
				     const struct syscall_variable *variable)
{
	const struct builtin *updater = &updaters[variable->view];

	return updater->symbol ? call_builtin(maker, updater, variable) : NULL;
}

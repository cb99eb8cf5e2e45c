// SPDX-License-Identifier: GPL-2.0-or-later
/* Built-ins that ask about the current system call's ABI, and those that change a call. */
// needs: services/syscall_event
#include <linux/bsearch.h>
#include <linux/sort.h>
#include <linux/string.h>

#include "services/user_space.h"
#include "core/mechanism.h"
#include "services/syscall_abi.h"
#include "services/syscall_event.h"

struct numbered_name {
	const char *name;
	long number;
};

static const struct tap_abi *const abis[] = { TAP_ARCH_ABIS };

/* By name, since scripts call syscall_num() on every hit. */
static struct {
	struct numbered_name names[TAP_SYSCALL_SLOTS];
	size_t count;
} indexes[ARRAY_SIZE(abis)];

static int compare_names(const void *left, const void *right)
{
	return strcmp(((const struct numbered_name *)left)->name,
		      ((const struct numbered_name *)right)->name);
}

static int index_names(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(abis); i++) {
		for (unsigned slot = 0; slot < TAP_SYSCALL_SLOTS; slot++) {
			struct numbered_name entry = { tap_forms[abis[i]->forms[slot]].name,
						       tap_abi_number(abis[i], slot) };

			if (abis[i]->forms[slot] != TAP_SYS_ni_syscall)
				indexes[i].names[indexes[i].count++] = entry;
		}
		sort(indexes[i].names, indexes[i].count, sizeof(struct numbered_name),
		     compare_names, NULL);
	}
	return 0;
}

TAP_SERVICE(syscall_name_service, index_names, NULL);

static long number_in_progress(struct tap_context *c)
{
	return c->task->flags & PF_KTHREAD ? -1 : syscall_get_nr(c->task, task_pt_regs(c->task));
}

static bool stands_in_for_32_bits(struct tap_context *c)
{
	return c->task != current && tap_user_space_size(c) - 1 <= U32_MAX;
}

/* Each unit has its own copy of the ABI tables, so they are told apart by name. */
static size_t current_abi(struct tap_context *c)
{
	const struct tap_syscall_event *event = tap_syscall_event(c);
	const struct tap_abi *abi = event ? event->abi : tap_arch_call_abi(number_in_progress(c));
	size_t i = 0;

	/* A 64-bit kernel's 32-bit ABI is its second. */
	if (stands_in_for_32_bits(c))
		return ARRAY_SIZE(abis) > 1;
	while (strcmp(abis[i]->name, abi->name) != 0)
		i++;
	return i;
}

const char *tap_fn_syscall_name(struct tap_context *c, char *out, int64_t number)
{
	const struct tap_abi *abi = abis[current_abi(c)];

	if (number != (long)number)
		return tap_form_name(out, TAP_SYS_ni_syscall, number);

	/* A number may name its ABI itself, as x32's do. */
	for (size_t i = 0; i < ARRAY_SIZE(abis); i++)
		if (abis[i]->base && tap_abi_form(abis[i], number) != TAP_SYS_ni_syscall)
			abi = abis[i];
	return tap_form_name(out, tap_abi_form(abi, number), number);
}

int64_t tap_fn_syscall_num(struct tap_context *c, const char *name)
{
	size_t abi = current_abi(c);
	const struct numbered_name *found =
		bsearch(&(struct numbered_name){ .name = name }, indexes[abi].names,
			indexes[abi].count, sizeof(*found), compare_names);

	return found ? found->number : -1;
}

int64_t tap_fn__stp_syscall_nr(struct tap_context *c)
{
	const struct tap_syscall_event *event = tap_syscall_event(c);

	return event ? event->number : number_in_progress(c);
}

int64_t tap_fn_probing_32bit_app(struct tap_context *c)
{
	const struct tap_syscall_event *event = tap_syscall_event(c);

	if (event)
		return event->abi->pointer_size == 4;
	return stands_in_for_32_bits(c) ||
	       (!(current->flags & PF_KTHREAD) && tap_arch_task_is_32bit());
}

int64_t tap_syscall_set_register(struct tap_context *c, int64_t index, int64_t value)
{
	struct tap_syscall_event *event = c->event;

	if (event->has_returned) {
		tap_fail(c,
			 "the system call has returned; change its arguments in the entry probe");
		return value;
	}
	tap_arch_set_syscall_register(event->regs, event->abi->register_size, index, value);
	if (event->kept)
		event->kept->registers[index] = value;
	return value;
}

int64_t tap_syscall_set_argument(struct tap_context *c, int64_t index, int64_t value)
{
	const struct tap_syscall_event *event = c->event;
	int register_index = tap_event_register_of(event, index);

	if (register_index >= 0)
		return tap_syscall_set_register(c, register_index, value);
	tap_fail(c, "this argument of %s cannot be changed: on %s it is not one register's value",
		 tap_forms[event->form].name, event->abi->name);
	return value;
}

int64_t tap_syscall_set_result(struct tap_context *c, int64_t value)
{
	struct tap_syscall_event *event = c->event;

	syscall_set_return_value(current, event->regs, tap_result_is_error(value) ? value : 0,
				 value);
	event->kept->result = value;
	return value;
}

int64_t tap_syscall_set_changed_argument(struct tap_context *c, int64_t index, int64_t value)
{
	return value == tap_event_argument(c->event, index)
		       ? value
		       : tap_syscall_set_argument(c, index, value);
}

/* The program's buffer is overwritten in place, so the script must know that there is room. */
int64_t tap_syscall_set_changed_string(struct tap_context *c, int64_t index, const char *string)
{
	uint64_t address = tap_event_argument(c->event, index);
	size_t size = min_t(size_t, tap_string_size, TAP_SCRATCH_SIZE);

	if (tap_event_call(c->event)->arguments[index].type != TAP_TYPE_PATH) {
		tap_fail(
			c,
			"this argument is a buffer with a length; change it with set_user_string_n()");
		return 0;
	}

	/* An unreadable string's variable held its address. */
	if (tap_peek_string(TAP_USER, c->scratch, address, size) < 0)
		snprintf(c->scratch, size, "0x%llx", address);
	if (strncmp(c->scratch, string, size - 1) != 0 &&
	    !tap_poke(TAP_USER, address, string, strlen(string) + 1))
		tap_fail(c, "cannot write the new string to the program's memory at 0x%llx",
			 address);
	return 0;
}

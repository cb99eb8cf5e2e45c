// SPDX-License-Identifier: GPL-2.0-or-later
/* Finds a system call's arguments in its registers or in memory, whatever its form and ABI. */
// needs: data/syscall_tables data/format
#include "services/syscall_event.h"

#include <linux/ptrace.h>
#include <linux/sched.h>

#include <asm/syscall.h>

#include "tap/syscall/positions.h"

enum {
	MMAP2_UNIT = 4096,
	IPC_VERSION_SHIFT = 16,
	LOW_HALF = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__, /* which register of a pair */
};

bool tap_peek_user_integer(uint64_t address, unsigned size, uint64_t *value)
{
	union {
		uint16_t two;
		uint32_t four;
		uint64_t eight;
	} bytes;

	if (!tap_peek(TAP_USER, &bytes, address, size))
		return false;
	*value = size == 2 ? bytes.two : size == 4 ? bytes.four : bytes.eight;
	return true;
}

/* A 32-bit call may leave anything in the upper half of a 64-bit register. */
static uint64_t cut(const struct tap_syscall_event *event, unsigned long word)
{
	return event->abi->register_size == 4 ? (uint32_t)word : word;
}

static uint64_t register_at(const struct tap_syscall_event *event, unsigned index)
{
	unsigned long registers[TAP_ARCH_SYSCALL_REGISTERS];

	if (event->kept)
		return cut(event, event->kept->registers[index]);
	tap_arch_syscall_registers(event->regs, registers);
	return cut(event, registers[index]);
}

static uint64_t word_at(const struct tap_syscall_event *event, unsigned index)
{
	if (index >= (event->is_unpacked ? TAP_SYSCALL_ARGUMENTS : TAP_ARCH_SYSCALL_REGISTERS))
		return 0;
	return event->is_unpacked ? cut(event, event->kept->words[index])
				  : register_at(event, index);
}

static uint64_t pair_at(const struct tap_syscall_event *event, unsigned first, unsigned low)
{
	return word_at(event, first + low) | word_at(event, first + !low) << 32;
}

static bool read_words(const struct tap_syscall_event *event, unsigned long address, unsigned count,
		       unsigned long *words)
{
	unsigned size = event->abi->pointer_size;
	uint64_t value;

	for (unsigned i = 0; i < count; i++) {
		if (!tap_peek_user_integer(cut(event, address) + i * size, size, &value))
			return false;
		words[i] = value;
	}
	return true;
}

/* `words` are ipc's first, second, third, ptr and fifth. */
static bool gather_ipc(const struct tap_syscall_event *event, unsigned call, unsigned long *words)
{
	bool has_version = (uint32_t)event->kept->registers[0] >> IPC_VERSION_SHIFT;

	for (unsigned i = 0; i + 1 < TAP_SYSCALL_ARGUMENTS; i++)
		words[i] = event->kept->registers[i + 1];
	if (call == TAP_SYS_semtimedop && event->form == TAP_SYS_s390_ipc)
		words[4] = words[2];
	if (call == TAP_SYS_semctl)
		return read_words(event, words[3], 1, &words[3]);
	if (call == TAP_SYS_msgrcv && !has_version)
		return read_words(event, words[3], 2, &words[3]);
	return true;
}

/* A call whose selector is unknown, or whose arguments are unreadable, stays the multiplexer's. */
static void demultiplex(struct tap_syscall_event *event, const struct tap_subcall *subcalls)
{
	bool is_ipc = tap_forms[event->form].call == TAP_SYS_ipc;
	uint32_t selector =
		is_ipc ? (uint16_t)event->kept->registers[0] : event->kept->registers[0];
	unsigned long words[TAP_SYSCALL_ARGUMENTS];
	unsigned count = 0;

	if (selector >= TAP_SUBCALLS || !subcalls[selector].call)
		return;
	const struct tap_subcall *subcall = &subcalls[selector];

	while (subcall->layout[count])
		count++;
	if (is_ipc ? !gather_ipc(event, subcall->call, words)
		   : !read_words(event, event->kept->registers[1], count, words))
		return;
	for (unsigned i = 0; i < count; i++)
		if (subcall->layout[i] != '_')
			event->kept->words[subcall->layout[i] - '0'] = words[i];
	event->form = subcall->call;
	event->is_unpacked = true;
}

void tap_event_keep(struct tap_syscall_event *event, struct tap_syscall_values *values)
{
	if (event->kept)
		*values = *event->kept;
	else
		tap_arch_syscall_registers(event->regs, values->registers);
	event->kept = values;
}

void tap_event_unpack(struct tap_syscall_event *event)
{
	const struct tap_subcall *subcalls = tap_subcalls(tap_forms[event->form].call);

	for (unsigned i = 0; i < TAP_SYSCALL_ARGUMENTS; i++)
		event->kept->words[i] = 0;
	if (subcalls)
		demultiplex(event, subcalls);
	else if (read_words(event, event->kept->registers[0], TAP_SYSCALL_ARGUMENTS,
			    event->kept->words))
		event->is_unpacked = true;
	else
		event->form = TAP_SYS_ni_syscall; /* shows the number and registers, all we have */
}

void tap_event_set_result(struct tap_syscall_event *event, long result)
{
	unsigned long address;

	event->has_returned = true;
	event->kept->result = result;
	if (event->abi->register_size == 4) {
		bool is_error = tap_result_is_error((int32_t)result);

		event->kept->result =
			is_error ? (int64_t)(int32_t)result : (int64_t)(uint32_t)result;
	}

	/* Through ipc, shmat returns 0 and stores the address. */
	if (event->form == TAP_SYS_shmat && event->is_unpacked && event->kept->result == 0 &&
	    read_words(event, event->kept->registers[3], 1, &address))
		event->kept->result = address;
}

static struct tap_position find(const struct tap_syscall_event *event, int index)
{
	return tap_find_argument(event->abi, &tap_forms[event->form], index);
}

bool tap_event_has_argument(const struct tap_syscall_event *event, unsigned index)
{
	return find(event, index).first >= 0;
}

static bool counts_pages(const struct tap_syscall_event *event, unsigned index)
{
	return index == TAP_SYSCALL_ARGUMENTS - 1 &&
	       tap_forms[event->form].flags & TAP_FORM_PAGE_OFFSET;
}

int tap_event_register_of(const struct tap_syscall_event *event, unsigned index)
{
	struct tap_position position = find(event, index);

	if (counts_pages(event, index))
		return -1;
	return event->is_unpacked || position.shape != TAP_ONE_REGISTER ? -1 : position.first;
}

static int64_t extend(const struct tap_syscall_event *event, uint64_t word, unsigned width)
{
	uint32_t no_id = tap_forms[event->form].flags & TAP_FORM_ID16 ? 0xffff : 0xffffffff;

	switch (width) {
	case TAP_WIDTH_S32:
		return (int32_t)word;
	case TAP_WIDTH_U32:
		return (uint32_t)word;
	case TAP_WIDTH_SLONG:
		return event->abi->register_size == 4 ? (int32_t)word : (int64_t)word;
	case TAP_WIDTH_POINTER:
		return event->abi->pointer_size == 4 ? (uint32_t)word : word;
	case TAP_WIDTH_ID:
		return (word & no_id) == no_id ? -1 : (int64_t)(word & no_id);
	default:
		return word;
	}
}

int64_t tap_event_argument(const struct tap_syscall_event *event, unsigned index)
{
	struct tap_position at = find(event, index);

	if (at.first < 0)
		return 0;
	if (at.shape != TAP_ONE_REGISTER)
		return pair_at(event, at.first, at.shape == TAP_NATIVE_PAIR ? LOW_HALF : 0);
	if (counts_pages(event, index))
		return word_at(event, at.first) * MMAP2_UNIT;
	return extend(event, word_at(event, at.first),
		      tap_types[tap_event_call(event)->arguments[index].type].width);
}

static noinline const char *number_as_name(char *out, int64_t number)
{
	struct tap_text text = { .data = out, .capacity = tap_string_size - 1 };

	tap_format(&text, "%d", &(union tap_value){ .number = number });
	out[text.length < text.capacity ? text.length : text.capacity] = '\0';
	return out;
}

const char *tap_form_name(char *out, unsigned form, int64_t number)
{
	return form == TAP_SYS_ni_syscall ? number_as_name(out, number) : tap_forms[form].name;
}

static int64_t frame_argument(struct tap_context *c, int slot, bool wide)
{
	const struct tap_syscall_event *event = c->event;
	bool is_pair = wide && event->abi->register_size == 4;

	if (slot < 1 || slot + is_pair > TAP_ARCH_SYSCALL_REGISTERS) {
		tap_fail(c, "a system call has no argument %d; they go from 1 to %d",
			 slot + is_pair, TAP_ARCH_SYSCALL_REGISTERS);
		return 0;
	}
	return is_pair ? pair_at(event, slot - 1, LOW_HALF) : word_at(event, slot - 1);
}

static int64_t frame_return_value(struct tap_context *c)
{
	const struct tap_syscall_event *event = c->event;

	if (!event->has_returned)
		tap_fail(c, "the system call has not returned yet; use a .return probe");
	return event->has_returned ? event->kept->result : 0;
}

static unsigned frame_word_size(struct tap_context *c)
{
	return ((const struct tap_syscall_event *)c->event)->abi->pointer_size;
}

const struct tap_frame_access tap_syscall_frame_access = {
	.argument = frame_argument,
	.return_value = frame_return_value,
	.word_size = frame_word_size,
};

/* The built-ins behind a probe's variables. The translator uses them only in these probes. */

const char *tap_syscall_kernel_name(struct tap_context *c, char *out)
{
	const struct tap_syscall_event *event = c->event;

	return tap_form_name(out, event->form, event->number);
}

const char *tap_syscall_name(struct tap_context *c, char *out)
{
	const struct tap_syscall_event *event = c->event;
	const struct tap_form *form = &tap_forms[event->form];

	return tap_form_name(out, form->flags & TAP_FORM_OWN_NAME ? event->form : form->call,
			     event->number);
}

int64_t tap_syscall_number(struct tap_context *c)
{
	return ((const struct tap_syscall_event *)c->event)->number;
}

int64_t tap_syscall_result(struct tap_context *c)
{
	return ((const struct tap_syscall_event *)c->event)->kept->result;
}

int64_t tap_syscall_regs(struct tap_context *c)
{
	return (uintptr_t)((const struct tap_syscall_event *)c->event)->regs;
}

int64_t tap_syscall_register(struct tap_context *c, int64_t index)
{
	return register_at(c->event, index);
}

int64_t tap_syscall_argument(struct tap_context *c, int64_t index)
{
	return tap_event_argument(c->event, index);
}

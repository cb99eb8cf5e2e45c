// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * argstr and the other text variables of system-call probes. Nothing here raises an error: what
 * cannot be read is shown as its address.
 */
// needs: services/syscall_event decode/constants decode/structures
/* decode/sockets */
#include <linux/fcntl.h>
#include <linux/ipc.h>
#include <linux/mm_types.h>
#include <linux/sched.h>
#include <linux/socket.h>
#include <linux/stat.h>

#include <asm/socket.h>
#include <uapi/linux/futex.h>

#include "decode/text.h"

enum {
	MAX_COUNTED_VARIABLES = 256,
	MAX_SHOWN_WORDS = 64,
	PERMISSION_BITS = 0777,
	IOPRIO_CLASS_SHIFT_BITS = 13,
};

uint64_t tap_decode_unsigned(struct tap_decoder *decoder, uint64_t address, unsigned size)
{
	uint64_t value = 0;

	decoder->has_faulted |= !tap_peek_user_integer(address, size, &value);
	return value;
}

int64_t tap_decode_signed(struct tap_decoder *decoder, uint64_t address, unsigned size)
{
	return sign_extend64(tap_decode_unsigned(decoder, address, size), size * 8 - 1);
}

void tap_decode_address(struct tap_decoder *decoder, uint64_t address)
{
	tap_put(&decoder->out, address ? "%#x" : "NULL", NUMBER(address));
}

static void put_escaped(struct tap_text *out, unsigned char byte, bool digit_follows)
{
	if (byte == '"' || byte == '\\')
		tap_put(out, "\\%c", NUMBER(byte));
	else if (byte >= '\t' && byte <= '\r')
		tap_put(out, "%#c", NUMBER(byte));
	else if (byte < ' ' || byte > '~')
		tap_put(out, digit_follows ? "\\%03o" : "\\%o", NUMBER(byte));
	else
		tap_text_add_char(out, byte);
}

/* What does not fit is left out, so that the closing quote and its "..." always show. */
void tap_decode_quoted(struct tap_decoder *decoder, const char *bytes, size_t length, bool has_more)
{
	struct tap_text *out = &decoder->out;

	tap_text_add_char(out, '"');
	for (size_t i = 0; i < length; i++) {
		size_t before = out->length;

		put_escaped(out, bytes[i],
			    i + 1 < length && bytes[i + 1] >= '0' && bytes[i + 1] <= '7');
		if (out->length + strlen("\"...") > out->capacity) {
			tap_note_truncation(decoder->c);
			out->length = before;
			has_more = true;
			break;
		}
	}
	tap_text_add_string(out, has_more ? "\"..." : "\"");
}

void tap_decode_buffer(struct tap_decoder *decoder, uint64_t address, uint64_t length)
{
	size_t shown = min_t(uint64_t, length, decoder->buffer_limit);

	if (address && tap_peek(TAP_USER, decoder->c->scratch, address, shown))
		tap_decode_quoted(decoder, decoder->c->scratch, shown, shown < length);
	else
		tap_decode_address(decoder, address);
}

/* Returns the string's length, or -1. */
static long decode_string(struct tap_decoder *decoder, uint64_t address)
{
	size_t size = min_t(size_t, tap_string_size, TAP_SCRATCH_SIZE);
	long length = tap_peek_string(TAP_USER, decoder->c->scratch, address, size);

	if (length < 0)
		tap_put(&decoder->out, "%#x", NUMBER(address));
	else
		tap_decode_quoted(decoder, decoder->c->scratch, length, length == size - 1);
	return length;
}

void tap_decode_array(struct tap_decoder *decoder, uint64_t address, uint64_t count,
		      unsigned stride,
		      void (*decode)(struct tap_decoder *decoder, uint64_t address))
{
	tap_text_add_char(&decoder->out, '[');
	for (unsigned i = 0; i < count && i < TAP_MAX_SHOWN_ITEMS; i++) {
		tap_text_add_string(&decoder->out, i ? ", " : "");
		decode(decoder, address + i * stride);
	}
	tap_text_add_string(&decoder->out, count > TAP_MAX_SHOWN_ITEMS ? ", ...]" : "]");
}

static bool is_full(const struct tap_decoder *decoder)
{
	return decoder->out.length + strlen(", \"\"...") >= decoder->out.capacity;
}

static void decode_argv(struct tap_decoder *decoder, uint64_t address)
{
	unsigned size = decoder->event->abi->pointer_size;
	uint64_t word;

	tap_text_add_char(&decoder->out, '[');
	for (unsigned i = 0; (word = tap_decode_unsigned(decoder, address + i * size, size)); i++) {
		tap_text_add_string(&decoder->out, i ? ", " : "");
		if (i == MAX_SHOWN_WORDS || is_full(decoder)) {
			tap_text_add_string(&decoder->out, "...");
			break;
		}
		decode_string(decoder, word);
	}
	tap_text_add_char(&decoder->out, ']');
}

/* After an exec the words lie end to end on the new program's stack. */
static void decode_new_argv(struct tap_decoder *decoder)
{
	unsigned long at = current->mm->arg_start;
	long length = 0;

	tap_text_add_char(&decoder->out, '[');
	for (unsigned i = 0; at < current->mm->arg_end; i++, at += length + 1) {
		tap_text_add_string(&decoder->out, i ? ", " : "");
		if (i == MAX_SHOWN_WORDS || is_full(decoder) || length < 0) {
			tap_text_add_string(&decoder->out, "...");
			break;
		}
		length = decode_string(decoder, at);
	}
	tap_text_add_char(&decoder->out, ']');
}

static void decode_envp(struct tap_decoder *decoder, uint64_t address)
{
	unsigned size = decoder->event->abi->pointer_size, count = 0;

	while (count < MAX_COUNTED_VARIABLES &&
	       tap_decode_unsigned(decoder, address + count * size, size))
		count++;
	tap_put(&decoder->out, "%#x /* %d%s var%s */", NUMBER(address), NUMBER(count),
		STRING(count == MAX_COUNTED_VARIABLES ? "+" : ""), STRING(count == 1 ? "" : "s"));
}

/* exec leaves a copy of the program's name just above the new environment. */
static uint64_t string_address(const struct tap_syscall_event *event, unsigned index)
{
	if (tap_event_replaced_program(event) && current->mm)
		return current->mm->env_end;
	return tap_event_argument(event, index);
}

static bool is_filled_by_kernel(const struct tap_decoder *decoder)
{
	return tap_event_call(decoder->event)->arguments[decoder->index].role == TAP_ROLE_OUT;
}

static uint64_t buffer_length(const struct tap_decoder *decoder)
{
	uint64_t size = tap_decode_neighbour(decoder, 1);

	return is_filled_by_kernel(decoder) ? min_t(uint64_t, size, decoder->event->kept->result)
					    : size;
}

static void decode_pointer(struct tap_decoder *decoder, unsigned type, uint64_t address)
{
	const struct tap_syscall_event *event = decoder->event;
	size_t start = decoder->out.length;
	bool is_decoded = true;

	decoder->has_faulted = false;
	if (!address ||
	    (is_filled_by_kernel(decoder) && (!event->has_returned || event->kept->result < 0)))
		is_decoded = false;
	else if (type == TAP_TYPE_PATH)
		decode_string(decoder, string_address(event, decoder->index));
	else if (tap_event_replaced_program(event) && type == TAP_TYPE_ARGV && current->mm)
		decode_new_argv(decoder);
	else if (tap_event_replaced_program(event))
		is_decoded = false;
	else if (type == TAP_TYPE_ARGV)
		decode_argv(decoder, address);
	else if (type == TAP_TYPE_ENVP)
		decode_envp(decoder, address);
	else if (type == TAP_TYPE_BUFFER)
		tap_decode_buffer(decoder, address, buffer_length(decoder));
	else
		is_decoded = tap_decode_structure(decoder, type, address);
	if (!is_decoded || decoder->has_faulted) {
		decoder->out.length = start;
		tap_decode_address(decoder, address);
	}
}

static void put_mode(struct tap_text *out, uint32_t mode)
{
	tap_put(out, "0%02o", NUMBER(mode));
}

/* Names for the high bits, then permissions in octal. */
static void put_named_mode(struct tap_text *out, unsigned set, uint32_t value, uint32_t mode_bits)
{
	if (value & ~mode_bits) {
		tap_put_constant(out, set, value & ~mode_bits);
		tap_text_add_char(out, '|');
	}
	put_mode(out, value & mode_bits);
}

static void put_clone_flags(struct tap_text *out, uint64_t value)
{
	if (value & ~CSIGNAL || !value)
		tap_put_constant(out, TAP_TYPE_NAMESPACE_FLAGS, value & ~CSIGNAL);
	if (value & CSIGNAL) {
		tap_text_add_string(out, value & ~CSIGNAL ? "|" : "");
		tap_put_signal(out, value & CSIGNAL);
	}
}

static bool fcntl_takes_nothing(int command)
{
	return command == F_GETFD || command == F_GETFL || command == F_GETOWN ||
	       command == F_GETSIG || command == F_GETLEASE || command == F_GETPIPE_SZ ||
	       command == F_GET_SEALS;
}

static void decode_fcntl_argument(struct tap_decoder *decoder, int64_t value)
{
	int command = tap_decode_neighbour(decoder, -1);
	bool is_wide_lock = (command >= F_GETLK64 && command <= F_SETLKW64) ||
			    (command >= F_OFD_GETLK && command <= F_OFD_SETLKW);
	size_t start = decoder->out.length;

	decoder->has_faulted = false;
	if (command == F_SETFD)
		tap_put_constant(&decoder->out, TAP_TYPE_DESCRIPTOR_FLAGS, value);
	else if (command == F_SETFL)
		tap_put_constant(&decoder->out, TAP_TYPE_OPEN_FLAGS, value);
	else if (is_wide_lock || command == F_GETLK || command == F_SETLK || command == F_SETLKW)
		tap_decode_file_lock(decoder, value, is_wide_lock);
	else
		tap_put(&decoder->out, value >> 24 ? "%#x" : "%d", NUMBER(value));
	if (decoder->has_faulted) {
		decoder->out.length = start;
		tap_decode_address(decoder, value);
	}
}

/* Some arguments' names depend on another argument. HEX and INT have no names. */
static unsigned names_for(const struct tap_decoder *decoder, unsigned type, int64_t value)
{
	if (type == TAP_TYPE_PROTOCOL) {
		int family = tap_event_argument(decoder->event, 0);

		if (family == AF_NETLINK)
			return TAP_TYPE_NETLINK_PROTOCOL;
		return family == AF_INET || family == AF_INET6 ? type : TAP_TYPE_INT;
	}
	if (type == TAP_TYPE_SOCKET_OPTION) {
		switch (tap_decode_neighbour(decoder, -1)) {
		case SOL_SOCKET:
			return type;
		case SOL_IP:
			return TAP_TYPE_IP_OPTION;
		case SOL_IPV6:
			return TAP_TYPE_IPV6_OPTION;
		case SOL_TCP:
			return TAP_TYPE_TCP_OPTION;
		default:
			return TAP_TYPE_INT;
		}
	}
	if (type == TAP_TYPE_IPC_COMMAND && decoder->event->form == TAP_SYS_semctl &&
	    tap_constant_name(TAP_TYPE_SEMAPHORE_COMMAND, value))
		return TAP_TYPE_SEMAPHORE_COMMAND;
	return type;
}

static void decode_number(struct tap_decoder *decoder, unsigned type, int64_t value)
{
	struct tap_text *out = &decoder->out;

	switch (type) {
	case TAP_TYPE_INT:
	case TAP_TYPE_UINT:
	case TAP_TYPE_LONG:
	case TAP_TYPE_OFFSET:
	case TAP_TYPE_ID:
		return tap_put(out, "%d", NUMBER(value));
	case TAP_TYPE_ULONG:
		return tap_put(out, "%u", NUMBER(value));
	case TAP_TYPE_HEX:
		return tap_put(out, value ? "%#x" : "0", NUMBER(value));
	case TAP_TYPE_LOCATION:
		return tap_decode_address(decoder, value);
	case TAP_TYPE_OCTAL:
	case TAP_TYPE_CREATE_MODE:
		return put_mode(out, value);
	case TAP_TYPE_FILE_MODE:
		return put_named_mode(out, type, value, ~S_IFMT);
	case TAP_TYPE_IPC_FLAGS:
		return put_named_mode(out, type, value, PERMISSION_BITS);
	case TAP_TYPE_SIGNAL:
		return tap_put_signal(out, value);
	case TAP_TYPE_CLONE_FLAGS:
		return put_clone_flags(out, value);
	case TAP_TYPE_FCNTL_ARGUMENT:
		return decode_fcntl_argument(decoder, value);
	case TAP_TYPE_IOPRIO:
		tap_text_add_string(out, "IOPRIO_PRIO_VALUE(");
		tap_put_constant(out, TAP_TYPE_IOPRIO_CLASS, value >> IOPRIO_CLASS_SHIFT_BITS);
		return tap_put(out, ", %d)", NUMBER(value & (BIT(IOPRIO_CLASS_SHIFT_BITS) - 1)));
	default:
		if (names_for(decoder, type, value) == TAP_TYPE_INT)
			return tap_put(out, "%d", NUMBER(value));
		return tap_put_constant(out, names_for(decoder, type, value), value);
	}
}

static unsigned argument_type(const struct tap_decoder *decoder)
{
	return tap_event_call(decoder->event)->arguments[decoder->index].type;
}

static void decode_argument(struct tap_decoder *decoder)
{
	unsigned type = argument_type(decoder), kind = tap_types[type].kind;
	int64_t value = tap_event_argument(decoder->event, decoder->index);

	if (kind == TAP_KIND_NUMBER || kind == TAP_KIND_NAMED)
		decode_number(decoder, type, value);
	else
		decode_pointer(decoder, type, value);
}

/* A bit for each argument that a futex operation uses. */
static unsigned futex_arguments(int operation)
{
	switch (operation & FUTEX_CMD_MASK) {
	case FUTEX_UNLOCK_PI:
	case FUTEX_TRYLOCK_PI:
		return GENMASK(1, 0);
	case FUTEX_WAKE:
		return GENMASK(2, 0);
	case FUTEX_WAIT:
		return GENMASK(3, 0);
	case FUTEX_WAIT_BITSET:
		return GENMASK(3, 0) | BIT(5);
	case FUTEX_WAKE_BITSET:
		return GENMASK(2, 0) | BIT(5);
	default:
		return GENMASK(5, 0);
	}
}

/* Whether the kernel looks at the argument in this call. */
static bool is_meaningful(const struct tap_decoder *decoder)
{
	if (!tap_event_has_argument(decoder->event, decoder->index))
		return false;
	if (tap_forms[decoder->event->form].call == TAP_SYS_futex)
		return futex_arguments(tap_event_argument(decoder->event, 1)) & BIT(decoder->index);
	if (argument_type(decoder) == TAP_TYPE_CREATE_MODE)
		return tap_decode_neighbour(decoder, -1) & (O_CREAT | __O_TMPFILE);
	if (argument_type(decoder) == TAP_TYPE_FCNTL_ARGUMENT)
		return !fcntl_takes_nothing(tap_decode_neighbour(decoder, -1));
	return true;
}

static struct tap_decoder start(struct tap_context *c, char *out, int64_t index,
				int64_t buffer_limit)
{
	return (struct tap_decoder){
		.out = tap_text_for(out),
		.c = c,
		.event = c->event,
		.index = index,
		.buffer_limit = clamp_t(int64_t, buffer_limit, 0, TAP_SCRATCH_SIZE),
	};
}

const char *tap_syscall_arguments_text(struct tap_context *c, char *out, int64_t buffer_limit)
{
	struct tap_decoder decoder = start(c, out, 0, buffer_limit);

	for (; decoder.index < TAP_SYSCALL_ARGUMENTS; decoder.index++) {
		if (!is_meaningful(&decoder))
			continue;
		tap_text_add_string(&decoder.out, decoder.out.length ? ", " : "");
		decode_argument(&decoder);
	}
	return tap_text_finish(c, &decoder.out);
}

const char *tap_syscall_text(struct tap_context *c, char *out, int64_t index, int64_t buffer_limit)
{
	struct tap_decoder decoder = start(c, out, index, buffer_limit);

	decode_argument(&decoder);
	return tap_text_finish(c, &decoder.out);
}

const char *tap_syscall_unquoted(struct tap_context *c, char *out, int64_t index)
{
	struct tap_decoder decoder = start(c, out, index, 0);
	uint64_t address = string_address(decoder.event, index);
	size_t size = tap_string_size;
	char next;

	if (argument_type(&decoder) == TAP_TYPE_BUFFER)
		size = min_t(uint64_t, size - 1, tap_decode_neighbour(&decoder, 1)) + 1;
	long length = tap_peek_string(TAP_USER, out, address, size);

	if (length < 0) {
		tap_put(&decoder.out, "%#x", NUMBER(address));
		return tap_text_finish(c, &decoder.out);
	}
	if (length == tap_string_size - 1 && tap_peek(TAP_USER, &next, address + length, 1) && next)
		tap_note_truncation(c);
	return out;
}

static int64_t element(struct tap_context *c, unsigned index, unsigned number, unsigned size)
{
	struct tap_decoder decoder = start(c, NULL, index, 0);

	return tap_decode_signed(&decoder, tap_event_argument(c->event, index) + number * size,
				 size);
}

static int64_t result_element(const struct tap_syscall_event *event, unsigned number)
{
	if (!event->has_returned || event->kept->result < 0)
		return 0;
	if (number == 0)
		return event->kept->result;
	return *tap_arch_register(event->regs, false,
				  tap_arch_convention(true, false)->result_second);
}

int64_t tap_syscall_int_element(struct tap_context *c, int64_t index, int64_t number)
{
	const struct tap_syscall_event *event = c->event;

	if (tap_forms[event->form].flags & TAP_FORM_TWO_RESULTS)
		return result_element(event, number);
	return element(c, index, number, sizeof(int32_t));
}

int64_t tap_syscall_time_element(struct tap_context *c, int64_t index, int64_t number)
{
	return element(c, index, number, tap_syscall_event(c)->abi->time_size);
}

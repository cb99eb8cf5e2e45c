// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Decodes the structures that system calls point at. Fields are read one by one at offsets worked
 * out from the ABI's sizes, so a 32-bit layout needs no second decoder.
 */
// needs: decode/arguments decode/constants decode/sockets
#include <linux/kernel.h>
#include <linux/resource.h>
#include <linux/signal_types.h>
#include <linux/stat.h>

#include <uapi/linux/futex.h>

#include "decode/text.h"

enum {
	MAX_SHOWN_DESCRIPTORS = 1024,
	RESTORER_FLAG = 0x04000000,
};

static unsigned pointer_size(const struct tap_decoder *decoder)
{
	return decoder->event->abi->pointer_size;
}

static unsigned time_size(const struct tap_decoder *decoder)
{
	bool is_time64 = tap_forms[decoder->event->form].flags & TAP_FORM_TIME64;

	/* These calls are younger than 64-bit time, and know no other. */
	switch (decoder->event->form) {
	case TAP_SYS_epoll_pwait2:
	case TAP_SYS_futex_wait:
	case TAP_SYS_futex_waitv:
		return 8;
	default:
		return is_time64 ? 8 : decoder->event->abi->time_size;
	}
}

static void put(struct tap_decoder *decoder, const char *text)
{
	tap_text_add_string(&decoder->out, text);
}

/* `format` has one directive, for the field. */
static void put_signed(struct tap_decoder *decoder, const char *format, uint64_t address,
		       unsigned size)
{
	tap_put(&decoder->out, format, NUMBER(tap_decode_signed(decoder, address, size)));
}

static void put_unsigned(struct tap_decoder *decoder, const char *format, uint64_t address,
			 unsigned size)
{
	tap_put(&decoder->out, format, NUMBER(tap_decode_unsigned(decoder, address, size)));
}

static void put_named(struct tap_decoder *decoder, const char *label, unsigned set,
		      uint64_t address, unsigned size)
{
	put(decoder, label);
	tap_put_constant(&decoder->out, set, tap_decode_unsigned(decoder, address, size));
}

static void put_pointer(struct tap_decoder *decoder, const char *label, uint64_t address,
			unsigned size)
{
	put(decoder, label);
	tap_decode_address(decoder, tap_decode_unsigned(decoder, address, size));
}

/* In a 64-bit timespec the kernel ignores the upper half of a 32-bit program's nanoseconds. */
static int64_t nanoseconds(struct tap_decoder *decoder, uint64_t timespec)
{
	int64_t value =
		tap_decode_signed(decoder, timespec + time_size(decoder), time_size(decoder));

	return pointer_size(decoder) == 4 ? (int32_t)value : value;
}

static void decode_timespec(struct tap_decoder *decoder, uint64_t address)
{
	put_signed(decoder, "{tv_sec=%d", address, time_size(decoder));
	tap_put(&decoder->out, ", tv_nsec=%d}", NUMBER(nanoseconds(decoder, address)));
}

static void decode_timeval(struct tap_decoder *decoder, uint64_t address)
{
	put_signed(decoder, "{tv_sec=%d", address, time_size(decoder));
	put_signed(decoder, ", tv_usec=%d}", address + time_size(decoder), time_size(decoder));
}

static void decode_file_time(struct tap_decoder *decoder, uint64_t address)
{
	int64_t special = nanoseconds(decoder, address);

	if (special == UTIME_NOW || special == UTIME_OMIT)
		put(decoder, special == UTIME_NOW ? "UTIME_NOW" : "UTIME_OMIT");
	else
		decode_timespec(decoder, address);
}

static void decode_timespecs(struct tap_decoder *decoder, uint64_t address)
{
	tap_decode_array(decoder, address, 2, 2 * time_size(decoder), decode_file_time);
}

static void decode_timevals(struct tap_decoder *decoder, uint64_t address)
{
	tap_decode_array(decoder, address, 2, 2 * time_size(decoder), decode_timeval);
}

static void decode_interval_timer(struct tap_decoder *decoder, uint64_t address,
				  void (*decode_time)(struct tap_decoder *, uint64_t))
{
	put(decoder, "{it_interval=");
	decode_time(decoder, address);
	put(decoder, ", it_value=");
	decode_time(decoder, address + 2 * time_size(decoder));
	put(decoder, "}");
}

static void decode_itimerspec(struct tap_decoder *decoder, uint64_t address)
{
	decode_interval_timer(decoder, address, decode_timespec);
}

static void decode_itimerval(struct tap_decoder *decoder, uint64_t address)
{
	decode_interval_timer(decoder, address, decode_timeval);
}

static void decode_timezone(struct tap_decoder *decoder, uint64_t address)
{
	put_signed(decoder, "{tz_minuteswest=%d", address, 4);
	put_signed(decoder, ", tz_dsttime=%d}", address + 4, 4);
}

static void decode_utimbuf(struct tap_decoder *decoder, uint64_t address)
{
	put_signed(decoder, "{actime=%d", address, time_size(decoder));
	put_signed(decoder, ", modtime=%d}", address + time_size(decoder), time_size(decoder));
}

/* For the other operations this argument is a count. */
static void decode_futex_timeout(struct tap_decoder *decoder, uint64_t address)
{
	int command = tap_event_argument(decoder->event, 1) & FUTEX_CMD_MASK;

	if (command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET || command == FUTEX_LOCK_PI ||
	    command == FUTEX_WAIT_REQUEUE_PI)
		decode_timespec(decoder, address);
	else
		tap_put(&decoder->out, "%d", NUMBER((int32_t)address));
}

static void decode_int(struct tap_decoder *decoder, uint64_t address)
{
	put_signed(decoder, "[%d]", address, 4);
}

static void decode_offset(struct tap_decoder *decoder, uint64_t address)
{
	put_signed(decoder, "[%d]", address, 8);
}

static void decode_fd_pair(struct tap_decoder *decoder, uint64_t address)
{
	put_signed(decoder, "[%d", address, 4);
	put_signed(decoder, ", %d]", address + 4, 4);
}

static void decode_fd_set(struct tap_decoder *decoder, uint64_t address)
{
	int count = min_t(int, tap_event_argument(decoder->event, 0), MAX_SHOWN_DESCRIPTORS);
	unsigned size = pointer_size(decoder), bits = size * 8;
	const char *separator = "";
	uint64_t word = 0;

	put(decoder, "[");
	for (int fd = 0; fd < count; fd++) {
		if (fd % bits == 0)
			word = tap_decode_unsigned(decoder, address + fd / 8, size);
		if (word >> fd % bits & 1) {
			tap_put(&decoder->out, "%s%d", STRING(separator), NUMBER(fd));
			separator = " ";
		}
	}
	put(decoder, "]");
}

static void decode_pollfd(struct tap_decoder *decoder, uint64_t address)
{
	put_signed(decoder, "{fd=%d", address, 4);
	put_named(decoder, ", events=", TAP_TYPE_POLL_EVENTS, address + 4, 2);
	put(decoder, "}");
}

static void decode_pollfds(struct tap_decoder *decoder, uint64_t address)
{
	tap_decode_array(decoder, address, tap_decode_neighbour(decoder, 1), 8, decode_pollfd);
}

static void decode_epoll_event(struct tap_decoder *decoder, uint64_t address)
{
	uint64_t data = address + (decoder->event->abi->packs_epoll_event ? 4 : 8);

	put_named(decoder, "{events=", TAP_TYPE_EPOLL_EVENTS, address, 4);
	put_unsigned(decoder, ", data={u32=%u", data, 4);
	put_unsigned(decoder, ", u64=%u}}", data, 8);
}

static void decode_iovec(struct tap_decoder *decoder, uint64_t address)
{
	unsigned size = pointer_size(decoder);
	uint64_t length = tap_decode_unsigned(decoder, address + size, size);

	put(decoder, "{iov_base=");
	tap_decode_buffer(decoder, tap_decode_unsigned(decoder, address, size), length);
	tap_put(&decoder->out, ", iov_len=%u}", NUMBER(length));
}

void tap_decode_iovecs(struct tap_decoder *decoder, uint64_t address, uint64_t count)
{
	tap_decode_array(decoder, address, count, 2 * pointer_size(decoder), decode_iovec);
}

static void decode_iovecs(struct tap_decoder *decoder, uint64_t address)
{
	tap_decode_iovecs(decoder, address, tap_decode_neighbour(decoder, 1));
}

static void decode_iovec_place(struct tap_decoder *decoder, uint64_t address)
{
	put_pointer(decoder, "{iov_base=", address, pointer_size(decoder));
	put_unsigned(decoder, ", iov_len=%u}", address + pointer_size(decoder),
		     pointer_size(decoder));
}

static void decode_iovecs_to_fill(struct tap_decoder *decoder, uint64_t address)
{
	tap_decode_array(decoder, address, tap_decode_neighbour(decoder, 1),
			 2 * pointer_size(decoder), decode_iovec_place);
}

static void decode_sembuf(struct tap_decoder *decoder, uint64_t address)
{
	put_unsigned(decoder, "{sem_num=%u", address, 2);
	put_signed(decoder, ", sem_op=%d", address + 2, 2);
	put_named(decoder, ", sem_flg=", TAP_TYPE_SEMAPHORE_FLAGS, address + 4, 2);
	put(decoder, "}");
}

static void decode_sembufs(struct tap_decoder *decoder, uint64_t address)
{
	tap_decode_array(decoder, address, tap_decode_neighbour(decoder, 1), 6, decode_sembuf);
}

void tap_decode_file_lock(struct tap_decoder *decoder, uint64_t address, bool is_wide)
{
	const struct tap_abi *abi = decoder->event->abi;
	unsigned size = is_wide ? 8 : abi->register_size;
	uint64_t start = address + (abi->register_size == 4 && !abi->aligns_pairs ? 4 : size);

	put_named(decoder, "{l_type=", TAP_TYPE_LOCK_TYPE, address, 2);
	put_named(decoder, ", l_whence=", TAP_TYPE_WHENCE, address + 2, 2);
	put_signed(decoder, ", l_start=%d", start, size);
	put_signed(decoder, ", l_len=%d}", start + size, size);
}

static void put_limit(struct tap_decoder *decoder, const char *label, uint64_t address,
		      unsigned size, const char *infinity)
{
	uint64_t limit = tap_decode_unsigned(decoder, address, size);

	put(decoder, label);
	/* Some 32-bit architectures stop at the largest signed number. */
	if (tap_decode_signed(decoder, address, size) == (size == 8 ? -1 : (long)RLIM_INFINITY))
		put(decoder, infinity);
	else if (limit > 1024 && (limit & 1023) == 0)
		tap_put(&decoder->out, "%u*1024", NUMBER(limit >> 10));
	else
		tap_put(&decoder->out, "%u", NUMBER(limit));
}

static void decode_limits(struct tap_decoder *decoder, uint64_t address, unsigned size)
{
	const char *infinity = size == 8 ? "RLIM64_INFINITY" : "RLIM_INFINITY";

	put_limit(decoder, "{rlim_cur=", address, size, infinity);
	put_limit(decoder, ", rlim_max=", address + size, size, infinity);
	put(decoder, "}");
}

static void decode_rlimit(struct tap_decoder *decoder, uint64_t address)
{
	decode_limits(decoder, address, decoder->event->abi->register_size);
}

static void decode_rlimit64(struct tap_decoder *decoder, uint64_t address)
{
	decode_limits(decoder, address, 8);
}

/* A set that is mostly full is shown by what it lacks. */
static void put_signal_set(struct tap_decoder *decoder, const uint64_t *set, unsigned signals)
{
	unsigned members = 0;
	const char *separator = "";

	for (unsigned i = 0; 64 * i < signals; i++)
		members += hweight64(set[i]);

	bool is_inverted = members >= signals * 2 / 3;

	put(decoder, is_inverted ? "~[" : "[");
	for (unsigned signal = 1; signal <= signals; signal++) {
		const char *name = tap_constant_name(TAP_TYPE_SIGNAL, signal);

		if ((set[(signal - 1) / 64] >> (signal - 1) % 64 & 1) == is_inverted)
			continue;
		put(decoder, separator);
		if (name)
			put(decoder, name + sizeof("SIG") - 1);
		else
			tap_put(&decoder->out, "RT_%d", NUMBER(signal - SIGRTMIN));
		separator = " ";
	}
	put(decoder, "]");
}

static void decode_sigset(struct tap_decoder *decoder, uint64_t address)
{
	unsigned size = pointer_size(decoder);
	uint64_t set[_NSIG / 64] = { 0 };

	for (unsigned at = 0; at < sizeof(set); at += size)
		set[at / 8] |= tap_decode_unsigned(decoder, address + at, size) << at % 8 * 8;
	put_signal_set(decoder, set, _NSIG);
}

static void decode_old_sigset(struct tap_decoder *decoder, uint64_t address)
{
	uint64_t set = (uint32_t)tap_decode_unsigned(decoder, address, pointer_size(decoder));

	put_signal_set(decoder, &set, 32);
}

/* Architectures order these fields differently, but each keeps its order in all of its ABIs. */
#define WORD_OF(type, field) (offsetof(type, field) / sizeof(long))

/* The places of the fields are in words. */
static void decode_action(struct tap_decoder *decoder, uint64_t address, unsigned mask,
			  unsigned flags, void (*decode_mask)(struct tap_decoder *, uint64_t))
{
	unsigned size = pointer_size(decoder);
	uint32_t value = tap_decode_unsigned(decoder, address + flags * size, size);

	put_named(decoder, "{sa_handler=", TAP_TYPE_SIGNAL_HANDLER,
		  address + WORD_OF(struct sigaction, sa_handler) * size, size);
	put(decoder, ", sa_mask=");
	decode_mask(decoder, address + mask * size);
	put(decoder, ", sa_flags=");
	tap_put_constant(&decoder->out, TAP_TYPE_ACTION_FLAGS, value);
#ifdef __ARCH_HAS_SA_RESTORER
	if (value & RESTORER_FLAG)
		put_pointer(decoder, ", sa_restorer=", address + (flags + 1) * size, size);
#endif
	put(decoder, "}");
}

static void decode_sigaction(struct tap_decoder *decoder, uint64_t address)
{
	decode_action(decoder, address, WORD_OF(struct sigaction, sa_mask),
		      WORD_OF(struct sigaction, sa_flags), decode_sigset);
}

static void decode_old_sigaction(struct tap_decoder *decoder, uint64_t address)
{
#ifdef __ARCH_HAS_IRIX_SIGACTION
	decode_action(decoder, address, 2, 0, decode_old_sigset);
#else
	decode_action(decoder, address, 1, 2, decode_old_sigset);
#endif
}

static void decode_siginfo(struct tap_decoder *decoder, uint64_t address)
{
	uint64_t sender = address + (pointer_size(decoder) == 8 ? 16 : 12);

	put(decoder, "{si_signo=");
	tap_put_signal(&decoder->out, tap_decode_signed(decoder, address, 4));
	put_named(decoder, ", si_code=", TAP_TYPE_SIGNAL_CODE,
		  address + offsetof(siginfo_t, si_code), 4);
	put_signed(decoder, ", si_pid=%d", sender, 4);
	put_unsigned(decoder, ", si_uid=%u}", sender + 4, 4);
}

static void decode_sigstack(struct tap_decoder *decoder, uint64_t address)
{
	unsigned size = pointer_size(decoder);

	put_pointer(decoder, "{ss_sp=", address, size);
	put_named(decoder, ", ss_flags=", TAP_TYPE_STACK_FLAGS,
		  address + WORD_OF(stack_t, ss_flags) * size, 4);
	put_unsigned(decoder, ", ss_size=%u}", address + WORD_OF(stack_t, ss_size) * size, size);
}

static void decode_wait_status(struct tap_decoder *decoder, uint64_t address)
{
	unsigned status = tap_decode_unsigned(decoder, address, 4), signal = status & 0x7f;

	if (decoder->event->kept->result == 0) /* no child had anything to report */
		return tap_decode_address(decoder, address);
	if (status == 0xffff)
		return put(decoder, "[{WIFCONTINUED(s)}]");
	if (signal == 0)
		return tap_put(&decoder->out, "[{WIFEXITED(s) && WEXITSTATUS(s) == %d}]",
			       NUMBER(status >> 8));
	put(decoder, signal == 0x7f ? "[{WIFSTOPPED(s) && WSTOPSIG(s) == "
				    : "[{WIFSIGNALED(s) && WTERMSIG(s) == ");
	tap_put_signal(&decoder->out, signal == 0x7f ? status >> 8 & 0xff : signal);
	put(decoder, status & 0x80 ? " && WCOREDUMP(s)}]" : "}]");
}

static void decode_open_how(struct tap_decoder *decoder, uint64_t address)
{
	put_named(decoder, "{flags=", TAP_TYPE_OPEN_FLAGS, address, 8);
	if (tap_decode_unsigned(decoder, address + 8, 8))
		put_unsigned(decoder, ", mode=0%02o", address + 8, 8);
	put_named(decoder, ", resolve=", TAP_TYPE_RESOLVE_FLAGS, address + 16, 8);
	put(decoder, "}");
}

static void decode_clone_args(struct tap_decoder *decoder, uint64_t address)
{
	put_named(decoder, "{flags=", TAP_TYPE_NAMESPACE_FLAGS, address, 8);
	put(decoder, ", exit_signal=");
	tap_put_signal(&decoder->out, tap_decode_signed(decoder, address + 32, 8));
	put_pointer(decoder, ", stack=", address + 40, 8);
	put_unsigned(decoder, ", stack_size=%#x}", address + 48, 8);
}

static void decode_sched_attr(struct tap_decoder *decoder, uint64_t address)
{
	put_unsigned(decoder, "{size=%u", address, 4);
	put_named(decoder, ", sched_policy=", TAP_TYPE_SCHED_POLICY, address + 4, 4);
	put_named(decoder, ", sched_flags=", TAP_TYPE_FLAGS, address + 8, 8);
	put_signed(decoder, ", sched_nice=%d", address + 16, 4);
	put_unsigned(decoder, ", sched_priority=%u", address + 20, 4);
	put_unsigned(decoder, ", sched_runtime=%u", address + 24, 8);
	put_unsigned(decoder, ", sched_deadline=%u", address + 32, 8);
	put_unsigned(decoder, ", sched_period=%u}", address + 40, 8);
}

static void (*const decoders[TAP_TYPE_COUNT])(struct tap_decoder *decoder, uint64_t address) = {
	[TAP_TYPE_CLONE_ARGS] = decode_clone_args,
	[TAP_TYPE_EPOLL_EVENT] = decode_epoll_event,
	[TAP_TYPE_FD_PAIR] = decode_fd_pair,
	[TAP_TYPE_FD_SET] = decode_fd_set,
	[TAP_TYPE_FUTEX_TIMEOUT] = decode_futex_timeout,
	[TAP_TYPE_INT_POINTER] = decode_int,
	[TAP_TYPE_IOVECS] = decode_iovecs,
	[TAP_TYPE_IOVECS_TO_FILL] = decode_iovecs_to_fill,
	[TAP_TYPE_ITIMERSPEC] = decode_itimerspec,
	[TAP_TYPE_ITIMERVAL] = decode_itimerval,
	[TAP_TYPE_MSGHDR] = tap_decode_msghdr,
	[TAP_TYPE_OFFSET_POINTER] = decode_offset,
	[TAP_TYPE_OLD_SIGACTION] = decode_old_sigaction,
	[TAP_TYPE_OLD_SIGSET] = decode_old_sigset,
	[TAP_TYPE_OPEN_HOW] = decode_open_how,
	[TAP_TYPE_POLLFDS] = decode_pollfds,
	[TAP_TYPE_RLIMIT] = decode_rlimit,
	[TAP_TYPE_RLIMIT64] = decode_rlimit64,
	[TAP_TYPE_SCHED_ATTR] = decode_sched_attr,
	[TAP_TYPE_SEMBUFS] = decode_sembufs,
	[TAP_TYPE_SIGACTION] = decode_sigaction,
	[TAP_TYPE_SIGINFO] = decode_siginfo,
	[TAP_TYPE_SIGSET] = decode_sigset,
	[TAP_TYPE_SIGSTACK] = decode_sigstack,
	[TAP_TYPE_SOCKADDR] = tap_decode_sockaddr,
	[TAP_TYPE_TIMESPEC] = decode_timespec,
	[TAP_TYPE_TIMESPECS] = decode_timespecs,
	[TAP_TYPE_TIMEVAL] = decode_timeval,
	[TAP_TYPE_TIMEVALS] = decode_timevals,
	[TAP_TYPE_TIMEZONE] = decode_timezone,
	[TAP_TYPE_UTIMBUF] = decode_utimbuf,
	[TAP_TYPE_WAIT_STATUS] = decode_wait_status,
};

bool tap_decode_structure(struct tap_decoder *decoder, unsigned type, uint64_t address)
{
	if (decoders[type])
		decoders[type](decoder, address);
	return decoders[type];
}

// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Writes flags and enumerations by name, with the values that the target's own headers give them.
 */
// needs: data/format
#include <linux/fs.h>
#include <linux/in.h>
#include <linux/in6.h>
#include <linux/net.h>
#include <linux/sched/signal.h>
#include <linux/string.h>

#include <asm/ioctls.h>
#include <asm/termios.h>
#include <uapi/linux/bpf.h>
#include <uapi/linux/eventpoll.h>
#include <uapi/linux/fadvise.h>
#include <uapi/linux/falloc.h>
#include <uapi/linux/fanotify.h>
#include <uapi/linux/futex.h>
#include <uapi/linux/inotify.h>
#include <uapi/linux/kcmp.h>
#include <uapi/linux/keyctl.h>
#include <uapi/linux/membarrier.h>
#include <uapi/linux/mempolicy.h>
#include <uapi/linux/mman.h>
#include <uapi/linux/mount.h>
#include <uapi/linux/netlink.h>
#include <uapi/linux/openat2.h>
#include <uapi/linux/poll.h>
#include <uapi/linux/prctl.h>
#include <uapi/linux/ptrace.h>
#include <uapi/linux/reboot.h>
#include <uapi/linux/seccomp.h>
#include <uapi/linux/sem.h>
#include <uapi/linux/shm.h>
#include <uapi/linux/sockios.h>
#include <uapi/linux/tcp.h>
#include <uapi/linux/wait.h>

#include "decode/text.h"

struct constant {
	const char *name; /* NULL ends a list */
	uint32_t value;
};

#define ALL 0xffffffff
#define N(name) { #name, (__force uint32_t)(name) },
#define V(name, value) { #name, value },

#if MAP_SYNC
#define SYNC_MAPPING N(MAP_SYNC)
#else
#define SYNC_MAPPING
#endif

/* An architecture has one of these. */
#ifdef SIGEMT
#define STRAY_SIGNAL N(SIGEMT)
#else
#define STRAY_SIGNAL N(SIGSTKFLT)
#endif

static const struct {
	const struct constant *list;
	uint32_t mask;
} choices[TAP_NAME_SETS] = {
#define CHOICES(set, mask, list) [TAP_TYPE_##set] = { (const struct constant[]){ list{} }, mask },
#define FLAGS(set, list)
#include "decode/constants.def"
#undef CHOICES
#undef FLAGS
};

static const struct constant *const flags[TAP_NAME_SETS] = {
#define CHOICES(set, mask, list)
#define FLAGS(set, list) [TAP_TYPE_##set] = (const struct constant[]){ list{} },
#include "decode/constants.def"
};

static const char *name_in(const struct constant *list, int64_t value)
{
	if (value != (int32_t)value && value != (uint32_t)value)
		return NULL;
	for (; list && list->name; list++)
		if (list->value == (uint32_t)value)
			return list->name;
	return NULL;
}

const char *tap_constant_name(unsigned set, int64_t value)
{
	return name_in(choices[set].list, value);
}

bool tap_constant_value(unsigned set, const char *name, int64_t *value)
{
	for (const struct constant *each = choices[set].list ?: flags[set]; each && each->name;
	     each++) {
		if (strcmp(each->name, name) == 0) {
			*value = each->value;
			return true;
		}
	}
	return false;
}

static uint32_t choice_mask(unsigned set)
{
	uint32_t mask = choices[set].mask;

	for (const struct constant *flag = flags[set]; flag && flag->name; flag++)
		mask &= ~flag->value;
	return mask;
}

static void put_flags(struct tap_text *out, unsigned set, uint64_t bits, const char *separator)
{
	for (const struct constant *flag = flags[set]; flag && flag->name; flag++) {
		if (flag->value && (bits & flag->value) == flag->value) {
			tap_put(out, "%s%s", STRING(separator), STRING(flag->name));
			bits &= ~(uint64_t)flag->value;
			separator = "|";
		}
	}
	if (bits)
		tap_put(out, "%s%#x", STRING(separator), NUMBER(bits));
	else if (!*separator)
		tap_text_add_string(out, name_in(flags[set], 0) ?: "0");
}

void tap_put_constant(struct tap_text *out, unsigned set, int64_t value)
{
	uint64_t bits = value == (int32_t)value ? (uint32_t)value : value;
	uint32_t mask = choice_mask(set);
	const char *choice = tap_constant_name(set, mask == ALL ? value : bits & mask);

	if (choice)
		tap_text_add_string(out, choice);
	if (mask != ALL)
		put_flags(out, set, choice ? bits & ~(uint64_t)mask : bits, choice ? "|" : "");
	else if (!choice)
		tap_put(out, value > 0xffff ? "%#x" : "%d", NUMBER(value));
}

void tap_put_signal(struct tap_text *out, int64_t signal)
{
	if (signal > SIGRTMIN && signal <= SIGRTMAX)
		tap_put(out, "SIGRT_%d", NUMBER(signal - SIGRTMIN));
	else
		tap_put_constant(out, TAP_TYPE_SIGNAL, signal);
}

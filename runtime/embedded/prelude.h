// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Comes before a script's embedded C: the kernel headers that SystemTap scripts take for granted,
 * and the macros through which they reach their arguments, results, errors and globals.
 */
#pragma once

#include <linux/cred.h>
#include <linux/ctype.h>
#include <linux/delay.h>
#include <linux/fdtable.h>
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/fs_struct.h>
#include <linux/hardirq.h>
#include <linux/kallsyms.h>
#include <linux/kernel.h>
#include <linux/kprobes.h>
#include <linux/math64.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/mount.h>
#include <linux/namei.h>
#include <linux/pid_namespace.h>
#include <linux/random.h>
#include <linux/sched.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>
#include <linux/slab.h>
#include <linux/string.h>
#include <linux/timer.h>
#include <linux/uaccess.h>
#include <linux/unistd.h>
#include <linux/utsname.h>
#include <linux/version.h>
#include <linux/vmalloc.h>

#include "core/mechanism.h"
#include "embedded/access.h"
#include "tap/arith.h"
#include "tap/map.h"

/* Scripts were written for a compiler that lets these pass. */
#pragma GCC diagnostic ignored "-Wunused-label"
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#pragma GCC diagnostic ignored "-Wint-conversion"

/* Its macros would collide with the names in some of the kernel's headers. */
#undef CPU
#undef CPU_OFFSET

#define STAP_VERSION(major, minor) (((major) << 8) + (minor))

/* Features that scripts test for, and that every supported kernel has. */
#define STAPCONF_DPATH_PATH 1
#define STAPCONF_LINUX_UIDGID_H 1
#define STAPCONF_LINUX_SCHED_HEADERS 1

#ifndef MAXBACKTRACE
#define MAXBACKTRACE 20
#endif

/* The kernel dropped strlcpy() in 6.8, and scripts use it for every string that they return. */
static inline size_t tap_strlcpy(char *to, const char *from, size_t size)
{
	size_t length = strlen(from);

	if (size) {
		size_t kept = length < size ? length : size - 1;

		memmove(to, from, kept);
		to[kept] = 0;
	}
	return length;
}
#undef strlcpy
#define strlcpy tap_strlcpy

#define _stp_target tap_target_pid()
#define _stp_snprintf snprintf
#define _stp_div64(error, dividend, divisor) ((divisor) ? tap_divide(dividend, divisor) : 0)
#define _stp_mod64(error, dividend, divisor) ((divisor) ? tap_remainder(dividend, divisor) : 0)

/* Opens the definition of one piece of C. Its context lies just past its arguments. */
#define TAP_EMBEDDED(n)                                                                           \
	static void tap_body_##n(struct context *, struct context *, struct tap_arguments_##n *); \
	bool tap_embedded_##n(struct tap_context *c, struct tap_arguments_##n *arguments)         \
	{                                                                                         \
		struct context *context = (struct context *)(arguments + 1);                      \
                                                                                                  \
		tap_embedded_enter(context, c);                                                   \
		tap_body_##n(context, context, arguments);                                        \
		return tap_embedded_leave(context);                                               \
	}                                                                                         \
	static void tap_body_##n(struct context *CONTEXT, struct context *c,                      \
				 struct tap_arguments_##n *THIS)

#define STAP_RETVALUE THIS->__retvalue
#define STAP_PRINTF(...) _stp_printf(__VA_ARGS__)

#define TAP_LEAVE_AFTER(action) \
	do {                    \
		action;         \
		return;         \
	} while (0)

/* STAP_RETURN is one of these three. */
#define TAP_RETURN_LONG(value) TAP_LEAVE_AFTER(STAP_RETVALUE = (int64_t)(value))
#define TAP_RETURN_STRING(value) TAP_LEAVE_AFTER(TAP_SET_STRING(STAP_RETVALUE, value))
#define TAP_RETURN_NOTHING(...) TAP_LEAVE_AFTER()

#define STAP_NEXT TAP_LEAVE_AFTER(CONTEXT->wants_next = true)
#define STAP_ERROR(...)                                                                      \
	TAP_LEAVE_AFTER(                                                                     \
		snprintf(CONTEXT->error_buffer, sizeof(CONTEXT->error_buffer), __VA_ARGS__); \
		CONTEXT->last_error = CONTEXT->error_buffer)

#define TAP_SET_LONG(place, value) ((void)((place) = (value)))
#define TAP_SET_STRING(place, value) ((void)tap_string_copy(CONTEXT->tap, place, (value) ?: ""))

#define TAP_KEYS(...) ((const union tap_value[]){ __VA_ARGS__ })
#define TAP_GET_LONG_ELEMENT(map, ...) tap_long_or_zero(tap_map_find(&map, TAP_KEYS(__VA_ARGS__)))
#define TAP_GET_STRING_ELEMENT(map, ...) \
	tap_string_or_empty(tap_map_find(&map, TAP_KEYS(__VA_ARGS__)))

/* The value comes first, since it may read the element that is about to be created. */
#define TAP_SET_ELEMENT(type, set, place, map, value, ...)                                   \
	({                                                                                   \
		type tap_new_value = (value);                                                \
		void *tap_element = tap_map_slot(CONTEXT->tap, &map, TAP_KEYS(__VA_ARGS__)); \
                                                                                             \
		if (tap_element)                                                             \
			set(place tap_element, tap_new_value);                               \
	})
#define TAP_SET_LONG_ELEMENT(...) TAP_SET_ELEMENT(int64_t, TAP_SET_LONG, *(int64_t *), __VA_ARGS__)
#define TAP_SET_STRING_ELEMENT(...) \
	TAP_SET_ELEMENT(const char *, TAP_SET_STRING, (char *), __VA_ARGS__)

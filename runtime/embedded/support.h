// SPDX-License-Identifier: GPL-2.0-or-later
/* The functions behind embedded C's macros. The unit is embedded/support. */
#pragma once

#include <linux/ptrace.h>

#include "tap/handler.h"

/* What embedded C knows as CONTEXT. The names are those that SystemTap scripts use. */
struct context {
	const char *last_error; /* set it to raise an error */
	const char *probe_point, *probe_name;
	struct pt_regs *kregs, *uregs;
	struct tap_context *tap;
	bool user_mode_p;
	bool wants_next;
	char error_buffer[512];
};

void tap_embedded_enter(struct context *context, struct tap_context *c);
/* True if the C asked for the next overload. */
bool tap_embedded_leave(struct context *context);

/* A guarded copy that raises an error if it fails. Without `buffer`, it only tests for reading. */
bool tap_embedded_read(enum tap_space space, void *buffer, unsigned long address, size_t size);
bool tap_embedded_write(enum tap_space space, unsigned long address, const void *buffer,
			size_t size);
bool tap_embedded_read_string(enum tap_space space, char *buffer, unsigned long address,
			      size_t size);

__printf(1, 2) void _stp_printf(const char *format, ...);
__printf(1, 2) void _stp_warn(const char *format, ...);
__printf(1, 2) void _stp_error(const char *format, ...);
void _stp_print(const char *text);
void _stp_exit(void);

# SPDX-License-Identifier: GPL-2.0-or-later
# The kernel providers.

libtap_a_SOURCES += \
	translator/debuginfo/trace_headers.c \
	translator/debuginfo/tracepoints.h \
	translator/provider/denied.c \
	translator/provider/denied.h \
	translator/provider/frame.c \
	translator/provider/frame.h \
	translator/provider/function_points.c \
	translator/provider/function_points.h \
	translator/provider/kernel_function.c \
	translator/provider/kernel_layout.c \
	translator/provider/kernel_layout.h \
	translator/provider/kernel_site.c \
	translator/provider/kernel_site.h \
	translator/provider/kernel_stack.c \
	translator/provider/kprobe.c \
	translator/provider/line_table.c \
	translator/provider/line_table.h \
	translator/provider/netfilter.c \
	translator/provider/perf.c \
	translator/provider/procfs.c \
	translator/provider/requirements.c \
	translator/provider/requirements.h \
	translator/provider/timer.c \
	translator/provider/tracepoint.c \
	translator/provider/watchpoint.c

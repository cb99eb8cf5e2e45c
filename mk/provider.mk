# SPDX-License-Identifier: GPL-2.0-or-later
# The providers of probe points.

libtap_a_SOURCES += \
	runtime/data/syscall_tables.c \
	translator/provider/code/entry_value.c translator/provider/code/entry_value.h \
	translator/provider/code/frame.c translator/provider/code/frame.h \
	translator/provider/code/points.c translator/provider/code/points.h \
	translator/provider/code/variables.c translator/provider/code/variables.h \
	translator/provider/kernel/denied.c translator/provider/kernel/denied.h \
	translator/provider/kernel/function.c \
	translator/provider/kernel/kprobe.c \
	translator/provider/kernel/layout.c translator/provider/kernel/layout.h \
	translator/provider/kernel/lines.c \
	translator/provider/kernel/netfilter.c \
	translator/provider/kernel/site.c translator/provider/kernel/site.h \
	translator/provider/kernel/tracepoint.c \
	translator/provider/kernel/watchpoint.c \
	translator/provider/lifecycle.c \
	translator/provider/perf.c \
	translator/provider/procfs.c \
	translator/provider/provider.h \
	translator/provider/registry.c \
	translator/provider/requirements.c translator/provider/requirements.h \
	translator/provider/syscall/names.c translator/provider/syscall/names.h \
	translator/provider/syscall/syscall.c \
	translator/provider/syscall/variables.c translator/provider/syscall/variables.h \
	translator/provider/timer.c \
	translator/provider/user/code.c translator/provider/user/code.h \
	translator/provider/user/event.c \
	translator/provider/user/image.c translator/provider/user/image.h \
	translator/provider/user/marker_argument.c translator/provider/user/marker_argument.h \
	translator/provider/user/root.c translator/provider/user/root.h \
	translator/provider/user/spot.c translator/provider/user/spot.h \
	translator/provider/user/stack.c \
	translator/provider/user/task_filter.c translator/provider/user/task_filter.h \
	translator/provider/user/variables.c

# SPDX-License-Identifier: GPL-2.0-or-later
# The system-call providers and the formatter.

check_PROGRAMS += testsuite/unit/format_test
testsuite_unit_format_test_SOURCES = testsuite/unit/format_test.c \
	runtime/data/format.c runtime/data/histogram_text.c
testsuite_unit_format_test_LDADD = $(UNIT_TEST_LIBS)

libtap_a_SOURCES += \
	runtime/data/syscall_tables.c \
	translator/provider/syscall.c \
	translator/provider/syscall_names.c translator/provider/syscall_names.h \
	translator/provider/syscall_variables.c translator/provider/syscall_variables.h \
	translator/provider/task_filter.c translator/provider/task_filter.h

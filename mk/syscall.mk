# SPDX-License-Identifier: GPL-2.0-or-later
# The system-call providers and the formatter.

check_PROGRAMS += testsuite/unit/format_test
testsuite_unit_format_test_SOURCES = testsuite/unit/format_test.c \
	runtime/data/format.c runtime/data/histogram_text.c
testsuite_unit_format_test_LDADD = $(UNIT_TEST_LIBS)

# SPDX-License-Identifier: GPL-2.0-or-later
# Emission of C.

libtap_a_SOURCES += \
	translator/emit/call.c \
	translator/emit/call_graph.c \
	translator/emit/effects.c \
	translator/emit/element.c \
	translator/emit/embedded.c \
	translator/emit/emit.c \
	translator/emit/emit.h \
	translator/emit/emitter.h \
	translator/emit/expression.c \
	translator/emit/foreach.c \
	translator/emit/globals.c \
	translator/emit/limits.c \
	translator/emit/locks.c \
	translator/emit/part.c \
	translator/emit/print.c \
	translator/emit/routine.c \
	translator/emit/stack.c translator/emit/statement.c \
	translator/emit/tables.c \
	translator/emit/text.c \
	translator/emit/variable.c \
	translator/emit/writer.c \
	translator/emit/writer.h

# The runtime's data structures, as the kernel runs them and under the sanitizers.
DATA_TEST_FILES = testsuite/unit/data_test.c runtime/data/arith.c runtime/data/iterate.c \
	runtime/data/lock.c runtime/data/map.c runtime/data/stat.c runtime/data/string.c
DATA_TEST_FLAGS = $(AM_CFLAGS) -fno-strict-overflow -fno-strict-aliasing -pthread

check_PROGRAMS += testsuite/unit/data_test testsuite/unit/data_sanitized_test
testsuite_unit_data_test_SOURCES = $(DATA_TEST_FILES)
testsuite_unit_data_test_CFLAGS = $(DATA_TEST_FLAGS)
testsuite_unit_data_test_LDADD = -lcmocka
testsuite_unit_data_sanitized_test_SOURCES = $(DATA_TEST_FILES)
testsuite_unit_data_sanitized_test_CFLAGS = $(DATA_TEST_FLAGS) -fsanitize=address,undefined \
	-fno-sanitize-recover=all
testsuite_unit_data_sanitized_test_LDADD = -lcmocka

# SPDX-License-Identifier: GPL-2.0-or-later
# The back ends.

libtap_a_SOURCES += \
	translator/backend/backend.h \
	translator/backend/bpf/bpf.c \
	translator/backend/bpf/code/code.c \
	translator/backend/bpf/code/code.h \
	translator/backend/bpf/code/listing.c translator/backend/bpf/code/liveness.c \
	translator/backend/bpf/code/memory.c \
	translator/backend/bpf/code/memory.h \
	translator/backend/bpf/code/pages.c \
	translator/backend/bpf/code/registers.c \
	translator/backend/bpf/code/term.c \
	translator/backend/bpf/code/term.h \
	translator/backend/bpf/constants.c \
	translator/backend/bpf/generate/array.c \
	translator/backend/bpf/generate/call.c \
	translator/backend/bpf/generate/expression.c \
	translator/backend/bpf/generate/frame.c \
	translator/backend/bpf/generate/function.c \
	translator/backend/bpf/generate/generator.h \
	translator/backend/bpf/generate/handler.c \
	translator/backend/bpf/generate/member.c \
	translator/backend/bpf/generate/primitive.c \
	translator/backend/bpf/generate/print.c \
	translator/backend/bpf/generate/program.c \
	translator/backend/bpf/generate/statement.c \
	translator/backend/bpf/generate/variable.c \
	translator/backend/bpf/globals.c \
	translator/backend/bpf/hooks/entry.c \
	translator/backend/bpf/hooks/hooks.c \
	translator/backend/bpf/hooks/hooks.h \
	translator/backend/bpf/hooks/kernel.c \
	translator/backend/bpf/hooks/syscall.c \
	translator/backend/bpf/hooks/user.c \
	translator/backend/bpf/names.c \
	translator/backend/bpf/object.c \
	translator/backend/bpf/object.h \
	translator/backend/bpf/records.h \
	translator/backend/bpf/stacks.c \
	translator/backend/bpf/runtime.c \
	translator/backend/module/build/build.c translator/backend/module/build/build.h \
	translator/backend/module/build/compile.c \
	translator/backend/module/build/fallback.c \
	translator/backend/module/build/finish.c \
	translator/backend/module/build/link.c \
	translator/backend/module/build/paths.h \
	translator/backend/module/build/sign.c \
	translator/backend/module/build/unit.c translator/backend/module/build/unit.h \
	translator/backend/module/builtins.c translator/backend/module/builtins.h \
	translator/backend/module/emit/call.c translator/backend/module/emit/conditions.c \
	translator/backend/module/emit/description.c \
	translator/backend/module/emit/description.h \
	translator/backend/module/emit/element.c \
	translator/backend/module/emit/embedded.c \
	translator/backend/module/emit/emit.c translator/backend/module/emit/emit.h \
	translator/backend/module/emit/emitter.h \
	translator/backend/module/emit/expression.c \
	translator/backend/module/emit/foreach.c \
	translator/backend/module/emit/globals.c \
	translator/backend/module/emit/limits.c \
	translator/backend/module/emit/locks.c \
	translator/backend/module/emit/part.c \
	translator/backend/module/emit/print.c \
	translator/backend/module/emit/routine.c \
	translator/backend/module/emit/stack.c \
	translator/backend/module/emit/statement.c \
	translator/backend/module/emit/tables.c \
	translator/backend/module/emit/text.c \
	translator/backend/module/emit/variable.c \
	translator/backend/module/emit/writer.c translator/backend/module/emit/writer.h \
	translator/backend/module/module.c \
	translator/backend/module/records/datum.c translator/backend/module/records/datum.h \
	translator/backend/module/records/kernel_layout.c \
	translator/backend/module/records/parts.h \
	translator/backend/module/records/records.c translator/backend/module/records/records.h \
	translator/backend/module/records/sites.c \
	translator/backend/module/records/user_images.c \
	translator/backend/module/records/table_needs.c

# The runtime's data structures, as the kernel runs them and under the sanitizers.
DATA_TEST_FILES = testsuite/unit/data_test.c runtime/data/arith.c runtime/data/iterate.c \
	runtime/data/lock.c runtime/data/map.c runtime/data/partials.c runtime/data/stat.c \
	runtime/data/string.c
DATA_TEST_FLAGS = $(AM_CFLAGS) -fno-strict-overflow -fno-strict-aliasing -pthread

check_PROGRAMS += testsuite/unit/data_test testsuite/unit/data_sanitized_test
testsuite_unit_data_test_SOURCES = $(DATA_TEST_FILES)
testsuite_unit_data_test_CFLAGS = $(DATA_TEST_FLAGS)
testsuite_unit_data_test_LDADD = -lcmocka
testsuite_unit_data_sanitized_test_SOURCES = $(DATA_TEST_FILES)
testsuite_unit_data_sanitized_test_CFLAGS = $(DATA_TEST_FLAGS) -fsanitize=address,undefined \
	-fno-sanitize-recover=all
testsuite_unit_data_sanitized_test_LDADD = -lcmocka

check_PROGRAMS += testsuite/unit/format_test
testsuite_unit_format_test_SOURCES = testsuite/unit/format_test.c \
	runtime/data/format.c runtime/data/histogram_text.c
testsuite_unit_format_test_LDADD = $(UNIT_TEST_LIBS)

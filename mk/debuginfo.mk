# SPDX-License-Identifier: GPL-2.0-or-later
# ELF, DWARF and BTF, and the user-space providers.

libtap_a_SOURCES += \
	translator/debuginfo/btf_types.c \
	translator/debuginfo/convention.c \
	translator/debuginfo/ctype.c \
	translator/debuginfo/ctype.h \
	translator/debuginfo/debug_file.c \
	translator/debuginfo/decompress.c \
	translator/debuginfo/decompress.h \
	translator/debuginfo/die.c \
	translator/debuginfo/dwarf_file.c \
	translator/debuginfo/dwarf_file.h \
	translator/debuginfo/dwarf_types.c \
	translator/debuginfo/elf_file.c \
	translator/debuginfo/elf_file.h \
	translator/debuginfo/exidx.c \
	translator/debuginfo/expression.c \
	translator/debuginfo/expression.h \
	translator/debuginfo/functions.c \
	translator/debuginfo/globals.c \
	translator/debuginfo/header_types.c \
	translator/debuginfo/image.c \
	translator/debuginfo/image.h \
	translator/debuginfo/image_state.h \
	translator/debuginfo/kernel_image.c \
	translator/debuginfo/labels.c \
	translator/debuginfo/locations.c \
	translator/debuginfo/locations.h \
	translator/debuginfo/name_index.c \
	translator/debuginfo/name_index.h \
	translator/debuginfo/object_file.c \
	translator/debuginfo/object_file.h \
	translator/debuginfo/place.c \
	translator/debuginfo/points.h \
	translator/debuginfo/program.c \
	translator/debuginfo/program.h \
	translator/debuginfo/relocate.c \
	translator/debuginfo/relocate.h \
	translator/debuginfo/scope.c \
	translator/debuginfo/scope.h \
	translator/debuginfo/statements.c \
	translator/debuginfo/symbols.c \
	translator/debuginfo/symbols.h \
	translator/debuginfo/trace_headers.c \
	translator/debuginfo/tracepoints.c \
	translator/debuginfo/tracepoints.h \
	translator/debuginfo/type_search.c \
	translator/debuginfo/types.h \
	translator/debuginfo/unwind.c \
	translator/debuginfo/unwind.h \
	translator/provider/entry_value.c \
	translator/provider/entry_value.h \
	translator/provider/function_variables.c \
	translator/provider/function_variables.h \
	translator/provider/marker_argument.c \
	translator/provider/marker_argument.h \
	translator/provider/process.c \
	translator/provider/process.h \
	translator/provider/process_event.c \
	translator/provider/process_variables.c \
	translator/provider/user_image.c \
	translator/provider/user_image.h \
	translator/provider/user_stack.c \
	translator/target/arch_elf.c \
	translator/target/arch_elf.h

if HAVE_CMOCKA
check_PROGRAMS += testsuite/unit/expression_test
testsuite_unit_expression_test_LDADD = $(UNIT_TEST_LIBS)
endif

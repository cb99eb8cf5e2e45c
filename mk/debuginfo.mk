# SPDX-License-Identifier: GPL-2.0-or-later
# ELF, DWARF and BTF.

libtap_a_SOURCES += \
	translator/debuginfo/code/exidx.c \
	translator/debuginfo/code/functions.c \
	translator/debuginfo/code/inlined.c translator/debuginfo/code/inlined.h \
	translator/debuginfo/code/labels.c \
	translator/debuginfo/code/line_runs.c translator/debuginfo/code/line_runs.h \
	translator/debuginfo/code/points.h \
	translator/debuginfo/code/pdr.c \
	translator/debuginfo/code/addresses.c \
	translator/debuginfo/code/signal_returns.c \
	translator/debuginfo/code/statements.c \
	translator/debuginfo/code/trace_headers.c \
	translator/debuginfo/code/tracepoints.c translator/debuginfo/code/tracepoints.h \
	translator/debuginfo/code/unwind.c translator/debuginfo/code/unwind.h \
	translator/debuginfo/convention/c.c \
	translator/debuginfo/convention/convention.h \
	translator/debuginfo/convention/cursor.c \
	translator/debuginfo/convention/go.c \
	translator/debuginfo/convention/plan.c \
	translator/debuginfo/convention/proof.c \
	translator/debuginfo/convention/rules.h \
	translator/debuginfo/convention/rust.c \
	translator/debuginfo/convention/shape.c \
	translator/debuginfo/dwarf/die.c \
	translator/debuginfo/dwarf/file.c translator/debuginfo/dwarf/file.h \
	translator/debuginfo/dwarf/name_index.c translator/debuginfo/dwarf/name_index.h \
	translator/debuginfo/dwarf/producer.c translator/debuginfo/dwarf/producer.h \
	translator/debuginfo/dwarf/qualified.c translator/debuginfo/dwarf/qualified.h \
	translator/debuginfo/dwarf/split.c \
	translator/debuginfo/dwarf/views.c translator/debuginfo/dwarf/views.h \
	translator/debuginfo/elf/debug_file.c \
	translator/debuginfo/elf/decompress.c translator/debuginfo/elf/decompress.h \
	translator/debuginfo/elf/file.c translator/debuginfo/elf/file.h \
	translator/debuginfo/elf/go_table.c \
	translator/debuginfo/elf/listing.c translator/debuginfo/elf/listing.h \
	translator/debuginfo/elf/object_file.c translator/debuginfo/elf/object_file.h \
	translator/debuginfo/elf/program.c translator/debuginfo/elf/program.h \
	translator/debuginfo/elf/relocate.c translator/debuginfo/elf/relocate.h \
	translator/debuginfo/elf/symbols.c translator/debuginfo/elf/symbols.h \
	translator/debuginfo/image.c translator/debuginfo/image.h \
	translator/debuginfo/image_state.h \
	translator/debuginfo/kernel_image.c \
	translator/debuginfo/machine/arm.h \
	translator/debuginfo/machine/arm_decode.c \
	translator/debuginfo/machine/arm_float.c \
	translator/debuginfo/machine/arm_frame.c translator/debuginfo/machine/arm_frame.h \
	translator/debuginfo/machine/arm_prologues.c \
	translator/debuginfo/machine/arm_kprobe.c \
	translator/debuginfo/machine/arm_places.c \
	translator/debuginfo/machine/arm_syntax.c translator/debuginfo/machine/arm_syntax.h \
	translator/debuginfo/machine/disassemble.c translator/debuginfo/machine/disassemble.h \
	translator/debuginfo/machine/exits.c translator/debuginfo/machine/exits.h \
	translator/debuginfo/machine/flow.c translator/debuginfo/machine/flow.h \
	translator/debuginfo/machine/callers.c translator/debuginfo/machine/callers.h \
	translator/debuginfo/machine/fate.c \
	translator/debuginfo/machine/loops.c translator/debuginfo/machine/loops.h \
	translator/debuginfo/machine/state.h \
	translator/debuginfo/types/btf.c \
	translator/debuginfo/types/btf_records.c translator/debuginfo/types/btf_records.h \
	translator/debuginfo/types/ctype.c translator/debuginfo/types/ctype.h \
	translator/debuginfo/types/classes.c \
	translator/debuginfo/types/dwarf.c \
	translator/debuginfo/types/exact.c \
	translator/debuginfo/types/headers.c \
	translator/debuginfo/types/reader.h \
	translator/debuginfo/types/search.c \
	translator/debuginfo/values/expression.c translator/debuginfo/values/expression.h \
	translator/debuginfo/values/globals.c \
	translator/debuginfo/values/locations.c translator/debuginfo/values/locations.h \
	translator/debuginfo/values/misdescribed.c \
	translator/debuginfo/values/place.c \
	translator/debuginfo/values/prologue.c \
	translator/debuginfo/values/scope.c translator/debuginfo/values/scope.h

if HAVE_CMOCKA
check_PROGRAMS += testsuite/unit/expression_test
testsuite_unit_expression_test_LDADD = $(UNIT_TEST_LIBS)
endif

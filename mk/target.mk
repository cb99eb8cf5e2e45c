# SPDX-License-Identifier: GPL-2.0-or-later
# The cache, target kernels, and their build system.

libtap_a_SOURCES += \
	translator/cache/cache.c translator/cache/cache.h \
	translator/cache/entry.c \
	translator/cache/internal.h \
	translator/cache/pages.c translator/cache/pages.h \
	translator/cache/trim.c \
	translator/target/arch/arch.c translator/target/arch/arch.h \
	translator/target/arch/arm.c \
	translator/target/arch/arm64.c \
	translator/target/arch/i386.c \
	translator/target/arch/mipsel.c \
	translator/target/arch/ppc64le.c \
	translator/target/arch/riscv64.c \
	translator/target/arch/s390x.c \
	translator/target/arch/tables.h \
	translator/target/arch/x86_64.c \
	translator/target/config.c \
	translator/target/files.c \
	translator/target/kernel_roots.c \
	translator/target/source_tree.c \
	translator/target/state.h \
	translator/target/sysroot.c translator/target/sysroot.h \
	translator/target/target.c translator/target/target.h \
	translator/target/tree.c \
	translator/kbuild/kbuild.c translator/kbuild/kbuild.h \
	translator/kbuild/recipe.c translator/kbuild/recipe.h \
	translator/kbuild/recipe_record.c \
	translator/kbuild/toolchain.c \
	translator/kbuild/types.c \
	translator/target/policy.c translator/target/policy.h \
	translator/driver/doctor.c translator/driver/doctor.h

if HAVE_CMOCKA
check_PROGRAMS += testsuite/unit/cache_test testsuite/unit/target_test testsuite/unit/units_test
testsuite_unit_cache_test_LDADD = $(UNIT_TEST_LIBS)
testsuite_unit_target_test_LDADD = $(UNIT_TEST_LIBS)
testsuite_unit_units_test_LDADD = $(UNIT_TEST_LIBS)
endif

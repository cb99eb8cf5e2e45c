# SPDX-License-Identifier: GPL-2.0-or-later
# Targets and the building of modules.

libtap_a_SOURCES += \
	translator/target/arch.c \
	translator/target/arch.h \
	translator/target/arch_arm.c \
	translator/target/arch_arm64.c \
	translator/target/arch_i386.c \
	translator/target/arch_ppc64le.c \
	translator/target/arch_s390x.c \
	translator/target/arch_tables.h \
	translator/target/arch_x86_64.c \
	translator/target/cache.c \
	translator/target/cache.h \
	translator/target/cache_entry.c \
	translator/target/cache_internal.h \
	translator/target/cache_trim.c \
	translator/target/config.c \
	translator/target/files.c \
	translator/target/kbuild.c \
	translator/target/kbuild.h \
	translator/target/recipe.c \
	translator/target/recipe.h \
	translator/target/recipe_record.c \
	translator/target/shell_words.c \
	translator/target/shell_words.h \
	translator/target/state.h \
	translator/target/target.c \
	translator/target/target.h \
	translator/target/toolchain.c \
	translator/target/tree.c \
	translator/target/types.c \
	translator/build/build.c \
	translator/build/build.h \
	translator/build/compile.c \
	translator/build/fallback.c \
	translator/build/finish.c \
	translator/build/link.c \
	translator/build/paths.h \
	translator/build/sign.c \
	translator/build/unit.c \
	translator/build/unit.h \
	translator/debuginfo/object_file.c \
	translator/debuginfo/object_file.h \
	translator/driver/doctor.c \
	translator/driver/doctor.h

if HAVE_CMOCKA
check_PROGRAMS += testsuite/unit/cache_test testsuite/unit/target_test testsuite/unit/units_test
testsuite_unit_cache_test_LDADD = $(UNIT_TEST_LIBS)
testsuite_unit_target_test_LDADD = $(UNIT_TEST_LIBS)
testsuite_unit_units_test_LDADD = $(UNIT_TEST_LIBS)
endif

include mk/packaging.mk

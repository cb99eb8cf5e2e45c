# SPDX-License-Identifier: GPL-2.0-or-later
# One non-recursive build. Each area lists its own files in a fragment under mk/.

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir) -I$(srcdir)/translator -I$(builddir)/translator \
	-I$(srcdir)/runtime -I$(srcdir)/runtime/include
AM_CFLAGS = -std=gnu11 $(WARNINGS)
ARFLAGS = cr
LDADD = libtap.a libcommon.a $(TAP_LIBS)
UNIT_TEST_LIBS = $(LDADD) -lcmocka

bin_PROGRAMS =
bin_SCRIPTS =
noinst_PROGRAMS =
check_PROGRAMS =
dist_man_MANS =
BUILT_SOURCES =
CLEANFILES =
# A bare `bench` would name the target that runs the benchmarks.
EXTRA_DIST = README.md runtime tapsets testsuite docs examples $(srcdir)/bench/* scripts
.PHONY:

noinst_LIBRARIES = libtap.a libcommon.a
libtap_a_SOURCES =

include mk/common.mk
include mk/parse.mk
include mk/tables.mk
include mk/target.mk
include mk/debuginfo.mk
include mk/provider.mk
include mk/elaborate.mk
include mk/backend.mk
include mk/run.mk
include mk/driver.mk
include mk/staprun.mk
include mk/tests.mk
include mk/packaging.mk

# tap compiles these for each target when it needs them, so they are installed as sources.
DATA_DIRECTORIES = common runtime tapsets staprun examples packaging/ansible

# Sources and tapsets are found by listing directories, so none may stay where an older release put
# it. Tapsets that the user has added are left alone.
install-data-local:
	for directory in common runtime staprun; do rm -rf '$(DESTDIR)$(pkgdatadir)'/$$directory; done
	for tapset in '$(srcdir)'/tapsets/*/*; do \
		rm -f '$(DESTDIR)$(pkgdatadir)'/tapsets/"$${tapset##*/}"; \
	done
	cd '$(srcdir)' && find $(DATA_DIRECTORIES) -type f ! -name '*.o' ! -name '.*' \
		! -path '*/.deps/*' ! -name staprun ! -name '*.8' | while read -r file; do \
		$(MKDIR_P) '$(DESTDIR)$(pkgdatadir)'/"$${file%/*}" && \
		$(INSTALL_DATA) "$$file" '$(DESTDIR)$(pkgdatadir)'/"$$file" || exit 1; \
	done

uninstall-local:
	for directory in $(DATA_DIRECTORIES); do rm -rf '$(DESTDIR)$(pkgdatadir)'/$$directory; done

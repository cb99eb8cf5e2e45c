# SPDX-License-Identifier: GPL-2.0-or-later
# The tap program.

bin_PROGRAMS += tap
tap_SOURCES = \
	translator/driver/driver.h \
	translator/driver/editor/completion.c \
	translator/driver/editor/diagnostics.c \
	translator/driver/editor/editor.h \
	translator/driver/editor/look_up.c \
	translator/driver/editor/positions.c \
	translator/driver/editor/server.c \
	translator/driver/editor/surroundings.c \
	translator/driver/editor/transport.c \
	translator/driver/examples.c \
	translator/driver/explain.c \
	translator/driver/fallback.c \
	translator/driver/installation.c \
	translator/driver/main.c \
	translator/driver/option_table.c \
	translator/driver/option_table.h \
	translator/driver/options.c \
	translator/driver/options.h \
	translator/driver/pipeline.c \
	translator/driver/report.c \
	translator/driver/search.c \
	translator/driver/sources.c \
	translator/driver/targets.c
tap_LDADD = $(LDADD) $(EDITOR_LIBS)
tap_CPPFLAGS = $(AM_CPPFLAGS) -DBINDIR='"$(bindir)"' -DPKGDATADIR='"$(pkgdatadir)"'

# By this link, tap finds its runtime and tapsets when it runs from the build tree.
BUILT_SOURCES += .source-tree
CLEANFILES += .source-tree
.source-tree:
	$(AM_V_GEN)ln -sfn '$(srcdir)' $@

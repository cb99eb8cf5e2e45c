# SPDX-License-Identifier: GPL-2.0-or-later
# What is installed beside the programs, Debian's packaging, and the benchmarks.

dist_man_MANS += docs/tap.1 docs/tap-prep.1

EXTRA_DIST += packaging/completion.bash packaging/tap@.service.in \
	debian/changelog debian/control debian/copyright debian/rules debian/source/format \
	debian/tap.docs debian/tap.install debian/tap.links \
	debian/tap-runtime.install debian/tap-runtime.links

completiondir = $(datadir)/bash-completion/completions
completion_DATA = packaging/tap
systemdunitdir = $(prefix)/lib/systemd/system
systemdunit_DATA = packaging/tap@.service
CLEANFILES += $(completion_DATA) $(systemdunit_DATA)

packaging/tap: packaging/completion.bash
	$(AM_V_GEN)$(MKDIR_P) packaging && cat '$(srcdir)/packaging/completion.bash' >$@

packaging/tap@.service: packaging/tap@.service.in Makefile
	$(AM_V_GEN)$(MKDIR_P) packaging && \
		sed 's|[@]bindir@|$(bindir)|' '$(srcdir)/packaging/tap@.service.in' >$@

.PHONY: bench check-units

bench: all
	BUILDDIR='$(abs_builddir)' '$(abs_srcdir)/bench/run'

# The tests that need no kernel and no network, for package builds.
check-units: $(check_PROGRAMS)
	for test in $(check_PROGRAMS); do case $$test in *_test) \
		SRCDIR='$(abs_srcdir)' BUILDDIR='$(abs_builddir)' ./$$test || exit ;; esac; done

# Whole directories are distributed, and a build in the source tree leaves its products in them.
dist-hook:
	cd '$(distdir)' && chmod -R u+w . && rm -f $(check_PROGRAMS) $(noinst_PROGRAMS) && \
		find . \( -name '*.o' -o -name .deps -o -name .dirstamp \) -prune -exec rm -rf {} +

# SPDX-License-Identifier: GPL-2.0-or-later
# What is installed beside the programs, Debian's packaging, and the benchmarks.

dist_man_MANS += docs/tap.1 docs/tap-prep.1

EXTRA_DIST += packaging/completion.bash \
	debian/changelog debian/control debian/copyright debian/rules debian/source/format \
	debian/tap.docs debian/tap.install debian/tap.links \
	debian/tap-runtime.install debian/tap-runtime.links debian/tap-stap.links packaging/ansible

# Each of these manual pages is made of the pages of docs/ that its rule lists.
MANUAL_PAGES = docs/tap-tutorial.7 docs/tap-language.7 docs/tap-probes.7 docs/tap-tapsets.7
nodist_man_MANS = $(MANUAL_PAGES)
CLEANFILES += $(MANUAL_PAGES)
GENERATE_MANUAL = $(AM_V_GEN)$(MKDIR_P) docs && LOWDOWN='$(LOWDOWN)' '$(srcdir)/scripts/generate-manual' $@

docs/tap-tutorial.7: docs/tutorial.md docs/one-liners.md
	$(GENERATE_MANUAL) 'a first hour with tap' $^
docs/tap-language.7: docs/language.md docs/script-files.md docs/values.md docs/embedded-c.md
	$(GENERATE_MANUAL) 'the script language of tap' $^
docs/tap-probes.7: docs/probe-points.md docs/system-calls.md docs/user-space.md docs/without-debuginfo.md
	$(GENERATE_MANUAL) 'the probe points of tap' $^
docs/tap-tapsets.7: docs/tapsets.md $(srcdir)/docs/reference/[a-z]*.md
	$(GENERATE_MANUAL) "the functions and aliases of tap's library" $^

vimdir = $(datadir)/vim/vimfiles
vimsyntaxdir = $(vimdir)/syntax
vimdetectdir = $(vimdir)/ftdetect
dist_vimsyntax_DATA = packaging/vim/syntax/stp.vim
dist_vimdetect_DATA = packaging/vim/ftdetect/stp.vim

if STAP_LINK
install-exec-hook:
	ln -sf tap '$(DESTDIR)$(bindir)/stap'

uninstall-hook:
	rm -f '$(DESTDIR)$(bindir)/stap'
endif

completiondir = $(datadir)/bash-completion/completions
completion_DATA = packaging/tap
systemdunitdir = $(prefix)/lib/systemd/system
systemdunit_DATA = packaging/tap@.service
CLEANFILES += $(completion_DATA) $(systemdunit_DATA)

packaging/tap: packaging/completion.bash
	$(AM_V_GEN)$(MKDIR_P) packaging && cat '$(srcdir)/packaging/completion.bash' >$@

UNIT_SOURCE = packaging/ansible/roles/tap_script/files/tap@.service.in
packaging/tap@.service: $(UNIT_SOURCE) Makefile
	$(AM_V_GEN)$(MKDIR_P) packaging && \
		sed 's|[@]bindir@|$(bindir)|' '$(srcdir)/$(UNIT_SOURCE)' >$@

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

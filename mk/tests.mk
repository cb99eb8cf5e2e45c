# SPDX-License-Identifier: GPL-2.0-or-later
# The test suite. docs/testing.md describes the variables.

noinst_PROGRAMS += in-guest
in_guest_SOURCES = testsuite/tools/in_guest.c
in_guest_CPPFLAGS = $(AM_CPPFLAGS) -DSOURCE_DIRECTORY='"$(abs_srcdir)"'

RUN_TESTS = BUILDDIR='$(abs_builddir)' '$(abs_srcdir)/testsuite/run'

check-local:
	$(RUN_TESTS)

clean-local:
	rm -rf test-results

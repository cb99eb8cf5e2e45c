# SPDX-License-Identifier: GPL-2.0-or-later
# The test suite. docs/testing.md describes the variables.

noinst_PROGRAMS += in-guest
in_guest_SOURCES = testsuite/tools/in_guest.c
in_guest_CPPFLAGS = $(AM_CPPFLAGS) -DSOURCE_DIRECTORY='"$(abs_srcdir)"'

RUN_TESTS = BUILDDIR='$(abs_builddir)' '$(abs_srcdir)/testsuite/run'

check-local:
	$(RUN_TESTS)

clean-local:
	rm -rf test-results compat-results

# The installed tap, on the board that REMOTE names.
installcheck-local:
	@[ -z '$(REMOTE)' ] && echo 'To test on a board: make installcheck REMOTE=ssh://root@board' || \
		TAP='$(bindir)/tap' REMOTE='$(REMOTE)' $(RUN_TESTS) '$(abs_srcdir)/testsuite/guest'

.PHONY: soak
soak: all
	SOAK_CYCLES=$${SOAK_CYCLES:-500} SOAK_SEED=$${SOAK_SEED:-$$(date +%s)} TIMEOUT_FACTOR=20 \
		$(RUN_TESTS) '$(abs_srcdir)/testsuite/optional/soak.sh'
	@grep -H '' test-results/optional_soak.sh.*.log

.PHONY: compat
compat: all
	peer=$$('$(srcdir)/bench/fetch-systemtap') && \
		PEER="$$peer/stap" TAP='$(abs_builddir)/tap' '$(srcdir)/scripts/compat' $(COMPAT_FLAGS)

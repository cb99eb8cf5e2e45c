# SPDX-License-Identifier: GPL-2.0-or-later
# The test suite. docs/testing.md describes the variables.

noinst_PROGRAMS += in-guest
in_guest_SOURCES = testsuite/tools/in_guest.c
in_guest_CPPFLAGS = $(AM_CPPFLAGS) -DSOURCE_DIRECTORY='"$(abs_srcdir)"'

noinst_PROGRAMS += arm-frames
arm_frames_SOURCES = testsuite/tools/arm_frames.c

RUN_TESTS = BUILDDIR='$(abs_builddir)' '$(abs_srcdir)/testsuite/run'

check-local:
	$(RUN_TESTS)

clean-local:
	rm -rf test-results compat-results fuzz sanitized guards

# The installed tap, on the board that REMOTE names.
installcheck-local:
	@[ -z '$(REMOTE)' ] && echo 'To test on a board: make installcheck REMOTE=ssh://root@board' || \
		TAP='$(bindir)/tap' REMOTE='$(REMOTE)' $(RUN_TESTS) '$(abs_srcdir)/testsuite/guest'

.PHONY: soak
soak: all
	SOAK_CYCLES=$${SOAK_CYCLES:-500} SOAK_SEED=$${SOAK_SEED:-$$(date +%s)} TIMEOUT_FACTOR=20 \
		$(RUN_TESTS) '$(abs_srcdir)/testsuite/optional/soak.sh'
	@grep -H '' test-results/optional_soak.sh.*.log

.PHONY: fuzz
fuzz:
	FUZZDIR='$(abs_builddir)/fuzz' '$(srcdir)/testsuite/fuzz/run' -t $${FUZZ_SECONDS:-600} $(FUZZ)

# A second build. The statuses tell a report from a refusal, which tests expect.
.PHONY: check-sanitized
check-sanitized:
	$(MKDIR_P) sanitized
	cd sanitized && { [ -f Makefile ] || '$(abs_srcdir)/configure' -q \
		CFLAGS='-O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all'; } && \
		ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99 $(MAKE) check ARCHES=$${ARCHES:-x86_64}

# Builds $$kernel, and runs on it, as $$arch, the guest tests and those that follow this.
RUN_ON_OWN_KERNEL = tree=$$('$(srcdir)/scripts/build-test-kernel' $$kernel "$${KERNELS_DIR:-kernels}") && \
	cd '$(abs_srcdir)/testsuite' && KERNEL_TREE=$$tree ARCHES=$$arch TIMEOUT_FACTOR=10 \
	SOAK_CYCLES=$${SOAK_CYCLES:-50} $(RUN_TESTS) guest shell/library/abuse.sh optional/soak.sh

.PHONY: check-debug-kernel check-rt-kernel check-cfi-kernel
check-debug-kernel: all
	kernel=debug arch=x86_64 && $(RUN_ON_OWN_KERNEL)

check-rt-kernel: all
	kernel=rt-debug arch=x86_64 && $(RUN_ON_OWN_KERNEL) shell/safety/feedback.sh

check-cfi-kernel: all
	kernel=cfi arch=arm64 && $(RUN_ON_OWN_KERNEL) optional/cfi-tracepoints.sh

.PHONY: judge
judge: all
	$(RUN_TESTS) '$(abs_srcdir)/testsuite/optional/judge.sh'; \
		status=$$? && sed -n '/^language/,$$p' test-results/optional_judge.sh.host.log && exit $$status

.PHONY: check-guards
check-guards:
	'$(srcdir)/testsuite/guards/run' '$(abs_builddir)/guards' "$${GUARDS:-}"

.PHONY: compat
compat: all
	peer=$$('$(srcdir)/bench/fetch-systemtap') && \
		PEER="$$peer/stap" TAP='$(abs_builddir)/tap' '$(srcdir)/scripts/compat' $(COMPAT_FLAGS)

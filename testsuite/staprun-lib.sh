# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
#
# For tests that compile modules here and then drive staprun with a script in one guest.
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"

# compile NAME [OPTION...] SCRIPT-OPTION: leaves ./NAME.ko, which with RUNTIME=bpf holds BPF.
compile() {
	module=$1
	shift
	"$TAP" --vm="$KERNEL" ${KERNEL_TREE:+-r "$KERNEL_TREE"} ${RUNTIME:+--runtime="$RUNTIME"} \
		-p4 -m "$module" "$@" >/dev/null || fail "cannot compile $module"
	[ "${RUNTIME:-}" != bpf ] || mv "$module.bo" "$module.ko"
}

# guest_script [IN-GUEST-OPTION...] <SCRIPT: runs it in a guest, with the assertions of lib.sh.
# shellcheck disable=SC2120 # The options are optional.
guest_script() {
	cat "$SRCDIR/testsuite/lib.sh" - >guest.sh <<-'END'
		await() { until "$@"; do usleep 20000; done; }
		has_line() { grep -qs -e "$2" "$1"; }
		is_loaded() { test -e "/proc/tap-$1"; }
		expect_no_modules() { ! ls /proc/tap-* 2>/dev/null || fail "a module was left: $1"; }
		expect_exit() { wait "$2"; s=$?; [ $s = "$1" ] || fail "$3: status $s instead of $1"; }
	END
	cat >>guest.sh
	in-guest "$@" "$KERNEL" 'sh ./guest.sh' || exit 1
}

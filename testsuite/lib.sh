# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
#
# What the runner and the shell tests share: verdicts, assertions, and the building of test
# programs and kernel modules. testsuite/run sets the variables that are used here.

# A test that is stopped still runs its EXIT trap.
trap 'exit 1' HUP INT TERM

fail() {
	printf '%s\n' "$*"
	exit 1
}

skip() {
	printf '%s\n' "$*"
	exit 77
}

# field FILE NAME: the values of FILE's "# NAME: value" lines.
field() {
	sed -n "s/^# $2: *//p" "$1"
}

# expect_status N COMMAND...: runs COMMAND, leaving its output in ./stdout and ./stderr.
expect_status() {
	wanted_status=$1
	shift
	actual_status=0
	"$@" >stdout 2>stderr || actual_status=$?
	[ "$actual_status" = "$wanted_status" ] && return
	tail -n 20 stdout | cut -c 1-500
	# A kernel's first complaint explains the rest.
	grep -aE -A 40 -m 1 '\] (WARNING|BUG|Oops|kernel BUG)' stderr || tail -n 60 stderr
	fail "status $actual_status instead of $wanted_status from: $*"
}

# expect_match FILE REGEX, expect_no_match FILE REGEX: extended regular expressions.
expect_match() {
	grep -aEq -e "$2" "$1" || { tail -n 40 "$1" && fail "$1 lacks /$2/"; }
}

expect_no_match() {
	! grep -aE -e "$2" "$1" || fail "$1 must not match /$2/"
	# grep also fails on a missing file or a bad pattern.
	grep -aEq -e "$2" "$1" || [ $? = 1 ] || fail "cannot search $1 for /$2/"
}

# expect_lines FILE LINE...: FILE holds exactly these lines.
expect_lines() {
	lines_file=$1
	shift
	printf '%s\n' "$@" | diff -u - "$lines_file" || fail "$lines_file is not as expected"
}

# await COMMAND...: waits until COMMAND succeeds. The test's time limit bounds the wait.
await() {
	until "$@"; do sleep 0.1; done
}

# cross_prefix ABI
cross_prefix() {
	# Debian's hard-float C library is ARMv7 code.
	case $1/${KERNEL:-} in arm/*-rpi) echo arm-linux-gnueabi- && return ;; esac
	case $1 in
	i386) echo i686-linux-gnu- ;;
	arm) echo arm-linux-gnueabihf- ;;
	arm64) echo aarch64-linux-gnu- ;;
	ppc64le) echo powerpc64le-linux-gnu- ;;
	*) echo "$1-linux-gnu-" ;;
	esac
}

# build_program ABI OUTPUT SOURCE [FLAG...]: links testsuite/programs/SOURCE statically.
build_program() (
	abi=$1 output=$2 source=$SRCDIR/testsuite/programs/$3
	shift 3
	# MIPS's position-independent calls go through a register, so DWARF names no callee.
	[ "$abi" != mipsel ] || set -- -fno-pie "$@"
	# <sys/sdt.h> is the same for every architecture, but is installed for the host's only.
	"$(cross_prefix "$abi")gcc" -static -g -O1 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 \
		-idirafter "/usr/include/$(gcc -print-multiarch)" -o "$output" "$source" "$@"
)

# build_dynamic ABI DIRECTORY OUTPUT SOURCE [FLAG...]: links SOURCE with a C library that is copied
# here, since a guest has none. The program expects that library and its loader in DIRECTORY.
build_dynamic() (
	cc=$(cross_prefix "$1")gcc directory=$2 output=$3 source=$SRCDIR/testsuite/programs/$4
	shift 4
	for loader in ld-linux-x86-64.so.2 ld-linux-armhf.so.3 ld-linux.so.3 ld-linux-aarch64.so.1; do
		[ ! -f "$("$cc" -print-file-name=$loader)" ] || break
	done
	cp "$("$cc" -print-file-name=libc.so.6)" "$("$cc" -print-file-name="$loader")" . &&
		"$cc" -fPIE -pie -o "$output" "$source" -Wl,--dynamic-linker="$directory/$loader" "$@"
)

# build_module KERNEL NAME.c: builds testsuite/modules/NAME.c, with DWARF, as ./NAME.ko.
build_module() (
	source=$SRCDIR/testsuite/modules/$2 name=${2%.c}
	root=$(tap-prep "$1") || exit
	tree=${KERNEL_TREE:-$(echo "$root"/lib/modules/*/build)}
	kept=$RESULTS/modules/$1/$name-$(cat "$source" "$root/manifest" "$tree/.config" | cksum | tr ' ' -)
	if [ ! -f "$kept.ko" ]; then
		mkdir -p "${kept%/*}" "$name.build" && cp "$source" "$name.build" || exit
		# Linux 5.10 compiles C89, and from 6.13 __FILE__ is relative.
		printf 'obj-m := %s.o\nccflags-y := -g -std=gnu11 -Wno-declaration-after-statement %s\n' \
			"$name" "-fmacro-prefix-map=$2=$PWD/$name.build/$2" >"$name.build/Kbuild"
		clang=$(sed -n 's/^CONFIG_CLANG_VERSION=\(..\)....$/\1/p' "$tree/.config")
		if [ -n "$clang" ]; then
			export LLVM=1
			! command -v "clang-$clang" >/dev/null || LLVM=-$clang
		fi
		make -s -C "$tree" M="$PWD/$name.build" CONFIG_DEBUG_INFO_BTF_MODULES= \
			CROSS_COMPILE="$(cross_prefix "${1%%-*}")" modules >&2 || exit
		cp "$name.build/$name.ko" "$kept.$$" && mv "$kept.$$" "$kept.ko" || exit
	fi
	cp "$kept.ko" "$name.ko"
)

# need_debuginfo KERNEL: skips the test unless that kernel's DWARF is in the cache.
need_debuginfo() {
	[ -n "${KERNEL_TREE:-}" ] || tap-prep --offline --debuginfo "$1" >/dev/null 2>&1 ||
		skip "needs DWARF: tap-prep --debuginfo $1"
}

# need_config CONFIG_NAME: skips the test if $KERNEL_TREE was built without that option.
need_config() {
	[ -z "${KERNEL_TREE:-}" ] || grep -q "^$1=" "$KERNEL_TREE/.config" || skip "the kernel lacks $1"
}

# need_breakpoints: skips a 32-bit program on an arm64 $KERNEL_TREE with LTO, which tap refuses to probe.
need_breakpoints() {
	[ "${KERNEL%%-*}/$ABI" != arm64/arm ] || [ -z "${KERNEL_TREE:-}" ] ||
		! grep -q '^CONFIG_LTO_CLANG=' "$KERNEL_TREE/.config" ||
		skip "probes in 32-bit code are refused on a kernel with LTO"
}

# guest_cpus: 2, or 1 if the machine of $KERNEL can have no more.
guest_cpus() {
	case $KERNEL in *-rpi | mipsel) echo 1 ;; *) echo 2 ;; esac
}

# need_two_cpus: skips the test, or the rest of it, on such a machine.
need_two_cpus() {
	[ "$(guest_cpus)" = 2 ] || skip "needs two CPUs, and this machine has one"
}

# need_program NAME: skips the test unless NAME is installed.
need_program() {
	command -v "$1" >/dev/null || skip "needs the program $1"
}

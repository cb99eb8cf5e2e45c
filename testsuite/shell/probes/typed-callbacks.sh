#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# For a kernel with CFI, a tracepoint's callback has the tracepoint's own type, and one whose type
# is unknown is refused. Such callbacks suit any kernel, so one that only claims CFI runs them here.
# on: x86_64 arm
# needs: pahole
# module: typed_event.c
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"
# shellcheck source=testsuite/trees
. "$SRCDIR/testsuite/trees"

copy_tree "$KERNEL" tree
echo CONFIG_CFI_CLANG=y >>tree/.config
script=$SRCDIR/testsuite/guest/kernel/tracepoint-types.stp
source=$SRCDIR/testsuite/modules/typed_event.c

# check_callback SOURCE: the compiler compares the callback in ./stdout with that file's prototype.
check_callback() {
	expect_match stdout '^typedef struct .* wrapped_t;$'
	{
		cat "$1"
		sed -n 's/^static \(void callback_0(.*)\)$/\1;/p' stdout
		echo '_Static_assert(__builtin_types_compatible_p(__typeof__(callback_0), void(void *, TYPED_PROTOTYPE)), "");'
	} | gcc -fsyntax-only -Werror -x c - || fail "the callback has another type than in $1"
}

expect_status 0 tap -r ./tree -p3 "$script"
check_callback "$source"

expect_status 0 tap -r ./tree -p4 -m typed "$script"
expect_status 0 in-guest "$KERNEL" "staprun -c '$(field "$script" options | cut -d "'" -f 2)' typed.ko"
expect_lines stdout "$(sed -n 's/^#> //p' "$script")"

# Types from the headers.
ln -s "$(realpath "$(tap-prep "$KERNEL")"/lib/modules/*/source)" tree/source
expect_status 0 tap -r ./tree --no-dwarf -p3 -e 'probe kernel.trace("sched_process_exec") { exit() }'
expect_match stdout '^static void callback_0\(void \*site, struct task_struct \* a0, int a1, struct linux_binprm \* a2\)$'

"$(cross_prefix "$ARCH")objcopy" --strip-debug typed_event.ko
expect_status 1 tap -r ./tree -p2 -e 'probe module("./typed_event.ko").trace("typed_event") { exit() }'
expect_match stderr 'this kernel has CFI'

# translate_from_btf STATUS SOURCE: BTF, which loses the shape of arrays, is all that describes it.
translate_from_btf() {
	{ cat "$2" && echo 'int __traceiter_typed_event(void *data, TYPED_PROTOTYPE) { return 0; }'; } |
		"$(cross_prefix "$ARCH")gcc" -g -nostdlib -static -Wl,-e,0 -x c - -o vmlinux || fail "cannot compile $2"
	pahole --btf_encode_detached=btf vmlinux || fail "cannot make BTF"
	"$(cross_prefix "$ARCH")objcopy" --strip-debug --add-section .BTF=btf vmlinux tree/vmlinux
	expect_status "$1" tap -r ./tree -p3 -e 'probe kernel.trace("typed_event") { exit() }'
}

echo CONFIG_DEBUG_INFO_BTF=y >>tree/.config
translate_from_btf 1 "$source"
expect_match stderr 'cannot name the type of .rows'
sed 's/long(\*rows)\[2\]\[3\]/long *rows/' "$source" >flat.c
translate_from_btf 0 flat.c
check_callback flat.c

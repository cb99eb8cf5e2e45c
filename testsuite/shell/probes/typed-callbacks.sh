#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# For a kernel with CFI, a tracepoint's callback has the tracepoint's own type, and one whose type
# is unknown is refused. Such callbacks suit any kernel, so one that only claims CFI runs them here.
# on: x86_64 arm
# module: typed_event.c
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"
# shellcheck source=testsuite/trees
. "$SRCDIR/testsuite/trees"

copy_tree "$KERNEL" tree
echo CONFIG_CFI_CLANG=y >>tree/.config
script=$SRCDIR/testsuite/guest/kernel/tracepoint-types.stp

# The compiler compares the callback with the module's own source.
expect_status 0 tap -r ./tree -p3 "$script"
{
	echo '#include "modules/typed_event.c"'
	sed -n 's/^static \(void callback_0(.*)\)$/\1;/p' stdout
	echo '_Static_assert(__builtin_types_compatible_p(__typeof__(callback_0), void(void *, TYPED_PROTOTYPE)), "");'
} >same.c
expect_match stdout '^typedef struct .* wrapped_t;$'
gcc -fsyntax-only -Werror -I "$SRCDIR/testsuite" same.c || fail "the callback has another type"

expect_status 0 tap -r ./tree -p4 -m typed "$script"
expect_status 0 in-guest "$KERNEL" "staprun -c '$(field "$script" options | cut -d "'" -f 2)' typed.ko"
expect_lines stdout "$(sed -n 's/^#> //p' "$script")"

# Types from BTF, or else from the headers.
expect_status 0 tap -r ./tree --no-dwarf -p3 -e 'probe kernel.trace("sched_process_exec") { exit() }'
expect_match stdout '^static void callback_0\(void \*site, struct task_struct \* a0, int a1, struct linux_binprm \* a2\)$'

"$(cross_prefix "$ARCH")objcopy" --strip-debug typed_event.ko
expect_status 1 tap -r ./tree -p2 -e 'probe module("./typed_event.ko").trace("typed_event") { exit() }'
expect_match stderr 'this kernel has CFI'

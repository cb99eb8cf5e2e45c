#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# All the library's functions link into one module. Those that need no -g survive, in every kind of
# context, both absurd arguments and tasks, files and sockets that are dead or dying. None of them
# allocates or sleeps: a probe on that would be hit inside the handler, and reported as skipped.
# on: x86_64 arm arm64
# program: dying.c
# timeout: 600
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"
set -- "$TAP" --vm="$KERNEL" ${KERNEL_TREE:+-r "$KERNEL_TREE"} --no-dwarf

expect_status 0 "$@" --dump-functions
mv stdout functions
# The helpers are not listed, but can be called.
sed -n 's/^function \(__[^)]*)\).*/\1/p' "$SRCDIR"/tapsets/*/*.stp >>functions

# write_script EXCLUDED-PATTERN: call(N, ...) calls function number N.
write_script() {
	awk -F '[(),]' -v excluded="^($1)\$" '
		BEGIN { print "function call(which, a, b, c, s, t) {" }
		{
			split($1, head, ":")
			if (head[1] ~ excluded)
				next
			arguments = ""
			for (i = 2; i < NF && $i != ""; i++)
				arguments = arguments (i > 2 ? ", " : "") \
					($i ~ /:string/ ? substr("st", i % 2 + 1, 1) : substr("cab", (i - 1) % 3 + 1, 1))
			printf "if (which == %d) { %s %s(%s) }\n", count++,
				head[2] == "long" ? "number =" : head[2] == "string" ? "text =" : "", head[1], arguments
		}
		END { print "}\nglobal count = " count }' functions
	cat <<'SCRIPT'
global number, text, numbers, texts, objects, elsewhere, steps, finished_kinds

probe begin {
	n = 0
	numbers[n++] = 0; numbers[n++] = 1; numbers[n++] = -1; numbers[n++] = 1 << 63
	numbers[n++] = 0x7fffffff; numbers[n++] = task_current(); numbers[n++] = task_current() + 3
	texts[0] = ""; texts[1] = "%s%n 0x1 \377"; texts[2] = sprintf("%*s", 511, "9")
}

# Each of these is freed soon after, mostly by another CPU.
probe begin { objects[0] = pid2task(2) }
probe syscall.getpgid { objects[1] = pid2task(pid) }
probe kernel.trace("sched_process_exit") { objects[2] = task_current() }
probe kernel.trace("sched_process_fork") { objects[3] = $child }
probe kernel.trace("sched_process_free") { objects[4] = $p }
probe kprobe.function("filp_close") { objects[5] = pointer_arg(1) }
probe kprobe.function("dput") { objects[6] = pointer_arg(1) }
probe kprobe.function("iput") { objects[7] = pointer_arg(1) }
probe kprobe.function("sk_free") { objects[8] = pointer_arg(1) }
probe kprobe.function("exit_mmap") { objects[9] = pointer_arg(1) }

probe kernel.trace("kmem:kmalloc"), kernel.trace("kmem:kmem_cache_alloc"), kernel.trace("kmem:mm_page_alloc"),
      kprobe.function("mutex_lock") ?, kprobe.function("down_read"), kprobe.function("__cond_resched") ? { elsewhere++ }

# Each kind of probe takes every function through every number, a few functions at a hit.
function step(kind) {
	if (steps[kind] < 0 || !objects[1] || !objects[8]) return 0
	for (round = 0; round < 16 && (which = steps[kind]) < count; round++) {
		steps[kind]++
		for (i = 0; i < 14; i++)
			try {
				call(which, numbers[i % 7], numbers[(i * 3 + i / 7) % 7], numbers[(i * 5 + 2) % 7],
				     texts[i % 3], texts[i / 2 % 3])
			} catch {}
		for (i = 0; i < 10; i++)
			try { call(which, objects[i % 2 ? 5 : 6], i, objects[i], texts[0], texts[0]) } catch {}
	}
	if (steps[kind] < count) return 0
	steps[kind] = -1
	if (++finished_kinds == 6) exit()
}

probe timer.ms(20) { step("timer") }
probe timer.profile.freq.hz(50) { step("sample") }
probe kernel.function("vfs_read").call { step("entry") }
probe kernel.function("vfs_read").return { step("return") }
probe kernel.trace("sched_switch") { step("scheduler") }
probe syscall.openat { step("system call") }
probe end { printf("\nsurvived %d functions in %d contexts\n", count, finished_kinds) }
SCRIPT
}

write_script '' >all.stp
expect_status 0 "$@" -g -p4 all.stp

# The first few end the run or start programs; the rest need -g.
write_script 'exit|abort|system|dump_stack|panic|printk|raise|[mu]delay|set_(kernel|user)_.*|set_.*_arg' >abuse.stp
expect_status 0 "$@" -DMAXACTION=10000000 -DMAXSKIPPED=1000000 -DSTP_NO_OVERLOAD --no-global-var-display abuse.stp \
	--vm-cpus="$(guest_cpus)" -c './prog churn & while :; do read -r _ </proc/version; cat /dev/null; done'
expect_no_match stderr 'skipped .* hits of .*(alloc|mutex_lock|down_read|resched|sched_switch)'
expect_match stdout '^survived [5-9][0-9][0-9] functions in 6 contexts$'

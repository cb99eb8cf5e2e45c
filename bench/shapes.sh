# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
#
# Each of these prints a script of about $1 lines, or with $1 sites.

one_handler() {
	awk -v lines="$1" 'BEGIN {
		print "global a, n probe timer.s(1) {"
		for (i = 0; i < lines; i += 2) {
			printf "if (n++ %% %d == 0) a[%d] += n\n", i + 2, i % 100
			printf "printf(\"%%d %%s\\n\", a[n], sprint(%d))\n", i
		}
		print "}"
	}'
}

many_functions() {
	awk -v lines="$1" 'BEGIN {
		for (i = 0; i < lines / 5; i++) {
			printf "global g%d\nfunction f%d(x) {\n", i, i
			printf "if (x > g%d) g%d = x * %d\nreturn g%d }\n", i, i, i, i
			printf "probe timer.ms(%d) { println(f%d(%d)) }\n", i + 1, i, i
		}
	}'
}

many_sites() {
	awk -v sites="$1" 'BEGIN {
		print "global n probe timer.s(1)"
		for (i = 2; i <= sites; i++)
			printf ", timer.s(%d)\n", i
		print "{ n[pp()]++ }"
	}'
}

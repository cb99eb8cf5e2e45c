# SPDX-License-Identifier: GPL-2.0-or-later
#
# Reads types.def and calls.def, and writes probes on each system call and its return that print
# the variables that docs/system-calls.md promises.

function variables_of(word, type) {
	if (word ~ /^[$]/)
		return word
	if (word ~ /^[=~!]/)
		return substr(word, 2)
	if (kind[type] == "NUMBER")
		return word
	if (kind[type] == "NAMED")
		return word ", " word "_str"
	if (kind[type] == "STRING")
		return word ", " word "_unquoted, " word "_uaddr"
	return word "_uaddr" (kind[type] == "STRUCTURE" ? ", " word "_str" : "")
}

function write_probes(text,    head, list, words, count, i) {
	split(text, head, /[(,] */)
	list = "name, argstr"
	while (match(text, /(IN|OUT|EXTRA)\([^)]*/)) {
		count = split(substr(text, RSTART, RLENGTH), words, /[(, ]+/)
		text = substr(text, RSTART + RLENGTH)
		for (i = 3; i <= count; i++)
			list = list ", " variables_of(words[i], words[2])
	}
	print "probe syscall." head[2] " { println(" list ") }"
	if (head[3] != "NEVER")
		print "probe syscall." head[2] ".return { println(" list "); println(retval, retstr, $return) }"
}

/^TYPE\(/ { split($0, fields, /[(,)] */); kind[fields[2]] = fields[4] }
/^CALL\(/ { calls[++call_count] = $0 }
/^ +[A-Z]/ { calls[call_count] = calls[call_count] $0 }

END {
	for (call = 1; call <= call_count; call++)
		write_probes(calls[call])
	print "probe syscall_any { println(name, syscall_nr, argstr) }"
	print "probe syscall_any.return { println(name, syscall_nr, argstr, retval, retstr) }"
	exit !call_count
}

# SPDX-License-Identifier: GPL-2.0-or-later
#
# Reads a script's C, and fails if an alias has fallen back on an argument's position where that is
# wrong: in a clone, or with -v level above 0, where its name should have been found.

/^static struct tap_kprobe_site const / { is_kprobe[$5] = 1; is_clone[$5] = /is_clone/ }
/^static .*\(/ { routine = $3; sub(/\(.*/, "", routine) }
/= tap_fn_[a-z0-9]+_arg\(/ { is_positional[routine] = 1 }

function member(name) {
	if (!match($0, "[.]" name " = &?[a-z_0-9]+"))
		return ""
	name = substr($0, RSTART, RLENGTH)
	sub(/.* &?/, "", name)
	return name
}

/^\t\{ \.handler = / && member("data") in is_kprobe {
	sites++
	if (!(member("handler") in is_positional) && !(member("entry_handler") in is_positional))
		next
	positional_sites++
	# gcc 16 folds this one with its twin, and describes no parameter.
	if (/"rpc_restart_call"/)
		next
	# .exported sets a function apart from a static namesake, and BTF describes neither. Newer
	# BTF also leaves out rpc_call_sync.
	if (is_clone[member("data")] || level > (/\.exported|"rpc_call_sync"/ ? 1 : 0)) {
		print
		failed = 1
	}
}

END {
	if (sites && (level || positional_sites))
		exit failed
	print "the C no longer has the form that positions.awk reads"
	exit 1
}

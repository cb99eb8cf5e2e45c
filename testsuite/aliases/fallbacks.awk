# SPDX-License-Identifier: GPL-2.0-or-later
#
# Reads tapsets as -p1 prints them, and fails on a @defined that can hide a wrong name: one that does
# not choose between two values, or chooses a constant. What a kernel really lacks takes a %( %).

# What follows the first `mark` that is outside the parentheses that `text` opens; else "".
function after(text, mark,    depth, i, character) {
	for (i = 1; i <= length(text) && depth >= 0; i++) {
		character = substr(text, i, 1)
		depth += (character == "(") - (character == ")")
		if (!depth && substr(text, i, length(mark)) == mark)
			return substr(text, i + length(mark))
	}
	return ""
}

function is_sound(choice) { return choice != "" && choice !~ /^(-?[0-9]+|"[^"]*")([;,)]| :)/ }

{
	for (rest = $0; match(rest, /@defined/); ) {
		rest = substr(rest, RSTART + RLENGTH)
		first = after(rest, " ? ")
		if (!is_sound(first) || !is_sound(after(first, " : "))) {
			print FILENAME ":" $0
			failed = 1
		}
	}
}

END { exit failed }

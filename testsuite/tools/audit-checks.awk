# SPDX-License-Identifier: GPL-2.0-or-later
#
# Usage: awk -f audit-checks.awk FUNCTIONS TEST...
# Holds the tests' "# checks:" lines against their calls and against the output of
# tap --dump-functions, and prints what is wrong.

# The number of arguments in the list whose opening parenthesis comes just before the text.
function count_arguments(text,    depth, count, c) {
	if (text ~ /^[ \t\n]*\)/)
		return 0
	for (count = 1; depth >= 0 && match(text, /[][(),]/); text = substr(text, RSTART + 1)) {
		c = substr(text, RSTART, 1)
		depth += (c ~ /[[(]/) - (c ~ /[])]/)
		count += c == "," && depth == 0
	}
	return count
}

# The line without its comments and the contents of its strings.
function code_of(line,    code, token) {
	while (line != "") {
		if (in_comment) {
			if (!match(line, /\*\//))
				break
			in_comment = 0
		} else if (match(line, /"([^"\\]|\\.)*"|#.*|\/\/.*|\/\*/)) {
			token = substr(line, RSTART, RLENGTH)
			code = code substr(line, 1, RSTART - 1) (token ~ /^"/ ? "\"\"" : " ")
			in_comment = token == "/*"
		} else {
			return code line
		}
		line = substr(line, RSTART + RLENGTH)
	}
	return code
}

function audit_claim(test, name,    rest, is_called) {
	if (!(name in public)) {
		print test " names " name ", which is no public function"
		return
	}
	# A script's own function of that name hides the library's.
	rest = code[test] ~ "function[ \t]+" name "[ \t]*[:(]" ? "" : code[test]
	while (match(rest, "[^A-Za-z0-9_.@$]" name "\\(")) {
		rest = substr(rest, RSTART + RLENGTH - 1)
		called[name, count_arguments(substr(rest, 2))]
		is_called = checked[name] = 1
	}
	if (!is_called)
		print test " does not call " name
}

NR == FNR {
	name = $0
	sub(/[:(].*/, "", name)
	public[name]
	forms[name, count_arguments(substr($0, index($0, "(") + 1))]
	next
}

FNR == 1 { in_comment = 0 }

/^# checks:/ {
	for (i = 3; i <= NF; i++)
		claims[FILENAME, $i]
}

{ code[FILENAME] = code[FILENAME] "\n" code_of($0) }

END {
	for (claim in claims) {
		split(claim, part, SUBSEP)
		audit_claim(part[1], part[2])
	}
	for (name in public)
		if (!(name in checked))
			print "no test checks " name
	for (form in forms) {
		split(form, part, SUBSEP)
		if (part[1] in checked && !(form in called))
			print "no test that checks " part[1] " calls it with " part[2] " arguments"
	}
}

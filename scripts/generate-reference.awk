# SPDX-License-Identifier: GPL-2.0-or-later
#
# The work of generate-reference. A tapset's opening // comment introduces its page. A declaration
# starts in the first column, and is documented by the /** comment */ before it. Declarations that
# follow one another with no blank line share a comment.

# Comment text as Markdown, where lines that start with a tab are kept as a block.
function add_prose(text, line) {
	if (line ~ /^\t/)
		return text (text ~ /(^|\n)(\t[^\n]*)?\n$/ ? "" : "\n") line "\n"
	return text (line != "" && text ~ /(^|\n)\t[^\n]*\n$/ ? "\n" : "") escape(line) "\n"
}

function escape(line,    pieces, count, i, result) {
	count = split(line, pieces, "`")
	for (i = 1; i <= count; i++) {
		if (i % 2)
			gsub(/[<*$]/, "\\\\&", pieces[i])
		result = result (i > 1 ? "`" : "") pieces[i]
	}
	return result
}

function start_file() {
	page = FILENAME
	sub(/^tapsets\//, "", page)
	subject = page
	sub(/\/.*/, "", subject)
	sub(/.*\//, "", page)
	sub(/\.stpm?$/, "", page)
	subjects[page] = subject
	if (!(page in body))
		pages[++page_count] = page
	body[page] = body[page] ""
	in_introduction = !(page in introduction)
	comment = ""
}

function add_entry(name, heading) {
	if (name ~ /^@?_/)
		return
	if (comment == "") {
		print FILENAME ":" FNR ": " name " has no /** doc comment */" >"/dev/stderr"
		failed = 1
	}
	if (comment != last_comment[page] || !shares_comment)
		body[page] = body[page] last_comment[page] "\n"
	body[page] = body[page] "### `" heading "`\n\n"
	last_comment[page] = comment
	shares_comment = 1
	if (!((page, name) in listed))
		names[page] = names[page] (names[page] == "" ? "" : ", ") "`" name "`"
	listed[page, name] = 1
}

function add_function(text,    more, name) {
	while (text !~ /\)/ && (getline more) > 0)
		text = text " " more
	$0 = text
	sub(/^function /, "", text)
	sub(/\).*/, ")", text)
	gsub(/[ \t]+/, " ", text)
	name = text
	sub(/[:( ].*/, "", name)
	add_entry(name, text)
	defining = name
	if (name !~ /^_/)
		body[page] = body[page] "<" name ">"
}

# A built-in runs as BPF if runtime/bpf/ has a function for it, which is the compiler's own rule.
function needs_module(name,    words, count, i, callee) {
	if (name in verdict || !(name in code))
		return verdict[name]
	verdict[name] = code[name] ~ /=[ \t]*builtin\(/ && !index(ENVIRON["BPF_BUILTINS"], " " name " ")
	count = split(code[name], words, /[^A-Za-z0-9_(]+/)
	for (i = 1; i <= count; i++)
		while (!verdict[name] && match(words[i], /[A-Za-z0-9_]+\(/)) {
			callee = substr(words[i], RSTART, RLENGTH - 1)
			words[i] = substr(words[i], RSTART + RLENGTH)
			verdict[name] = needs_module(callee)
		}
	return verdict[name]
}

function with_marks(text,    result, name) {
	while (match(text, /\n<[A-Za-z0-9_]+>/)) {
		result = result substr(text, 1, RSTART)
		name = substr(text, RSTART + 2, RLENGTH - 3)
		text = substr(text, RSTART + RLENGTH)
		result = result (needs_module(name) ? "This needs a module, and is refused as BPF.\n\n" : "")
	}
	return result text
}

function list_families(file,    line, parts) {
	printf "\nThese families of probes are refused [as BPF](../bpf.md), as are the aliases that stand on them:\n\n" >file
	while ((getline line <"runtime/bpf/families.def") > 0)
		if (line ~ /^FAMILY/ && split(line, parts, "\""))
			printf "- `%s`: %s.\n", parts[2], parts[4] >file
}

function add_aliases(text,    parts, count, i) {
	sub(/^probe /, "", text)
	sub(/[ \t]*(\{|if ?\().*/, "", text)
	count = split(text, parts, /[ \t]*\+?=[ \t]*/)
	for (i = 1; i < count; i++)
		add_entry(parts[i], "probe " parts[i])
}

function add_globals(text,    parts, count, i) {
	sub(/^global /, "", text)
	count = split(text, parts, /, */)
	for (i = 1; i <= count; i++) {
		sub(/[^A-Za-z0-9_].*/, "", parts[i])
		add_entry(parts[i], "global " parts[i])
	}
}

function add_macro(text,    name) {
	sub(/^@define /, "@", text)
	sub(/ *%\(.*/, "", text)
	name = text
	sub(/\(.*/, "", name)
	add_entry(name, text)
}

FNR == 1 { start_file(); next }

in_introduction && sub(/^\/\/ ?/, "") { introduction[page] = add_prose(introduction[page], $0); next }
{ in_introduction = 0 }

/^\/\*\*/ { in_comment = 1; comment = ""; shares_comment = 0 }
in_comment {
	in_comment = !sub(/ *\*\/$/, "")
	is_frame = $0 == "/**" || (!in_comment && $0 == "")
	sub(/^(\/\*\*| \*) ?/, "")
	if (!is_frame)
		comment = add_prose(comment, $0)
	next
}

/^$/ { comment = "" }
/^(probe|global|@define|private|function) / { defining = "" }
/^function [A-Za-z_]/ { add_function($0) }
/^private function / { defining = $3; sub(/[:(].*/, "", defining) }
defining != "" { code[defining] = code[defining] " " $0 }
/^probe [A-Za-z_]/ { add_aliases($0) }
/^global / { add_globals($0) }
/^@define / && FILENAME ~ /\.stpm$/ { add_macro($0) }

END {
	notice = "<!-- Written by scripts/generate-reference from tapsets/. Do not edit. -->\n"
	contents = ENVIRON["OUT"] "/README.md"
	printf "%s# The tapset library\n\n| Subject | Page | Defines |\n|---|---|---|\n", notice >contents
	for (i = 1; i <= page_count; i++) {
		page = pages[i]
		if (names[page] == "")
			continue
		file = ENVIRON["OUT"] "/" page ".md"
		printf "%s# %s\n\n%s%s%s", notice, page, introduction[page], with_marks(body[page]),
			last_comment[page] >file
		close(file)
		printf "| %s | [%s](%s.md) | %s |\n", subjects[page], page, page, names[page] >contents
	}
	list_families(contents)
	exit failed
}

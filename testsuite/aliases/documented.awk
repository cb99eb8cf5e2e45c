# SPDX-License-Identifier: GPL-2.0-or-later
#
# Reads pages of the reference, and writes a script with a probe on each alias that prints each of
# its documented variables. docs/tapsets.md says how they are documented.
#
#   -v level=N        what the kernel has: 0 headers and symbols, 1 BTF too, 2 DWARF
#   -v assigned=FILE  lines of "PAGE NAME"; above level 0, an alias also prints those that it sets

# The words in backquotes, as indices from 1.
function quoted(text, words,    pieces, count, i) {
	count = split(text, pieces, "`")
	split("", words)
	for (i = 2; i <= count; i += 2)
		words[i / 2] = pieces[i]
	return int(count / 2)
}

function is_variable(word) { return word ~ /^[a-z_][a-z_0-9]*$/ }

function matches_any(alias, text,    patterns, i) {
	for (i = quoted(text, patterns); i > 0; i--) {
		gsub(/\./, "[.]", patterns[i])
		gsub(/\*/, ".*", patterns[i])
		if (alias ~ "^" patterns[i] "$")
			return 1
	}
	return 0
}

function is_chosen(alias, choice,    sides) {
	split(choice, sides, " but ")
	return (sides[1] == "All" || matches_any(alias, sides[1])) && !matches_any(alias, sides[2])
}

function read_needs(alias, sentence) {
	if (match(sentence, /^Needs CONFIG_[A-Z0-9_]+/))
		condition[alias] = substr(sentence, 7, RLENGTH - 6) " != \"\""
	else if (match(sentence, /^Needs Linux [0-9]+\.[0-9]+/))
		condition[alias] = "kernel_v >= \"" substr(sentence, 13, RLENGTH - 12) "\""
	else if (match(sentence, /^Gone since Linux [0-9]+\.[0-9]+/))
		condition[alias] = "kernel_v < \"" substr(sentence, 18, RLENGTH - 17) "\""
	else if (match(sentence, /^May be absent on [a-z0-9_]+/))
		condition[alias] = "arch != \"" substr(sentence, 18, RLENGTH - 17) "\""
	else if (sentence ~ /^Needs BTF or DWARF/ && level < 1)
		is_left_out[alias] = 1
	else if (sentence ~ /^Needs DWARF/ && level < 2)
		may_be_absent[alias] = 1
}

function describe(alias, text, has_variables,    sentences, i, words, j) {
	for (i = split(text, sentences, /\. +/); i > 0; i--) {
		read_needs(alias, sentences[i])
		if (level < 2 && match(sentences[i], level ? "[Ww]ith DWARF" : "[Ww]ith (BTF or )?DWARF")) {
			withheld[alias] = withheld[alias] substr(sentences[i], RSTART)
			sentences[i] = substr(sentences[i], 1, RSTART)
		}
		for (j = quoted(sentences[i], words); has_variables && j > 0; j--) {
			if (words[j] !~ / /)
				mentions[alias] = mentions[alias] " " words[j]
			if (match(sentences[i], /^From Linux [0-9]+\.[0-9]+/))
				since[page_of[alias], words[j]] = substr(sentences[i], 12, RLENGTH - 11)
		}
	}
}

# Where an alias and its .return share a comment, the variables are those of the first.
function end_entry(    i) {
	for (i = 1; i <= sharers; i++)
		describe(sharing[i], comment, sharing[i] !~ /\.return$/ || sharing[1] ~ /\.return$/)
	sharers = 0
	comment = ""
}

function collect(alias, seen,    words, i, list) {
	for (i = split(mentions[alias], words, " "); i > 0; i--) {
		if (words[i] in seen)
			continue
		seen[words[i]] = 1
		if (words[i] in page_of) {
			list = list collect(words[i], seen)
			withheld[alias] = withheld[alias] withheld[words[i]]
		} else if (is_variable(words[i])) {
			list = list " " words[i]
		}
	}
	return list
}

function complain(text) {
	print text >"/dev/stderr"
	failed = 1
}

function apply_rows(    row, i, is_used) {
	for (row = 1; row <= rows; row++) {
		is_used = 0
		for (i = 1; i <= count; i++) {
			if (page_of[aliases[i]] != row_page[row] || !is_chosen(aliases[i], row_choice[row]))
				continue
			describe(aliases[i], row_text[row], 1)
			is_used = 1
		}
		if (!is_used)
			complain(row_page[row] ": no alias is among " row_choice[row])
	}
}

function use(alias, variable, statement) {
	if ((page_of[alias], variable) in since)
		statement = "%( kernel_v >= \"" since[page_of[alias], variable] "\" %? " statement " %)"
	return "\t" statement "\n"
}

function write_probe(alias,    seen, words, i, body) {
	split("", seen)
	for (i = split(collect(alias, seen), words, " "); i > 0; i--) {
		body = body use(alias, words[i], "println(" words[i] ")")
		documented[page_of[alias], words[i]] = 1
	}
	for (i = split(other_names[page_of[alias]], words, " "); i > 0; i--)
		if (!(words[i] in seen) && !index(withheld[alias], "`" words[i] "`"))
			body = body use(alias, words[i], "if (@defined(" words[i] ")) println(" words[i] ")")
	if (alias in is_left_out)
		return
	body = "probe " alias (alias in may_be_absent ? " ?" : "") " {\n\tprintln(1)\n" body "}"
	print (alias in condition ? "%( " condition[alias] " %?\n" body "\n%)" : body)
}

BEGIN {
	while (level && (getline <assigned) > 0)
		other_names[$1] = other_names[$1] " " $2
}

FNR == 1 {
	end_entry()
	page = FILENAME
	gsub(/^.*\/|\.md$/, "", page)
	in_introduction = 1
}

/^### / {
	if (comment != "")
		end_entry()
	in_introduction = 0
	if ($2 == "`probe") {
		sub(/`$/, "", $3)
		aliases[++count] = sharing[++sharers] = $3
		page_of[$3] = page
		has_aliases[page] = 1
	}
	next
}

in_introduction && /^\| (All |`)/ {
	split($0, cells, / *\| */)
	row_page[++rows] = page
	row_choice[rows] = cells[2]
	row_text[rows] = cells[3]
	next
}

in_introduction { introduction[page] = introduction[page] " " $0 }
!in_introduction && /./ { comment = comment " " $0 }

END {
	end_entry()
	apply_rows()
	for (i = 1; i <= count; i++)
		write_probe(aliases[i])
	for (page in has_aliases)
		for (i = quoted(introduction[page], names); i > 0; i--)
			if (is_variable(names[i]) && !((page, names[i]) in documented))
				complain(page ": nothing says which aliases have " names[i])
	exit failed
}

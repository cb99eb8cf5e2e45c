# SPDX-License-Identifier: GPL-2.0-or-later
# Usage: awk -v seed=N -v copies=N -f generate.awk forms.txt
# Writes so many random cases of each form in each kind of code, for harness.c. Each instruction that
# is to be probed gets a function's symbol.
function pick(list, items) { return items[1 + int(rand() * split(list, items, " "))] }
function number(low, high, step) { return (low + int(rand() * (high - low + 1))) * (step ? step : 1) }

function deal(letters, list, items, count, i, j) {
	count = split(list, items, " ")
	for (i = 1; i <= length(letters); i++) {
		j = 1 + int(rand() * count)
		dealt[substr(letters, i, 1)] = items[j]
		items[j] = items[count--]
	}
}

function immediate(byte) {
	byte = number(1, 255)
	if (kind == "t" && rand() < 0.3)
		return sprintf(pick("0x%02x00%02x 0x%02x00%02x00 0x%02x%02x%02x%02x"), byte, byte, byte, byte)
	return sprintf("0x%x%s", byte, substr("000000", 1, number(0, 6)))
}

function filling(letter) {
	if (letter in dealt) return dealt[letter]
	if (letter == "R") return pick(registers)
	if (letter == "K") return immediate()
	if (letter == "S") return "s" number(0, 31)
	if (letter == "F") return "d" number(0, 15)
	if (letter == "Q") return pick(conditions)
	return rand() < 0.1 ? pick("rrx lsr#32 asr#32") : pick("lsl lsr asr ror") " #" number(1, 31)
}

function replace(text, piece) { return substr(text, 1, RSTART - 1) piece substr(text, RSTART + RLENGTH) }

function fill(text, parts, count) {
	while (match(text, /\([^()]*\)/)) {
		count = split(substr(text, RSTART + 1, RLENGTH - 2), parts, "|")
		text = replace(text, parts[number(1, count)])
	}
	while (match(text, /<[-0-9:]+>/)) {
		split(substr(text, RSTART + 1, RLENGTH - 2), parts, ":")
		text = replace(text, number(parts[1], parts[2], parts[3]))
	}
	sub(/APSR/, "apsr", text)
	while (match(text, /[A-Z]/))
		text = replace(text, filling(substr(text, RSTART, 1)))
	sub(/apsr/, "APSR", text)
	return text
}

function write(instruction, condition) {
	sub(/^ */, "", instruction)
	condition = instruction ~ /~/ && rand() < 0.4 ? pick(conditions) : ""
	sub(/~/, condition, instruction)
	if (condition != "" && kind == "t")
		print "\tit " condition
	if (match(instruction, /^([0-9]: )?!/)) {
		probed++
		printf "%s\t.type probed_%d, %%function\nprobed_%d:\n", substr(instruction, 1, RLENGTH - 1), probed, probed
		instruction = substr(instruction, RLENGTH + 1)
	}
	print "\t" instruction
}

BEGIN {
	srand(seed)
	registers = "r0 r1 r2 r3 r4 r5 r6 r7 r8 r9 r10 r11 r12 lr"
	conditions = "eq ne cs cc mi pl vs vc hi ls ge lt gt le"
	print ".include \"harness.s\""
}

/^[at]/ {
	for (copy = 0; copy < copies * length($1); copy++) {
		kind = substr($1, 1 + copy % length($1), 1)
		deal("ABCD", registers)
		deal("LMN", "r0 r1 r2 r3 r4 r5 r6 r7")
		text = fill(substr($0, 4))
		printf "\tbegin_case %s, %d, \"%s\"\n", kind == "t" ? "thumb" : "arm", ++cases, kind ": " text
		count = split(text, instructions, ";")
		for (i = 1; i <= count; i++)
			write(instructions[i])
		printf "\tb %s_end\n", kind == "t" ? "thumb" : "arm"
	}
}

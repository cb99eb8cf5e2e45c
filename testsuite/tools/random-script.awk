# SPDX-License-Identifier: GPL-2.0-or-later
#
# Usage: awk -v seed=N -v probes=N -f random-script.awk
# Prints a random, well-typed script that ends, and that prints all it computes. It has constants to
# fold, dead code to remove and side effects within operands. Only error() can fail.

# Every awk has its own rand(), and a seed must mean the same script everywhere.
function below(n) {
	seed = seed * 16807 % 2147483647
	return int(seed / 7) % n
}

function one_of(list,    items) {
	return items[1 + below(split(list, items, " "))]
}

function literal() {
	return one_of("0 1 2 3 7 63 64 65 (-1) (-8) 1000 0x7fffffff 0x80000000 0x100000001 " \
		"0x7fffffffffffffff 0x8000000000000000 (-9000000000)")
}

# Keys are few, so that the arrays neither overflow nor go unshared.
function small(depth) {
	return "(" number(depth) " & 3)"
}

function number_place(depth,    key) {
	if (below(4) || iterating)
		return one_of("a b c g h")
	key = small(depth)
	return "numbers[" key ", \"" one_of("x y") "\"]"
}

function string_place(depth) {
	return below(4) || iterating ? one_of("s t u") : "strings[" small(depth) "]"
}

function call(prefix, depth,    name, first) {
	name = prefix below(functions)
	first = number(depth)
	return name "(" first ", " string(depth) ")"
}

function number(depth,    kind, left, op) {
	if (depth-- <= 0)
		return below(2) ? literal() : one_of("a b c g h")
	kind = below(16)
	if (kind == 0)
		return "(" one_of("- ! ~") number(depth) ")"
	if (kind == 1)
		return number_place(depth)
	if (kind == 2 && functions && !iterating)
		return call("number_", depth)
	if (kind == 3)
		return "(" small(depth) " in strings)"
	if (kind <= 5) {
		left = string(depth)
		op = one_of("< <= == != >= >")
		return "(" left " " op " " string(depth) ")"
	}
	if (kind <= 7) {
		left = number_place(depth)
		op = one_of("= += -= *= <<= >>= &= |= ^= ++ --")
		return "(" left " " op (op ~ /=/ ? " " number(depth) : "") ")"
	}
	left = number(depth)
	if (kind == 8) {
		op = number(depth)
		return "(" left " ? " op " : " number(depth) ")"
	}
	op = one_of("+ - * / % << >> >>> & | ^ && || < == >=")
	return "(" left " " op " (" number(depth) (op == "/" || op == "%" ? " | 1" : "") "))"
}

# Pieces are cut short, since the longest string differs between targets.
function string(depth,    kind, left, middle) {
	if (depth-- <= 0)
		return below(2) ? "\"" one_of("a bc 1234567 12345678") "\"" : one_of("s t u")
	kind = below(7)
	if (kind == 0)
		return string_place(depth)
	if (kind == 1 && functions && !iterating)
		return call("string_", depth)
	if (kind == 2) {
		left = string_place(depth)
		return "(" left " = " string(depth) ")"
	}
	if (kind == 3) {
		left = number(depth)
		middle = string(depth)
		return "(" left " ? " middle " : " string(depth) ")"
	}
	left = string(depth)
	if (kind == 4)
		return "sprintf(\"%.9s%x\", " left ", " number(depth) ")"
	return "sprintf(\"%.20s\", " left " . " string(depth) ")"
}

function block(depth,    count, text) {
	for (count = 1 + below(3); count--;)
		text = text statement(depth) "; "
	return "{ " text "}"
}

function compound(depth,    kind, head, body) {
	kind = below(4)
	if (kind == 0) {
		head = number(2)
		body = block(depth)
		return "if (" head ") " body " else " block(depth)
	}
	if (kind == 1)
		return "for (i" depth " = 0; i" depth " < 2; i" depth "++) " block(depth)
	if (kind == 2) {
		body = block(depth)
		return "try { " body " if (" small(1) ") error(\"raised\"); a++ } catch (t) { b++ }"
	}
	head = small(1)
	iterating++
	body = block(depth)
	iterating--
	return "foreach (u = c" one_of("+ -") " in strings limit " head ") " body
}

function statement(depth,    kind, left) {
	kind = below(depth > 0 ? 10 : 7)
	if (kind == 0)
		return "unread = " number(2)
	if (kind == 1)
		return "samples <<< " number(2)
	if (kind == 2 && !iterating)
		return "delete " (below(2) ? "strings[" small(1) "]" : "numbers[" small(1) ", *]")
	if (kind <= 4) {
		left = string(3)
		return "printdln(\" \", " left ", " number(3) ")"
	}
	return kind <= 6 ? number(3) : compound(depth - 1)
}

function define(name, is_string,    body) {
	body = block(0)
	printf "function %s(a:long, s:string) { t = \"\"; b = c = 0; %s return %s }\n", name, body,
		is_string ? string(2) : number(2)
}

BEGIN {
	print "global g = 5, h, u = \"u\", numbers, strings, samples"
	for (functions = 0; functions < 4; functions++) {
		define("number_" functions, 0)
		define("string_" functions, 1)
	}
	for (i = 0; i < probes; i++)
		printf "probe begin(%d) { a = b = c = %d; s = t = \"\"; %s printdln(\" \", a, b, c, g, h, s, t, u) }\n",
			i, i, block(2)
	printf "probe begin(%d) {\n", probes
	print "  numbers[9, \"z\"] = 1; strings[9] = \"z\"; samples <<< 1"
	print "  foreach (v = [k+, l] in numbers) printdln(\" \", k, l, v)"
	print "  foreach (w = k+ in strings) printdln(\" \", k, w)"
	print "  printdln(\" \", \"samples\", @count(samples), @sum(samples), @min(samples), @avg(samples))"
	print "  exit()\n}"
}

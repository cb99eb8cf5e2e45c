# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# Bash completion for tap. Options come from --help and probe points from -l, asked of the same
# kernel as the line being typed, so nothing here needs to follow tap's changes.

_tap_offer() {
	local candidate
	while IFS= read -r candidate; do
		[[ $candidate != "$1"* ]] || COMPREPLY+=("$candidate")
	done
}

# Sets `words` to the line so far, split as the shell will split it, without its quotes.
_tap_split() {
	local line=${COMP_LINE:0:COMP_POINT} word='' i character
	words=() quote=''
	for ((i = 0; i < ${#line}; i++)); do
		character=${line:i:1}
		if [[ $quote ]]; then
			if [[ $character == "$quote" ]]; then quote=''; else word+=$character; fi
		elif [[ $character == [\'\"] ]]; then
			quote=$character
		elif [[ $character == \\ ]]; then
			word+=${line:++i:1}
		elif [[ $character != [[:space:]] ]]; then
			word+=$character
		elif [[ $word ]]; then
			words+=("$word") word=''
		fi
	done
	words+=("$word")
}

# Sets `target` to the options that choose a kernel. Fails rather than download or connect.
_tap_target() {
	local i
	target=()
	for ((i = 1; i < ${#words[@]} - 1; i++)); do
		case ${words[i]} in
		--remote*) return 1 ;;
		--vm=*)
			tap-prep --offline "${words[i]#*=}" >/dev/null 2>&1 || return
			target+=("${words[i]}")
			;;
		--sysroot=* | -[arI]?*) target+=("${words[i]}") ;;
		--sysroot | -[arI]) target+=("${words[i]}" "${words[i + 1]}") ;;
		esac
	done
}

# Lists the probe points that start with $1, cut after the component that is being typed.
_tap_points() {
	local target pattern="$1**" point rest
	_tap_target || return
	case $1 in
	*\"*\"*) [[ ${1//[!\"]/} != @(\"|\"\"\") ]] || pattern="$1*\")" ;;
	*\"*) pattern="$1*\")" ;;
	esac
	{
		"${words[0]}" "${target[@]}" -l "$pattern"
		[[ $pattern == *\) ]] || printf '%s\n' 'kernel.function("' 'kernel.statement("' \
			'kernel.trace("' 'kprobe.function("' 'module("' 'process("' 'timer.s(' 'timer.ms('
	} 2>/dev/null | while IFS= read -r point; do
		[[ $point == "$1"* ]] || continue
		rest=${point#"$1"}
		case $pattern:$rest in
		*\):*@*) rest="${rest%%@*}\")" ;;
		*\*:*.*) rest=${rest%%.*}. ;;
		esac
		printf '%s\n' "$1$rest"
	done | sort -u
}

# $1 is the whole word, and $2 its end, which is the start of a probe point.
_tap_complete_point() {
	local point
	while IFS= read -r point; do
		point=${1%"$2"}$point
		[[ $quote ]] || printf -v point %q "$point"
		COMPREPLY+=("$point")
	done < <(_tap_points "$2")
	compopt -o nospace +o default 2>/dev/null
}

_tap() {
	local words quote
	_tap_split
	local word=${words[-1]} previous=${words[-2]}
	COMPREPLY=()
	case $previous:$word in
	-[lL]:*) _tap_complete_point "$word" "$word" ;;
	-[eE]:*) [[ $word =~ probe[[:space:]]+([^{]*,[[:space:]]*)?([^[:space:]{,]*)$ ]] &&
		_tap_complete_point "$word" "${BASH_REMATCH[2]}" ;;
	--example:[!-]* | --example:) _tap_offer "$word" < <("${words[0]}" --example | cut -d ' ' -f 1) ;;
	-a:*) _tap_offer "$word" < <(tap-prep --list | tr ' ' '\n' | grep -v -e -) ;;
	-x:*) _tap_offer "$word" < <(cd /proc && printf '%s\n' [0-9]*) ;;
	-r:*) _tap_offer "$word" < <(ls /lib/modules 2>/dev/null) ;;
	*:--vm=*) _tap_offer "${word#*=}" < <(tap-prep --list | tr ' ' '\n') ;;
	*:--format=*) _tap_offer "${word#*=}" < <(printf '%s\n' text json ctf perfetto flamegraph) ;;
	*:--*=*) ;;
	*:-*)
		_tap_offer "$word" < <("${words[0]}" --help | grep -oE -e '--[a-z][a-z-]*=?' | sort -u)
		[[ ${COMPREPLY[0]} != *= ]] || compopt -o nospace 2>/dev/null
		;;
	esac
	return 0
}

complete -o default -F _tap tap

// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Recognises the probes of bpftrace, which newcomers write out of habit, and gives ours for them.
 */
#include "common/text.h"
#include "parse/token.h"

/* In a point, $1 to $3 stand for the parts after the type. The first row that fits is used. */
static const struct {
	const char *types, *first_part;
	size_t part_count;
	const char *point;
} equivalents[] = {
	{ "kprobe k kfunc fentry f", "*", 1, "kernel.function(\"$1\")" },
	{ "kprobe k kfunc fentry f", "vmlinux", 2, "kernel.function(\"$2\")" },
	{ "kprobe k kfunc fentry f", "*", 2, "module(\"$1\").function(\"$2\")" },
	{ "kretprobe kr kretfunc fexit fr", "*", 1, "kernel.function(\"$1\").return" },
	{ "kretprobe kr kretfunc fexit fr", "vmlinux", 2, "kernel.function(\"$2\").return" },
	{ "kretprobe kr kretfunc fexit fr", "*", 2, "module(\"$1\").function(\"$2\").return" },
	{ "tracepoint t", "*", 2, "kernel.trace(\"$1:$2\")" },
	{ "rawtracepoint rt", "*", 1, "kernel.trace(\"$1\")" },
	{ "uprobe u", "*", 2, "process(\"$1\").function(\"$2\")" },
	{ "uretprobe ur", "*", 2, "process(\"$1\").function(\"$2\").return" },
	{ "usdt U", "*", 2, "process(\"$1\").mark(\"$2\")" },
	{ "usdt U", "*", 3, "process(\"$1\").provider(\"$2\").mark(\"$3\")" },
	{ "interval i", "*", 2, "timer.$1($2)" },
	{ "profile p", "hz", 2, "timer.profile.freq.hz($2)" },
	{ "profile p", "*", 2, "timer.profile" },
};

static const char *fill_in(struct arena *arena, const char *point, const string_vec *parts)
{
	struct buffer filled = { .arena = arena };

	for (; *point; point++) {
		if (*point == '$')
			buffer_add_text(&filled, parts->items[*++point - '0']);
		else
			buffer_add_char(&filled, *point);
	}
	return buffer_text(&filled);
}

const char *point_for_bpftrace(struct arena *arena, const char *text)
{
	string_vec parts =
		text_split(arena, arena_strndup(arena, text, strcspn(text, " \t\n{,")), ":");

	if (parts.count == 1 &&
	    (text_equal(*parts.items, "BEGIN") || text_equal(*parts.items, "END")))
		return **parts.items == 'B' ? "begin" : "end";

	const char *call =
		parts.count == 3 ? syscall_point_for_tracepoint(arena, parts.items[2]) : NULL;

	if (call)
		return call;
	for (size_t i = 0; i < ARRAY_LENGTH(equivalents); i++)
		if (parts.count == equivalents[i].part_count + 1 &&
		    text_has_word(equivalents[i].types, *parts.items, strlen(*parts.items)) &&
		    text_matches(equivalents[i].first_part, parts.items[1]))
			return fill_in(arena, equivalents[i].point, &parts);
	return NULL;
}

// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * -l with a bare name or pattern, as in `tap -l '*tcp_sendmsg*'`. It is looked for among functions,
 * tracepoints, system calls and aliases, by listing a probe that has an optional point for each.
 */
#include "common/text.h"
#include "driver/driver.h"

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

/* `*`, `**` and the words that start a family of points keep the meaning that they have there. */
bool is_search(struct arena *arena, const char *pattern)
{
	string_vec forms = elaborate_probe_types(arena);

	VEC_EACH(form, &forms)
		if (text_starts_with(*form, pattern) && strchr(".(", (*form)[strlen(pattern)]))
			return false;
	return !pattern[strspn(pattern, LETTERS "*?[]")] && strpbrk(pattern, LETTERS) &&
	       !strstr(pattern, "**");
}

string_vec list_quietly(const struct invocation *invocation, const struct target *target,
			const char *points, bool variables)
{
	struct arena *arena = invocation->diag->arena;
	struct diag held = { .arena = arena };
	struct invocation asking = *invocation;
	struct elaborate_request request;

	asking.diag = &held;
	asking.options.list_points = points;
	if (!parse_text(&asking, target, "<input>", arena_printf(arena, "probe %s {}", points),
			&request) ||
	    request.scripts.items[0]->probes.count != 1)
		return (string_vec){ 0 };
	return elaborate_listing(&request, variables);
}

/* "tcp.sendmsg" is found by "tcp", by "sendmsg" and by "tcp_sendmsg". */
static bool alias_matches(struct arena *arena, const struct probe_point *name, const char *pattern)
{
	string_vec words = { 0 };
	bool matches = false;

	VEC_EACH(component, &name->components) {
		matches |= text_matches(pattern, component->name);
		VEC_PUSH(arena, &words, component->name);
	}
	return words.items[0][0] != '_' &&
	       (matches || text_matches(pattern, text_join(arena, &words, "_")));
}

static void add_aliases(const struct elaborate_request *request, const char *pattern,
			struct buffer *points)
{
	script_vec scripts = library_scripts(request->library, LIBRARY_ALIAS);

	VEC_EACH(script, &scripts) {
		VEC_EACH(alias, &(*script)->aliases) {
			VEC_EACH(name, &(*alias)->names)
				if (alias_matches(points->arena, *name, pattern))
					buffer_printf(points, ", %s ?",
						      point_text(points->arena, *name));
		}
	}
}

/* Symbols show which modules matter, so that the debuginfo of only those is read. */
static string_vec modules_with(const struct invocation *invocation, const struct target *target,
			       const char *pattern)
{
	struct arena *arena = invocation->diag->arena;
	string_vec modules = { 0 };

	/* Each of a board's modules would have to be fetched. */
	if (target_is_board(target))
		return invocation->options.symbol_images;

	string_vec found = list_quietly(
		invocation, target,
		arena_printf(
			arena,
			"kprobe.module(\"*\").{function(\"%s\"), function(\"__traceiter_%s\")} ?",
			pattern, pattern),
		false);

	VEC_EACH(point, &found) {
		const char *name = text_split(arena, *point, "\"").items[1];

		if (!string_vec_contains(&modules, name))
			VEC_PUSH(arena, &modules, name);
	}
	return modules;
}

bool print_search(struct invocation *invocation, const struct target *target, const char *pattern,
		  bool variables)
{
	struct diag *diag = invocation->diag;
	struct buffer points = { .arena = diag->arena };
	string_vec lines = list_quietly(invocation, target, pattern, variables);
	struct elaborate_request request;

	if (lines.count && !strpbrk(pattern, "*[")) {
		print_lines(&lines);
		return true;
	}
	if (!parse_text(invocation, target, NULL, NULL, &request))
		return false;

	string_vec modules = modules_with(invocation, target, pattern);

	buffer_printf(&points, "kernel.{function(\"%s\"), trace(\"%s\")} ?", pattern, pattern);
	VEC_EACH(module, &modules) {
		buffer_add_text(&points, ", module(");
		buffer_add_quoted(&points, *module);
		buffer_printf(&points, ").{function(\"%s\"), trace(\"%s\")} ?", pattern, pattern);
	}
	if (!strpbrk(pattern, "?[]"))
		buffer_printf(&points, ", syscall.%s ?, %s ?", pattern, pattern);
	add_aliases(&request, pattern, &points);
	lines = list_quietly(invocation, target, buffer_text(&points), variables);
	print_lines(&lines);
	if (lines.count)
		return true;
	diag_error(diag, NULL, "no function, tracepoint, system call or alias matches '%s'",
		   pattern);
	if (!text_is_glob(pattern))
		diag_note(diag, NULL, "to find it within longer names, write '*%s*'", pattern);
	if (target_is_board(target))
		diag_note(diag, NULL, "a board's modules are searched only if -d names them");
	if (!debuginfo_kernel(request.environment->debuginfo, diag))
		diag_note(diag, NULL, "so the kernel's functions could not be searched");
	/* It may be a slip of the pen for the start of a point. */
	return !text_is_glob(pattern) && parse_sources(invocation, target, &request) &&
	       print_listing(&request, variables);
}

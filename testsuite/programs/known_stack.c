// SPDX-License-Identifier: GPL-2.0-or-later
/* A chain of calls that knows its own frames. It prints what the functions that print must. */
#include "known.h"

#include <limits.h>

/* A section of its own gives a function's size. */
#define FUNCTION(name)                                                      \
	extern const char name##_start[] __asm__("__start_" #name "_text"); \
	extern const char name##_end[] __asm__("__stop_" #name "_text");    \
	__attribute__((noipa, section(#name "_text"))) void name(struct call call)
#define CALL(callee, caller) \
	callee((struct call){ #caller, caller##_start, caller##_end, __LINE__ })

struct call {
	const char *function, *start, *end;
	int line;
};

static char path[PATH_MAX];

static void describe_frame(int level, const char *address, struct call call)
{
	const char *place = text_of("%s+%#tx", call.function, address - call.start);
	const char *full = text_of("%s/%#tx [%s]", place, call.end - call.start, path);

	expect(text_of("frame %d", level), "%p %s %s|%s", address, call.function, path, full);
	expect(text_of("source %d", level), "%s:%d", __FILE__, call.line);
	printf("user-hex|%p\n", address);
	printf("user-full| %p : %s\n", address, full);
	printf("user-source| %p : %s at %s:%d\n", address, full, __FILE__, call.line);
	printf("user-short|%s [%s]\n", place, strrchr(path, '/') + 1);
	printf("user-brief|%s\n", place);
}

FUNCTION(known_leaf)
{
	describe_frame(1, __builtin_return_address(0), call);
	/* The probe follows the prologue. */
	expect_between("entry", (long long)(unsigned long)known_leaf_start,
		       (long long)(unsigned long)known_leaf_end - 1);
}

FUNCTION(known_inner)
{
	CALL(known_leaf, known_inner);
	describe_frame(2, __builtin_return_address(0), call);
}

FUNCTION(known_outer)
{
	CALL(known_inner, known_outer);
	__asm__ volatile("");
}

int main(void)
{
	MUST(readlink("/proc/self/exe", path, sizeof(path) - 1) > 0);
	known_outer((struct call){ 0 });
	return finish();
}

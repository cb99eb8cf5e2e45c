// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A chain of calls that knows its own frames, given the output of nm -P -t d in ./symbols. It
 * prints what the functions that print must.
 */
#include "known.h"

#include <limits.h>

#define FUNCTION(name) static __attribute__((noipa)) void name(struct call call)
#define CALL(callee, caller) callee((struct call){ #caller, (const char *)(caller), __LINE__ })

struct call {
	const char *function, *start;
	int line;
};

static char path[PATH_MAX];

static long long size_of(const char *function)
{
	return number_in("symbols", text_of("%s t ", function), 1);
}

static void describe_frame(int level, const char *address, struct call call)
{
#ifdef __thumb__
	/* Both addresses have a bit that stands for Thumb code. */
	address--;
	call.start--;
#endif
	const char *place = text_of("%s+%#tx", call.function, address - call.start);
	const char *full = text_of("%s/%#llx [%s]", place, size_of(call.function), path);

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
	long long start = (long long)(unsigned long)known_leaf;

	MUST(readlink("/proc/self/exe", path, sizeof(path) - 1) > 0);
	/* The probe may follow the prologue. A pointer to Thumb code is odd. */
	expect_between("entry", start & ~1UL, start + size_of("known_leaf") - 1);
	known_outer((struct call){ 0 });
	return finish();
}

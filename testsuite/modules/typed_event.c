// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A tracepoint with every kind of parameter that a kernel with CFI tells apart. Reading the
 * parameter `fire` hits it. Outside a kernel, this file only declares the types.
 */
struct sealed;
union either;

typedef struct {
	unsigned value;
} wrapped_t;
typedef wrapped_t renamed_t;
typedef enum {
	NEAR = 1,
	FAR
} distance_t;

enum mood {
	CALM,
	CROSS = -3
};

struct pair {
	short low, high;
};

#define TYPED_PROTOTYPE                                                                         \
	const char *const *names, unsigned long long wide, renamed_t wrapped, struct pair pair, \
		enum mood mood, distance_t distance, _Bool flag, signed char tiny,              \
		const volatile struct sealed *sealed, union either **either, long(*rows)[2][3], \
		int (*visit)(struct pair *, const void *, ...), void (*done)(void), long last
#define TYPED_ARGUMENTS                                                                            \
	names, wide, wrapped, pair, mood, distance, flag, tiny, sealed, either, rows, visit, done, \
		last

#ifdef __KERNEL__
#include <linux/module.h>
#include <linux/tracepoint.h>

/* Later kernels add a suffix to the name of a bare tracepoint. */
#ifndef DECLARE_TRACE_EVENT
#define DECLARE_TRACE_EVENT DECLARE_TRACE
#endif

DECLARE_TRACE_EVENT(typed_event, TP_PROTO(TYPED_PROTOTYPE), TP_ARGS(TYPED_ARGUMENTS));
DEFINE_TRACE(typed_event, TP_PROTO(TYPED_PROTOTYPE), TP_ARGS(TYPED_ARGUMENTS));

static int fire(char *text, const struct kernel_param *parameter)
{
	static const char *const names[] = { "first", "second" };
	static long rows[2][3] = { { 1, 2, 3 }, { 4, 5, 6 } };

	trace_typed_event(names, 0x500000006ULL, (wrapped_t){ 77 }, (struct pair){ -1, 2 }, CROSS,
			  FAR, true, -4, NULL, NULL, &rows, NULL, NULL, -9);
	return 0;
}

static const struct kernel_param_ops firing = { .get = fire };

module_param_cb(fire, &firing, NULL, 0400);
MODULE_LICENSE("GPL");
#endif

// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Code with known arguments, results, variables and callers, for the tests of kernel probes.
 * Writing "calls" or "crowd" to /sys/module/probed/parameters/run runs it.
 */
#include <linux/completion.h>
#include <linux/kthread.h>
#include <linux/module.h>
#include <linux/tracepoint.h>

#ifdef __clang__
#define AS_WRITTEN __attribute__((optnone, __used__))
#define LINKAGE /* global, since tap does not trust how clang calls a static function */
#else
#define AS_WRITTEN __attribute__((noipa))
#define LINKAGE static
#endif

enum {
	CROWD = 600
};

enum colour {
	RED,
	GREEN = 5,
	BLUE = -2
};

struct point {
	short x, y;
};

struct shape {
	int id;
	unsigned flags : 3;
	int depth : 5;
	enum colour colour;
	union {
		long radius;
		unsigned char bytes[4];
	};
	struct point corners[2];
	const char *name;
	struct shape *next;
};

static struct shape inner = { .id = 2, .name = "inner" };
static struct shape outer = { 1, 5, -3, BLUE, { 77 }, { { 1, 2 }, { -3, 4 } }, "outer", &inner };
int probed_counter = 40;
volatile long probed_watched;
static volatile long sink;

#define EVENT_PROTOTYPE                                                            \
	int small, long long wide, const char *text, struct shape *shape, short a, \
		unsigned char b, int c, long d, u64 last
#define EVENT_ARGUMENTS small, wide, text, shape, a, b, c, d, last
/* Since Linux 6.16, DECLARE_TRACE adds a suffix to the name. */
#ifndef DECLARE_TRACE_EVENT
#define DECLARE_TRACE_EVENT DECLARE_TRACE
#endif
DECLARE_TRACE_EVENT(probed_event, TP_PROTO(EVENT_PROTOTYPE), TP_ARGS(EVENT_ARGUMENTS));
DEFINE_TRACE(probed_event, TP_PROTO(EVENT_PROTOTYPE), TP_ARGS(EVENT_ARGUMENTS));

LINKAGE AS_WRITTEN int probed_mixed(int a, long long b, unsigned c, long d, const char *e, int f,
				    int g, int h, long long i, int j)
{
	sink = a + b + c + d + *e + f + g + h + i + j;
	return a - 4999;
}

LINKAGE AS_WRITTEN long long probed_wide(long long value)
{
	return value * 2;
}

static AS_WRITTEN unsigned probed_unsigned(void)
{
	return 0xfffffff5;
}

LINKAGE AS_WRITTEN int probed_shape(struct shape *shape, int scale)
{
	int area = shape->id * scale;

	sink = area;
	probed_wide(area); /* MARK: area is live */
	if (!shape->next)
		goto done;
	probed_wide(shape->next->id);
done:
	probed_counter++;
	return area;
}

LINKAGE AS_WRITTEN void probed_leaf(int from)
{
	probed_watched = from;
}

static __always_inline void probed_inlined(int value)
{
	sink = value;
	probed_leaf(value);
}

LINKAGE AS_WRITTEN void probed_middle(int from)
{
	probed_leaf(from);
	sink = 0;
}

LINKAGE AS_WRITTEN void probed_top(int from)
{
	probed_middle(from);
	probed_inlined(from + 1);
	sink = 0;
}

/* The compiler drops the argument that is constant, and renames the function. */
static noinline int probed_cloned(int constant, int varying)
{
	sink = constant;
	return constant + varying;
}

LINKAGE AS_WRITTEN void probed_report(long first, long second)
{
}

LINKAGE AS_WRITTEN void probed_calls(void)
{
	int mixed = probed_mixed(-1, 0x123456789abLL, 0xfffffffe, -4, "five", 6, 7, -8,
				 -0x900000009LL, 10);

	probed_report(mixed, probed_unsigned());
	probed_wide(-0x100000001LL);
	probed_shape(&outer, 21);
	probed_top(1);
	probed_middle(3);
	sink = probed_cloned(7, probed_counter) + probed_cloned(7, probed_counter + 1);
	trace_probed_event(-1, 0x200000003LL, "text", &outer, -5, 200, 7, -8, 0xf00000009ULL);
}

static DECLARE_COMPLETION(arrived);
static DECLARE_COMPLETION(released);

LINKAGE AS_WRITTEN long probed_sleeper(long ticket)
{
	complete(&arrived);
	wait_for_completion(&released);
	return ticket;
}

static int crowd_member(void *ticket)
{
	probed_sleeper((long)ticket);
	for (;;) {
		set_current_state(TASK_IDLE);
		if (kthread_should_stop())
			break;
		schedule();
	}
	__set_current_state(TASK_RUNNING);
	return 0;
}

/* All of the crowd are inside probed_sleeper() at once. */
static void run_crowd(void)
{
	static struct task_struct *members[CROWD];
	long count;

	for (count = 0; count < CROWD; count++) {
		members[count] = kthread_run(crowd_member, (void *)count, "crowd");
		if (IS_ERR(members[count]))
			break;
		wait_for_completion(&arrived);
	}
	complete_all(&released);
	while (count--)
		kthread_stop(members[count]);
	reinit_completion(&released);
}

static int run(const char *what, const struct kernel_param *parameter)
{
	if (sysfs_streq(what, "crowd"))
		run_crowd();
	else
		probed_calls();
	return 0;
}

static const struct kernel_param_ops run_operations = { .set = run };
module_param_cb(run, &run_operations, NULL, 0200);

static int __init probed_init(void)
{
	sink = 1;
	return 0;
}

static void __exit probed_exit(void)
{
	sink = 2;
}

module_init(probed_init);
module_exit(probed_exit);
MODULE_DESCRIPTION("Code for probes to watch");
MODULE_LICENSE("GPL");

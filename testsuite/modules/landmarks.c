// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Known lines, linkage, enumerators and accesses to memory. Writing to
 * /sys/module/landmarks/parameters/run goes through them all.
 */
#include <linux/irqflags.h>
#include <linux/module.h>

#define AS_WRITTEN __attribute__((noipa, __noinline__, __used__)) /* clang ignores noipa */

enum mood {
	SULKY = -2,
	CALM = 0,
	MERRY = 5,
	JOLLY = 5
};

typedef enum {
	LOW_BIT = 1,
	HIGH_BIT = 0x80000000
} bit_t;

enum __packed small {
	SMALL_ONE = 1,
	SMALL_MANY = 200
};

enum wide {
	WIDE_ONE = 1,
	WIDE_MORE = 0x100000001ULL,
	WIDE_MOST = 0xfffffffffffffff0ULL
};

struct moods {
	enum mood plain;
	enum mood narrow : 4;
	enum small small;
	enum wide wide[3];
};

static volatile int step;
volatile long landmarks_seen = 11, landmarks_written = 22;

int linkage_global(int value);
enum mood take_enums(enum mood mood, bit_t bit, const struct moods *moods);
int linkage_also_inlined(int value);

static AS_WRITTEN int linkage_static(int value)
{
	return value + 1;
}

AS_WRITTEN int linkage_global(int value)
{
	return value + 2;
}

__attribute__((always_inline)) __inline__ int linkage_also_inlined(int value)
{
	step = value;
	return value + 3;
}

/* Not in run(), which ends the module's code, and so may take no probe on x86. */
static AS_WRITTEN int call_inlined(void)
{
	return linkage_also_inlined(30);
}

AS_WRITTEN enum mood take_enums(enum mood mood, bit_t bit, const struct moods *moods)
{
	step = mood + bit + moods->plain;
	return SULKY;
}

static AS_WRITTEN void read_both(void)
{
	step = landmarks_seen + landmarks_written;
}

static AS_WRITTEN void write_both(long value)
{
	landmarks_seen = value;
	landmarks_written = value;
}

#line 200
static AS_WRITTEN void take_steps(void)
{
	step = 202;
	step = 203;
	/* 204 is nearer to the line above. */
	/* 205 is as near to both. */
	/* 206 is nearer to the line below. */
	step = 207;
	step = 208;
}

static int run(const char *what, const struct kernel_param *parameter)
{
	static const struct moods moods = {
		MERRY, SULKY, SMALL_MANY, { WIDE_ONE, WIDE_MORE, WIDE_MOST }
	};
	int (*volatile out_of_line)(int) = linkage_also_inlined;
	unsigned long flags;

	step = 0;
	take_steps();
	step = linkage_static(10);
	step = linkage_global(20);
	step = call_inlined();
	step = out_of_line(40);
	take_enums(SULKY, HIGH_BIT, &moods);
	take_enums(-7, LOW_BIT, &moods);

	/* On arm64 an interrupt would make an access trap twice. */
	local_irq_save(flags);
	read_both();
	write_both(33);
	read_both();
	local_irq_restore(flags);
	return 0;
}

static const struct kernel_param_ops run_operations = { .set = run };
module_param_cb(run, &run_operations, NULL, 0200);

MODULE_DESCRIPTION("Landmarks for probes to find");
MODULE_LICENSE("GPL");

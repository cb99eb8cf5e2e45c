// SPDX-License-Identifier: GPL-2.0-or-later
/* Functions with known arguments, variables and ways of returning. */
#include <errno.h>
#include <setjmp.h>
#include <sys/wait.h>
#include <unistd.h>

#define PROBED __attribute__((noipa))

struct shape {
	short id;
	unsigned low : 3;
	int high : 7;
	long long area;
	const char *name;
	int grid[2][3];
	union {
		int as_int;
		unsigned char as_bytes[4];
	};
	enum {
		ROUND = 1,
		SQUARE = -2
	} kind;
};

struct pair {
	long first, second, third;
};

static struct shape square = {
	7, 5, -9, 1LL << 40, "square", { { 1, 2, 3 }, { 4, 5, 6 } }, { 0x01010101 }, SQUARE,
};
int counter = 41;
__thread int per_thread = 77;
static jmp_buf escape;

PROBED long long mixed(signed char a, long long b, unsigned short c, int d, long long e, int f,
		       int g, int h, int i, long long j)
{
	return a + b + c + d + e + f + g + h + i + j;
}

PROBED int inspect(struct shape *shape)
{
	static int calls = 100;

	return shape->id + calls++ + counter + per_thread;
}

PROBED long by_value(double weight, struct pair pair, int last)
{
	last += pair.first + pair.third;
	return (long)weight + last;
}

PROBED double halve(double number)
{
	return number / 2;
}

PROBED int factorial(int n)
{
	volatile int below = n < 2 ? 1 : factorial(n - 1);

	return n * below;
}

PROBED int abandon(int depth)
{
	if (depth == 2)
		longjmp(escape, 1);
	if (depth == 0 && setjmp(escape))
		return -5;
	return abandon(depth + 1) + 1;
}

PROBED int split(int tag)
{
	pid_t child = fork();

	if (child)
		waitpid(child, NULL, 0);
	return child ? tag : -tag;
}

PROBED void consume(int value)
{
	counter += value & 1;
}

static inline __attribute__((always_inline)) void twice(int value)
{
	consume(value * 2);
}

PROBED int steps(int start)
{
	int doubled = start * 2;

	consume(doubled);
	if (counter > 1000)
		goto done;
	twice(doubled);
done:
	consume(doubled + 2);
	return doubled + start;
}

PROBED int forgetful(int depth, int tag)
{
	consume(tag & 2);
	if (depth)
		forgetful(0, 12);
	consume(0);
	return 0;
}

int main(int count, char **arguments)
{
	if (count > 1)
		return abandon(0) != -5 || !arguments[1];
	mixed(-1, 0x123456789, 65535, -4, -0x100000000, 6, 7, 8, -9, 0x700000001);
	/* A probe can read only pages that the process has touched. */
	(void)*(const volatile char *)square.name;
	close(-1);
	inspect(&square);
	by_value(1.5, (struct pair){ 10, 20, 30 }, 40);
	factorial(3);
	if (split(9) < 0)
		_exit(0);
	steps(4);
	forgetful(1, 34);
	consume(errno);
	return 0;
}

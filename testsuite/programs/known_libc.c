// SPDX-License-Identifier: GPL-2.0-or-later
/* What the C library and the processor make of the things that tap's library computes by itself. */
#include "known.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <endian.h>
#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdint.h>
#include <sys/sysmacros.h>
#include <sys/wait.h>
#include <time.h>

static long long bits(double number)
{
	long long result;

	memcpy(&result, &number, sizeof(result));
	return result;
}

static void floats(const char *left, const char *right)
{
	volatile struct {
		double a, b;
		float single;
		char text[32];
	} pair = { strtod(left, NULL), strtod(right, NULL), strtof(left, NULL) };
	const char *stage = text_of("float %s %s", left, right);
	double a = pair.a, b = pair.b;

	snprintf((char *)pair.text, sizeof(pair.text), "%s", left);
	look(stage, (unsigned long)&pair);
	expect(stage,
	       "%lld %lld %lld %lld %lld %lld|%d %d %d|%lld %lld %lld|%.7f|%lld %lld %lld %lld %lld",
	       bits(a + b), bits(a - b), bits(a * b), bits(a / b), bits(remainder(a, b)),
	       bits(sqrt(fabs(a))), a == b, a < b, a <= b, bits(a), bits(pair.single),
	       bits((double)bits(b)), a, llrint(a), (long long)trunc(a), (long long)floor(a),
	       (long long)ceil(a), llround(a));
}

static void errors(void)
{
	for (int number = 1; number <= EHWPOISON + 1; number++) {
		const char *stage = text_of("errno %d", number), *name = strerrorname_np(number);

		look(stage, number);
		if (name)
			expect(stage, "%s|%s|%d|%d|-%d (%s)", name, name, number, number, number,
			       name);
		else
			expect(stage, "||0|0|-%d", number);
	}
	look("result", 493);
	expect("result", "%d %#x %#o", 493, 493, 493);
}

static void signals(void)
{
	enum {
		KERNEL_RTMIN = 32,
		PAST_LAST = NSIG | 1 /* on MIPS the C library leaves out the kernel's 128th */
	};

	for (int number = 0; number <= PAST_LAST; number++) {
		const char *stage = text_of("signal %d", number);

		look(stage, number);
		if (number == 0 || number == PAST_LAST)
			expect(stage, "%s", "");
		else if (number > KERNEL_RTMIN)
			expect(stage, "RTMIN+%d", number - KERNEL_RTMIN);
		else if (number == KERNEL_RTMIN)
			expect(stage, "RTMIN");
		else
			expect(stage, "%s%s", number == SIGIO ? "IO/" : "", sigabbrev_np(number));
	}
}

static void wait_status(int status)
{
	const char *stage = text_of("status %d", status);

	look(stage, status);
	expect(stage, "%d %d %d", WIFEXITED(status), WEXITSTATUS(status), WTERMSIG(status));
}

static void byte_orders(void)
{
	uint64_t number = 0x81a2c3e4f5d6b798;
	uint32_t word = number;

	look("order", (unsigned long)&number);
	expect("network order", "%d %u %lld", htons(number), htonl(word),
	       (long long)htobe64(number));
	expect("little-endian", "%d %u %lld", htole16(number), htole32(word),
	       (long long)htole64(number));
	expect("IPv4", "%s", inet_ntoa((struct in_addr){ word }));
	expect("families", "%d %d", AF_INET, AF_INET6);
}

static void date(int32_t seconds)
{
	const char *stage = text_of("date %d", seconds);

	look(stage, (unsigned long)&seconds);
	expect(stage, "%.24s", asctime(gmtime(&(time_t){ seconds })));
}

static void number_text(const char *text, int base)
{
	struct {
		int base;
		char text[32];
	} given = { base };
	const char *stage = text_of("strtol %s %d", text, base);

	snprintf(given.text, sizeof(given.text), "%s", text);
	look(stage, (unsigned long)&given);
	expect(stage, "%lld %d %zu", strtoll(text, NULL, base), !!isdigit(*text), strlen(text));
}

static void system_call(const char *name, long number)
{
	const char *stage = text_of("call %s", name);

	look(stage, number);
	expect(stage, "%s %ld %d", name, number, sizeof(long) == 4);
}

int main(void)
{
	uint64_t device = makedev(0xabc, 0xdef12);

	floats("1.5", "2.25");
	floats("-2.5", "-2.5");
	floats("3.5", "0.1");
	floats("-123456.789e3", "7e-5");
	floats("0.1", "1e300");
	errors();
	signals();
	wait_status(W_EXITCODE(0, 0));
	wait_status(W_EXITCODE(201, 0));
	wait_status(W_EXITCODE(0, SIGSEGV) | WCOREFLAG);
	wait_status(W_STOPCODE(SIGTSTP));
	byte_orders();
	date(-86401);
	date(951782400);
	date(1709251199);
	date(INT32_MAX);
	number_text("-9000000000z", 10);
	number_text("0x7fe", 0);
	number_text("0755", 0);
	number_text("Zz", 36);
	number_text("1012", 2);
	system_call("getppid", SYS_getppid);
	system_call("openat", SYS_openat);
	look("device", (unsigned long)&device);
	expect("device", "%u %u", major(device), minor(device));
	return finish();
}

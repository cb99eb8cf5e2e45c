// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Puts itself in a known state, and then hands the address of known data to close(), whose
 * argument a script can see on any ABI.
 */
#include "known.h"

#include <fcntl.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>

struct sample {
	int64_t wide;
	int32_t word;
	int16_t half;
	int8_t byte, unused;
	long native[2];
} __attribute__((packed));

static void fill(char *page)
{
	static const struct sample sample = { -5000000000, -70000, -300, -2, 0, { -7, 9 } };
	static const uint16_t utf16[] = { 'a', 0xe9, 0xd83d, 0xde00, 0, 0xd83d, 'x', 0 };
	static const uint32_t utf32[] = { 0x20ac, 'z', 0 };

	memcpy(page, &sample, sizeof(sample));
	memcpy(page + 64, "say \"hi\"\n\0\1", 12);
	memcpy(page + 128, utf16, sizeof(utf16));
	memcpy(page + 192, utf32, sizeof(utf32));
	memcpy(page + getpagesize() - 5, "edge", 5);
}

static long long now(void)
{
	struct timespec time;

	MUST(!clock_gettime(CLOCK_MONOTONIC, &time));
	return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static void time_delay(const char *stage, int amount, long long nanoseconds_each)
{
	long long start = now();

	look(stage, amount);
	expect_between(stage, amount * nanoseconds_each, now() - start);
}

/* Each processor has its own calibration for delays. */
static void time_delays(int cpu)
{
	time_delay(text_of("mdelay on CPU %d", cpu), 20, 1000000);
	time_delay(text_of("udelay on CPU %d", cpu), 20900, 1000);
	time_delay(text_of("short udelay on CPU %d", cpu), 900, 1000);
}

int main(void)
{
	struct rlimit limit = { 123, 200 };
	int ends[2];
	char *page = mmap((void *)0x20000000, getpagesize(), PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);

	if (page == MAP_FAILED || mkdir("/tmp/outer", 0777) ||
	    mount("none", "/tmp/outer", "tmpfs", 0, NULL) || mkdir("/tmp/outer/inner", 0777) ||
	    chdir("/tmp/outer/inner") || dup2(creat("file", 0666), 40) < 0 || pipe(ends) ||
	    dup2(ends[0], 41) < 0 || setrlimit(RLIMIT_NOFILE, &limit) ||
	    setpriority(PRIO_PROCESS, 0, 7) || setresgid(21, 22, 0) || setresuid(11, 12, 0))
		return 1;
	fill(page);
	close(0x20000000);
	on_each_processor(time_delays);
	return finish();
}

// SPDX-License-Identifier: GPL-2.0-or-later
// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Usage: own-code SWITCH
 *
 * Turns a script's probes on and off through a file. In each state it makes a known number of
 * calls, and says whether there is a breakpoint in its own code and what the kernel has armed.
 */
#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
	MARK = 77,
	PATIENCE = 300 /* tenths of a second */
};

static volatile int sink;

__attribute__((noipa)) void step(int number)
{
	sink = number;
}

/* A sum of its first words, since on ppc64le the breakpoint is not in the very first. */
static uint32_t code_of_step(void)
{
	uint32_t code[4];

	memcpy(code, (const void *)((uintptr_t)step & ~(uintptr_t)(sizeof(long) == 4)),
	       sizeof(code));
	return code[0] + code[1] + code[2] + code[3];
}

static bool kernel_has_probes(void)
{
	return system("cat /sys/kernel/debug/kprobes/list /sys/kernel/tracing/enabled_functions "
		      "2>/dev/null | grep -q 'vfs_read\\|ksys_read'") == 0;
}

static void set(const char *path, const char *value)
{
	int file = open(path, O_WRONLY);

	if (write(file, value, 1) != 1)
		exit(1);
	close(file);
}

static void work(int count, uint32_t plain_code)
{
	int zero = open("/dev/zero", O_RDONLY);
	char bytes[MARK];

	for (int i = 0; i < count; i++)
		step((int)read(zero, bytes, MARK));
	close(zero);
	printf("breakpoint %d, kernel probes %d\n", code_of_step() != plain_code,
	       kernel_has_probes());
}

int main(int argc, char **argv)
{
	uint32_t plain_code = code_of_step();

	if (argc != 2)
		return 2;
	for (int round = 0; round < 2; round++) {
		work(100, plain_code);
		set(argv[1], "1");
		work(5, plain_code);
		set(argv[1], "0");
		for (int i = 0;
		     i < PATIENCE && (kernel_has_probes() || code_of_step() != plain_code); i++)
			usleep(100000);
		/* The other kinds follow in the same pass. */
		sleep(1);
	}
	work(100, plain_code);
	return 0;
}

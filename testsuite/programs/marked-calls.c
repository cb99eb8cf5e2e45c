// SPDX-License-Identifier: GPL-2.0-or-later
/* User-space markers between system calls, and a function worth probing. */
#include <sys/sdt.h>
#include <sys/syscall.h>
#include <unistd.h>

__attribute__((noipa)) long long scale(int factor, long long value)
{
	return factor * value;
}

int main(void)
{
	for (int i = 0; i < 2; i++) {
		syscall(SYS_getppid);
		DTRACE_PROBE1(demo, step, i);
		syscall(SYS_sched_yield);
	}
	return scale(-3, 0x100000000) == 0;
}

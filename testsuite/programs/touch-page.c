// SPDX-License-Identifier: GPL-2.0-or-later
/* Reads and writes single bytes of a page at a known address, and announces each with close(). */
#include <sys/mman.h>
#include <unistd.h>

enum {
	READ = 1000,
	WRITE = 2000
};

int main(void)
{
	volatile char *page = mmap((void *)0x30000000, 1, PROT_READ | PROT_WRITE,
				   MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_POPULATE, -1, 0);

	for (int offset = 0x10; offset < 0x50; offset++) {
		close(READ + offset);
		(void)page[offset];
		close(WRITE + offset);
		page[offset] = 1;
	}
	close(0);
	return 0;
}

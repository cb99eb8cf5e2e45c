// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * For each line of its input, calls getpriority() for process 4242: itself, or through the library
 * that the line names, which it opens then. With -DLIBRARY, this is such a library.
 */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

#ifdef LIBRARY

int in_library(void)
{
	return getpriority(PRIO_PROCESS, 4242) + 1;
}

#else

__attribute__((noinline)) static int serve(const char *line)
{
	void *library = *line ? dlopen(line, RTLD_NOW) : NULL;
	int (*function)(void) = library ? (int (*)(void))dlsym(library, "in_library") : NULL;

	return (function ? function() : getpriority(PRIO_PROCESS, 4242)) + 1;
}

int main(void)
{
	char line[256];

	for (puts("ready"); fflush(stdout) == 0 && fgets(line, sizeof(line), stdin);
	     puts("served")) {
		line[strcspn(line, "\n")] = '\0';
		if (serve(line) < 0)
			return 1;
	}
	return 0;
}

#endif

// SPDX-License-Identifier: GPL-2.0-or-later
/* Built once as a library, with -DLIBRARY, and once as a program that opens it later. */
#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

#ifdef LIBRARY

int plugin_calls = 10;

int plugin(int value)
{
	return value + plugin_calls++;
}

#else

int program_global = 5;

__attribute__((noipa)) int tick(int count)
{
	return count + 1;
}

int main(int count, char **arguments)
{
	/* With an argument, it runs until it is killed. */
	while (count > 1 && arguments[1] && tick(count))
		usleep(20000);

	void *volatile block = malloc(12345);
	void *library = dlopen("./libplugin.so", RTLD_NOW);
	int (*plugin)(int) = library ? (int (*)(int))dlsym(library, "plugin") : NULL;

	close(-1);
	tick(1);
	return !block || !plugin || plugin(7) != 17;
}

#endif

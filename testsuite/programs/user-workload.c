// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Sorts numbers, writes them to a file and reads them back, for argv[1] tenths of a second of CPU.
 */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define KEPT __attribute__((noipa))

enum {
	COUNT = 2000
};

static int numbers[COUNT];

KEPT static int compare(const void *left, const void *right)
{
	return *(const int *)left - *(const int *)right;
}

KEPT static int sort_numbers(void)
{
	for (int i = 0; i < COUNT; i++)
		numbers[i] = rand();
	qsort(numbers, COUNT, sizeof(int), compare);
	return 0;
}

KEPT static int save(const char *path)
{
	FILE *file = fopen(path, "w");

	for (int i = 0; file && i < COUNT; i++)
		fprintf(file, "%d\n", numbers[i]);
	return !file || fclose(file);
}

KEPT static int load(const char *path)
{
	FILE *file = fopen(path, "r");

	for (int i = 0; file && i < COUNT && fscanf(file, "%d", &numbers[i]) == 1;)
		i++;
	return !file || fclose(file);
}

int main(int count, char **arguments)
{
	clock_t end = (count > 1 ? atoi(arguments[1]) : 1) * (CLOCKS_PER_SEC / 10);

	while (clock() < end)
		if (sort_numbers() || save("/tmp/numbers") || load("/tmp/numbers"))
			return 1;
	return 0;
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* A program in two units, to be split, stripped and reinstalled. */
#include <stdio.h>

struct parcel {
	int weight;
};

int weigh(const struct parcel *parcel);

#ifdef SECOND_UNIT
static volatile int count = 2;
int tare = 40;

__attribute__((noinline)) int weigh(const struct parcel *parcel)
{
	return parcel->weight + tare + count;
}
#else
static volatile int count = 1;

int main(void)
{
#ifdef OTHER_BUILD
	puts("another build");
#endif
	return weigh(&(struct parcel){ 300 * count }) != 342;
}
#endif

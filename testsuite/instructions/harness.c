// SPDX-License-Identifier: GPL-2.0-or-later
/* Runs each generated case from random states, and prints a hash of all that it leaves behind. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct test_case {
	void *code;
	const char *text;
};

struct state {
	uint32_t float_words[32], float_status, flags, registers[14];
};

extern const struct test_case first_case[] __asm__("__start_cases"), end[] __asm__("__stop_cases");
uint32_t run_case(void *code, const struct state *state);

_Alignas(8) uint32_t scratch[256];

/* Often one at which arithmetic turns, as an integer or as the top of a floating-point number. */
static uint32_t random_word(void)
{
	static const uint32_t edges[] = { 0,	      0,	  1,	      32,
					  0x7fffffff, 0x80000000, 0xffffffff, 0x8000,
					  0x7f800000, 0x7ff00000, 0x3ff00000, 0x40490fdb,
					  0xc1e00000, 0x4f000000 };

	return lrand48() % 3 ? (uint32_t)mrand48()
			     : edges[lrand48() % (long)(sizeof(edges) / sizeof(*edges))];
}

static void fill(uint32_t *words, size_t size)
{
	for (size_t i = 0; i < size / sizeof(*words); i++)
		words[i] = random_word();
}

int main(int argc, char **argv)
{
	srand48(argc > 1 ? strtol(argv[1], NULL, 10) : 0);
	for (const struct test_case *test = first_case; test < end; test++) {
		uint32_t hash = 0;

		for (int round = 0; round < 16; round++) {
			struct state state;

			fill((uint32_t *)&state, sizeof(state));
			fill(scratch, sizeof(scratch));
			state.float_status &= 0xf3c00000; /* flags, and modes of rounding */
			state.flags = (uint32_t)mrand48() & 0xf0000000;
			hash += run_case(test->code, &state);
			for (size_t i = 0; i < sizeof(scratch) / sizeof(*scratch); i++)
				hash = (hash << 5 | hash >> 27) * 16777619 + scratch[i];
		}
		printf("%08x %s\n", hash, test->text);
	}
	return 0;
}
